"""The search for motion in one window of a clip, as an exporter asks for it and a tracer does it."""

from functools import cache
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from inkreel.schemas.jobs import Trace
from inkreel.schemas.reels import Cel

NO_MOTION = b"no motion"  # what is stored for a window that stays a flipbook, so that this too is remembered


class WindowToSearch(Struct, frozen=True):
    """The result is the stored composition's digest, or None where the flipbook stays."""

    trace: Trace  # its sampling takes just the window's frames
    cels: Annotated[tuple[Cel, ...], Meta(min_length=1)]
    tolerance: float
    algorithm: str
    first: int  # the number of its first frame in the reel, from which its progress is counted


class Evidence(NamedTuple):
    """All that searching a window takes."""

    excerpt: memoryview
    drawings: dict[str, bytes]  # by digest


@cache
def motion_algorithm() -> str:
    from inkreel.actors.lib.jit.remembered import remembered_digest

    return remembered_digest("inkreel.actors.pool.searching", within="inkreel.actors")
