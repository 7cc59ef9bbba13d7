"""What a host took over from the command that started it, and whether that makes it unfit for another's work.

A host goes on running the code that was installed at its start, under that command's resource limits.
"""

import os
import re
import resource
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import msgspec
from blake3 import blake3

from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.host import HostOptions

_PACKAGE = Path(__file__).parents[2]
_LIMITS = {"-f": resource.RLIMIT_FSIZE, "-v": resource.RLIMIT_AS, "-d": resource.RLIMIT_DATA, "-t": resource.RLIMIT_CPU}


class Origin(msgspec.Struct, frozen=True):
    supervisor: int
    folder: bytes  # of the installation
    changed_at_ns: int  # its newest source file's time
    release: tuple[int, ...]
    source_digest: str
    limits: dict[str, int]  # by the option of `ulimit`, for those that are set


class Flaw(NamedTuple):
    description: str  # goes on from "The host"
    is_outdated: bool


def note() -> bytes:
    """For the supervisor to leave with its claim."""
    origin = Origin(os.getpid(), bytes(_PACKAGE), _changed_at_ns(), _release(), _source_digest(), _limits())
    return msgspec.msgpack.encode(origin)


def flaw_of(workspace: Workspace, supervisor: int) -> Flaw | None:
    origin = _read(workspace, supervisor)
    if origin is None or _is_outdated(origin):
        return Flaw("is from an older installation of Inkreel", True)
    own = _limits()
    tighter = [option for option, limit in origin.limits.items() if option not in own or own[option] > limit]
    if tighter and _is_permanent(workspace):
        tighter = [option for option in tighter if option == "-f"]  # its user may well mean to cap memory and time
    return Flaw(f"was started under a lower `ulimit {tighter[0]}`", False) if tighter else None


def _read(workspace: Workspace, supervisor: int) -> Origin | None:
    """None for a host from before hosts left a note."""
    try:
        origin = msgspec.msgpack.decode(workspace.note_of("supervisor"), type=Origin)
    except msgspec.DecodeError:
        return None
    return origin if origin.supervisor == supervisor else None


def _is_outdated(origin: Origin) -> bool:
    """Its own files have been replaced, or this installation is a later one with other code."""
    if origin.folder == bytes(_PACKAGE):
        suspect = origin.changed_at_ns != _changed_at_ns()
    else:
        suspect = (origin.release, origin.changed_at_ns) < (_release(), _changed_at_ns())
    return suspect and origin.source_digest != _source_digest()


def _is_permanent(workspace: Workspace) -> bool:
    try:
        return msgspec.json.decode(workspace.host_options.read_bytes(), type=HostOptions).lifetime == "permanent"
    except FileNotFoundError:  # it is only just starting
        return False


def _limits() -> dict[str, int]:
    soft = {option: resource.getrlimit(kind)[0] for option, kind in _LIMITS.items()}
    return {option: limit for option, limit in soft.items() if limit != resource.RLIM_INFINITY}


@cache
def _release() -> tuple[int, ...]:
    from importlib.metadata import version  # slow to import, and seldom needed by a client

    return tuple(map(int, re.findall(r"\d+", version("inkreel"))[:3]))


def _changed_at_ns() -> int:
    return max(entry.stat().st_mtime_ns for entry in _sources(str(_PACKAGE)))


def _source_digest() -> str:
    paths = sorted(entry.path for entry in _sources(str(_PACKAGE)))
    return blake3(b"\0".join(Path(path).read_bytes() for path in paths)).hexdigest(16)


def _sources(folder: str) -> Iterator[os.DirEntry[str]]:
    for entry in list(os.scandir(folder)):
        if entry.name.endswith(".py") and entry.is_file():
            yield entry
        elif entry.name != "__pycache__" and entry.is_dir():
            yield from _sources(entry.path)
