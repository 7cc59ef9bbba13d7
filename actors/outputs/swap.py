"""The overwrite rule, applied at the moment when staged files take their places.

A file is replaced only if it holds what it held when leave was given, or what an older task of ours wrote.
"""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import digest_file, printable, sync_folder
from inkreel.eventlog.log import Log
from inkreel.eventlog.outputs import Ledger, check_plain_and_no_input, is_input, listed_frames, same_input
from inkreel.eventlog.state import State
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import Destination
from inkreel.schemas.settings import MANIFEST
from inkreel.schemas.tasks import OutputRecord

Stamp = tuple[int, int, int, int]


class _Seen(NamedTuple):
    """A file as it was judged. Both are None if there was none."""

    stamp: Stamp | None
    digest: str | None


class Swap:
    def __init__(self, work: Work, destination: Destination) -> None:
        self._work, self._destination, self._ledger = work, destination, Ledger(work.workspace)

    def file(self, staged: Path, path: Path, digest: str, size_bytes: int) -> None:
        seen = self._look(path)
        with self._ledger.swapping():
            seen = self._look(path, seen)
            earlier = self._ledger.record_of(path, seen.digest) if seen.digest else None
            record = self._record(path, digest, size_bytes, earlier)
            self._check(path, seen, (digest, self._destination.held, self._reusable(earlier)))
            record = self._ledger.note(record)
            if not _move(staged, path, seen):
                raise self._refusal(path)
        self._work.wrote(record)

    def folder(self, staged: Path, path: Path, digests: Mapping[str, str], size_bytes: int) -> None:
        """A new folder appears at once. In an existing one the manifest changes last, and other files stay."""
        manifest, held = path / MANIFEST, self._held_in_folder()
        seen = {name: self._look(path / name) for name in digests}
        with self._ledger.swapping():
            seen = {name: self._look(path / name, one) for name, one in seen.items()}
            found = seen[MANIFEST].digest
            earlier = self._ledger.record_of(manifest, found) if found else None
            record = self._record(manifest, digests[MANIFEST], size_bytes, earlier)
            listed = listed_frames(path) if found else {}
            ours = listed | {MANIFEST: found} if self._reusable(earlier) else {}
            for name, one in seen.items():
                self._check(path / name, one, (digests[name], held.get(name), ours.get(name)))
            extra = {name: self._look(path / name) for name in listed.keys() - digests if self._is_spare(path / name)}
            covered = {name: one for name, one in extra.items() if one.digest in (held.get(name), ours.get(name))}
            record = self._ledger.note(record)
            if path.exists():
                self._merge(staged, path, seen, covered)
            else:
                staged.rename(path)
        self._work.wrote(record)

    def _merge(self, staged: Path, path: Path, seen: Mapping[str, _Seen], extra: Mapping[str, _Seen]) -> None:
        """`extra` holds the frames of an earlier, longer run."""
        for name, one in seen.items():
            if name != MANIFEST and not _move(staged / name, path / name, one):
                raise self._refusal(path / name)
        for name, one in extra.items():
            if one.stamp and _stamp_of(path / name) == one.stamp:
                (path / name).unlink()
        sync_folder(path)
        if not _move(staged / MANIFEST, path / MANIFEST, seen[MANIFEST]):
            raise self._refusal(path / MANIFEST)

    def _look(self, path: Path, before: _Seen | None = None) -> _Seen:
        """The first look reads the whole file, and so comes before the lock. The second reads it only if it changed."""
        stamp = _stamp_of(path)
        if before and before.stamp == stamp:
            return before
        if stamp is None:
            return _Seen(None, None)
        try:
            check_plain_and_no_input(path, self._destination.source)
        except InkreelError as error:
            raise InkreelError(error.code, error.problem.message, self._how_to_get_it()) from None
        return _Seen(stamp, digest_file(path, self._work.check))

    def _is_spare(self, path: Path) -> bool:
        return path.is_file() and not is_input(path, self._destination.source)

    def _held_in_folder(self) -> dict[str, str]:
        held = self._destination.held
        return self._work.store.load(held, dict[str, str]) if held else {}

    def _reusable(self, earlier: OutputRecord | None) -> str | None:
        """The digest of an earlier output, unless the planner chose this name and another input has it by now."""
        source = self._destination.source
        if earlier and self._destination.chosen and earlier.source and source:
            return earlier.digest if same_input(earlier.source, source) else None
        return earlier.digest if earlier else None

    def _record(self, path: Path, digest: str, size_bytes: int, earlier: OutputRecord | None) -> OutputRecord:
        """Refuses if a newer task has written something else there."""
        destination, task_id = self._destination, self._work.task_id
        # Ids sort by the clock. The task that had already written at submission is older even if the clock was reset.
        if earlier and (rival := earlier.newest_task) > task_id and rival != destination.follows:
            if earlier.digest == digest:
                return replace(earlier, task=task_id, newer_task=rival)
            message = f"{printable(path)} was not replaced, because the newer task {rival} has written it."
            raise InkreelError("output_newer", message, self._how_to_get_it())
        return OutputRecord(bytes(path), digest, size_bytes, destination.source, destination.recipe, task_id)

    def _check(self, path: Path, seen: _Seen, replaceable: tuple[str | None, ...]) -> None:
        if seen.digest and seen.digest not in replaceable:
            raise self._refusal(path)

    def _refusal(self, path: Path) -> InkreelError:
        message = f"{printable(path)} was not replaced, because it holds something that this task may not overwrite."
        return InkreelError("output_exists", message, self._how_to_get_it())

    def _how_to_get_it(self) -> str:
        task = State(Log.of(self._work.workspace)).tasks.get(self._work.task_id)
        if task is None or self._work.job.reel is None:
            return f"Move that away and run `ops retry {self._work.task_id}`, or ask again with another output."
        traced = task.id if any(product.reel for product in task.products) else task.order.after
        return f"The result is kept: `ops export {traced} -o OUT` writes it."


def _stamp_of(path: Path) -> Stamp | None:
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    return found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns


def _move(staged: Path, path: Path, seen: _Seen) -> bool:
    """False, with nothing done, if `path` is no longer as it was seen. A replaced file's permissions stay."""
    if seen.stamp:
        with suppress(FileNotFoundError, PermissionError):  # FAT and some network drives have no permissions to set
            shutil.copymode(path, staged)
    else:
        with suppress(OSError):  # unlike a rename, a link never replaces; but not every file system has links
            os.link(staged, path)
            staged.unlink()  # under the lock, because it changes the stamp
            return True
    if _stamp_of(path) != seen.stamp:
        return False
    staged.replace(path)
    return True
