"""Which tracer this is, and whether its kernels are compiled. Imports neither Numba nor NumPy."""

import fcntl
import os
import re
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from blake3 import blake3

from inkreel.schemas.errors import InkreelError

COMPILING = "Inkreel is compiling code for this machine. That happens once, and can take a minute."

_PACKAGE = "inkreel.actors.lib"
_FOLDER = Path(__file__).parent
_IMPORT = re.compile(rf"^from ({re.escape(_PACKAGE)}[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def _digest(texts: list[str]) -> str:
    return blake3("\0".join(texts).encode()).hexdigest(8)


ALGORITHM = "1." + _digest([path.read_text(encoding="utf-8") for path in sorted(_FOLDER.rglob("*.py"))])


@cache
def _source(module: str) -> str:
    """Empty for a name that is not a module of the libraries."""
    path = _FOLDER.parent.joinpath(*module.removeprefix(_PACKAGE).split(".")).with_suffix(".py")
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _imports(module: str) -> list[str]:
    found = []
    for origin, names in _IMPORT.findall(_source(module)):
        found += [origin] if _source(origin) else [f"{origin}.{name}" for name in re.findall(r"\w+", names)]
    return found


@cache
def source_digest(module: str) -> str:
    """Of a library module and those that it imports, whose helpers and constants are compiled into its kernels."""
    reached = [module]
    for name in reached:
        reached += [other for other in _imports(name) if other not in reached]
    return _digest([_source(name) for name in reached])


@cache
def cache_folder() -> Path:
    """One for each Python and Numba release, shared by every installation of Inkreel that uses them."""
    from platformdirs import user_cache_path  # every `ops trace` imports this module, for ALGORITHM alone

    numba = find_spec("numba")
    assert numba is not None and numba.origin is not None
    release = _digest([Path(numba.origin).with_name("_version.py").read_text(encoding="utf-8")])
    return user_cache_path("inkreel") / "kernels" / f"{sys.implementation.cache_tag}-{release}"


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


def compiled_mark() -> Path:
    return cache_folder() / f"compiled-{ALGORITHM}"


def is_compiled() -> bool:
    """False when the next `warm_up` will spend tens of seconds compiling."""
    return compiled_mark().exists()
