"""A process's handle on a log's file. LMDB allows a process only one, and allows none to be used across a fork."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import lmdb

from inkreel.eventlog.pages import map_bytes, open_pages
from inkreel.eventlog.semaphores import Semaphores

# Held through each transaction, so that neither a fork nor a new map finds one open. It is reentrant because the
# garbage collector may close a log at any moment.
in_use = threading.RLock()
_open: set["Handle"] = set()


class Handle:
    """It opens the file when that is first needed, and again in a forked child."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened: tuple[lmdb.Environment, Semaphores] | None = None

    @property
    def env(self) -> lmdb.Environment:
        return self._open()[0]

    @contextmanager
    def transaction(self, write: bool) -> Iterator["lmdb.Transaction[bytes]"]:
        with in_use:
            env = self.env
            try:
                transaction = env.begin(write=write)
            except lmdb.MapResizedError:
                env.set_mapsize(map_bytes(self._folder))
                transaction = env.begin(write=write)
            try:
                with transaction:
                    yield transaction
            except lmdb.MapFullError:
                env.set_mapsize(map_bytes(self._folder))  # for the writer's next try
                raise

    def release_dead_readers(self) -> None:
        with in_use:
            env, semaphores = self._open()
            semaphores.free_readers()
            env.reader_check()

    def release_dead_writer(self) -> None:
        with in_use:
            env, semaphores = self._open()
            semaphores.free_writer(lambda: env.info()["last_txnid"])

    def close(self) -> None:
        with in_use:
            opened, self._opened = self._opened, None
            _open.discard(self)
            for part in opened or ():
                part.close()

    def _open(self) -> tuple[lmdb.Environment, Semaphores]:
        with in_use:
            if self._opened is None:
                with ExitStack() as on_failure:
                    semaphores = Semaphores(self._folder)
                    on_failure.callback(semaphores.close)
                    semaphores.free_readers()  # opening begins a transaction
                    self._opened = open_pages(self._folder), semaphores
                    on_failure.pop_all()
                _open.add(self)
            return self._opened


def _close_inherited() -> None:
    for handle in list(_open):
        handle.close()
    in_use.release()


os.register_at_fork(before=in_use.acquire, after_in_parent=in_use.release, after_in_child=_close_inherited)
