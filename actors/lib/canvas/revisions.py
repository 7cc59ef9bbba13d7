"""Recent revisions of canvases, against which operations for a stale revision are merged."""

import os
import re
from contextlib import suppress
from pathlib import Path

from inkreel.actors.lib.canvas import files, meaning
from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.editor import stale, unknown_revision
from inkreel.schemas.limits import MAX_REVISION_CACHE_BYTES


class Revisions:
    """Only a cache, so nothing is synced: losing an entry turns a merge into a conflict."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def keep(self, revision: str, data: bytes) -> None:
        path = self._folder / revision
        with suppress(OSError):
            if path.exists():
                os.utime(path)
                return
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (staged := files.temporary_beside(path)).write_bytes(data)
            staged.replace(path)
        # Many short-lived processes add to it, so the digest draws the lots: once in each eighth of the bound.
        if int(revision, 16) % (MAX_REVISION_CACHE_BYTES // 8) < len(data):
            for spare in self.spare(before=0):
                spare.unlink(missing_ok=True)

    def base(self, revision: str) -> Document:
        if document := self._find(revision):
            return document
        raise stale(f"{revision!r} is unknown or too old to merge with")

    def earlier(self, revision: str) -> Document:
        return self._find(revision) or unknown_revision(revision)

    def _find(self, revision: str) -> Document | None:
        with suppress(OSError):
            if re.fullmatch("[0-9a-f]{32}", revision):
                data = (self._folder / revision).read_bytes()
                if meaning.digest(data) == revision:
                    return Document.parse(data)
        return None

    def spare(self, before: float) -> list[Path]:
        """The entries last used before that time, and the oldest ones that don't fit the cache."""
        entries = []
        for path in self._folder.glob("*"):
            with suppress(FileNotFoundError):
                entries.append((path.stat(), path))
        spare, room_bytes = [], MAX_REVISION_CACHE_BYTES
        for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime):
            room_bytes -= status.st_size
            if room_bytes < 0 or status.st_mtime < before:
                spare.append(path)
        return spare
