import io
import os

import pytest

from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError


def test_a_large_input_is_synced_in_chunks_and_is_durable_before_it_has_its_name(tmp_path, monkeypatch):
    workspace, synced = Workspace(tmp_path), []
    fsync = os.fsync

    def watched(descriptor):
        fsync(descriptor)
        synced.append((os.fstat(descriptor), any(workspace.store.iterdir())))

    monkeypatch.setattr(os, "fsync", watched)
    monkeypatch.setattr(limits, "SYNC_CHUNK_BYTES", 1000)
    Store(workspace).ingest(io.BytesIO(bytes(2500)))
    *chunks, (folder, named) = synced
    assert [(status.st_size, named) for status, named in chunks] == [(1000, False), (2000, False), (2500, False)]
    assert (folder.st_ino, named) == (workspace.store.stat().st_ino, True)


@pytest.mark.parametrize("change", ["rewritten", "rewritten within one tick of the clock", "extended", "emptied"])
def test_an_input_that_changes_while_it_is_copied_is_refused(tmp_path, monkeypatch, change):
    workspace, changes = Workspace(tmp_path / "workspace"), iter([change])
    (path := tmp_path / "input").write_bytes(b"a" * 30_000)
    before = path.stat()

    def save():
        if next(changes, None):
            path.write_bytes({"extended": b"a" * 40_000, "emptied": b""}.get(change, b"b" * 30_000))
            os.utime(path, ns=(0, before.st_mtime_ns + (change == "rewritten")))

    monkeypatch.setattr(limits, "SYNC_CHUNK_BYTES", 10_000)
    with path.open("rb") as file, pytest.raises(InkreelError, match="input_changed"):
        Store(workspace).ingest(file, save)
    assert not [*workspace.store.iterdir(), *workspace.temporary.iterdir()]


def test_an_input_that_is_replaced_by_a_rename_is_copied_as_it_was(tmp_path):
    store = Store(Workspace(tmp_path / "workspace"))
    (path := tmp_path / "input").write_bytes(b"-old")
    (new := tmp_path / "new").write_bytes(b"new")
    with path.open("rb") as file:
        file.read(1)
        assert store.read(store.ingest(file, lambda: new.exists() and new.replace(path))) == b"old"


def test_a_draft_never_takes_the_place_of_a_durable_copy(tmp_path):
    store = Store(Workspace(tmp_path))
    durable = store.path(store.put(b"drawing")).stat().st_ino
    assert store.path(store.draft(b"drawing")).stat().st_ino == durable


def test_a_torn_draft_is_not_reused_and_is_mended(tmp_path):
    store = Store(Workspace(tmp_path))
    store.remember("key", digest := store.draft(b"drawing"))
    store.path(digest).write_bytes(b"dra")
    assert store.recall("key") is None
    assert store.read(store.draft(b"drawing")) == b"drawing"


def test_putting_what_is_there_as_a_draft_makes_it_durable(tmp_path, monkeypatch):
    store, synced = Store(Workspace(tmp_path)), []
    path = store.path(store.draft(b"drawing"))
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino))
    store.put(b"drawing")
    assert synced == [path.stat().st_ino, path.parent.stat().st_ino]
