"""What the planner and the swap do beyond the table that runs through every front end."""

import io
import json

import pytest
from click.testing import CliRunner

from inkreel.actors.lib.jit.digests import files_reached
from inkreel.actors.outputs import recipes
from inkreel.ops import Client, InkreelError
from inkreel.ops.cli import ops
from inkreel.schemas.jobs import Trace
from inkreel.schemas.submissions import FramesRequest, Input, Output, TraceRequest
from tests.pictures import animation, artwork, picture


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def png(seed):
    artwork(seed).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def test_inputs_given_as_bytes_get_a_name_each_and_keep_it(host, tmp_path):
    futures = [host.client.trace(png(seed), tmp_path) for seed in (1, 2, 3)]
    written = [future.result()["path"] for future in futures]
    assert len(set(written)) == len(names(tmp_path)) == 3
    with Client(host.workspace, host.session) as later:
        assert later.trace(io.BytesIO(png(2)), tmp_path).result()["path"] == written[1]
        assert later.trace(png(4), tmp_path).result()["path"] not in written


def test_an_output_outlives_its_input_when_another_has_the_same_stem(host, tmp_path):
    host.client.trace(picture(tmp_path / "a.png"), f"{tmp_path}/out/").result()
    (tmp_path / "a.png").unlink()
    host.client.trace(picture(tmp_path / "a.jpg", 1), tmp_path / "out").result()
    assert names(tmp_path / "out") == ["a.jpg.svg", "a.svg"]


def test_of_many_tasks_for_one_file_the_last_wins_and_none_takes_anothers_for_the_users(host, tmp_path):
    traced = host.client.trace(png(1)).id
    futures = [host.client.export(traced, tmp_path / "a.svg", width=width) for width in range(10, 50)]
    assert {future.exception().code for future in futures if future.exception()} <= {"output_newer"}
    assert (tmp_path / "a.svg").read_bytes() == host.client.read_output(host.client.export(traced, width=49))
    host.client.export(traced, tmp_path / "b.svg").result()  # any swap drops the notes that the log has caught up with
    assert host.client.state().written_at(bytes(tmp_path / "a.svg")).task == futures[-1].id


def test_a_name_that_two_clients_chose_at_once_goes_to_one(host, tmp_path):
    with Client(host.workspace, host.session) as other:
        planners = host.client.parts.planner, other.parts.planner
        requests = [TraceRequest(Input(png(seed)), output=Output(tmp_path)) for seed in (1, 2)]
        (first,), (second,) = (planner.plan(request) for planner, request in zip(planners, requests, strict=True))
        planners[0].start(first).result()
        before = (tmp_path / "result.svg").read_bytes()
        assert planners[1].start(second).exception().code == "output_exists"
    assert (tmp_path / "result.svg").read_bytes() == before


def test_a_repeated_key_is_the_same_task_whatever_the_file_holds_by_then(host, tmp_path):
    source, output = picture(tmp_path / "a.png"), tmp_path / "a.svg"
    first, pipelined = (host.client.trace(source, output, key="once") for _ in range(2))
    first.result()
    output.write_text("edited")
    assert first.id == pipelined.id == host.client.trace(source, output, key="once").id
    assert host.client.trace(source, tmp_path / "b.svg", key="once").exception().code == "key_reused"
    assert output.read_text() == "edited"


def test_numbered_folders_never_replace_one_another(host, tmp_path):
    output = Output(tmp_path / "stills", naming="numbered")
    clip = animation(io.BytesIO(), [0, 9]).getvalue()

    def submit(key):
        return host.client.parts.planner.submit(FramesRequest(Input(clip), output=output, scheduling={"key": key}))

    for future in [submit("first"), submit("second")]:
        future.result()
    submit("third").result()
    submit("second").result()
    assert names(tmp_path) == ["stills", "stills-2", "stills-3"]


def test_leave_for_a_folder_does_not_cover_a_frame_that_is_edited_later(host, tmp_path):
    clip, out = animation(tmp_path / "clip.png", [0, 9, 1]), tmp_path / "out"
    host.client.frames(clip, out).result()
    host.client.pause_queue()
    shorter, again = host.client.frames(clip, out, force=True, end=0.1), host.client.frames(clip, out, force=True)
    host.client.pause(again.id)
    (out / "frame-000003.png").write_text("edited")
    host.client.resume_queue()
    shorter.result()
    assert names(out) == ["frame-000001.png", "frame-000003.png", "manifest.json"]
    host.client.resume(again.id)
    assert again.exception().code == "output_exists"
    assert (out / "frame-000003.png").read_text() == "edited"


@pytest.mark.parametrize("theirs", [None, "saved since"])
def test_an_order_of_an_older_release_writes_but_replaces_nothing_of_the_users(host, tmp_path, theirs):
    output, source = tmp_path / "a.svg", host.client.ingest(png(1))
    if theirs:
        output.write_text(theirs)
    logged = {"destination": {"path": bytes(output), "replace": True, "recipe": "0" * 64}}
    error = host.client.submit_steps([("trace", Trace(source)), ("write", logged)]).exception()
    assert (error and error.code, output.read_text()[:4]) == (("output_exists", "save") if theirs else (None, "<svg"))


def test_a_rerun_after_a_writer_or_decoder_has_changed_is_not_unchanged(host, tmp_path, monkeypatch):
    def unchanged():
        return json.loads(CliRunner().invoke(ops, ["trace", str(source), "--json"], env=host.env).stdout)[0][
            "unchanged"
        ]

    source = picture(tmp_path / "a.png")
    assert [unchanged(), unchanged()] == [False, True]
    monkeypatch.setattr(recipes, "code_version", lambda: "newer")
    assert not unchanged()


def test_the_code_version_covers_every_writer_and_reader():
    reached = {name.removeprefix("inkreel.actors.") for name in files_reached(*recipes.MAKERS, within="inkreel.actors")}
    assert {
        "lib.composition.lottie.document",
        "lib.drawing.svg",
        "lib.media.gif",
        "lib.media.source",
        "lib.media.tiff",
    } <= reached


def test_a_rerun_is_not_unchanged_while_an_older_task_is_going_to_replace_the_output(host, tmp_path):
    source = picture(tmp_path / "a.png")
    host.ops("trace", source)
    wanted = (tmp_path / "a.svg").read_bytes()
    host.client.pause_queue()
    older = host.client.pause(host.client.trace(source, tmp_path / "a.svg", colors=2).id).id
    host.client.resume_queue()
    assert not host.json("trace", source)[0]["unchanged"]
    assert host.client.wait(host.client.resume(older).id).problem.code == "output_newer"
    assert (tmp_path / "a.svg").read_bytes() == wanted


def test_pages_share_a_future_and_only_the_first_has_leave_from_a_named_output(host, tmp_path):
    artwork(1).save(source := tmp_path / "scan.tiff", save_all=True, append_images=[artwork(2)])
    (second := tmp_path / "out-page2.svg").write_text("mine")
    with pytest.raises(InkreelError, match="output_exists"):
        host.client.trace(source, tmp_path / "out.svg").result()
    assert not list(host.client.tasks())
    pages = host.client.trace(source, tmp_path / "out.svg", force=True, key="both").result()["pages"]
    assert [page["path"] for page in pages] == [str(tmp_path / "out.svg"), str(second)]
    for page in pages:
        host.client.export(page["task"], f"{tmp_path}/web/", format="html").result()
    assert names(tmp_path / "web") == ["scan-page2.html", "scan.html"]
    assert "first of 2 pages" in host.ops("trace", source, "-o", "-").stderr
    assert [row["unchanged"] for row in host.json("trace", source, "-o", tmp_path / "out.svg")] == [True, True]
