"""What each release wrote must open in this one. Drawings are judged by their looks, because writers may improve."""

import io
import json
import shutil
import tarfile
from contextlib import ExitStack

import numpy as np
import pytest
import resvg_py
from PIL import Image

from inkreel.actors.client.views import task_view
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.ops.bench.bench import background
from tests.hosts import OPS, Host, until
from tests.release.write_fixtures import (
    FIXTURES,
    LONG_FRAMES,
    MOVING_FRAMES,
    RATE,
    SHORT_FRAMES,
    busy_scene,
    canvas_folder,
    has_keyframes,
    scene,
)

# All but the cleaner, which would rightly forget tasks as old as these.
ROLES = ("broker", "scheduler", "tracer", "decoder", "exporter", "committer")


@pytest.fixture(scope="module", params=sorted(FIXTURES.glob("*/")), ids=lambda folder: folder.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def facts(release):
    return json.loads((release / "facts.json").read_text())


def unpacked(release, folder):
    with tarfile.open(release / "workspace.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return Host(folder / "workspace")


@pytest.fixture(scope="module")
def old(release, tmp_path_factory):
    """A host on the release's workspace, with its canvas in place."""
    folder = tmp_path_factory.mktemp("release")
    host = unpacked(release, folder)
    with canvas_folder() as host.canvases, ExitStack() as actors:
        shutil.copytree(folder / "canvases", host.canvases, dirs_exist_ok=True)
        for role in ROLES:
            actors.enter_context(background(OPS, "actor", role, "--workspace", host.workspace, cwd=folder))
        until(lambda: len(host.pids()) == len(ROLES))
        yield host
        host.client.close()


def assert_shows(svg, number, drawn=scene):
    png = resvg_py.svg_to_bytes(svg_path=str(svg), skip_system_fonts=True)
    shown, source = (np.asarray(image.convert("RGB"), int) for image in (Image.open(io.BytesIO(png)), drawn(number)))
    assert (np.abs(shown - source).max(axis=2) > 96).mean() < 0.004  # the next frame differs in 0.02 or more


def assert_plays(folder, count, drawn=scene):
    frames = json.loads((folder / "manifest.json").read_text())["frames"]
    assert [frame["t"] for frame in frames] == pytest.approx([number / RATE for number in range(count)])
    for number in range(0, count, 1 + count // 30):
        assert_shows(folder / frames[number]["file"], number, drawn)


def test_it_lists_and_replays_without_a_host(release, facts, tmp_path):
    old = unpacked(release, tmp_path)
    expected = {
        facts["picture"]: ("generated", "applied"),
        facts["clip"]: ("generated", "applied"),
        facts["failed"]: ("failed", "none"),
        facts["paused"]: ("paused", "none"),
    }
    for tasks in (map(task_view, old.client.tasks()), old.json("replay")["tasks"]):
        assert {task["id"]: (task["execution"], task["delivery"]) for task in tasks}.items() >= expected.items()
    assert old.json("replay", "--check") == {"ok": True, "events": facts["events"], "faults": []}


def test_its_results_export(old, facts, tmp_path):
    old.client.export(facts["picture"], tmp_path / "picture.svg").result()
    assert_shows(tmp_path / "picture.svg", 0)
    old.client.export(facts["clip"], tmp_path / "frames", format="frames").result()
    assert_plays(tmp_path / "frames", SHORT_FRAMES)
    if "patched" in facts:
        old.client.export(facts["patched"], tmp_path / "patched", format="frames").result()
        assert_plays(tmp_path / "patched", SHORT_FRAMES, busy_scene)
    if "objects" in facts:
        assert has_keyframes(old.client.read_output(old.client.export(facts["objects"], format="lottie")))


def test_its_bundles_export(old, release, tmp_path):
    for bundle in release.glob("*.zip"):
        old.client.export_bundle(bundle, tmp_path / bundle.stem, format="frames").result()
        count = MOVING_FRAMES if bundle.stem == "objects" else SHORT_FRAMES
        assert_plays(tmp_path / bundle.stem, count, busy_scene if bundle.stem == "patched" else scene)
        if bundle.stem == "objects":
            assert has_keyframes(old.client.read_output(old.client.export_bundle(bundle, format="lottie")))
    assert (tmp_path / "bundle").is_dir()


def test_its_paused_clip_resumes(old, facts, tmp_path):
    assert old.client.task(facts["paused"]).done == facts["paused_at"] > 0
    old.client.resume(facts["paused"])
    task = old.client.wait(facts["paused"])
    # Another tracer or decoder is a reason to start over. A checkpoint that can't be read is a fault.
    if facts["algorithm"] == ALGORITHM:
        assert not task.note or "decode differently" in task.note
    else:
        assert "the tracer has changed" in task.note
    old.client.export(task.id, tmp_path / "frames", format="frames").result()
    assert_plays(tmp_path / "frames", LONG_FRAMES)


def test_its_commits_are_undone_and_redone(old, facts):
    def nodes():
        return {node.id for node in old.client.read_canvas(old.canvases / facts["canvas"]).pages[0].nodes}

    everything = {"first", "second", f"ink-{facts['picture']}", f"ink-{facts['clip']}"}
    commits = facts["picture"], facts["commit"], facts["clip"]
    assert nodes() == everything
    for commit in commits:
        old.client.undo(commit)
    assert nodes() == {"first"}
    for commit in commits:
        old.client.redo(commit)
    assert nodes() == everything
    assert old.json("replay", "--check")["ok"]
