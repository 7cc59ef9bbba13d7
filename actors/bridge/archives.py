"""Files as one zip, which is written while it is sent."""

import io
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from inkreel.schemas import limits

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_READABLE_FILE = 0o100644 << 16  # the store's own files are private


class Member(NamedTuple):
    name: str  # in the zip
    path: Path


class Names:
    """Numbers a name that is taken, also if only its case differs, so that unpacking replaces nothing."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: dict[str, Iterator[int]] = {}

    def new(self, wanted: str) -> str:
        name = wanted = wanted.replace("\\", "_")  # Windows would take it for a folder
        path, numbers = PurePosixPath(wanted), self._numbers.setdefault(wanted.casefold(), count(2))
        while name.casefold() in self._taken:
            name = f"{path.stem}-{next(numbers)}{path.suffix}"
        self._taken.add(name.casefold())
        return name


class _Pipe(io.RawIOBase):
    """It can't seek, so `ZipFile` never goes back to what has been sent."""

    def __init__(self) -> None:
        self._written = bytearray()

    def write(self, data: "ReadableBuffer") -> int:
        self._written += memoryview(data)
        return memoryview(data).nbytes

    def drain(self) -> bytes:
        written, self._written = self._written, bytearray()
        return bytes(written)


def zipped(members: Iterable[Member]) -> Iterator[bytes]:
    pipe = _Pipe()
    with ZipFile(pipe, "w") as archive:
        for name, path in members:
            info = ZipInfo.from_file(path, name, strict_timestamps=False)
            info.compress_type, info.external_attr = ZIP_DEFLATED, _READABLE_FILE
            with path.open("rb") as file, archive.open(info, "w") as member:
                while chunk := file.read(limits.MIB):
                    member.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()
