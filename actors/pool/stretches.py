"""The trace of some frames of a clip's window, as the decoder asks for it and a tracer answers."""

from typing import NamedTuple

from msgspec import Struct

from inkreel.actors.pool.buffers import Buffer
from inkreel.schemas.fields import Count
from inkreel.schemas.reels import Cel
from inkreel.schemas.settings import Exact, Tracing


class WindowContent(NamedTuple):
    """All that tracing a window takes. The two states are those of a `Steadier`, and empty at the clip's ends."""

    excerpt: memoryview
    opening: memoryview  # in which this window begins
    closing: memoryview  # in which the next one does


class Stretch(Struct, frozen=True):
    """The frames that start from `since` until just before `until`, in the source's time. The result is a `Reached`.

    A tracer stops early when its turn is over, so that other work never waits for long.
    """

    window: Buffer  # a packed `WindowContent`
    since: Exact
    until: Exact
    origin: Exact  # the time of the clip's first cel
    tracing: Tracing
    is_lossy: bool
    algorithm: str
    hand: Count  # the stretches of one hand follow each other


class Costs(Struct):
    """Processor time, by which the decoder shares out a window."""

    steadied: int = 0  # frames, with those that were only passed on the way
    steadying_s: float = 0.0  # decoding included
    traced: int = 0
    tracing_s: float = 0.0


class Reached(Struct, frozen=True):
    cels: list[Cel]
    end: Exact  # where the next stretch begins
    costs: Costs


class Consignment(Struct):
    """A stretch's frames on their way to the store. Numbers are places in `drawings`."""

    drawings: list[memoryview]
    cels: list[tuple[Exact, Exact, list[int]]]  # each one's time, duration and layers
    keys: dict[str, int]  # of the layers that were traced, so that they can be remembered
    end: Exact
    costs: Costs
