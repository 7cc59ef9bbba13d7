"""Where compiled kernels are kept, and whether any process is compiling one."""

import fcntl
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from blake3 import blake3

from inkreel.eventlog.files import locked, replace_file
from inkreel.schemas.errors import InkreelError

COMPILING = "Inkreel is compiling code for this machine. That happens once, and can take a minute."


@cache
def cache_folder() -> Path:
    """One for each Python and Numba release, shared by every installation of Inkreel that uses them.

    Kernels that are compiled with NUMBA_BOUNDSCHECK=1 have a folder of their own, since their source is the same.
    """
    from platformdirs import user_cache_path  # most commands import this module and never ask for the folder

    numba = find_spec("numba")
    assert numba is not None and numba.origin is not None
    release = blake3(Path(numba.origin).with_name("_version.py").read_bytes()).hexdigest(8)
    checked = "" if os.environ.get("NUMBA_BOUNDSCHECK", "0") == "0" else "-boundscheck"
    return user_cache_path("inkreel") / "kernels" / f"{sys.implementation.cache_tag}-{release}{checked}"


def writable_folder(name: str = "") -> Path:
    """The cache folder, or one in it."""
    with _writing():
        (folder := cache_folder() / name).mkdir(parents=True, exist_ok=True)
    return folder


def write_to_cache(path: Path, data: bytes) -> None:
    with _writing():
        replace_file(path, data)


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Compiled code can't be kept in {cache_folder()}: {error.strerror}."
        raise InkreelError("cache_unwritable", message, "Set XDG_CACHE_HOME to a folder that you can write.") from None


@contextmanager
def claimed(path: Path) -> Iterator[None]:
    """One process at a time compiles the code for a file. The others wait, and then find it there."""
    with locked(writable_folder(f"claims/{path.name}")):
        yield


@contextmanager
def awaited() -> Iterator[None]:
    """Shows that work waits for a kernel to be compiled, so that a command can say why it waits."""
    _announce()
    with locked(writable_folder("awaited"), shared=True):
        yield


@cache
def _announce() -> None:
    logging.getLogger("inkreel").warning(COMPILING)


def is_compiling() -> bool:
    """Whether any work waits for a kernel right now."""
    return is_locked(writable_folder("awaited"))


def is_locked(folder: Path) -> bool:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
