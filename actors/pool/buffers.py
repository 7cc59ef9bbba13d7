"""Bulk bytes between processes, such as a frame's pixels: a file that never changes under its name.

Buffers are never synced.
"""

import mmap
import os
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import Count
from inkreel.schemas.settings import Positive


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
        buffer = Buffer(owner, os.urandom(8).hex(), memoryview(data).nbytes)
        with self.path(buffer).open("xb") as file:
            file.write(data)
        return buffer

    def read(self, buffer: Buffer) -> memoryview:
        """Read-only, and valid for as long as it is referenced."""
        try:
            with self.path(buffer).open("rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size == buffer.size_bytes:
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
