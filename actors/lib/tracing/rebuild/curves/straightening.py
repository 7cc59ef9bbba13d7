"""Replaces long, nearly straight stretches of a path by one line.

A renderer that samples each pixel only a few times draws an edge near an axis or a diagonal as long, shallow stairs.
Each stair is worth its nodes by least squares, and no single edit of the search can take them all away.
"""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, kernel
from inkreel.actors.lib.tracing.rebuild.curves.segments import (
    LINE,
    around,
    bend,
    cross,
    length,
    place_at,
    polynomial_of,
    release,
)

_LEAST_LENGTH_PX = 36.0
_LEAST_END_PX = 1.5
_MOST_MISS_PX = 0.28  # a little over the quarter of a pixel that such a stair is high


def straightened(path: Array) -> Array:
    """Uses up the path."""
    kept = path["kind"] >= 0
    _straighten(path, kept)
    return path if kept.all() else path[kept].copy()


@kernel
def _straighten(path: Array, kept: Array) -> None:
    count = len(path)
    while True:
        longest, first, span = _LEAST_LENGTH_PX, 0, 0
        for start in range(count):
            reached = 0
            while (
                reached < count - 2 and kept[around(start + reached, count)] and _is_straight(path, start, reached + 1)
            ):
                reached += 1
            size = length(path[around(start + reached, count)].start - path[start].start)
            if (
                size > longest
                and reached > 1
                and kept[around(start + reached, count)]
                and _is_long(path, start, reached)
            ):
                longest, first, span = size, start, reached
        if span == 0:
            return
        for step in range(span):
            bend(path, around(first + step, count), LINE, 0.0, 0.0)
            kept[around(first + step, count)] = step == 0
        release(path[first])
        end = path[around(first + span, count)]
        path[first].smooth &= path[around(first - 1, count)].kind != LINE
        end.smooth &= end.kind != LINE
        if end.kind != LINE:
            end.heading = math.nan


@helper
def _is_long(path: Array, start: int, span: int) -> bool:
    """Whether the stretch is more than a line and the end of a hairline, which is also within the miss."""
    first = path[around(start + 1, len(path))].start - path[start].start
    last = path[around(start + span, len(path))].start - path[around(start + span - 1, len(path))].start
    return min(length(first), length(last)) > _LEAST_END_PX


@helper
def _is_straight(path: Array, start: int, span: int) -> bool:
    origin = path[start].start
    chord = path[around(start + span, len(path))].start - origin
    for step in range(span):
        curve = polynomial_of(path, around(start + step, len(path)))
        for t in (0.0, 0.3, 0.7):
            if abs(cross(chord, place_at(curve, t) - origin)) > _MOST_MISS_PX * length(chord):
                return False
    return True
