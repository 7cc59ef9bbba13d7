"""Gathers the visible parts of each polygon into stretches that a tool cuts in one go."""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, kernel
from inkreel.actors.lib.stills.visible import HIDDEN, Parts


class Stretches(NamedTuple):
    points: Array  # rows of x and y. A closed stretch ends with its first point.
    starts: Array  # stretch i has the points starts[i]:starts[i + 1]
    layers: Array
    is_closed: Array


def stretches_of(parts: Parts, shortest: float) -> Stretches:
    """From the top polygon down, so that a hole is cut while the piece around it is still held.

    A stretch that is shorter than `shortest` goes with the one before it.
    """
    room = len(parts.layers)
    rows, begins = np.empty((room, 5), np.int64), np.empty(np.diff(parts.first).max() + 1, np.int64)
    count = _find_stretches(np.ascontiguousarray(parts.starts), parts.layers, parts.first, shortest, begins, rows)
    first, around, begin, length, layers = rows[:count].T
    starts = np.append(0, np.cumsum(length + 1))
    owners = np.repeat(np.arange(count), length + 1)
    places = first[owners] + (begin[owners] + np.arange(starts[-1]) - starts[owners]) % around[owners]
    return Stretches(parts.starts[places], starts, layers, length == around)


@kernel
def _find_stretches(points: Array, layers: Array, firsts: Array, shortest: float, begins: Array, rows: Array) -> int:
    """A row has its polygon's first part and number of parts, then its own of each, and its layer."""
    count = 0
    for polygon in range(len(firsts) - 2, -1, -1):
        first, around = firsts[polygon], firsts[polygon + 1] - firsts[polygon]
        if around <= 2:
            continue
        own_points, own_layers = points[first : first + around], layers[first : first + around]
        found = _find_begins(own_points, own_layers, shortest, begins)
        begins[found] = begins[0] + around
        for index in range(found):
            layer = own_layers[begins[index]]
            if layer != HIDDEN:
                rows[count, 0], rows[count, 1], rows[count, 2] = first, around, begins[index]
                rows[count, 3], rows[count, 4] = begins[index + 1] - begins[index], layer
                count += 1
    return count


@helper
def _find_begins(points: Array, layers: Array, shortest: float, begins: Array) -> int:
    """Lists the parts of one polygon at which a stretch begins, and returns their number."""
    around, changes = len(layers), 0
    for part in range(around):
        if layers[part] != layers[part - 1]:
            begins[changes] = part
            changes += 1
    if not changes:
        begins[0] = _sharpest_corner(points)
        return 1
    begins[changes], long = begins[0] + around, 0
    for index in range(changes):
        if _length(points, begins[index], begins[index + 1]) >= shortest:
            begins[long] = begins[index]
            long += 1
    if not long:
        return 0
    found, before = 0, layers[begins[long - 1]]
    for index in range(long):
        if layers[begins[index]] != before:
            before, begins[found] = layers[begins[index]], begins[index]
            found += 1
    return max(found, 1)  # where all the long ones are in one layer, the first goes all the way round


@helper
def _length(points: Array, begin: int, end: int) -> float:
    length = 0.0
    for part in range(begin, end):
        here, ahead = part % len(points), (part + 1) % len(points)
        length += math.hypot(points[ahead, 0] - points[here, 0], points[ahead, 1] - points[here, 1])
    return length


@helper
def _sharpest_corner(points: Array) -> int:
    """A closed path begins there, so that no line or arc is cut in two."""
    sharpest, widest_turn = 0, 0.0
    for here in range(len(points)):
        ahead = (here + 1) % len(points)
        in_x, in_y = points[here, 0] - points[here - 1, 0], points[here, 1] - points[here - 1, 1]
        out_x, out_y = points[ahead, 0] - points[here, 0], points[ahead, 1] - points[here, 1]
        turn = abs(math.atan2(in_x * out_y - in_y * out_x, in_x * out_x + in_y * out_y))
        if turn > widest_turn:
            sharpest, widest_turn = here, turn
    return sharpest
