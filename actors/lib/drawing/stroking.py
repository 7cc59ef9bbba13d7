"""The outline of a stroke: along one side of its polyline, round the cap, and back along the other side.

Filled by the nonzero rule, the outline covers just what the stroke does.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.curves import Point
from inkreel.actors.lib.drawing.flatten import Polylines
from inkreel.actors.lib.drawing.model import MITER_LIMIT, Stroke
from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel

_BUTT, _ROUND, _SQUARE = range(3)
_CAPS = {"butt": _BUTT, "round": _ROUND, "square": _SQUARE}
_MOST_ARC_STEPS = 128


class _Nib(NamedTuple):
    radius: float
    cap: int
    is_mitered: bool
    arc_step: float  # in radians


def outlined(lines: Polylines, strokes: Sequence[Stroke | None], tolerances: Array) -> tuple[Array, Array, Array]:
    """The points, starts and firsts of closed polylines. A shape without a stroke keeps its own."""
    rows = [(each.width / 2, _CAPS[each.cap], each.join == "miter") if each else (0, 0, 0) for each in strokes]
    nibs = np.column_stack([np.array(rows, np.float64), tolerances])
    starts, first = np.zeros(2 * len(lines.closed) + 1, np.int64), np.zeros_like(lines.first)
    points = np.empty((_outline(lines, nibs, np.empty((0, 2)), starts, first), 2))  # the first pass only counts
    _outline(lines, nibs, points, starts, first)
    return points, starts[: first[-1] + 1], first


@kernel
def _outline(lines: Polylines, nibs: Array, out: Array, starts: Array, first: Array) -> int:
    used = count = 0
    for shape in range(len(nibs)):
        radius = nibs[shape, 0]
        nib = _Nib(radius, int(nibs[shape, 1]), nibs[shape, 2] != 0, math.sqrt(8 * nibs[shape, 3] / radius))
        for line in range(lines.first[shape], lines.first[shape + 1]):
            begin, end = lines.starts[line], lines.starts[line + 1]
            is_closed = lines.closed[line] and end - begin > 1
            if not radius:
                for point in range(begin, end):
                    used = _put(out, used, (lines.points[point, 0], lines.points[point, 1]), (0.0, 0.0), 0.0)
            else:
                used = _side(lines, begin, end - begin, 1, is_closed, nib, out, used)
                if is_closed:
                    starts[count + 1], count = used, count + 1
                used = _side(lines, end - 1, end - begin, -1, is_closed, nib, out, used)
            starts[count + 1], count = used, count + 1
        first[shape + 1] = count
    return used


@helper
def _side(lines: Polylines, begin: int, count: int, way: int, is_closed: bool, nib: _Nib, out: Array, used: int) -> int:
    """The left side, going `way` through `count` points from `begin`. An open one ends with its cap."""
    last = begin + way * (count - 1)
    if is_closed:
        arriving, behind = _heading(lines.points, last, begin)
    else:
        arriving, behind = _heading(lines.points, begin, begin + way) if count > 1 else ((float(way), 0.0), 0.0)
    for step in range(0 if is_closed else 1, count if is_closed else count - 1):
        point = begin + way * step
        leaving, ahead = _heading(lines.points, point, begin if point == last else point + way)
        place, is_mitered = (lines.points[point, 0], lines.points[point, 1]), nib.is_mitered and lines.corners[point]
        used = _join(out, used, place, _left(arriving), _left(leaving), min(behind, ahead), is_mitered, nib)
        arriving, behind = leaving, ahead
    return used if is_closed else _cap(out, used, (lines.points[last, 0], lines.points[last, 1]), arriving, nib)


@helper
def _join(out: Array, used: int, place: Point, a: Point, b: Point, room: float, is_mitered: bool, nib: _Nib) -> int:
    """From the side with the normal `a` to that with `b`. `room` is the length of the shorter."""
    cos, sin = a[0] * b[0] + a[1] * b[1], a[0] * b[1] - a[1] * b[0]
    meeting = (a[0] + b[0]) / (1 + cos), (a[1] + b[1]) / (1 + cos)
    if sin < 0:  # the inside of the turn
        if -sin * nib.radius <= room * min(1.0, 1 + cos):
            return _put(out, used, place, meeting, nib.radius)
        # The sides would meet beyond their ends. Going through the middle keeps the winding right.
        used = _put(out, _put(out, used, place, a, nib.radius), place, a, 0.0)
    elif is_mitered and (1 + cos) * MITER_LIMIT**2 >= 2:
        return _put(out, used, place, meeting, nib.radius)
    else:
        used = _round(out, used, place, a, 0.0 if is_mitered else math.atan2(abs(sin), cos), nib)
    return _put(out, used, place, b, nib.radius)


@helper
def _cap(out: Array, used: int, place: Point, heading: Point, nib: _Nib) -> int:
    left = _left(heading)
    if nib.cap == _SQUARE:
        place = place[0] + heading[0] * nib.radius, place[1] + heading[1] * nib.radius
    used = _round(out, used, place, left, math.pi if nib.cap == _ROUND else 0.0, nib)
    return _put(out, used, place, left, -nib.radius)


@helper
def _round(out: Array, used: int, centre: Point, start: Point, turn: float, nib: _Nib) -> int:
    """A clockwise arc from the direction `start`, without its last point."""
    steps = 1 + int(min(_MOST_ARC_STEPS, turn / nib.arc_step))
    cos, sin = math.cos(turn / steps), math.sin(turn / steps)
    for _ in range(steps):
        used = _put(out, used, centre, start, nib.radius)
        start = start[0] * cos - start[1] * sin, start[0] * sin + start[1] * cos
    return used


@inlined
def _heading(points: Array, start: int, end: int) -> tuple[Point, float]:
    """And the distance."""
    x, y = points[end, 0] - points[start, 0], points[end, 1] - points[start, 1]
    length = math.sqrt(x * x + y * y)
    return ((x / length, y / length) if length else (1.0, 0.0)), length


@inlined
def _left(heading: Point) -> Point:
    return heading[1], -heading[0]


@inlined
def _put(out: Array, used: int, place: Point, way: Point, distance: float) -> int:
    if used < len(out):
        out[used, 0], out[used, 1] = place[0] + way[0] * distance, place[1] + way[1] * distance
    return used + 1
