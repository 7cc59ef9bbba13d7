"""Where compiled kernels are kept, and whether any process is compiling one."""

import fcntl
import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from blake3 import blake3

from inkreel.schemas.errors import InkreelError

COMPILING = "Inkreel is compiling code for this machine. That happens once, and can take a minute."


@cache
def cache_folder() -> Path:
    """One for each Python and Numba release, shared by every installation of Inkreel that uses them.

    Kernels that are compiled with NUMBA_BOUNDSCHECK=1 have a folder of their own, since Numba can't tell them apart.
    """
    from platformdirs import user_cache_path  # most commands import this module and never ask for the folder

    numba = find_spec("numba")
    assert numba is not None and numba.origin is not None
    release = blake3(Path(numba.origin).with_name("_version.py").read_bytes()).hexdigest(8)
    checked = "" if os.environ.get("NUMBA_BOUNDSCHECK", "0") == "0" else "-boundscheck"
    return user_cache_path("inkreel") / "kernels" / f"{sys.implementation.cache_tag}-{release}{checked}"


def writable_folder(name: str = "") -> Path:
    """The cache folder, or one in it."""
    try:
        (folder := cache_folder() / name).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"Compiled code can't be kept in {cache_folder()}: {error.strerror}."
        raise InkreelError("cache_unwritable", message, "Set XDG_CACHE_HOME to a folder that you can write.") from None
    return folder


def is_compiling() -> bool:
    """Whether any process is compiling a kernel right now. Video and some presets compile theirs on first use."""
    descriptor = os.open(writable_folder("compiling"), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    finally:
        os.close(descriptor)
    return False
