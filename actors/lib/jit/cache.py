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

COMPILING = "Inkreel is compiling code for this machine. That happens once."
CODE_SUFFIX = ".code"


@cache
def cache_folder() -> Path:
    """One for each Python and Numba release, shared by every installation of Inkreel that uses them.

    Kernels that are compiled with NUMBA_BOUNDSCHECK=1 have a folder of their own, since their source is the same.
    """
    from platformdirs import user_cache_path  # most commands import this module and never ask for the folder

    numba = find_spec("numba")
    assert numba is not None and numba.origin is not None
    release = blake3(Path(numba.origin).with_name("_version.py").read_bytes()).hexdigest(8)
    checked = "-boundscheck" if checks_bounds() else ""
    return user_cache_path("inkreel") / "kernels" / f"{sys.implementation.cache_tag}-{release}{checked}"


def checks_bounds() -> bool:
    return os.environ.get("NUMBA_BOUNDSCHECK", "0") != "0"


def kernel_prefix(module: str, name: str, source_digest: str) -> str:
    """What the files of one kernel's versions begin with."""
    return f"{module.rpartition('.')[2]}.{name}-{source_digest}"


def code_path(prefix: str, version: object) -> Path:
    return cache_folder() / f"{prefix}-{blake3(repr(version).encode()).hexdigest(8)}{CODE_SUFFIX}"


def prefix_of(path: Path) -> str:
    return path.name.rpartition("-")[0]


def writable_folder(name: str = "") -> Path:
    """The cache folder, or one in it."""
    with writing_cache():
        (folder := cache_folder() / name).mkdir(parents=True, exist_ok=True)
    return folder


def write_to_cache(path: Path, data: bytes) -> None:
    with writing_cache():
        replace_file(path, data)


@contextmanager
def writing_cache() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        message = f"Compiled code can't be kept in {cache_folder()}: {error.strerror}."
        raise InkreelError("cache_unwritable", message, "Set XDG_CACHE_HOME to a folder that you can write.") from None


def claim_for(path: Path) -> Path:
    """The folder that a process locks while it compiles the code for a file."""
    return writable_folder(f"claims/{path.name}")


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
    with lock_if_free(folder) as descriptor:
        return descriptor is None


@contextmanager
def lock_if_free(folder: Path) -> Iterator[int | None]:
    """Yields the descriptor that holds the lock, or None. A child that inherits it keeps the lock."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            yield None
        else:
            yield descriptor
    finally:
        os.close(descriptor)
