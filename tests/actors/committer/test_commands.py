import json
from io import BytesIO

import pytest
from PIL import Image

from inkreel.schemas.errors import InkreelError
from tests.canvases import SAMPLE, delivered, ids_in, nodes_of, op, open_draft, refusal
from tests.clips import numbered_clip
from tests.corpus import CORPUS, needs_corpus


def test_trace_into_a_new_canvas_writes_nothing_else_unless_asked(host, image, tmp_path):
    (item,) = host.json("trace", image, "--into", canvas := tmp_path / "new" / "b.drawio", "--position=-5,70")
    assert (item["delivery"], item["output"], list(tmp_path.glob("*.svg"))) == ("applied", None, [])
    (node,) = host.json("canvas", "read", canvas)["pages"][0]["nodes"]
    assert (node["id"], node["kind"], node["x"], node["y"]) == (item["placement"]["node"], "image", -5, 70)


def test_trace_a_node(host, canvas, image, tmp_path):
    host.client.edit_canvas(canvas, [op("import_media", "s", page="q", path=str(image), x=0, y=300, width=96)])
    host.ops("trace", "--into", canvas, "--source", "s", "-o", tmp_path / "s.svg")
    result = host.client.read_canvas(canvas, "q").pages[0].nodes[-1]
    assert (result.x, result.y, result.width, result.height) == (136, 300, 96, 64)
    assert (tmp_path / "s.svg").read_bytes().startswith(b"<svg")
    drawn = Image.open(BytesIO(host.client.source_of(host.client.target(canvas, source=result.id))))
    assert (drawn.size, drawn.getpixel((512, 340))) == ((1024, 683), (255, 0, 0, 255))
    assert "source_not_image" in host.ops("trace", "--into", canvas, "--source", "a", code=1).stderr


def test_a_conflict_fails_the_command_and_apply_or_discard_settles_it(host, canvas, image):
    host.client.edit_canvas(canvas, [op("set_layer", "1", page="p", locked=True)])
    (first,) = host.json("trace", image, "--into", canvas, code=1)
    assert (first["delivery"], first["error"]["code"]) == ("conflict", "layer_locked")
    assert host.client.apply(first["task"]).delivery == "conflict"
    assert host.json("apply", first["task"], "--page", "Page q")["delivery"] == "applied"
    assert nodes_of(canvas, first["task"]) == ["q"]
    assert refusal(host.client.discard, first["task"]) == "wrong_state"
    host.client.undo(first["task"])
    assert host.json("discard", first["task"])["delivery"] == "discarded"
    assert refusal(host.client.apply, first["task"]) == "wrong_state"


def test_a_discarded_task_that_is_restarted_is_delivered_anew(host, canvas, image):
    client = host.client
    task = client.trace(image, target=client.target(canvas)).id
    client.wait(task)
    client.undo(task)
    client.discard(task)
    client.restart(task)
    assert (client.wait(task).delivery, len(nodes_of(canvas, task))) == ("applied", 1)
    client.undo(task)
    assert nodes_of(canvas, task) == []


def test_a_discarded_result_stays_away_when_the_draft_goes(host, canvas, image):
    client, draft = host.client, open_draft(canvas)
    gone, kept = (client.wait(client.trace(image, target=client.target(canvas)).id).id for _ in range(2))
    client.discard(gone)
    draft.unlink()
    assert client.wait(kept).delivery == "applied"
    assert (nodes_of(canvas, gone), client.task(gone).delivery) == ([], "discarded")


def test_a_draft_beside_a_link_counts(host, canvas, tmp_path):
    (link := tmp_path / "link.drawio").symlink_to(canvas)
    open_draft(link)
    assert refusal(host.client.edit_canvas, link, [op("add_node")]) == "canvas_has_draft"


def test_an_empty_canvas_is_waited_for(host, canvas, image):
    canvas.write_bytes(b"")
    task = host.client.wait(host.client.trace(image, target=host.client.target(canvas, page="Page q")).id)
    assert (task.delivery, task.placement.problem.code, canvas.read_bytes()) == ("pending", "canvas_half_written", b"")
    canvas.write_bytes(SAMPLE)
    assert nodes_of(canvas, delivered(host.client, task.id).id) == ["q"]


def test_a_vanished_node_is_shown_and_comes_back_only_when_asked(host, canvas, image):
    client = host.client
    task_id = (read_before := client.wait(client.trace(image, target=client.target(canvas)).id)).id
    canvas.write_bytes(SAMPLE)
    view = host.json("show", task_id)
    assert (view["delivery"], view["placement"]["vanished"]) == ("conflict", True)
    assert delivered(client, task_id, "conflict").placement.vanished
    assert [task.delivery for task in client.observed([read_before])] == ["conflict"]
    client.restart(task_id)
    assert (client.wait(task_id).delivery, canvas.read_bytes()) == ("conflict", SAMPLE)
    assert (client.apply(task_id).delivery, nodes_of(canvas, task_id)) == ("applied", ["p"])


def test_a_result_that_a_commit_deletes_is_no_conflict_and_follows_that_commits_undo(host, canvas, image):
    client = host.client
    task_id = client.wait(client.trace(image, target=client.target(canvas)).id).id
    deletion = client.edit_canvas(canvas, [op("remove", f"ink-{task_id}")])
    view = host.json("show", task_id)
    assert (view["delivery"], view["placement"]["reason"]["code"]) == ("undone", "node_deleted")
    client.undo(deletion.commit)
    assert delivered(client, task_id).placement.problem is None
    client.edit_canvas(canvas, [op("add_page", "twin", name="Twin", copy_of="p"), op("remove_page", page="p")])
    assert client.task(task_id).delivery == "applied"
    client.edit_canvas(canvas, [op("remove_page", page="twin")])
    assert client.task(task_id).delivery == "undone"
    assert (client.apply(task_id, client.target(canvas)).delivery, nodes_of(canvas, task_id)) == ("applied", ["q"])


def test_a_result_lands_on_a_hidden_layer_only_if_that_was_asked_for(host, canvas, image):
    client = host.client
    client.edit_canvas(canvas, [op("add_layer", "top", name="Top")])
    target = client.target(canvas)
    client.edit_canvas(canvas, [op("set_layer", "top", visible=False)])
    task = client.wait(client.trace(image, target=target).id)
    assert (task.delivery, task.placement.problem.code) == ("conflict", "layer_hidden")
    client.apply(task.id)
    client.wait(client.trace(image, target=client.target(canvas, layer="Top")).id)
    assert [node.layer for node in client.read_canvas(canvas).pages[0].nodes if node.kind == "image"] == ["1", "top"]


def test_a_result_traced_without_a_canvas_can_be_applied_to_one(host, canvas, image):
    task_id = host.client.wait(host.client.trace(image).id).id
    assert refusal(host.client.apply, task_id) == "no_target"
    assert host.json("apply", task_id, "--into", canvas)["delivery"] == "applied"


def test_apply_is_all_or_nothing_and_reports_what_it_made(host, canvas, tmp_path):
    revision = host.client.read_canvas(canvas).revision
    broken = json.dumps([op("add_node"), op("remove", "nope")])
    assert "Operation 2 (remove)" in host.ops("canvas", "apply", canvas, input=broken, code=1).stderr
    assert canvas.read_bytes() == SAMPLE
    (file := tmp_path / "ops.json").write_text(json.dumps([op("add_node", label="画")] * 2000), "utf-16")
    done = host.json("canvas", "apply", canvas, file, "--revision", revision)
    assert (ids_in(canvas)["p"][7:], done["revision"]) == (done["created"], host.client.read_canvas(canvas).revision)
    host.ops("undo", done["commit"])
    assert [row["undone"] for row in host.json("canvas", "history", canvas)] == [True]
    assert len(ids_in(canvas)["p"]) == 7
    assert refusal(host.client.edit_canvas, canvas, [op("add_node")], "0" * 32) == "canvas_conflict"
    assert refusal(host.client.edit_canvas, tmp_path / "typo.drawio", [op("add_node")]) == "canvas_missing"


def test_a_traced_clip_takes_more_frames_and_travels_by_save_as_and_pack(host, canvas, image, tmp_path):
    client = host.client
    task_id = client.wait(client.trace(numbered_clip(tmp_path / "c.mp4", 2), target=client.target(canvas)).id).id
    client.edit_canvas(canvas, [op("append_frames", f"ink-{task_id}", frames=[{"path": str(image)}])])
    client.save_canvas_as(canvas, copy := tmp_path / "sub" / "copy.drawio")
    assert refusal(client.save_canvas_as, canvas, copy) == "would_overwrite"
    host.ops("canvas", "pack", copy, "-o", pack := tmp_path / "p.zip")
    host.ops("canvas", "unpack", pack, "-o", tmp_path / "far")
    media = client.read_canvas(tmp_path / "far" / "copy.drawio").pages[0].nodes[-1].media
    assert (tmp_path / "far" / media).read_bytes() == (tmp_path / media.replace("copy", "board")).read_bytes()
    assert refusal(client.unpack_canvas(pack, tmp_path / "far").result) == "would_overwrite"

    client.save_canvas_as(pack, renamed := tmp_path / "renamed.drawio")
    assert (tmp_path / media.replace("copy", "renamed")).is_file()
    (tmp_path / "cut.zip").write_bytes(pack.read_bytes()[:-30])
    assert refusal(client.save_canvas_as, tmp_path / "cut.zip", tmp_path / "cut.drawio") == "bad_pack"

    # A canvas that has been parted from its media finds them only in the folders that it is allowed.
    (parted := tmp_path / "elsewhere").mkdir()
    alone = renamed.rename(parted / "alone.drawio")
    assert refusal(client.save_canvas_as, alone, parted / "refused.drawio") == "media_missing"
    for name, folder, kind, notices in (("bare", parted, "image", 1), ("whole", tmp_path, "clip", 0)):
        done = client.save_canvas_as(alone, parted / f"{name}.drawio", media_from=[folder])
        assert (client.read_canvas(done.canvas).pages[0].nodes[-1].kind, len(done.notices)) == (kind, notices)


@needs_corpus
def test_a_diagram_in_a_picture_is_refused_at_once_and_can_be_saved_as_a_canvas(host, tmp_path):
    (path := tmp_path / "f.drawio.svg").write_bytes((CORPUS / "drawio" / "flowchart.drawio.svg").read_bytes())
    with pytest.raises(InkreelError, match=r"Only draw\.io can redraw"):
        host.client.target(path)
    assert refusal(host.client.target, tmp_path / "new.drawio.png") == "canvas_read_only"
    host.client.save_canvas_as(path, copy := tmp_path / "f.drawio")
    assert host.client.read_canvas(copy).pages == host.client.read_canvas(path).pages


def test_a_terminal_without_unicode_still_gets_a_listing(host, canvas):
    host.env["PYTHONIOENCODING"] = "latin-1"
    assert b"edge ab  a ? b" in host.ops("canvas", "read", canvas, text=False).stdout
