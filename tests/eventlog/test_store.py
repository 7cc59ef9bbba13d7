import io
import os

from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits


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
