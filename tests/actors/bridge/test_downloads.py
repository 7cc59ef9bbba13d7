"""Zips, stills, proofs and the check of a form, over HTTP."""

import io
import zipfile

import pytest
from PIL import Image

from tests.bridges import clip, picture


def _zip(answer):
    assert answer.status == 200, answer.content
    return zipfile.ZipFile(io.BytesIO(answer.content))


def test_a_batch_is_one_zip_of_what_it_has_made_in_its_keys_order_under_names_that_replace_nothing(web):
    def trace(key, name, content):
        order = {"upload": web.upload(content, name), "settings": {"format": "svg"}, "key": key}
        return web.post("/api/tasks", order, wait=120)

    names = {"é.png": picture(), "É.jpg": picture("teal"), "a\\b.png": picture(), "broken.png": b"no picture"}
    last_first = reversed([*enumerate(names.items(), 9)])
    tasks = {name: trace(f"b/{number}", name, content) for number, (name, content) in last_first}
    trace("b2/0", "other.png", picture())
    answer = web.request("GET", "/api/batches/b/file")
    assert answer.headers["content-disposition"].endswith("''%C3%A9-and-2-more.zip")
    assert _zip(answer).namelist() == ["é.svg", "É-2.svg", "a_b.svg"]
    assert _zip(answer).read("É-2.svg") == web.get(f"/api/tasks/{tasks['É.jpg']['id']}/file")
    assert web.request("GET", "/api/batches/b/file", session="another").code == "no_file"


def test_stills_are_listed_served_and_zipped_and_a_missing_or_linked_one_is_refused(web, tmp_path):
    folder = web.folder / "stills"
    task = web.run(kind="frames", upload=web.upload(clip(frames=3)), output=folder, settings={"start": 0.25})
    route = f"/api/tasks/{task['id']}"
    stills = web.get(f"{route}/stills")
    assert (task["file_name"], stills["source_start"], stills["times"]) == ("stills.zip", 0.25, [0, 0.25])
    first, second = stills["names"]
    assert Image.open(io.BytesIO(web.get(f"{route}/stills/{second}"))).size == (128, 96)
    archive = _zip(web.request("GET", f"{route}/file"))
    assert {name: archive.read(name) for name in archive.namelist()} == {
        f"stills/{path.name}": path.read_bytes() for path in folder.iterdir()
    }

    (folder / "diary.txt").write_text("not a still")
    assert web.request("GET", f"{route}/stills/diary.txt").code == "no_such_frame"
    (folder / first).unlink()
    assert f"{first} is no longer there" in web.request("GET", f"{route}/file").json()["error"]["message"]
    (tmp_path / "outside.png").write_bytes(picture())
    (folder / first).symlink_to(tmp_path / "outside.png")
    assert {web.request("GET", f"{route}/{end}").code for end in ("file", f"stills/{first}")} == {"outside_folders"}


def test_a_proof_has_the_traced_palette_and_the_finished_page_in_its_place(web):
    traced = web.run(upload=web.upload(picture()))
    plain = web.run(kind="proof", after=traced["id"])
    assert (plain["result"]["file"], plain["result"]["box"]) == (None, [0, 0, 96, 96])
    assert web.request("GET", f"/api/tasks/{plain['id']}/file").code == "no_file"
    settings = {"format": "pdf", "trim": True, "width": "72mm", "outline": "3mm", "recolor": "navy=lime"}
    sticker = web.run(kind="proof", after=traced["id"], settings=settings)
    assert sticker["result"]["palette"] == plain["result"]["palette"]
    assert sticker["result"]["box"] == pytest.approx([9, 9, 79, 79], abs=0.7)
    assert sticker["result"]["size_mm"] == pytest.approx([78, 78], abs=0.3)
    assert b"CutContour" in (svg := web.get(f"/api/tasks/{sticker['id']}/file")) and b'"#0f0"' in svg


def test_a_result_goes_to_a_canvas_later_in_the_colours_that_were_asked_for(web):
    task = web.run(upload=web.upload(picture()), settings={"format": "pdf", "recolor": "navy=lime"})
    web.post(f"/api/tasks/{task['id']}/apply", {"into": {"canvas": web.folder / "c.drawio", "as": "shapes"}})
    assert "fillColor=#00ff00" in (web.folder / "c.drawio").read_text()


def test_a_check_names_the_field_of_every_fault(web):
    given = {"fps": "12fps", "colors": "many", "start": "1.3", "end": "1", "format": "gif", "size": "99999"}
    checked = web.post("/api/settings/check", given)
    assert [problem["field"] for problem in checked["problems"]] == ["fps", "colors", "end", "size"]
    assert checked["problems"][2]["message"] == "`end` must come after `start`."
    assert checked["settings"]["start"] == "13/10"
    assert web.request("POST", "/api/settings/check", {"colours": 2}).code == "invalid"
