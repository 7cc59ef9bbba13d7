"""An outline: closed loops of cubic Béziers, in pixels, with the filled side on their right."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import OPENS, curves_of
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.paths import CLOSE, CUBIC, LINE, MOVE, Path
from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel

_SIDE_PX = 1.5  # of the polygon that stands for an outline; its edge is measured once on each side
_FLATNESS_PX = 0.02
_MOST_SIDES = 2048  # for one segment


class Outline(NamedTuple):
    controls: Array  # rows of x and y: for each segment, its start and its two handles
    ends: Array  # by segment, the one that starts where it ends
    straight: Array  # by segment. Such a segment's handles mean nothing.

    def moved(self, matrix: Array) -> "Outline":
        return self._replace(controls=affine.applied(matrix, self.controls))

    def loops(self) -> Iterator[tuple[int, int]]:
        """The range of each loop's segments."""
        return pairwise([0, *(np.flatnonzero(self.ends <= np.arange(len(self.ends))) + 1).tolist()])

    def unknowns(self) -> Array:
        """For each segment, where the eight coordinates of its four controls lie among the flattened `controls`."""
        return np.hstack([6 * np.arange(len(self.ends))[:, None] + np.arange(6), 6 * self.ends[:, None] + np.arange(2)])

    def written(self) -> tuple[list[int], list[int]]:
        """A path's verbs, and which controls they take."""
        verbs, taken = [], []
        for first, end in self.loops():
            verbs.append(MOVE)
            taken.append(3 * first)
            for segment in range(first, end):
                if not self.straight[segment]:
                    verbs.append(CUBIC)
                    taken += [3 * segment + 1, 3 * segment + 2, 3 * int(self.ends[segment])]
                elif segment + 1 < end:
                    verbs.append(LINE)
                    taken.append(3 * segment + 3)
            verbs.append(CLOSE)
        return verbs, taken

    def path(self, scale: int, step_units: int = 1) -> Path:
        verbs, taken = self.written()
        return Path.of(verbs, np.rint(self.controls[taken] * scale / step_units) * step_units)


class Polygon(NamedTuple):
    sides: Array  # rows of x and y of the start and of the end, and where its middle is: segment + Bézier parameter
    starts: Array  # loop i has the sides starts[i]:starts[i + 1]


def outline_of_loops(loops: Sequence[tuple[Array, Array]]) -> Outline:
    """Each loop is its segments' first three controls, and which of them are straight."""
    ends = np.arange(1, sum(len(straight) for _, straight in loops) + 1)
    counts = np.array([len(straight) for _, straight in loops])
    ends[np.cumsum(counts) - 1] -= counts
    controls, straight = (np.concatenate(column) for column in zip(*loops, strict=True))
    return Outline(controls.reshape(-1, 2), ends, straight)


def curved(outline: Outline) -> Outline:
    """The same outline with no segment held straight."""
    controls = outline.controls.reshape(-1, 3, 2).copy()
    starts, ends = controls[outline.straight, 0], controls[outline.ends[outline.straight], 0]
    controls[outline.straight, 1], controls[outline.straight, 2] = (2 * starts + ends) / 3, (starts + 2 * ends) / 3
    return Outline(controls.reshape(-1, 2), outline.ends, np.zeros_like(outline.straight))


def bulges_of(outline: Outline) -> Array:
    """By segment, how far its further handle lies from the line through its ends."""
    controls = outline.controls.reshape(-1, 3, 2)
    (x, y), handles = (controls[outline.ends, 0] - controls[:, 0]).T, controls[:, 1:] - controls[:, :1]
    areas = np.abs(handles[..., 0] * y[:, None] - handles[..., 1] * x[:, None]).max(axis=1)
    return np.where(outline.straight, 0, areas / (np.sqrt(x * x + y * y) + 1e-9))


def with_hole(outline: Outline, hole: Outline) -> Outline:
    """The hole is a single loop, which is added in reverse."""
    loops = [(outline.controls[3 * first : 3 * end], outline.straight[first:end]) for first, end in outline.loops()]
    return outline_of_loops([*loops, (np.roll(hole.controls[::-1], 1, axis=0), hole.straight[::-1])])


def outlines_of(drawing: Drawing) -> list[Outline]:
    """One for each shape. The shapes are filled and in no transformed group, as the tracer makes them for a clip."""
    curves = curves_of(drawing.shapes)
    room = 2 * len(curves.marks)
    controls, ends, straight = np.empty((3 * room, 2)), np.empty(room, np.int64), np.empty(room, bool)
    firsts = np.zeros_like(curves.first)
    _close_loops(curves.points / drawing.scale, curves.marks, curves.first, Outline(controls, ends, straight), firsts)
    return [
        Outline(controls[3 * first : 3 * end].copy(), ends[first:end] - first, straight[first:end].copy())
        for first, end in pairwise(firsts.tolist())
    ]


@kernel
def _close_loops(curves: Array, marks: Array, first_curves: Array, whole: Outline, firsts: Array) -> None:
    """Adds the line that a path's close stands for."""
    controls, ends, straight = whole
    count = opening = 0
    for shape in range(len(first_curves) - 1):
        for index in range(first_curves[shape], first_curves[shape + 1]):
            p = curves[index]
            opening = count if marks[index] & OPENS else opening
            straight[count], ends[count] = True, count + 1
            for axis in range(2):
                straight[count] &= p[0, axis] == p[1, axis] and p[2, axis] == p[3, axis]
                for control in range(3):
                    controls[3 * count + control, axis] = p[control, axis]
            count += 1
            if index + 1 == len(marks) or marks[index + 1] & OPENS:
                if p[3, 0] != controls[3 * opening, 0] or p[3, 1] != controls[3 * opening, 1]:
                    for control in range(3 * count, 3 * count + 3):
                        controls[control, 0], controls[control, 1] = p[3, 0], p[3, 1]
                    straight[count], count = True, count + 1
                ends[count - 1] = opening
        firsts[shape + 1] = count


@inlined
def shares_at(straight: bool, t: float) -> tuple[float, float, float, float]:
    """How much each of a segment's four controls counts at this parameter."""
    s = 1 - t
    return (s, 0.0, 0.0, t) if straight else (s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t)


@inlined
def control_at(controls: Array, index: int) -> complex:
    return complex(controls[index, 0], controls[index, 1])


@helper
def place_at(outline: Outline, segment: int, t: float) -> complex:
    a, b, c, d = shares_at(outline.straight[segment], t)
    p, first, last = outline.controls, 3 * segment, 3 * outline.ends[segment]
    return complex(
        a * p[first, 0] + b * p[first + 1, 0] + c * p[first + 2, 0] + d * p[last, 0],
        a * p[first, 1] + b * p[first + 1, 1] + c * p[first + 2, 1] + d * p[last, 1],
    )


def polygon_of(outline: Outline) -> Polygon:
    counts = np.empty(len(outline.ends), np.int64)
    sides, loops = _count_sides(*outline, counts)
    polygon = Polygon(np.empty((sides, 5)), np.zeros(loops + 1, np.int64))
    _place_sides(*outline, counts, *polygon)
    return polygon


@kernel
def _count_sides(controls: Array, ends: Array, straight: Array, counts: Array) -> tuple[int, int]:
    sides = loops = 0
    for segment in range(len(ends)):
        a, d = control_at(controls, 3 * segment), control_at(controls, 3 * ends[segment])
        b, c = control_at(controls, 3 * segment + 1), control_at(controls, 3 * segment + 2)
        wanted = abs(d - a) / _SIDE_PX
        if not straight[segment]:
            bend = max(abs(a - b - b + c), abs(b - c - c + d))
            length = (abs(b - a) + abs(c - b) + abs(d - c) + abs(d - a)) / 2
            wanted = max(length / _SIDE_PX, math.sqrt(0.75 * bend / _FLATNESS_PX))
        counts[segment] = 1 + int(wanted if wanted < _MOST_SIDES else _MOST_SIDES)
        sides, loops = sides + counts[segment], loops + (ends[segment] <= segment)
    return sides, loops


@kernel
def _place_sides(controls: Array, ends: Array, straight: Array, counts: Array, sides: Array, starts: Array) -> None:
    outline, at, loop = Outline(controls, ends, straight), 0, 0
    for segment in range(len(ends)):
        start = control_at(controls, 3 * segment)
        for side in range(counts[segment]):
            end = place_at(outline, segment, (side + 1) / counts[segment])
            sides[at, 0], sides[at, 1], sides[at, 2], sides[at, 3] = start.real, start.imag, end.real, end.imag
            sides[at, 4] = segment + (side + 0.5) / counts[segment]
            start, at = end, at + 1
        if ends[segment] <= segment:
            loop += 1
            starts[loop] = at


class Moments(NamedTuple):
    area: float
    centre: complex
    spread: float  # the mean squared distance from the centre
    elongation: complex  # the mean of the squared complex offsets: its angle is twice that of the long axis
    box: tuple[float, float, float, float]  # left, top, right, bottom


@kernel
def moments_of(sides: Array) -> Moments:
    area = spread = 0.0
    centre = elongation = 0j
    left = top = math.inf
    right = bottom = -math.inf
    for side in range(len(sides)):
        a, b = complex(sides[side, 0], sides[side, 1]), complex(sides[side, 2], sides[side, 3])
        triangle = (a.real * b.imag - a.imag * b.real) / 2
        area, centre = area + triangle, centre + (a + b) * (triangle / 3)
        spread += (a * a.conjugate() + a * b.conjugate() + b * b.conjugate()).real * triangle / 6
        elongation += (a * a + a * b + b * b) * (triangle / 6)
        left, top, right, bottom = min(left, a.real), min(top, a.imag), max(right, a.real), max(bottom, a.imag)
    if not area > 1e-3:
        return Moments(1e-3, complex(left + right, top + bottom) * 0.5, 1e-3, 0j, (left, top, right, bottom))
    centre *= 1 / area
    spread = max(1e-3, spread / area - abs(centre) ** 2)
    return Moments(area, centre, spread, elongation * (1 / area) - centre * centre, (left, top, right, bottom))
