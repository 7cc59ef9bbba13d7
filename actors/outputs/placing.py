"""Puts an output in the user's folders: whole or not at all, and with its submitter's permissions."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from blake3 import blake3

from inkreel.actors.outputs.swap import Swap
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import digest_of, make_folders, permit, printable, sync, sync_folder
from inkreel.eventlog.syncing import Syncs
from inkreel.schemas import limits
from inkreel.schemas.jobs import Destination, OutputSummary


def place_file(work: Work, content: BinaryIO, destination: Destination | None) -> OutputSummary:
    """`content` is complete, so that a long encode never shows as a partial file in the user's folder."""
    content.seek(0)
    if destination is None:
        digest = work.store.ingest(content, work.check)
        work.keep(digest)
        return OutputSummary(content.tell(), digest)
    path = Path(os.fsdecode(destination.path)).resolve()
    with _staging(work, path.parent, destination.umask) as staged:
        hasher = blake3()
        with open(staged, "xb", opener=partial(os.open, mode=0o600)) as file:
            if not path.exists():  # or it stays private until it takes the permissions of the file that it replaces
                permit(staged, 0o666 & ~destination.umask)
            while chunk := content.read(limits.SYNC_CHUNK_BYTES):
                work.check()
                hasher.update(chunk)
                file.write(chunk)
                sync(file)
        work.check()
        Swap(work, destination).file(staged, path, hasher.hexdigest(), content.tell())
    sync_folder(path.parent)
    return OutputSummary(content.tell(), path=printable(path))


class Folder:
    """Files on their way into a folder. The manifest must list each of the others with its digest."""

    def __init__(self, staged: Path, syncs: Syncs) -> None:
        self._staged, self._syncs = staged, syncs
        self.digests: dict[str, str] = {}
        self.size_bytes = 0

    def add(self, name: str, content: bytes) -> str:
        self._syncs.add(self._staged / name, content)
        self.size_bytes += len(content)
        self.digests[name] = digest_of(content)
        return self.digests[name]


@contextmanager
def place_folder(work: Work, destination: Destination) -> Iterator[Folder]:
    path, umask = Path(os.fsdecode(destination.path)).resolve(), destination.umask
    existed = path.exists()
    with _staging(work, path if existed else path.parent, umask) as staged, closing(Syncs()) as syncs:
        staged.mkdir(mode=0o700)
        yield (folder := Folder(staged, syncs))
        syncs.finish()
        for name in folder.digests:
            permit(staged / name, 0o666 & ~umask)
        if not existed:
            permit(staged, 0o777 & ~umask)
            sync_folder(staged)
        work.check()
        Swap(work, destination).folder(staged, path, folder.digests, folder.size_bytes)
    sync_folder(path)
    if not existed:
        sync_folder(path.parent)


@contextmanager
def _staging(work: Work, folder: Path, umask: int) -> Iterator[Path]:
    """Named after the unit, so that a retry clears away what a crash left."""
    make_folders(folder, umask)
    staged = folder / f".inkreel-{work.id.replace('/', '-')}.part"
    _remove(staged)
    try:
        yield staged
    finally:
        _remove(staged)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
