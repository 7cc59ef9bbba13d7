"""Passes a polygon through a loop's gates, making each line as long as it can be.

This is the cone-intersection method: seen from a line's start, each gate leaves a range of slopes open, and the line
ends before the gate that would leave none.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.pieces import END_POINT, HIDDEN_LINE, KIND, LINE, MOVE
from inkreel.actors.lib.tracing.outline.points import X, Y
from inkreel.actors.lib.tracing.outline.vectors import Point, between, cross, inner, moved, to_right

_STEEPEST_SLOPE = f32(1.5)  # against the way to the first gates; slopes describe wider angles badly
_NEAREST_PX = f32(0.05)  # a gate beside or behind the start counts as this far ahead, which keeps its slopes finite
_BACKTRACK_RADII = f32(1.25)  # a gate further behind the furthest one means that the loop has doubled back
_LEAST_PULL = f32(125)  # added to each gate's weight, so that hidden gates centre a line too
_HOME_RADIUS_PX = 0.01
_ZERO = f32(0)


@helper
def thread_polygon(gates: Array, size: Point, marks_hidden: bool, pieces: Array, used: int) -> int:
    """Adds a closed polygon that stays within a picture of `size`. Returns the new count of pieces.

    The last gate is spare, and is overwritten to lead back to the start.
    """
    pen, kind, i, count = centre_of(gates, 0), MOVE, 1, len(gates) - 1
    home = gates[u64(count)]
    home.x, home.y = within(pen, size)
    home.radius, home.weight = _HOME_RADIUS_PX, gates[0].weight
    while True:
        pen = within(pen, size)
        pieces[u64(used), X], pieces[u64(used), Y], pieces[u64(used), KIND] = pen[0], pen[1], kind
        pieces[u64(used), END_POINT] = i - 1
        if i > count:
            return used + 1
        before, (pen, i) = i - 1, _longest_line(gates, pen, i, count)
        used, kind = used + 1, HIDDEN_LINE if marks_hidden and _are_hidden(gates[before:i]) else LINE


@inlined
def centre_of(gates: Array, i: int) -> Point:
    return gates[u64(i)].x, gates[u64(i)].y


@inlined
def within(place: Point, size: Point) -> Point:
    return clamp(place[0], _ZERO, size[0]), clamp(place[1], _ZERO, size[1])


@inlined
def _are_hidden(gates: Array) -> bool:
    hidden = True
    for i in range(len(gates)):
        hidden &= gates[i].weight == 0
    return hidden


@inlined
def _longest_line(gates: Array, start: Point, first: int, last: int) -> tuple[Point, int]:
    """The end of a line that passes as many gates as it can, and the next gate. It passes the first in any case.

    Among the slopes that are open, it takes the nearest to a least-squares fit of the gates' centres.
    """
    ahead = moved(
        between(start, centre_of(gates, first)), between(start, centre_of(gates, min(first + 1, last))), f32(1)
    )
    axis = moved((_ZERO, _ZERO), ahead, f32(1) / np.sqrt(inner(ahead, ahead) + f32(1e-6)))
    least, most, furthest = -_STEEPEST_SLOPE, _STEEPEST_SLOPE, f32(-1e9)
    reach, moment, mass, i = _ZERO, _ZERO, f32(1e-3), first
    while i <= last:
        gate, offset = gates[u64(i)], between(start, centre_of(gates, i))
        along, aside = inner(axis, offset), cross(axis, offset)
        per_along, slack = f32(1) / (along if along > _NEAREST_PX else _NEAREST_PX), gate.radius * _BACKTRACK_RADII
        low, high = (aside - gate.radius) * per_along, (aside + gate.radius) * per_along
        low, high = low if low > least else least, high if high < most else most
        if (low > high) | (along + slack < furthest):
            break
        least, most, furthest = low, high, furthest if furthest > along - slack else along - slack
        pull = (gate.weight + _LEAST_PULL) * along
        reach, moment, mass, i = along, moment + pull * aside, mass + pull * along, i + 1
    if i <= first + 1 or i > last:
        i = max(i, first + 1)
        return centre_of(gates, i - 1), i
    return moved(moved(start, axis, reach), to_right(axis), reach * clamp(moment / mass, least, most)), i
