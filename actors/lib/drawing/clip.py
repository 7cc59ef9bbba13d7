"""Drawings in time: a flipbook. It holds only the drawings that were loaded last."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from msgspec.structs import replace

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.stored import unpack
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.schemas import limits

Key = tuple[str, ...]  # the names of a drawing and of any patches that are painted over it


class Showing(NamedTuple):
    """What is on screen from `start` until `end`, in seconds."""

    key: Key
    start: Fraction
    end: Fraction


def flattened(drawings: Iterable[Drawing]) -> Drawing:
    """A drawing and its patches as one."""
    first, *patches = drawings
    if not patches:
        return first
    return replace(first, shapes=ShapeTable.stacked(first.shapes, *[patch.shapes for patch in patches]))


def read_frame(read: Callable[[str], bytes], layers: Iterable[str]) -> Drawing:
    """One frame, from the names of its stored drawing and patches."""
    return flattened(unpack(read(layer)) for layer in layers)


def common_rate(times: Sequence[Fraction]) -> Fraction:
    """The lowest rate on whose ticks all these times fall."""
    return Fraction(math.lcm(*{t.denominator for t in times}), math.gcd(*(t.numerator for t in times)))


class Clip:
    def __init__(
        self,
        frames: Sequence[Showing],
        read: Callable[[str], Drawing],
        check: Callable[[], object] = lambda: None,
        plays: int = 0,
    ) -> None:
        """`frames` run from time 0 without gaps. `check` raises to cancel, and is called between reads.

        The clip is played `plays` times and then rests on its last frame. With 0 it loops for ever.
        """
        self.frames, self.check, self.plays = frames, check, plays
        self.backdrop, self.patch = lru_cache(1)(read), lru_cache(limits.MAX_PATCHES)(read)
        self._read = read

    def part(self, first: int, end: int) -> "Clip":
        """Those frames as a clip of their own, from time 0."""
        if (first, end) == (0, len(self.frames)):
            return self
        origin = self.frames[first].start
        frames = [Showing(key, start - origin, stop - origin) for key, start, stop in self.frames[first:end]]
        return Clip(frames, self._read, self.check, self.plays)

    def load(self, key: Key) -> Drawing:
        self.check()
        return flattened([self.backdrop(key[0]), *map(self.patch, key[1:])])

    @cached_property
    def poster(self) -> Drawing:
        return self.load(self.frames[0].key)

    @property
    def duration(self) -> Fraction:
        return self.frames[-1].end

    @property
    def is_still(self) -> bool:
        return all(frame.key == self.frames[0].key for frame in self.frames)

    @property
    def exact_rate(self) -> Fraction:
        """The lowest rate on whose ticks every frame starts."""
        return common_rate([frame.start for frame in self.frames[1:]] or [self.duration or Fraction(1)])

    def holds(self) -> Iterator[Showing]:
        """The frames, with each run of one drawing joined."""
        for key, run in groupby(self.frames, attrgetter("key")):
            frames = list(run)
            yield Showing(key, frames[0].start, frames[-1].end)
