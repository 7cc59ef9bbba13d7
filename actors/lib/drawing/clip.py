"""Drawings in time: what every writer of an animation reads. It holds no drawing, only a way to load one."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from inkreel.actors.lib.drawing.model import Drawing


class Showing(NamedTuple):
    """The drawing named `key`, on screen from `start` until `end`, in seconds."""

    key: str
    start: Fraction
    end: Fraction


@dataclass(frozen=True)
class Clip:
    frames: Sequence[Showing]  # one for each frame, from time 0 and without gaps
    load: Callable[[str], Drawing]
    check: Callable[[], object] = lambda: None  # raises to cancel; called in the long stretches between loads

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
        starts = [frame.start for frame in self.frames[1:]] or [self.duration or Fraction(1)]
        return Fraction(math.lcm(*{t.denominator for t in starts}), math.gcd(*(t.numerator for t in starts)))

    def holds(self) -> Iterator[Showing]:
        """The frames, with each run of one drawing joined."""
        for key, run in groupby(self.frames, attrgetter("key")):
            frames = list(run)
            yield Showing(key, frames[0].start, frames[-1].end)
