"""Frees LMDB's locks after their holder was killed, where those locks are POSIX semaphores, as on macOS.

On Linux they are robust mutexes, which the kernel frees, and nothing here has any effect. A semaphore has no owner:
it would stay taken for as long as any process has the log open.
"""

import os
import struct
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from inkreel.eventlog.files import locked
from inkreel.eventlog.pages import LOCKS
from inkreel.schemas import limits

# The lock file of LMDB 0.9: the name of the readers' semaphore, the newest commit, and the name of the writer's.
_HEADER = struct.Struct("=8x32s8x16x32s")
_COMMIT, _COMMIT_OFFSET = struct.Struct("=Q"), 40
_NAME_PREFIX = b"/MDB"
_POLL_S = 0.001


class Semaphores:
    """Make it before the log is opened and close it afterwards: closing the lock file drops LMDB's locks on it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock_file = os.open(folder / LOCKS, os.O_RDWR | os.O_CREAT, 0o600)

    def free_readers(self) -> None:
        """A reader holds this one for microseconds, while it takes a place in the table of readers."""
        self._free_if_abandoned(self._names()[0], lambda: None)

    def free_writer(self, newest_commit: Callable[[], int]) -> None:
        """Only for the log's one writer, outside a transaction.

        Its predecessor's last commit may be on disk and not yet announced, and the next would then overwrite it.
        """

        def announce() -> None:
            os.pwrite(self._lock_file, _COMMIT.pack(newest_commit()), _COMMIT_OFFSET)

        self._free_if_abandoned(self._names()[1], announce)

    def close(self) -> None:
        os.close(self._lock_file)

    def _names(self) -> list[bytes]:
        header = os.pread(self._lock_file, _HEADER.size, 0).ljust(_HEADER.size, b"\0")
        return [name.partition(b"\0")[0] for name in _HEADER.unpack(header)]

    def _free_if_abandoned(self, name: bytes, mend: Callable[[], None]) -> None:
        if not name.startswith(_NAME_PREFIX):
            return
        with _opened(name) as (libc, semaphore):
            if semaphore is None:
                return
            if libc.sem_trywait(semaphore) == 0:
                libc.sem_post(semaphore)
                return
            with locked(self._folder):  # if two processes freed it, it would admit two holders from then on
                for _ in range(round(limits.ABANDONED_LOCK_S / _POLL_S)):
                    if libc.sem_trywait(semaphore) == 0:
                        break
                    time.sleep(_POLL_S)
                else:
                    mend()
                libc.sem_post(semaphore)


@contextmanager
def _opened(name: bytes) -> Iterator[tuple[Any, object | None]]:
    """The C library, and the semaphore unless it has gone with the log's last user."""
    import ctypes

    libc = ctypes.CDLL(None)
    libc.sem_open.restype = ctypes.c_ssize_t
    if (address := libc.sem_open(name, 0)) in (0, -1):  # SEM_FAILED, on Linux and on macOS
        yield libc, None
        return
    try:
        yield libc, ctypes.c_void_p(address)
    finally:
        libc.sem_close(ctypes.c_void_p(address))
