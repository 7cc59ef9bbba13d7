"""Puts an output in the user's folders: whole or not at all, and never over anything of theirs."""

import os
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from blake3 import blake3

from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import digest_file, digest_of, printable, sync, sync_folder
from inkreel.eventlog.log import Log
from inkreel.eventlog.outputs import listed_files, not_ours, unedited
from inkreel.eventlog.state import State
from inkreel.eventlog.syncing import Syncs
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import Destination, OutputSummary
from inkreel.schemas.settings import MANIFEST
from inkreel.schemas.tasks import OutputRecord


def place_file(work: Work, content: BinaryIO, destination: Destination | None) -> OutputSummary:
    """`content` is complete, so that a long encode never shows as a partial file in the user's folder."""
    content.seek(0)
    if destination is None:
        digest = work.store.ingest(content, work.check)
        work.keep(digest)
        return OutputSummary(content.tell(), digest)
    path = Path(os.fsdecode(destination.path)).resolve()
    with _staging(work, path.parent) as staged:
        hasher = blake3()
        with staged.open("xb") as file:
            while chunk := content.read(limits.SYNC_CHUNK_BYTES):
                work.check()
                hasher.update(chunk)
                file.write(chunk)
                sync(file)
        digest = hasher.hexdigest()
        if path.exists():
            ours = unedited(State(Log.of(work.workspace)), path)
            _check_replaceable(path, destination, digest, ours.digest if ours else None)
            shutil.copymode(path, staged)
        work.check()
        staged.replace(path)
    sync_folder(path.parent)
    work.wrote(OutputRecord(bytes(path), digest, content.tell(), destination.source, destination.recipe))
    return OutputSummary(content.tell())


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
    """A new folder appears at once. In an existing one the manifest changes last, and other files are left alone."""
    path = Path(os.fsdecode(destination.path)).resolve()
    with _staging(work, path if path.exists() else path.parent) as staged, closing(Syncs()) as syncs:
        staged.mkdir()
        yield (folder := Folder(staged, syncs))
        syncs.finish()
        work.check()
        if merging := path.exists():  # someone may have made it meanwhile
            _merge(State(Log.of(work.workspace)), staged, folder.digests, path, destination)
        else:
            sync_folder(staged)
            staged.rename(path)
    sync_folder(path if merging else path.parent)
    manifest = bytes(path / MANIFEST)
    work.wrote(
        OutputRecord(manifest, folder.digests[MANIFEST], folder.size_bytes, destination.source, destination.recipe)
    )


def _merge(state: State, staged: Path, new: dict[str, str], path: Path, destination: Destination) -> None:
    old = listed_files(state, path)
    if old:
        old[MANIFEST] = digest_file(path / MANIFEST)
    for name, digest in new.items():
        if (path / name).exists():
            _check_replaceable(path / name, destination, digest, old.get(name))
    for name in new.keys() - {MANIFEST}:
        (staged / name).replace(path / name)
    for name in old.keys() - new.keys():
        if (
            (path / name).is_file()
            and digest_file(path / name) == old[name]
            and not _is_source(path / name, destination)
        ):
            (path / name).unlink()
    sync_folder(path)
    (staged / MANIFEST).replace(path / MANIFEST)


def _check_replaceable(path: Path, destination: Destination, new: str, ours: str | None) -> None:
    if not path.is_file():
        raise InkreelError("output_not_file", f"{printable(path)} is not a plain file.", "Choose another output.")
    if _is_source(path, destination):
        raise InkreelError("output_is_input", f"{printable(path)} is the input.", "Choose another output.")
    # It may already be what we are about to write, if an earlier attempt died just before it was logged.
    if not destination.replace and digest_file(path) not in (new, ours):
        raise not_ours(path)


def _is_source(path: Path, destination: Destination) -> bool:
    source = destination.source and Path(os.fsdecode(destination.source))
    return bool(source and source.exists() and source.samefile(path))


@contextmanager
def _staging(work: Work, folder: Path) -> Iterator[Path]:
    """Named after the unit, so that a retry clears away what a crash left."""
    missing = [parent for parent in (folder, *folder.parents) if not parent.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    for made in missing:
        sync_folder(made.parent)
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
