"""The log's file below its records. LMDB trusts its pages, and a bad one can end the process that reads it."""

import os
import sys
from pathlib import Path

import lmdb

from inkreel.schemas import limits

DATA, LOCKS = "data.mdb", "lock.mdb"


def open_pages(folder: Path) -> lmdb.Environment:
    return lmdb.open(
        str(folder), map_size=limits.MAX_LOG_BYTES, max_readers=1024, mode=0o600, readahead=False, lib_version=0
    )


def can_be_walked(folder: Path) -> bool:
    """Reads every page in use, in a process that we can afford to lose."""
    import subprocess

    return subprocess.run([sys.executable, "-P", "-m", __name__, folder], capture_output=True).returncode == 0


def _walk(folder: Path) -> None:
    import resource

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
