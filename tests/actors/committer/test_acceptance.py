"""Ten promises about unattended work. A client stands in for the web page, and closing it for closing the tab."""

import json
import os
import zipfile
from fractions import Fraction
from io import BytesIO

import av
import numpy as np
import pytest
import resvg_py
from PIL import Image

from inkreel.ops import Client
from tests.canvases import SAMPLE, delivered, ids_in, nodes_of, op, open_draft, picture, refusal, writes_to
from tests.clips import number_of, numbered, numbered_clip, numbers, write_clip
from tests.hosts import until


def tab(host):
    return Client(host.workspace, host.session)


def bundle_of(client, canvas):
    (clip,) = (node for node in client.read_canvas(canvas).pages[0].nodes if node.kind == "clip")
    bundle = zipfile.ZipFile(canvas.parent / clip.media)
    return bundle, json.loads(bundle.read("manifest.json"))


def frames_in(bundle, manifest):
    svgs = (bundle.read(frame["file"]).decode() for frame in manifest["frames"])
    return [np.asarray(Image.open(BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg))))) for svg in svgs]


def test_1_twenty_images_are_generated_while_their_page_is_blocked_and_land_in_one_write(host, canvas, tmp_path):
    draft = open_draft(canvas)
    with tab(host) as page:
        target = page.target(canvas)
        ids = [page.trace(picture(tmp_path / "n.png", (12 * n, 0, 99)), target=target).id for n in range(20)]
    for task in [delivered(host.client, task_id, "pending") for task_id in ids]:
        assert (task.execution, task.placement.problem.code) == ("generated", "canvas_has_draft")
    assert canvas.read_bytes() == SAMPLE
    draft.unlink()
    assert [nodes_of(canvas, delivered(host.client, task_id).id) for task_id in ids] == [["p"]] * 20
    assert [len(write.changes) for write in writes_to(host.client, canvas)] == [20]
    host.client.undo(ids[7])
    assert [task_id for task_id in ids if not nodes_of(canvas, task_id)] == [ids[7]]


def test_2_a_clip_lands_after_its_page_and_its_file_have_gone(host, canvas, tmp_path):
    with tab(host) as page:
        task_id = page.trace(clip := numbered_clip(tmp_path / "c.mp4", 12), target=page.target(canvas)).id
    clip.unlink()
    delivered(host.client, task_id)
    assert [number_of(frame) for frame in frames_in(*bundle_of(host.client, canvas))] == list(range(12))
    assert b"<animate" in host.client.store.read(host.client.task(task_id).placement.shown.picture)


def test_3_every_kind_is_found_again_by_its_id_and_only_in_its_session(host, canvas, image, tmp_path):
    clip, other = numbered_clip(tmp_path / "c.mp4", 3), tmp_path / "other.drawio"
    with tab(host) as page:
        ids = [page.trace(image, target=page.target(canvas)).id, page.trace(clip, target=page.target(other)).id]
        ids += [page.frames(clip, tmp_path / "stills").id, page.export(ids[1], tmp_path / "out.gif").id]
    assert [host.client.wait(task_id).execution for task_id in ids] == ["generated"] * 4
    assert [[bool(nodes_of(path, task_id)) for task_id in ids[:2]] for path in (canvas, other)] == [[1, 0], [0, 1]]
    with Client(host.workspace, f"{host.session}-stranger") as stranger:
        assert not list(stranger.tasks()) and not stranger.commits(canvas)
        assert {refusal(act, ids[0]) for act in (stranger.task, stranger.apply, stranger.discard)} == {"no_such_task"}
        assert refusal(stranger.undo, ids[0]) == "no_such_commit"


def test_4_nothing_newer_is_overwritten(host, canvas, image):
    client = host.client
    seen_by_page = client.read_canvas(canvas).revision
    draft = open_draft(canvas)
    task = client.wait(client.trace(image, target=client.target(canvas)).id)
    assert refusal(client.edit_canvas, canvas, [op("remove", "g")]) == "canvas_has_draft"
    canvas.write_bytes(SAMPLE.replace(b'value="a"', b'value="saved in draw.io"'))
    draft.unlink()
    delivered(client, task.id)
    client.edit_canvas(canvas, [op("label", "inner", label="by an agent")])
    assert client.edit_canvas(canvas, [op("label", "b", label="unsent")], seen_by_page).merged
    assert refusal(client.edit_canvas, canvas, [op("add_node"), op("remove", "a")], seen_by_page) == "canvas_conflict"
    labels = [node.label for node in client.read_canvas(canvas).pages[0].nodes]
    assert labels == ["saved in draw.io", "unsent", "g", "by an agent", ""]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (op("move_page", page="q", index=1), None),
        ("save as", None),
        (op("remove_page", page="q"), "page_deleted"),
        (op("remove", "s"), "source_deleted"),
        (op("style", "s", style="image=data:image/png,AAAA"), "source_replaced"),
        (op("set_layer", "1", page="q", locked=True), "layer_locked"),
        ("move", "canvas_missing"),
        ("garble", "canvas_unreadable"),
    ],
)
def test_5_a_result_never_lands_in_the_wrong_place(host, canvas, image, tmp_path, change, reason):
    client, other = host.client, tmp_path / "other.drawio"
    client.edit_canvas(canvas, [op("import_media", "s", page="q", path=str(image)), op("move_page", page="q", index=0)])
    client.pause_queue()
    task_id = client.trace(client.source_of(target := client.target(canvas, source="s")), target=target).id
    if change == "save as":
        client.save_canvas_as(canvas, other)
    elif change == "move":
        canvas.rename(other)
    elif change == "garble":
        canvas.write_bytes(canvas.read_bytes().replace(b"<root>", b"<<<<<<< ours"))
    else:
        client.edit_canvas(canvas, [change])
    files_before = {path: path.read_bytes() for path in tmp_path.glob("*.drawio")}
    client.resume_queue()
    task = client.wait(task_id)
    if reason is None:
        assert (task.delivery, nodes_of(canvas, task_id)) == ("applied", ["q"])
        assert not other.exists() or not nodes_of(other, task_id)
        return
    assert (task.execution, task.delivery, task.placement.problem.code) == ("generated", "conflict", reason)
    assert {path: path.read_bytes() for path in tmp_path.glob("*.drawio")} == files_before
    assert client.apply(task_id, client.target(elsewhere := tmp_path / "new.drawio")).delivery == "applied"
    assert len(nodes_of(elsewhere, task_id)) == 1


def test_6_a_repeat_adds_nothing_and_undo_takes_back_only_its_own(host, canvas, image):
    client = host.client
    first, again = (client.wait(client.trace(image, target=client.target(canvas), key="drop").id) for _ in range(2))
    assert client.apply(first.id).delivery == "applied"
    assert (again.id, nodes_of(canvas, first.id)) == (first.id, ["p"])
    edge = client.edit_canvas(canvas, [op("add_edge", source="a", target=f"ink-{first.id}")])
    client.edit_canvas(canvas, [op("add_node", "later")])
    assert "connected" in host.ops("undo", first.id, code=1).stderr
    client.undo(edge.commit)
    assert host.json("undo", first.id)["delivery"] == "undone"
    assert ids_in(canvas)["p"] == ["0", "1", "a", "b", "ab", "g", "inner", "later"]
    client.redo(first.id)
    assert (client.task(first.id).delivery, nodes_of(canvas, first.id)) == ("applied", ["p"])


def clean_long_after(client):
    """As a clean-up would be long after everything was stored, but while its tasks are still kept."""
    for path in client.workspace.store.iterdir():
        os.utime(path, (1, 1))
    return client.clean(grace_s=0)


def hold_the_tracer(client, gate):
    client.submit("gate", str(gate))
    until(gate.with_suffix(".runs").exists)


def test_7_each_stage_can_be_canceled_and_retried_around_a_clean(lone, canvas, tmp_path):
    client, target = lone.client, lone.client.target(canvas)
    draft = open_draft(canvas)
    generated = client.wait(client.trace(picture(tmp_path / "g.png", "navy"), target=target).id).id
    hold_the_tracer(client, gate := tmp_path / "gate")
    decoding = client.trace(numbered_clip(tmp_path / "c.mp4", 30), target=target).id
    computing = client.trace(picture(tmp_path / "c.png", "teal"), target=target).id
    queued = client.trace(picture(tmp_path / "q.png", "olive"), target=target, after=decoding).id
    until(lambda: all(client.task(task_id).execution != "queued" for task_id in (decoding, computing)))
    for task_id in (queued, computing, decoding):
        client.cancel(task_id)
        assert (client.wait(task_id).execution, client.task(task_id).delivery) == ("canceled", "none")
    assert refusal(client.cancel, generated) == "wrong_state"
    clean_long_after(client)
    gate.touch()
    draft.unlink()
    for task_id in (decoding, computing, queued):
        client.retry(task_id)
    for task_id in (generated, decoding, computing, queued):
        assert nodes_of(canvas, delivered(client, task_id).id) == ["p"]


def test_8_cleaning_spares_every_page_running_inputs_and_unapplied_results_with_their_sound(lone, canvas, tmp_path):
    client = lone.client
    silent = numbered_clip(tmp_path / "silent.mp4", 2)
    client.edit_canvas(canvas, [op("import_media", page="q", path=str(silent))])
    target = client.target(canvas)
    client.edit_canvas(canvas, [op("set_layer", "1", page="p", locked=True)])
    unapplied = client.wait(client.trace(numbered_clip(tmp_path / "s.mp4", 5, beep_at=0), target=target).id)
    assert unapplied.delivery == "conflict"
    hold_the_tracer(client, gate := tmp_path / "gate")
    running = client.trace(picture(tmp_path / "r.png", "purple"), format="svg")
    spare = client.store.path(client.ingest(b"nothing names this"))
    until(lambda: client.task(running.id).execution != "queued")
    for path in client.workspace.store.iterdir():
        os.utime(path, (1, 1))
    client.clean(keep_s=0, grace_s=0)
    assert not spare.exists()
    assert [numbers(path) for path in (tmp_path / "board.media").iterdir()] == [[0, 1]]
    gate.touch()
    assert b"<svg" in client.read_output(running)
    client.export(unapplied.id, tmp_path / "out.mp4").result()
    with av.open(tmp_path / "out.mp4") as exported:
        assert exported.streams.audio
    client.edit_canvas(canvas, [op("set_layer", "1", page="p", locked=False)])
    assert client.apply(unapplied.id).delivery == "applied"
    assert bundle_of(client, canvas)[1]["audio"]


def test_9_a_clip_on_a_canvas_has_its_first_and_last_frames_its_times_and_its_sound(host, canvas, tmp_path):
    clip = write_clip(tmp_path / "c.mov", [numbered(n) for n in range(20)], rate=10, beep_at=1.0)
    host.client.trace(clip, start="0.5", target=host.client.target(canvas)).result()
    bundle, manifest = bundle_of(host.client, canvas)
    assert [number_of(frame) for frame in frames_in(bundle, manifest)] == list(range(5, 20))
    assert [frame["t"] for frame in manifest["frames"]] == [n / 10 for n in range(15)]
    with av.open(BytesIO(bundle.read(manifest["audio"]))) as sound:
        loud = next(frame for frame in sound.decode(audio=0) if np.abs(frame.to_ndarray()).max() > 0.2)
    assert loud.time == pytest.approx(0.5, abs=0.04)


def test_9_and_its_cuts_shadows_transparency_orientation_and_fractional_rate(host, canvas, tmp_path):
    def scene(color):
        pixels = np.zeros((32, 64, 4), np.uint8)
        pixels[:, :32] = (*color, 255)
        return pixels

    def prepare(stream):
        stream.codec_context.pix_fmt = "rgba"
        stream.set_display_rotation(-90)

    colors, rate = [(12, 10, 16)] * 2 + [(40, 90, 230)] * 2, Fraction(30000, 1001)
    clip = write_clip(tmp_path / "c.mov", [*map(scene, colors)], "png", rate, prepare=prepare, g="1", bf="0")
    host.client.trace(clip, target=host.client.target(canvas)).result()
    bundle, manifest = bundle_of(host.client, canvas)
    assert [frame["t"] for frame in manifest["frames"]] == pytest.approx([n / rate for n in range(4)], abs=1e-5)
    for frame, color in zip(frames_in(bundle, manifest), colors, strict=True):
        assert (frame.shape, frame[48, 16, 3]) == ((64, 32, 4), 0)
        assert frame[16, 16].tolist() == pytest.approx([*color, 255], abs=2)


def test_10_after_the_host_dies_nothing_unfinished_looks_done_and_saved_results_still_work(lone, canvas, tmp_path):
    client, target = lone.client, lone.client.target(canvas)
    saved = client.wait(client.trace(picture(tmp_path / "s.png", "maroon"), target=target).id).id
    with Client(lone.workspace) as page:
        hold_the_tracer(page, gate := tmp_path / "gate")
        unfinished = page.trace(picture(tmp_path / "u.png", "gray"), target=target).id
    until(lambda: client.task(unfinished).execution != "queued")
    lone.kill("supervisor")
    until(lambda: not client.workspace.has_host())
    assert (client.task(unfinished).execution, client.task(unfinished).delivery) == ("interrupted", "none")
    assert (client.task(saved).delivery, nodes_of(canvas, unfinished)) == ("applied", [])
    gate.touch()
    lone.start()
    assert nodes_of(canvas, delivered(client, unfinished).id) == ["p"]
    client.undo(saved)
    client.export(saved, tmp_path / "s.svg").result()
    assert (nodes_of(canvas, saved), (tmp_path / "s.svg").read_bytes()[:4]) == ([], b"<svg")
