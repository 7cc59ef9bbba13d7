"""Whole paths: made from nodes, moved, turned round and measured."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.tracing.rebuild.curves.segments import (
    ARC,
    CUBIC,
    LINE,
    SEGMENT,
    cross,
    dot,
    length,
    scaled,
    squared,
)

_QUARTER_HANDLE = 4 / 3 * (math.sqrt(2) - 1)  # of the way to the corner, for a quarter of an ellipse


class Moments(NamedTuple):
    """Of the area inside a polygon. With z measured from the centre, `spread` is the mean of |z|² and `skew` of z²."""

    area: float  # negative for a hole
    centre: complex
    spread: float
    skew: complex
    perimeter: float


class Isometry(NamedTuple):
    """Takes z to `turn * z + shift`, after a reflection in the x axis if it `reflects`."""

    turn: complex
    shift: complex
    reflects: bool

    def of(self, places: Array) -> Array:
        moved: Array = self.turn * (places.conj() if self.reflects else places) + self.shift
        return moved

    def inverse(self) -> "Isometry":
        if self.reflects:
            return Isometry(self.turn, -self.turn * self.shift.conjugate(), True)
        return Isometry(self.turn.conjugate(), -self.shift * self.turn.conjugate(), False)


def path_through(nodes: Sequence[tuple[complex, complex | None]]) -> Array:
    """From each node goes a line or, if it comes with a corner, a quarter of an ellipse that rounds that corner."""
    path, count = np.zeros(len(nodes), SEGMENT), 0
    path["heading"] = path["pin_x"] = path["pin_y"] = math.nan
    for (start, corner), (end, _) in zip(nodes, [*nodes[1:], nodes[0]], strict=True):
        if abs(end - start) < 1e-6:
            continue
        segment, count = path[count], count + 1
        segment["start"], segment["kind"] = start, LINE
        if corner is not None:
            out, back = (corner - start) / (end - start), (end - corner) / (end - start)
            segment["kind"] = ARC if math.isclose(abs(out), abs(back)) else CUBIC
            segment["leave"], segment["leave_handle"] = cmath.phase(out), _QUARTER_HANDLE * abs(out)
            segment["arrive"], segment["arrive_handle"] = cmath.phase(back), _QUARTER_HANDLE * abs(back)
    return path[:count]


def moved(path: Array, isometry: Isometry) -> Array:
    """A reflected path is also turned round, so that its shape stays on its right."""
    result = path.copy()
    result["start"] = isometry.of(path["start"])
    sign = -1 if isometry.reflects else 1
    for angle in ("leave", "arrive", "heading"):
        result[angle] *= sign
    result["heading"] += cmath.phase(isometry.turn)
    result["pin_x"] = result["pin_y"] = math.nan
    return turned_round(result) if isometry.reflects else result


def turned_round(path: Array) -> Array:
    """The same curve, travelled the other way from the same first node."""
    result, nodes = path[::-1].copy(), path[-np.arange(len(path))]
    for one, other in (("leave", "arrive"), ("leave_handle", "arrive_handle")):
        result[one], result[other] = path[other][::-1], path[one][::-1]
    for name in ("start", "smooth", "pin_x", "pin_y"):
        result[name] = nodes[name]
    # A line's heading is the line's own, and a curve's belongs to its node.
    at_node = np.where(nodes["smooth"], nodes["heading"], math.nan)
    result["heading"] = np.where(result["kind"] == LINE, result["heading"], at_node) + math.pi
    return result


def moments_of(polygon: Array) -> Moments:
    return Moments(*_moments(np.ascontiguousarray(polygon)))


@kernel
def _moments(polygon: Array) -> tuple[float, complex, float, complex, float]:
    """Sums over the triangles that each side makes with the first vertex."""
    area = spread = perimeter = 0.0
    centre = skew = 0j
    for index in range(len(polygon)):
        a, b = polygon[index - 1] - polygon[0], polygon[index] - polygon[0]
        part = cross(a, b) / 2
        area, perimeter, centre = area + part, perimeter + length(b - a), centre + scaled(a + b, part / 3)
        spread += part * (squared(a) + squared(b) + dot(a, b)) / 6
        skew += scaled(a * a + b * b + a * b, part / 6)
    per_area = 1 / area if abs(area) > 1e-9 else 0.0
    centre = scaled(centre, per_area)
    return (
        area,
        centre + polygon[0],
        spread * per_area - squared(centre),
        scaled(skew, per_area) - centre * centre,
        perimeter,
    )
