import json
import os
import pty
import signal

import numpy as np
import pytest
from click.testing import CliRunner

from inkreel.actors.lib.tracing import version
from inkreel.ops import InkreelError, vectorize
from inkreel.ops.cli import ops
from tests.hosts import until
from tests.pictures import animation, artwork, picture


def names(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_it_writes_beside_the_input_what_vectorize_returns(host, tmp_path):
    done = host.ops("trace", picture(tmp_path / "logo.png"))
    assert (tmp_path / "logo.svg").read_text() == vectorize(np.asarray(artwork()))
    assert done.stdout.split()[0] == str(tmp_path / "logo.svg")
    assert names(tmp_path) == ["logo.png", "logo.svg"]


def test_standard_input_and_output(host, tmp_path):
    done = host.ops("trace", "-", input=picture(tmp_path / "a.png").read_bytes(), text=False)
    assert done.stdout.decode() == vectorize(np.asarray(artwork()))


def test_a_folder_is_mirrored_and_one_bad_file_fails_alone(host, tmp_path):
    source, out = tmp_path / "in", tmp_path / "out"
    picture(source / "a.png")
    picture(source / "deep" / "b.jpg", 1)
    picture(source / "unnamed", 2, format="PNG")
    picture(source / ".hidden.png")
    (source / "notes.txt").write_text("words")
    (source / "LICENSE").write_text("more words")
    (source / "broken.png").write_bytes((source / "a.png").read_bytes()[:90])
    done = host.ops("trace", source, "-o", out, code=1)
    assert names(out) == ["a.svg", "deep/b.svg", "unnamed.svg"]
    (error,) = [line for line in done.stderr.splitlines() if line.startswith("ops:")]
    assert "broken.png" in error


def test_inputs_with_one_stem_keep_their_own_outputs_on_any_rerun(host, tmp_path):
    inputs = [picture(tmp_path / name, seed) for seed, name in enumerate(["a.png", "a.jpg", "x/a.png", "y/a.png"])]
    first = {row["input"]: row["output"] for row in host.json("trace", *inputs, "-o", tmp_path / "out")}
    assert len(set(first.values())) == len(names(tmp_path / "out")) == 4
    again = host.json("trace", *reversed(inputs), "-o", tmp_path / "out")
    assert {row["input"]: row["output"] for row in again} == first
    assert all(row["unchanged"] for row in again)


def test_the_largest_input_goes_first_and_is_reported_in_its_place(host, tmp_path):
    small, large = picture(tmp_path / "small.png"), picture(tmp_path / "large.bmp")
    lines = host.ops("trace", small, tmp_path / "missing.png", large, code=1).stdout.splitlines()
    assert [line.split()[0] for line in lines] == [str(tmp_path / "small.svg"), str(tmp_path / "large.svg")]
    assert [task.order.label for task in host.client.tasks()] == [str(large), str(small)]


def test_a_change_that_keeps_the_inputs_size_is_seen(host, tmp_path):
    host.ops("trace", picture(tmp_path / "a.bmp"))
    assert not host.json("trace", picture(tmp_path / "a.bmp", 5))[0]["unchanged"]


def test_an_output_counts_as_drawn_by_the_hosts_tracer_and_not_the_commands(host, tmp_path, monkeypatch):
    source = picture(tmp_path / "a.png")
    monkeypatch.setattr(version, "ALGORITHM", "1.newer")
    for _ in range(2):
        (row,) = json.loads(CliRunner().invoke(ops, ["trace", str(source), "--json"], env=host.env).stdout)
        assert row["result"] and not row["unchanged"]
    assert host.json("trace", source)[0]["unchanged"]


def test_a_rerun_redoes_only_what_changed(host, tmp_path):
    source = picture(tmp_path / "a.png")

    def skipped(*more):
        return host.json("trace", source, *more)[0]["unchanged"]

    assert [skipped(), skipped(), skipped("--width", "8cm"), skipped("--width", "8cm")] == [False, True, False, True]
    picture(source, 5)
    assert not skipped("--width", "8cm")


def test_a_users_file_is_replaced_only_when_named_or_forced(host, tmp_path):
    source, target = picture(tmp_path / "a.png"), tmp_path / "a.svg"
    for permission in (["-o", target], ["--force"]):
        target.write_text("my own work")
        assert "output_exists" in host.ops("trace", source, code=1).stderr
        assert target.read_text() == "my own work"
        host.ops("trace", source, *permission)
        assert target.read_text().startswith("<svg")


def test_a_file_that_appears_while_the_task_waits_is_kept(host, tmp_path):
    host.client.pause_queue()
    task = host.ops("trace", picture(tmp_path / "a.png"), "--detach").stdout.strip()
    (tmp_path / "a.svg").write_text("my own work")
    host.client.resume_queue()
    assert host.json("wait", task, code=1)["error"]["code"] == "output_exists"
    assert names(tmp_path) == ["a.png", "a.svg"]
    assert (tmp_path / "a.svg").read_text() == "my own work"


def test_no_input_is_ever_overwritten(host, tmp_path):
    source = picture(tmp_path / "misnamed.svg", format="PNG")
    before = source.read_bytes()
    (tmp_path / "link.svg").symlink_to(source)
    for output in (source, tmp_path / "link.svg"):
        assert "output_is_input" in host.ops("trace", source, "-o", output, "--force", code=1).stderr
    host.ops("trace", source, "--force")
    assert source.read_bytes() == before
    assert (tmp_path / "misnamed.traced.svg").exists()


def test_only_a_plain_file_is_replaced(host, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe.svg")
    assert host.client.trace(picture(tmp_path / "a.png"), pipe).exception().code == "output_not_file"
    assert pipe.is_fifo()


def test_the_input_may_go_once_the_task_is_accepted(host, tmp_path):
    host.client.pause_queue()
    source = picture(tmp_path / "a.png", 7)
    task = host.ops("trace", source, "--detach").stdout.strip()
    source.unlink()
    host.ops("resume")
    assert host.json("wait", task)["execution"] == "generated"
    assert names(tmp_path) == ["a.svg"]


def test_frames_replace_only_our_own_and_repeats_are_traced_once(host, tmp_path):
    clip, out = animation(tmp_path / "clip.png", [0, 9, 0, 9, 1]), tmp_path / "out"
    out.mkdir()
    (out / "notes.txt").write_text("mine")
    (row,) = host.json("trace", clip, "--format", "frames", "-o", out)
    manifest = json.loads((out / "manifest.json").read_text())
    assert [frame["t"] for frame in manifest["frames"]] == [0, 0.1, 0.2, 0.3, 0.4]
    assert host.client.result(host.client.task(row["task"]), 0)["distinct"] == 3

    (out / "frame-000005.svg").write_text("edited")
    host.ops("trace", clip, "--format", "frames", "-o", out, "--end", "0.2")
    assert names(out) == ["frame-000001.svg", "frame-000002.svg", "frame-000005.svg", "manifest.json", "notes.txt"]
    assert "output_exists" in host.ops("trace", clip, "--format", "frames", "-o", out, code=1).stderr


@pytest.mark.parametrize(
    "arguments",
    [["--fps", "0"], ["--start", "2", "--end", "1"], ["--crop", "1,2"], ["--palette", "blurple"], ["-o", "a.xyz"]],
)
def test_wrong_usage_exits_with_2_and_submits_nothing(host, tmp_path, arguments):
    done = host.ops("trace", picture(tmp_path / "a.png"), *arguments, code=2, cwd=tmp_path)
    assert "Traceback" not in done.stderr
    assert not list(host.client.tasks())


def test_a_missing_input_is_named(host, tmp_path):
    assert "absent.png" in host.ops("trace", tmp_path / "absent.png", code=1).stderr


def test_a_terminal_shows_progress_and_ctrl_c_cancels(host, tmp_path):
    host.client.pause_queue()
    screen, terminal = pty.openpty()
    host.env |= {"TERM": "xterm", "COLUMNS": "120"}
    command = host.popen("trace", picture(tmp_path / "a.png"), stderr=terminal, stdout=terminal)
    shown = bytearray()
    until(lambda: shown.extend(os.read(screen, 4096)) or b"paused queue" in shown)
    command.send_signal(signal.SIGINT)
    assert command.wait() == 1
    assert [task.execution for task in host.client.tasks()] == ["canceled"]
    os.close(screen)
    os.close(terminal)


def test_pipes_and_devices_are_streams(host, tmp_path):
    source, svg = picture(tmp_path / "a.png"), vectorize(np.asarray(artwork()))
    assert host.ops("trace", "/dev/stdin", input=source.read_bytes(), text=False).stdout.decode() == svg
    assert host.ops("trace", source, "-o", "/dev/stdout").stdout == svg
    os.mkfifo(pipe := tmp_path / "pipe")
    writer = host.popen("trace", source, "-o", pipe)
    assert (pipe.read_text(), writer.communicate()[0], writer.returncode) == (svg, "", 0)
    assert pipe.is_fifo()


def test_an_output_that_cannot_be_written_is_refused_before_the_work(host, tmp_path):
    a, b = picture(tmp_path / "a.png"), picture(tmp_path / "b.png")
    assert host.json("trace", a, "-o", b / "deep" / "a.svg", code=1)[0]["error"]["code"] == "output_unwritable"
    assert "need a folder" in host.ops("trace", a, b, "-o", tmp_path / "both.svg", code=2).stderr
    assert not list(host.client.tasks())


def test_a_loop_of_links_and_an_overlong_name_fail_alone(host, tmp_path):
    (loop := tmp_path / "loop.png").symlink_to("loop.png")
    long = picture(tmp_path / ("x" * 254), format="PNG")
    rows = host.json("trace", loop, long, picture(tmp_path / "a.png"), code=1)
    assert [row["error"] and row["error"]["code"] for row in rows] == ["file_error", "file_error", None]


def test_a_folder_gives_up_all_but_our_own_traces(host, tmp_path):
    source = picture(tmp_path / "camera.MTS", format="PNG")
    host.client.poster(source, tmp_path / "poster.png").result()
    for name in ("ours.gif", "replaced.gif"):
        host.client.trace(source, tmp_path / name).result()
    picture(tmp_path / "replaced.gif", 1)
    traced = {row["input"].rpartition("/")[2] for row in host.json("trace", tmp_path)}
    assert traced == {"camera.MTS", "poster.png", "replaced.gif"}


def test_an_output_stands_for_its_task_in_an_export(host, tmp_path):
    source = picture(tmp_path / "a.png")
    host.client.trace(source, tmp_path / "a.html").result()
    host.ops("export", tmp_path / "a.html", "-o", tmp_path / "b.json")
    assert host.ops("export", tmp_path / "b.json", "-o", "-").stdout == vectorize(np.asarray(artwork()))
    assert host.json("export", source, "-o", tmp_path / "c.svg", code=1)["error"]["code"] == "not_a_result"


def test_an_export_says_what_finishing_it_does_not_repeat(host, tmp_path):
    host.client.trace(picture(tmp_path / "a.png"), pdf := tmp_path / "a.pdf", trim=True, width="80mm").result()
    assert "had --width, --trim," in host.ops("export", pdf, "-o", tmp_path / "a.svg").stderr
    assert not host.ops("export", pdf, "-o", tmp_path / "b.png", "--trim").stderr  # a PNG takes no width


def test_an_output_stands_for_its_task_in_show_and_report(host, tmp_path):
    (traced := host.client.trace(source := picture(tmp_path / "a.png"), tmp_path / "a.svg")).result()
    assert host.json("show", tmp_path / "a.svg") == host.json("show", traced.id)
    assert list(host.json("report", tmp_path / "a.svg")) == [traced.id]
    assert host.json("show", source, code=1)["error"]["code"] == "not_a_result"


def test_the_client_writes_into_a_folder_and_names_its_misuse(host, tmp_path):
    source = picture(tmp_path / "a.png")
    (future := host.client.trace(source, f"{tmp_path}/new/")).result()
    assert names(tmp_path) == ["a.png", "new/a.svg"]
    with pytest.raises(InkreelError, match="no_output"):
        host.client.read_output(future)
    with pytest.raises(InkreelError, match="vectorize"):
        host.client.trace(artwork())


def test_width_sizes_the_node_on_a_canvas(host, tmp_path):
    host.ops("trace", picture(tmp_path / "a.png"), "--into", tmp_path / "b.drawio", "--width", "2in")
    assert host.client.read_canvas(tmp_path / "b.drawio").pages[0].nodes[0].width == 192
