import errno
import os
from types import SimpleNamespace

import pytest

from inkreel.actors.outputs.placing import place_folder
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.jobs import Destination


@pytest.fixture
def work(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    return SimpleNamespace(
        id="task/0", task_id="task", workspace=workspace, check=lambda: None, wrote=lambda written: None
    )


def place_many(work, out):
    with place_folder(work, Destination(bytes(out))) as folder:
        for name in (*map(str, range(40)), "manifest.json"):
            folder.add(name, name.encode())


def test_every_file_is_whole_and_synced_before_its_folder_appears(work, tmp_path, monkeypatch):
    out, synced = tmp_path / "out", {}
    monkeypatch.setattr(
        os, "fsync", lambda fd: out.exists() or synced.update({os.fstat(fd).st_ino: os.fstat(fd).st_size})
    )
    place_many(work, out)
    assert [synced[path.stat().st_ino] == len(path.name) for path in out.iterdir()] == [True] * 41
    assert out.stat().st_ino in synced


def test_a_failed_sync_in_the_background_leaves_nothing(work, tmp_path, monkeypatch):
    def failing_for_the_first(descriptor):
        if os.fstat(descriptor).st_size == 1:
            raise OSError(errno.ENOSPC, "full")

    monkeypatch.setattr(os, "fsync", failing_for_the_first)
    with pytest.raises(OSError, match="full"):
        place_many(work, tmp_path / "out")
    assert list(tmp_path.iterdir()) == [work.workspace.root]


def test_a_folder_that_someone_makes_meanwhile_is_joined(work, tmp_path):
    out = tmp_path / "out"
    with place_folder(work, Destination(bytes(out))) as folder:
        folder.add("manifest.json", b"{}")
        out.mkdir()
        (out / "notes.txt").write_text("theirs")
    assert {path.name: path.read_text() for path in out.iterdir()} == {"manifest.json": "{}", "notes.txt": "theirs"}
    assert set(tmp_path.iterdir()) == {out, work.workspace.root}
