"""Records kept in a nameless temporary file, for writers that can't write in one pass."""

import tempfile
from array import array
from pathlib import Path
from typing import Self


class Spool:
    def __init__(self, folder: Path | None) -> None:
        """None is the system's temporary folder, which may be memory."""
        self._folder = folder

    def __enter__(self) -> Self:
        self._file, self._offsets = tempfile.TemporaryFile(dir=self._folder), array("q", [0])
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, record: bytes) -> None:
        self._file.seek(self._offsets[-1])
        self._offsets.append(self._offsets[-1] + self._file.write(record))

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def __getitem__(self, index: int) -> bytes:
        self._file.seek(self._offsets[index])
        return self._file.read(self._offsets[index + 1] - self._offsets[index])
