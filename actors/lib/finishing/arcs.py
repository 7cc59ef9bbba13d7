"""Finds the lines and circular arcs in a finely flattened outline. Cutting machines move along those."""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, kernel

_NO_FIT = 9.0  # no arc has this bulge, since none turns by more than a half
_MOST_BULGE = 1.001
_LENGTH_RATIO = 3.0  # between neighbouring pieces, where a line meets a curve


def arcs_along(points: Array, starts: Array, tolerance: float) -> tuple[Array, Array]:
    """Polyline i has the points starts[i]:starts[i + 1]. Returns rows of x, y and bulge, and their starts.

    A bulge is the tangent of a quarter of the turn to the next point, and is positive from x towards y.
    """
    vertices, firsts = np.empty((len(points), 3)), np.zeros_like(starts)
    _fit_all(np.ascontiguousarray(points), starts, tolerance, vertices, firsts)
    return vertices[: firsts[-1]], firsts


@kernel
def _fit_all(points: Array, starts: Array, tolerance: float, vertices: Array, firsts: Array) -> None:
    used = 0
    for line in range(len(starts) - 1):
        at, last, joint = starts[line], starts[line + 1] - 1, 0
        while at <= last:
            if joint <= at:
                joint = _next_joint(points, at, last)
            reach, bulge = _longest_arc(points, at, joint, tolerance)
            vertices[used, 0], vertices[used, 1], vertices[used, 2] = points[at, 0], points[at, 1], bulge
            at, used = reach, used + 1
        firsts[line + 1] = used


@helper
def _next_joint(points: Array, at: int, last: int) -> int:
    """An arc that ran on past the end of a line would be within the tolerance, but not have its true radius."""
    before = 0.0
    for point in range(at, last):
        length = math.hypot(points[point + 1, 0] - points[point, 0], points[point + 1, 1] - points[point, 1])
        if before and max(length, before) > _LENGTH_RATIO * min(length, before):
            return point
        before = length
    return last


@helper
def _longest_arc(points: Array, start: int, last: int, tolerance: float) -> tuple[int, float]:
    """Gallops ahead and then bisects, so that time grows little faster than the outline."""
    good, bad, bulge = start + 1, last + 1, 0.0
    while bad - good > 1:
        end = min(last, 2 * good - start) if bad > last else (good + bad) // 2
        tried = _bulge_through(points, start, end, tolerance)
        if tried == _NO_FIT:
            bad = end
        else:
            good, bulge = end, tried
    return good, bulge


@helper
def _bulge_through(points: Array, start: int, end: int, tolerance: float) -> float:
    x, y = points[end, 0] - points[start, 0], points[end, 1] - points[start, 1]
    middle = (start + end) // 2
    before_x, before_y = points[middle, 0] - points[start, 0], points[middle, 1] - points[start, 1]
    after_x, after_y = x - before_x, y - before_y
    half_turn = math.atan2(before_x * after_y - before_y * after_x, before_x * after_x + before_y * after_y)
    bulge, chord = math.tan(half_turn / 2), math.hypot(x, y)
    if abs(bulge) > _MOST_BULGE or not chord:
        return _NO_FIT
    if abs(bulge) * chord < tolerance / 2:
        half_turn = bulge = 0.0
    # The distance from a circle, in a form that still holds as the circle becomes a line.
    curvature, cos, sin = 2 * math.sin(half_turn) / chord, math.cos(half_turn), math.sin(half_turn)
    normal_x, normal_y = (x * sin - y * cos) / chord, (x * cos + y * sin) / chord
    for step in range(2 * start + 1, 2 * end):  # each point, and the middle of each piece
        dx = (points[step // 2, 0] + points[(step + 1) // 2, 0]) / 2 - points[start, 0]
        dy = (points[step // 2, 1] + points[(step + 1) // 2, 1]) / 2 - points[start, 1]
        miss = abs(curvature / 2 * (dx * dx + dy * dy) - dx * normal_x - dy * normal_y)
        if miss > tolerance or not -tolerance <= (dx * x + dy * y) / chord <= chord + tolerance:
            return _NO_FIT
    return bulge
