"""Finds where on a polyline each point of a sequence is nearest."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel
from inkreel.actors.lib.tracing.rebuild.curves.segments import around, dot, scaled, squared

_MOST_LOST_POINTS = 12  # with more points than this far off, the two are plainly not alike


class Feet(NamedTuple):
    positions: Array  # counted in vertices, with a fraction
    places: Array


def feet_on(polyline: Array, closed: bool, places: Array, reach_px: float) -> Feet | None:
    """None if many of the places are beyond reach. Each place should be near the one before it, for speed."""
    feet = Feet(np.empty(len(places)), np.empty(len(places), np.complex128))
    found = _drop_feet(np.ascontiguousarray(polyline), closed, np.ascontiguousarray(places), reach_px**2, *feet)
    return feet if found else None


@inlined
def _foot(polyline: Array, side: int, place: complex) -> tuple[float, complex]:
    start = polyline[side]
    along = polyline[around(side + 1, len(polyline))] - start
    share = min(max(dot(place - start, along) / (squared(along) + 1e-18), 0.0), 1.0)
    return share, start + scaled(along, share)


@kernel
def _drop_feet(
    polyline: Array, closed: bool, places: Array, reach_squared: float, positions: Array, feet: Array
) -> bool:
    count, side, lost = len(polyline) - (not closed), 0, 0
    for index, place in enumerate(places):
        best = squared(_foot(polyline, side, place)[1] - place)
        for direction in (1, -1):
            other, failures = side, 0
            while failures < 3 and (closed or 0 <= other + direction < count):  # it looks past a corner
                other = around(other + direction, count)
                distance = squared(_foot(polyline, other, place)[1] - place)
                side, best, failures = (other, distance, 0) if distance < best else (side, best, failures + 1)
        for other in range(count if best > reach_squared or index == 0 else 0):
            distance = squared(_foot(polyline, other, place)[1] - place)
            side, best = (other, distance) if distance < best else (side, best)
        lost += best > reach_squared
        if lost > _MOST_LOST_POINTS:
            return False
        share, feet[index] = _foot(polyline, side, place)
        positions[index] = side + share
    return True
