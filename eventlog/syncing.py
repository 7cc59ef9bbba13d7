"""Makes many files durable on another thread, a group at a time."""

from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from inkreel.eventlog.files import sync_file, write_ahead
from inkreel.schemas import limits

_GROUP_FILES, _GROUP_BYTES = 16, 2 * limits.MIB
_threads = ThreadPoolExecutor(4, "sync")

_Group = dict[Path, bytes | None]


class Syncs:
    """The files' folder is the caller's to sync, after `finish`."""

    def __init__(self) -> None:
        self._waiting: _Group = {}
        self._waiting_bytes = 0
        self._running: Future[None] | None = None

    def add(self, path: Path, content: bytes | None = None) -> None:
        """With `content`, the file is created first. Waits if the disk is two groups behind."""
        self._waiting[path] = content
        self._waiting_bytes += len(content or b"")
        if len(self._waiting) >= _GROUP_FILES or self._waiting_bytes >= _GROUP_BYTES:
            self._join()
            self._running = _threads.submit(_make_durable, self._take())

    def finish(self) -> None:
        _make_durable(self._take())
        self._join()

    def close(self) -> None:
        """After this nothing more is written."""
        wait([self._running] if self._running else [])

    def _take(self) -> _Group:
        group, self._waiting, self._waiting_bytes = self._waiting, {}, 0
        return group

    def _join(self) -> None:
        if self._running:
            self._running.result()


def _make_durable(group: _Group) -> None:
    for path, content in group.items():
        if content is not None:
            with path.open("xb") as file:
                write_ahead(file, content)
    for path in group:
        sync_file(path)
