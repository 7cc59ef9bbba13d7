"""The log's file below its records. LMDB trusts its pages, and a bad one can end the process that reads it."""

import os
import resource
import sys
from pathlib import Path

import lmdb

from inkreel.schemas import limits

DATA, LOCKS = "data.mdb", "lock.mdb"


def open_pages(folder: Path) -> lmdb.Environment:
    return lmdb.open(
        os.fsencode(folder),
        map_size=map_bytes(folder),
        max_readers=1024,
        max_spare_txns=0,  # a forked child would give up its parent's place among the readers
        mode=0o600,
        readahead=False,
        lib_version=0,
    )


def map_bytes(folder: Path) -> int:
    """The map takes no memory, but it counts against `ulimit -v`. Under that it grows with the file."""
    if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
        return limits.MAX_LOG_BYTES
    size_bytes = (folder / DATA).stat().st_size if (folder / DATA).exists() else 0
    return min(limits.MAX_LOG_BYTES, (size_bytes // limits.LOG_MAP_STEP_BYTES + 2) * limits.LOG_MAP_STEP_BYTES)


def can_be_walked(folder: Path) -> bool:
    """Reads every page in use, in a process that we can afford to lose."""
    import subprocess

    return subprocess.run([sys.executable, "-P", "-m", __name__, folder], capture_output=True).returncode == 0


def _walk(folder: Path) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    env = open_pages(folder)
    with env.begin() as transaction:
        previous = b""
        for key, _ in transaction.cursor():
            if key <= previous:
                raise SystemExit(1)
            previous = key
    env.copyfd(os.open(os.devnull, os.O_WRONLY), compact=True)  # this also reads the list of free pages


if __name__ == "__main__":
    _walk(Path(sys.argv[1]))
