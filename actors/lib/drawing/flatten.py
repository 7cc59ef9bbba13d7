"""Cubic curves as straight pieces."""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.curves import CLOSES, OPENS, Curves, Point
from inkreel.actors.lib.jit.compiled import Array, inlined, kernel

MOST_STEPS = 256  # for one curve


class Polylines(NamedTuple):
    """One for each subpath. No point repeats the one before it."""

    points: Array  # rows of x and y
    corners: Array  # for each point, whether curves meet there
    starts: Array  # polyline i has the points starts[i]:starts[i + 1]
    closed: Array
    first: Array  # shape i has the polylines first[i]:first[i + 1]


def flattened(curves: Curves, tolerances: Array) -> Polylines:
    """No piece is further from its curve than its shape's tolerance."""
    steps, count = np.empty(len(curves.marks), np.int64), int(np.count_nonzero(curves.marks & OPENS))
    room = _count_steps(curves.points, curves.first, tolerances, steps) + count
    points, corners, starts = np.empty((room, 2)), np.empty(room, bool), np.zeros(count + 1, np.int64)
    closed, first = np.empty(count, bool), np.zeros_like(curves.first)
    _flatten(*curves, steps, points, corners, starts, closed, first)
    return Polylines(points[: starts[-1]], corners[: starts[-1]], starts, closed, first)


@inlined
def is_line(p: Array) -> bool:
    return bool(p[0, 0] == p[1, 0] and p[0, 1] == p[1, 1] and p[2, 0] == p[3, 0] and p[2, 1] == p[3, 1])


@inlined
def steps_for(p: Array, tolerance: float) -> int:
    """Wang's formula, from the curve's second differences."""
    if is_line(p):
        return 1
    bend = 0.0
    for at in range(2):
        x, y = p[at, 0] - 2 * p[at + 1, 0] + p[at + 2, 0], p[at, 1] - 2 * p[at + 1, 1] + p[at + 2, 1]
        bend = max(bend, math.sqrt(x * x + y * y))
    return 1 + int(min(MOST_STEPS, math.sqrt(0.75 * bend / tolerance)))


@inlined
def point_at(p: Array, t: float) -> Point:
    s = 1 - t
    a, b, c, d = s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t
    return a * p[0, 0] + b * p[1, 0] + c * p[2, 0] + d * p[3, 0], a * p[0, 1] + b * p[1, 1] + c * p[2, 1] + d * p[3, 1]


@kernel
def _count_steps(curves: Array, first: Array, tolerances: Array, steps: Array) -> int:
    total = 0
    for shape in range(len(tolerances)):
        for curve in range(first[shape], first[shape + 1]):
            steps[curve] = steps_for(curves[curve], tolerances[shape])
            total += steps[curve]
    return total


@kernel
def _flatten(
    curves: Array, marks: Array, first_curves: Array, steps: Array,
    points: Array, corners: Array, starts: Array, closed: Array, first: Array,
) -> None:  # fmt: skip
    used = count = 0
    for shape in range(len(first) - 1):
        for curve in range(first_curves[shape], first_curves[shape + 1]):
            p = curves[curve]
            if marks[curve] & OPENS:
                points[used, 0], points[used, 1], corners[used] = p[0, 0], p[0, 1], True
                used, count = used + 1, count + 1
            for step in range(1, steps[curve] + 1):
                x, y = (p[3, 0], p[3, 1]) if step == steps[curve] else point_at(p, step / steps[curve])
                if x != points[used - 1, 0] or y != points[used - 1, 1]:
                    points[used, 0], points[used, 1], corners[used] = x, y, step == steps[curve]
                    used += 1
            opening, closed[count - 1] = starts[count - 1], marks[curve] & CLOSES != 0
            if closed[count - 1] and used - opening > 1:
                used -= points[used - 1, 0] == points[opening, 0] and points[used - 1, 1] == points[opening, 1]
            starts[count] = used
        first[shape + 1] = count
