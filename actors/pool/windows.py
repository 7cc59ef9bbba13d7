"""The search for motion in one window of a clip, as an exporter asks for it and a tracer does it."""

from functools import cache
from typing import Annotated

from msgspec import Meta, Struct

from inkreel.schemas.jobs import Trace
from inkreel.schemas.reels import Cel


class WindowToSearch(Struct, frozen=True):
    """The result is the stored composition's digest, or None where the flipbook stays."""

    trace: Trace  # its sampling takes just the window's frames
    cels: Annotated[tuple[Cel, ...], Meta(min_length=1)]
    tolerance: float
    algorithm: str


@cache
def motion_algorithm() -> str:
    from inkreel.actors.lib.jit.remembered import remembered_digest

    return remembered_digest("inkreel.actors.pool.searching", within="inkreel.actors")
