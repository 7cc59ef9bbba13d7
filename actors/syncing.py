"""Makes many files durable without waiting for the disk after each."""

from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from inkreel.eventlog.files import sync_file

_GROUP_FILES = 16
_threads = ThreadPoolExecutor(4, "sync")


class Syncs:
    """For files from `write_ahead`. Their folder is the caller's to sync, after `finish`."""

    def __init__(self) -> None:
        self._waiting: list[Path] = []
        self._running: Future[None] | None = None

    def add(self, path: Path) -> None:
        """Waits if the disk is two groups behind."""
        self._waiting.append(path)
        if len(self._waiting) >= _GROUP_FILES:
            self._join()
            self._running, self._waiting = _threads.submit(_sync_each, self._waiting), []

    def finish(self) -> None:
        _sync_each(self._waiting)
        self._waiting = []
        self._join()

    def _join(self) -> None:
        if self._running:
            self._running.result()


def _sync_each(paths: list[Path]) -> None:
    for path in paths:
        sync_file(path)
