"""Which source frame each sample shows: always the one on screen at the sample's time."""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from inkreel.actors.lib.media.errors import check_count
from inkreel.actors.lib.media.reader import Check, Decoded, Footage, Reader
from inkreel.actors.lib.media.scenes import first_of_each_scene
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Sampling


class Sample(NamedTuple):
    frame: Decoded
    start: Fraction
    end: Fraction


class Span(NamedTuple):
    """Samples from `start` until just before `end`: one for each `step`, or else one for each source frame."""

    start: Fraction
    end: Fraction
    step: Fraction | None

    def grid(self) -> Iterator[Fraction]:
        assert self.step
        return (self.start + index * self.step for index in range(math.ceil((self.end - self.start) / self.step)))


class Sampler:
    def __init__(self, reader: Reader, sampling: Sampling) -> None:
        self._reader, self._sampling = reader, sampling
        duration = Fraction(reader.info.duration)
        self._start = Fraction(sampling.start or 0)
        self._end = min(duration, Fraction(sampling.end or duration))
        self._at = sorted(set(map(Fraction, sampling.at)))
        if reader.damage and not self._ends_within(duration):
            raise reader.damage
        if (latest := max([self._start, *self._at])) >= duration:
            raise InkreelError(
                "time_outside",
                f"There is no frame at {float(latest):g} s: the clip ends at {float(duration):g} s.",
                "Give an earlier time.",
            )
        if self._at and not self._start <= self._at[0] <= self._at[-1] < self._end:
            raise InkreelError("time_outside", "A time in `at` lies outside `start` and `end`.", "Give `at` alone.")
        self._step = None
        if sampling.fps:
            self._step = 1 / Fraction(sampling.fps)
        elif sampling.count:
            self._step = (self._end - self._start) / sampling.count
        check_count(self.expected() or 0)

    def _ends_within(self, duration: Fraction) -> bool:
        if self._at:
            return self._at[-1] < duration
        return self._sampling.end is not None and Fraction(self._sampling.end) <= duration

    def expected(self) -> int | None:
        if self._sampling.scenes:
            return None
        if self._step:
            return math.ceil((self._end - self._start) / self._step)
        before = self._reader.frames_before
        return len(self._at) or 1 + before(self._end, inclusive=False) - before(self._start, inclusive=True)

    def span(self) -> Span | None:
        """None if the samples are picked one by one."""
        return None if self._at or self._sampling.scenes else Span(self._start, self._end, self._step)

    def samples(self, check: Check) -> Iterator[Sample]:
        reader = self._reader
        if self._at:
            following = dict(pairwise(self._at))
            return (Sample(frame, t, following.get(t, frame.end)) for frame, t in _on_screen(self._at, reader, check))
        if self._sampling.scenes:
            span = Span(self._start, self._end, None)
            frames = _within(span, reader.decode(span.start, check))
            return _trimmed(span, first_of_each_scene(frames, (reader.info.width, reader.info.height)))
        return samples_in(Span(self._start, self._end, self._step), reader, check)


def samples_in(span: Span, footage: Footage, check: Check) -> Iterator[Sample]:
    if step := span.step:
        return (Sample(frame, t, min(t + step, span.end)) for frame, t in _on_screen(span.grid(), footage, check))
    return _trimmed(span, _within(span, footage.decode(span.start, check)))


def _trimmed(span: Span, frames: Iterable[Decoded]) -> Iterator[Sample]:
    return (Sample(frame, max(frame.start, span.start), min(frame.end, span.end)) for frame in frames)


def _within(span: Span, frames: Iterable[Decoded]) -> Iterator[Decoded]:
    for frame in frames:
        if frame.end > span.start:
            yield frame
        if frame.end >= span.end:
            return


def _on_screen(times: Iterable[Fraction], footage: Footage, check: Check) -> Iterator[tuple[Decoded, Fraction]]:
    frame = None
    for t in times:
        check()
        if frame is None or footage.entry_point(t) > frame.end:
            frames = footage.decode(t, check)
            frame = next(frames)
        while frame.end <= t and (following := next(frames, None)):
            frame = following
        yield frame, t
