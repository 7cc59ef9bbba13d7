"""Kills the committer, or the whole host, after each durable step of a commit in turn."""

import json
from itertools import count

import pytest

from tests.canvases import SAMPLE, content, ids_in, nodes_of, op
from tests.clips import numbered_clip
from tests.hosts import Host

# Python loads it into every process of the host. The folder's lock is taken right after the intent is logged.
TRAP = """
import fcntl, json, os, pathlib, signal, sys

def trap(module, name):
    real, plan_file = getattr(module, name), pathlib.Path(__file__).with_name("plan")
    def step(*arguments):
        real(*arguments)
        if arguments[1:] == (fcntl.LOCK_SH,) or not plan_file.exists():
            return
        plan = json.loads(plan_file.read_text())
        if plan["steps"] > 1:
            plan_file.write_text(json.dumps(plan | {"steps": plan["steps"] - 1}))
            return
        plan_file.unlink()
        for path, text in plan.get("saves", {}).items():
            pathlib.Path(path).write_text(text)
        plan_file.with_name("seen").write_bytes(pathlib.Path(plan["canvas"]).read_bytes())
        if plan.get("dies", True):
            os.kill(os.getppid() if plan.get("whole_host") else os.getpid(), signal.SIGKILL)
            signal.pause()
    setattr(module, name, step)

if "committer" in sys.orig_argv:
    trap(os, "fsync"), trap(os, "replace"), trap(fcntl, "flock")
"""
STAGED, LOGGED, SWAPPED = 1, 2, 3


@pytest.fixture(scope="module")
def rig(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trap")
    (folder / "sitecustomize.py").write_text(TRAP)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        host = Host(folder / "workspace").start(warm=True)
        host.plan, host.seen = folder / "plan", folder / "seen"
        host.clip = host.client.trace(numbered_clip(folder / "c.mp4", 2)).id
        host.client.wait(host.clip)
        yield host.start(tracers=0)
        host.close()


def each_step(rig, tmp_path, **plan):
    """Yields a new canvas with a crash planned one step later each time, until a commit ends before its crash."""
    for steps in count(1):
        (folder := tmp_path / str(steps)).mkdir()
        (canvas := folder / "board.drawio").write_bytes(SAMPLE)
        rig.plan.write_text(json.dumps({"steps": steps, "canvas": str(canvas)} | plan))
        yield canvas
        if rig.plan.exists():
            rig.plan.unlink()
            assert steps > SWAPPED + 1
            return
        assert len(content(rig.seen.read_bytes())) == 2  # whole at the moment of the crash


def test_a_result_lands_exactly_once_and_can_be_undone(rig, tmp_path):
    for canvas in each_step(rig, tmp_path):
        assert rig.client.apply(rig.clip, rig.client.target(canvas)).delivery == "applied"
        assert nodes_of(canvas, rig.clip) == ["p"]
        assert len(list(canvas.with_suffix(".media").glob("*.zip"))) == 1
        if not rig.plan.exists():
            rig.client.undo(rig.clip)
            assert content(canvas.read_bytes()) == content(SAMPLE)


def test_an_edit_is_made_exactly_once_even_if_the_whole_host_dies(rig, tmp_path):
    for canvas in each_step(rig, tmp_path, whole_host=True):
        done = rig.client.edit_canvas(canvas, [op("add_node"), op("move", "a", dx=10)])
        assert ids_in(canvas)["p"][7:] == list(done.created)
        assert rig.client.read_canvas(canvas).pages[0].nodes[0].x == 10


def test_an_undo_is_made_exactly_once(rig, canvas):
    commit = rig.client.edit_canvas(canvas, [op("remove", "b")]).commit
    rig.plan.write_text(json.dumps({"steps": SWAPPED, "canvas": str(canvas)}))
    rig.client.undo(commit)
    assert not rig.plan.exists() and content(canvas.read_bytes()) == content(SAMPLE)


@pytest.mark.parametrize(
    ("steps", "dies", "copies"), [(STAGED, False, 1), (LOGGED, False, 1), (LOGGED, True, 1), (SWAPPED, True, 0)]
)
def test_a_save_by_another_editor_in_mid_commit_survives(rig, canvas, steps, dies, copies):
    """One that comes after the swap has removed the node, which is then not added back."""
    theirs = SAMPLE.decode().replace('value="a"', 'value="theirs"')
    rig.plan.write_text(
        json.dumps({"steps": steps, "canvas": str(canvas), "saves": {str(canvas): theirs}, "dies": dies})
    )
    rig.client.edit_canvas(canvas, [op("add_node", "ours")])
    assert not rig.plan.exists()
    assert (ids_in(canvas)["p"].count("ours"), canvas.read_text().count("theirs")) == (copies, 1)
    assert list(canvas.parent.iterdir()) == [canvas]
