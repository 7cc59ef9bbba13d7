"""Draws a path from coordinates in pixels. Places are complex numbers here, with x as the real part."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from inkreel.actors.lib.drawing.paths import ARC, CLOCKWISE, CLOSE, CUBIC, LARGE, LINE, MOVE, Path

_MOST_ARC_MISS = 1.0  # in grid units: how far rounding may move the middle of an arc before the arc is halved


class _Segment(NamedTuple):
    verb: int
    start: complex
    end: complex
    controls: tuple[complex, ...] = ()
    radius: float = 0.0
    turn: float = 0.0  # of an arc, in radians, clockwise

    def reversed(self) -> "_Segment":
        return _Segment(self.verb, self.end, self.start, self.controls[::-1], self.radius, -self.turn)

    def area(self) -> float:
        """Swept clockwise by a line from where the segment starts."""
        if self.verb == CUBIC:
            b, c, d = (place - self.start for place in (*self.controls, self.end))
            return 0.15 * (_cross(b, c) + _cross(b, d) + 2 * _cross(c, d))
        return self.radius**2 / 2 * (self.turn - math.sin(self.turn))

    def middle(self) -> complex:
        """Of an arc."""
        chord = self.end - self.start
        return self.start + chord / 2 * (1 - 1j * math.tan(self.turn / 4))


@dataclass
class _Subpath:
    start: complex
    segments: list[_Segment] = field(default_factory=list)
    is_closed: bool = False


class Pen:
    """Each method but `path` returns the pen, so that calls can be chained. Every subpath begins with `move`."""

    def __init__(self, scale: int) -> None:
        self._scale, self._at = scale, 0j
        self._subpaths: list[_Subpath] = []

    def move(self, to: ArrayLike) -> Self:
        self._at = self._place(to)
        self._subpaths.append(_Subpath(self._at))
        return self

    def line(self, to: ArrayLike) -> Self:
        return self._add(_Segment(LINE, self._at, self._place(to)))

    def cubic(self, first_control: ArrayLike, second_control: ArrayLike, to: ArrayLike) -> Self:
        controls = self._place(first_control), self._place(second_control)
        return self._add(_Segment(CUBIC, self._at, self._place(to), controls))

    def arc(self, to: ArrayLike, radius: float, large: bool = False, clockwise: bool = True) -> Self:
        """A `large` one turns by over 180 degrees. A radius that can't reach grows until it does, as in SVG."""
        return self._add(_arc(self._at, self._place(to), float(radius) * self._scale, bool(large), bool(clockwise)))

    def close(self) -> Self:
        subpath = self._subpaths[-1]
        self._add(_Segment(LINE, self._at, subpath.start))
        subpath.is_closed = True
        return self

    def path(self) -> Path:
        """A closed figure may be drawn either way round, with its holes the other way. It comes out clockwise."""
        subpaths = [subpath.segments for subpath in self._subpaths]
        area = sum(segment.area() + _cross(segment.start, segment.end) / 2 for each in subpaths for segment in each)
        if area < 0 and all(subpath.is_closed for subpath in self._subpaths):
            subpaths = [[segment.reversed() for segment in reversed(segments)] for segments in subpaths]
        verbs, places = [], []
        for subpath, segments in zip(self._subpaths, subpaths, strict=True):
            steps = [(MOVE, [subpath.start]), *(step for segment in segments for step in _on_grid(segment))]
            if subpath.is_closed:  # the close draws a last line by itself
                steps = [*(steps[:-1] if steps[-1][0] == LINE else steps), (CLOSE, [])]
            verbs += [verb for verb, _ in steps]
            places += [_rounded(place) for _, taken in steps for place in taken]
        if not verbs:
            raise ValueError("a path needs a move")
        return Path.of(verbs, [(int(place.real), int(place.imag)) for place in places])

    def _add(self, segment: _Segment) -> Self:
        if not self._subpaths or self._subpaths[-1].is_closed:
            raise ValueError("a subpath begins with a move")
        self._subpaths[-1].segments.append(segment)
        self._at = segment.end
        return self

    def _place(self, pixels: ArrayLike) -> complex:
        return complex(*np.asarray(pixels, float).tolist()) * self._scale


def _on_grid(segment: _Segment) -> Iterator[tuple[int, list[complex]]]:
    """Verbs with their points. Near half a turn, rounding an arc's radius or ends moves its middle a long way."""
    start, end = _rounded(segment.start), _rounded(segment.end)
    if segment.verb != ARC:
        if segment.verb == CUBIC or start != end:
            yield segment.verb, [*segment.controls, end]
        return
    middle, large, clockwise = segment.middle(), abs(segment.turn) > math.pi, segment.turn > 0
    for radius in (max(1, round(segment.radius)), max(1, math.floor(abs(end - start) / 2))):
        miss = abs(_arc(start, end, radius, large, clockwise).middle() - middle)
        if miss <= _MOST_ARC_MISS or abs(segment.turn) <= math.pi / 2:
            if start != end:
                yield ARC, [complex(radius, LARGE * large + CLOCKWISE * clockwise), end]
            return
    yield from _on_grid(segment._replace(end=middle, turn=segment.turn / 2))
    yield from _on_grid(segment._replace(start=middle, turn=segment.turn / 2))


def _arc(start: complex, end: complex, radius: float, large: bool, clockwise: bool) -> _Segment:
    if start == end or radius <= 0:
        return _Segment(LINE, start, end)
    radius = max(radius, abs(end - start) / 2)
    turn = 2 * math.asin(abs(end - start) / 2 / radius)
    return _Segment(ARC, start, end, (), radius, (math.tau - turn if large else turn) * (1 if clockwise else -1))


def _rounded(place: complex) -> complex:
    return complex(math.floor(place.real + 0.5), math.floor(place.imag + 0.5))


def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real
