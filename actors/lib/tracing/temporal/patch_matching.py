"""Gives a patch's shapes the paints of the backdrop's shapes that they continue.

Traced apart, one surface can get colours a few levels apart, and the patch would show as a halo or a ghost.
"""

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.curves import OPENS, Curves, read_curves
from inkreel.actors.lib.drawing.model import Drawing, Linear, Paint
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, inlined, kernel

_MOST_LEVELS = 4
_STEPS = 4  # straight pieces for a curve
_SHIFTS = np.array([24, 16, 8, 0])


class Backdrop:
    def __init__(self, drawing: Drawing) -> None:
        self._table, self._curves = ShapeTable.of(drawing.shapes), read_curves(drawing.shapes)

    def matched(self, patch: Drawing, rim: Array, inside: Array) -> Drawing:
        """`rim` are places in pixels where both should look alike, and `inside` others in the patch."""
        table, places = ShapeTable.of(patch.shapes), np.concatenate([rim, inside]) * patch.scale
        above, below = _topmost(read_curves(table), places), _topmost(self._curves, places[: len(rim)])
        met: dict[int, list[Paint]] = {}
        for shape, beneath in zip(above.tolist(), below.tolist(), strict=False):
            if shape >= 0 and beneath >= 0:
                met.setdefault(shape, []).append(self._table.paint(beneath))
        taken = {}
        for shape, paints in met.items():
            own, paint = table.paint(shape), max(dict.fromkeys(paints), key=paints.count)
            if paint != own and _is_alike(own, paint, places[above == shape]):
                taken[shape] = paint
        if not taken:
            return patch
        return replace(
            patch, shapes=[replace(shape, paint=taken.get(at, shape.paint)) for at, shape in enumerate(table)]
        )


def _is_alike(own: Paint, other: Paint, places: Array) -> bool:
    differences = np.abs(_colors_at(own, places) - _colors_at(other, places))
    return bool(differences.max() <= _MOST_LEVELS and not differences[..., 3].any())


def _colors_at(paint: Paint, places: Array) -> Array:
    if isinstance(paint, int):
        return np.array(paint >> _SHIFTS & 255)
    if isinstance(paint, Linear):
        way = np.array([paint.x2 - paint.x1, paint.y2 - paint.y1])
        along = ((places - (paint.x1, paint.y1)) * way).sum(axis=1) / max(1, (way * way).sum())
    else:
        along = np.sqrt(np.square(places - (paint.cx, paint.cy)).sum(axis=1)) / paint.r
    offsets, colors = [stop.offset for stop in paint.stops], np.array([stop.color for stop in paint.stops])
    return np.rint([np.interp(along, offsets, colors >> shift & 255) for shift in _SHIFTS]).T


def _topmost(curves: Curves, places: Array) -> Array:
    """For each place, the last shape that fills it, or -1."""
    found = np.full(len(places), -1, np.int64)
    _find(curves.points, curves.marks, curves.first, curves.bounds, places, found)
    return found


@kernel
def _find(points: Array, marks: Array, first: Array, bounds: Array, places: Array, found: Array) -> None:
    for shape in range(len(bounds) - 1, -1, -1):
        left, top, right, bottom = bounds[shape, 0], bounds[shape, 1], bounds[shape, 2], bounds[shape, 3]
        for place in range(len(places)):
            x, y = places[place, 0], places[place, 1]
            if left <= x <= right and top <= y <= bottom and found[place] < 0:
                found[place] = shape if _winding(points, marks, first[shape], first[shape + 1], x, y) else -1


@inlined
def _winding(points: Array, marks: Array, first: int, end: int, x: float, y: float) -> int:
    winding, opening = 0, first
    for curve in range(first, end):
        p = points[curve]
        opening = curve if marks[curve] & OPENS else opening
        x0, y0 = p[0, 0] - x, p[0, 1] - y
        is_level = min(p[0, 1], p[1, 1], p[2, 1], p[3, 1]) <= y < max(p[0, 1], p[1, 1], p[2, 1], p[3, 1])
        for step in range(1, _STEPS + 1 if is_level else 0):
            t, s = step / _STEPS, 1 - step / _STEPS
            a, b, c, d = s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t
            x1 = a * p[0, 0] + b * p[1, 0] + c * p[2, 0] + d * p[3, 0] - x
            y1 = a * p[0, 1] + b * p[1, 1] + c * p[2, 1] + d * p[3, 1] - y
            winding, x0, y0 = winding + _crossing(x0, y0, x1, y1), x1, y1
        if curve + 1 == end or marks[curve + 1] & OPENS:
            winding += _crossing(p[3, 0] - x, p[3, 1] - y, points[opening, 0, 0] - x, points[opening, 0, 1] - y)
    return winding


@inlined
def _crossing(x0: float, y0: float, x1: float, y1: float) -> int:
    """Of a line with the ray from the origin to the right."""
    side = x0 * y1 - x1 * y0
    return 1 if y0 <= 0 < y1 and side > 0 else -1 if y1 <= 0 < y0 and side < 0 else 0
