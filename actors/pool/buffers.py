"""Bulk bytes between processes, such as a frame's pixels: a file that never changes under its name.

Buffers are never synced.
"""

import fcntl
import mmap
import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import Count
from inkreel.schemas.settings import Positive

_MOST_MAPPINGS = 48  # each keeps a file open, and macOS allows a process 256


class Buffer(Struct, frozen=True, array_like=True):
    owner: Count  # the generation of the unit whose end frees it
    name: Annotated[str, Meta(pattern=r"^[0-9a-f]{16}\Z")]
    size_bytes: Positive


class Buffers:
    def __init__(self, workspace: Workspace) -> None:
        self._folder = workspace.buffers

    def path(self, buffer: Buffer) -> Path:
        return self._folder / f"{buffer.owner}-{buffer.name}"

    def write(self, owner: int, data: bytes | memoryview) -> Buffer:
        buffer = _named(owner, memoryview(data).nbytes)
        with self.path(buffer).open("xb") as file:
            file.write(data)
        return buffer

    def read(self, buffer: Buffer) -> memoryview:
        """Read-only, and valid for as long as it is referenced."""
        try:
            with (path := self.path(buffer)).open("rb", buffering=0) as file:
                # The lock lasts as long as the mapping. Once it is held, a file that still has its name is safe
                # from a `Recycler`.
                fcntl.flock(file, fcntl.LOCK_SH)
                if path.stat().st_size == buffer.size_bytes:
                    return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
            cause = "is not of its stated length"
        except FileNotFoundError:
            cause = "was already given up"
        raise InkreelError("buffer_invalid", f"A frame's buffer {cause}.", "Retry the task.")

    def release(self, buffer: Buffer) -> None:
        self.path(buffer).unlink(missing_ok=True)

    def free(self, owner: int) -> None:
        for path in self._folder.glob(f"{owner}-*"):
            path.unlink(missing_ok=True)

    def free_before(self, generation: int) -> None:
        for path in self._folder.iterdir():
            owner = path.name.partition("-")[0]
            if owner.isdecimal() and int(owner) < generation:
                path.unlink(missing_ok=True)


class Recycler:
    """One unit's buffers. Filling a file again takes a fraction of the time that a new one's pages do.

    It has at most `most_files`, if no more are in use at once.
    """

    def __init__(self, buffers: Buffers, owner: int, most_files: int) -> None:
        self._buffers, self._owner, self._room = buffers, owner, most_files
        self._spares: list[Buffer] = []
        self._mappings: dict[Buffer, mmap.mmap] = {}  # of the files that have been filled again

    def write(self, data: memoryview) -> Buffer:
        if fitting := [spare for spare in self._spares if spare.size_bytes == data.nbytes]:
            self._spares.remove(fitting[-1])
            if buffer := self._refilled(fitting[-1], data):
                return buffer
        elif self._room:
            self._room -= 1
        elif self._spares:
            self._spares.remove(smallest := min(self._spares, key=lambda spare: spare.size_bytes))
            self._release(smallest)
        return self._buffers.write(self._owner, data)

    def give_back(self, buffer: Buffer) -> None:
        self._spares.append(buffer)

    def close(self) -> None:
        while self._spares:
            self._release(self._spares.pop())
        self._mappings.clear()

    def _refilled(self, spare: Buffer, data: memoryview) -> Buffer | None:
        """The old name goes first, so that no reader can join. One that is still there keeps the file as it is."""
        buffer, mapping = _named(self._owner, spare.size_bytes), self._mappings.pop(spare, None)
        try:
            with self._buffers.path(spare).rename(self._buffers.path(buffer)).open("r+b") as file:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                fcntl.flock(file, fcntl.LOCK_UN)
                if mapping or len(self._mappings) < _MOST_MAPPINGS:
                    self._mappings[buffer] = mapping = mapping or mmap.mmap(file.fileno(), 0)
                    mapping[:] = data.cast("B")
                else:
                    file.write(data)
        except (BlockingIOError, FileNotFoundError):
            self._buffers.release(buffer)
            return None
        return buffer

    def _release(self, buffer: Buffer) -> None:
        self._mappings.pop(buffer, None)
        self._buffers.release(buffer)


def _named(owner: int, size_bytes: int) -> Buffer:
    return Buffer(owner, os.urandom(8).hex(), size_bytes)
