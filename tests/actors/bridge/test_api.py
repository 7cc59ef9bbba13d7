import base64
import hashlib
import io
import json
import os
import time
import zipfile

import pytest
from blake3 import blake3
from PIL import Image

from inkreel.actors.bridge.uploads import NewUpload, Uploads
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from tests.bridges import MARKUP, clip, picture
from tests.hosts import until


def _patch(web, upload, offset, content, digest_of=None):
    digest = digest_of and f"sha-256=:{base64.b64encode(hashlib.sha256(digest_of).digest()).decode()}:"
    headers = {"Upload-Offset": str(offset), "Content-Digest": digest}
    return web.request("PATCH", f"/api/uploads/{upload}", content, headers)


def test_a_task_is_accepted_only_once_its_upload_is_whole(web):
    content = picture()
    upload = web.post("/api/uploads", {"name": "dot.png", "size": len(content)})["id"]
    assert _patch(web, upload, 0, content[:100], content[:100]).json()["offset"] == 100
    assert web.request("POST", "/api/tasks", {"upload": upload}).code == "upload_incomplete"
    assert _patch(web, upload, 0, content).code == "wrong_offset"
    assert _patch(web, upload, 100, content[100:][::-1], content[100:]).code == "bad_digest"
    assert _patch(web, upload, 100, content).code == "invalid"
    assert web.get("/api/tasks")["tasks"] == []
    assert _patch(web, upload, 100, content[100:], content[100:]).json()["digest"] == blake3(content).hexdigest()
    task = web.run(upload=upload, settings={"format": "svg"}, key="once")
    assert web.run(upload=upload, settings={"format": "svg"}, key="once")["id"] == task["id"]
    web.ok("DELETE", f"/api/uploads/{upload}")
    assert (task["label"], task["file_name"]) == ("dot.png", "dot.svg")
    assert web.get(f"/api/tasks/{task['id']}/file") == web.client.read_output(web.client.trace(content, format="svg"))


def test_an_upload_resumes_while_its_last_connection_still_hangs(web):
    content = os.urandom(limits.SYNC_CHUNK_BYTES + limits.MIB)
    upload = web.post("/api/uploads", {"size": len(content)})["id"]
    hanging = web.connection()
    headers = {"Authorization": f"Bearer {web.token}", "Upload-Offset": "0", "Content-Length": str(len(content))}
    hanging.request("PATCH", web.target(f"/api/uploads/{upload}"), content[:-1000], headers)
    offset = until(lambda: web.get(f"/api/uploads/{upload}")["offset"])
    assert _patch(web, upload, offset, content[offset:]).json()["digest"] == blake3(content).hexdigest()
    assert hanging.getresponse().status == 409


def test_only_uploads_unused_for_a_day_expire(tmp_path):
    workspace = Workspace(tmp_path)
    uploads = Uploads(workspace)
    old, new = (uploads.create("s", NewUpload(0)) for _ in range(2))
    os.utime(next(workspace.uploads.glob(f"*/{old.id}")), (0, time.time() - limits.UPLOAD_KEPT_S - 1))
    uploads.expire()
    assert uploads.get("s", new.id) == new
    with pytest.raises(InkreelError, match="no_such_upload"):
        uploads.get("s", old.id)


def test_downloads_take_ranges(web):
    route = f"/api/tasks/{web.run(upload=web.upload(picture()), settings={'format': 'svg'})['id']}/file"
    whole, part = web.get(route), web.request("GET", route, headers={"Range": "bytes=5-24"})
    assert (part.status, part.content) == (206, whole[5:25])
    assert part.headers["content-range"] == f"bytes 5-24/{len(whole)}"
    assert web.request("GET", route, headers={"Range": f"bytes={len(whole)}-"}).status == 416


@pytest.mark.parametrize(
    "body",
    [b"[", b"[]", b"\xff", b"[" * 100_000, {}, {"kind": ""}, {"uplaod": "x"}, {"path": "a\0"}, {"path": "."},
     {"path": "a", "upload": "b"}, {"path": "a", "settings": {"colors": 0}}, {"path": "a", "settings": {"cls": 1}},
     {"path": "a", "settings": {"output": "/x"}}, {"kind": "frames", "path": "a"}, {"kind": "sound"},
     {"kind": "echo", "args": 2**70}],
    ids=lambda body: str(body)[:40],
)  # fmt: skip
def test_a_bad_order_is_named_as_such(web, body):
    answer = web.request("POST", "/api/tasks", body)
    assert (answer.status, answer.code) == (400, "invalid")


def test_a_clip_gives_frames_sound_stills_and_exports(web):
    (web.folder / "clip.mp4").write_bytes(clip())
    path = web.folder / "clip.mp4"
    assert web.run(kind="probe", path=path)["result"]["frames"] == 6
    task = web.run(path=path, settings={"start": 0.25})["id"]
    reel = web.get(f"/api/tasks/{task}/reel")
    assert (reel["times"], reel["duration"]) == ([0, 0.25, 0.5, 0.75, 1], 1.25)
    web.run(kind="frames", input_of=task, output=web.folder / "stills", settings={"start": 0.25})
    stills = json.loads((web.folder / "stills/manifest.json").read_text())["frames"]
    for index in (0, 3):
        before = Image.open(io.BytesIO(web.get(f"/api/tasks/{task}/frames/{index}.png")))
        assert before.tobytes() == Image.open(web.folder / "stills" / stills[index]["file"]).tobytes()
    bundle = web.get(f"/api/tasks/{web.run(kind='export', after=task, settings={'format': 'bundle'})['id']}/file")
    assert zipfile.ZipFile(io.BytesIO(bundle)).read("frames/000003.svg") == web.get(f"/api/tasks/{task}/frames/3.svg")
    assert web.request("GET", f"/api/tasks/{task}/frames/5.svg").status == 404
    assert web.run(kind="export", upload=web.upload(bundle, "b.zip"))["file_name"] == "b.svg"
    assert web.get(f"/api/tasks/{web.run(kind='sound', after=task)['id']}/file").startswith(b"ID3")
    assert max(Image.open(io.BytesIO(web.get(f"/api/tasks/{task}/picture.png", size=40, at=0.5))).size) == 40
    assert web.get(f"/api/tasks/{task}/fidelity")["psnr"] > 20
    assert web.get("/api/report.png", task=task).startswith(b"\x89PNG")


def test_an_output_replaces_only_our_own_file_unless_forced(web):
    (mine := web.folder / "mine.svg").write_text("mine")
    order = {"upload": web.upload(picture()), "output": mine}
    assert (web.request("POST", "/api/tasks", order).code, mine.read_text()) == ("output_exists", "mine")
    web.run(**order, force=True)
    assert web.get(f"/api/tasks/{web.run(**order)['id']}/file") == mine.read_bytes()


def test_tasks_are_controlled_and_a_paused_queue_still_shows_things(web):
    web.post("/api/queue/pause")
    first, second = (web.post("/api/tasks", {"kind": "echo", "args": n})["id"] for n in (1, 2))
    assert web.run(upload=web.upload(picture()), listed=False)["has_drawing"]
    assert web.post(f"/api/tasks/{second}/move")["rank"] < web.get(f"/api/tasks/{first}")["rank"]
    assert web.post(f"/api/tasks/{first}/cancel")["execution"] == "canceled"
    assert web.request("POST", f"/api/tasks/{first}/pause").code == "wrong_state"
    assert web.request("POST", f"/api/tasks/{first}/explode").status == 404
    assert [task["id"] for task in web.get("/api/tasks", execution="queued")["tasks"]] == [second]
    web.post("/api/queue/resume")
    web.post(f"/api/tasks/{first}/retry")
    assert [web.get(f"/api/tasks/{task}", wait=120)["result"] for task in (first, second)] == [1, 2]


def test_a_canvas_is_edited_delivered_to_packed_and_copied(web):
    path = web.folder / "c.drawio"
    adding = [{"op": "add_node", "id": "a", "label": MARKUP, "x": 0, "y": 0}]
    first = web.post("/api/canvas/edit", {"path": path, "operations": adding, "create": True})
    order = {"upload": web.upload(picture()), "into": {"canvas": path, "position": [300, 40]}, "key": "drop"}
    task = web.run(**order)
    view = web.get("/api/canvas/view", path=path)
    assert (task["delivery"], view["bounds"][task["placement"]["node"]][:2]) == ("applied", [300, 40])
    assert view["page"]["nodes"][0]["label"] == MARKUP and "<script" not in view["svg"]
    web.post("/api/canvas/edit", {"path": path, "operations": [{"op": "add_layer", "name": "new"}]})
    assert web.run(**order)["id"] == task["id"]
    (web.folder / "p.png").write_bytes(picture())
    web.post(
        "/api/canvas/edit",
        {"path": path, "operations": [{"op": "import_media", "id": "p", "path": web.folder / "p.png"}]},
    )
    assert web.run(into={"canvas": path, "source": "p"})["delivery"] == "applied"

    stale = {"path": path, "revision": first["revision"], "operations": [{"op": "move", "id": "a", "dx": 5}]}
    moved = web.post("/api/canvas/edit", stale)
    assert moved["merged"] and web.request("POST", "/api/canvas/edit", stale).code == "canvas_conflict"
    web.post(f"/api/commits/{moved['commit']}/undo")
    assert web.get("/api/canvas", path=path)["pages"][0]["nodes"][0]["x"] == 0
    assert web.get("/api/canvas/commits", path=path)["commits"][-1]["undone"]
    assert web.post(f"/api/tasks/{task['id']}/undo")["delivery"] == "undone"
    assert web.post(f"/api/tasks/{task['id']}/apply")["delivery"] == "applied"

    web.post("/api/canvas/save-as", {"upload": web.upload(web.get("/api/canvas/file", path=path)), "to": f"{path}.xml"})
    pack = web.get(f"/api/tasks/{web.run(kind='pack', path=path)['id']}/file")
    web.run(kind="unpack", upload=web.upload(pack), output=web.folder / "copy")
    listed = {canvas["path"] for canvas in web.get("/api/canvases")["canvases"]}
    assert {str(path), f"{path}.xml", str(web.folder / "copy/c.drawio")} <= listed
    (web.folder / "notes.txt").write_text("private")
    assert web.request("GET", "/api/canvas/file", path=web.folder / "notes.txt").status == 409


def test_metrics_count_what_happens(web):
    def read():
        lines = web.get("/metrics").decode().splitlines()
        return {line.split()[0]: float(line.split()[1]) for line in lines if not line.startswith("#")}

    before = read()
    web.upload(b"12345")
    web.post("/api/tasks", {"kind": "raise", "args": "no"}, wait=120)
    after = read()
    rises = {'inkreel_tasks{execution="failed"}': 1, "inkreel_bridge_uploaded_bytes_total": 5}
    assert {name: after[name] - before[name] for name in rises} == rises
    assert after['inkreel_actors{role="bridge"}'] == after["inkreel_up"] == 1


def test_json_that_is_not_utf8_is_refused_and_not_misread(web):
    order = json.dumps({"name": "café.png", "size": 1}, ensure_ascii=False)
    assert web.request("POST", "/api/uploads", order.encode("cp1252")).code == "invalid"
    assert web.post("/api/uploads", order.encode("utf-8-sig"))["name"] == "café.png"


def test_an_upload_that_a_canvas_cannot_take_is_refused_by_its_own_name(web):
    path, upload = web.folder / "c.drawio", web.upload(b"<broken", "mine.svg")
    importing = {"path": path, "create": True, "operations": [{"op": "import_media", "path": f"upload:{upload}"}]}
    for route, body in (("edit", importing), ("save-as", {"upload": upload, "to": path})):
        message = web.request("POST", f"/api/canvas/{route}", body).json()["error"]["message"]
        assert "mine.svg" in message and "store" not in message
