"""Gives a patch's shapes the paints of the backdrop's shapes that they continue.

Traced apart, one surface can get colours a few levels apart, and the patch would show as a halo or a ghost.
"""

from collections import Counter

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.affine import offsets_at
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.model import Drawing, Paint
from inkreel.actors.lib.drawing.polygons import Polygons, polygons_of
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, inlined, kernel

_MOST_LEVELS = 4  # a patch whose paint differs more has really changed
_FLATNESS_PX = 0.2  # a probe lies at the middle of a pixel, so it stays on its own side of an outline
_SHIFTS = np.array([24, 16, 8, 0])


class Backdrop:
    def __init__(self, drawing: Drawing) -> None:
        self._table = ShapeTable.of(drawing.shapes)
        self._outlines = _polygons(drawing), bounds_of(self._table)

    def matched(self, patch: Drawing, margin: Array, inside: Array) -> Drawing:
        """The patch with matched paints. The places are its `Probes`."""
        table, places = ShapeTable.of(patch.shapes), np.concatenate([margin, inside]) * patch.scale
        above = _topmost(_polygons(patch), bounds_of(table), places)
        below = _topmost(*self._outlines, places[: len(margin)])
        met: dict[int, Counter[Paint]] = {}
        for (shape, beneath), count in Counter(zip(above.tolist(), below.tolist(), strict=False)).items():
            if shape >= 0 and beneath >= 0:
                met.setdefault(shape, Counter())[self._table.paint(beneath)] += count
        taken = {}
        for shape, paints in met.items():
            own, paint = table.paint(shape), max(paints, key=paints.__getitem__)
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
    along = offsets_at(paint, places)
    offsets, colors = [stop.offset for stop in paint.stops], np.array([stop.color for stop in paint.stops])
    return np.rint([np.interp(along, offsets, colors >> shift & 255) for shift in _SHIFTS]).T


def _polygons(drawing: Drawing) -> Polygons:
    return polygons_of(drawing.shapes, _FLATNESS_PX * drawing.scale)


def _topmost(polygons: Polygons, bounds: Array, places: Array) -> Array:
    """For each place, the last shape that fills it, or -1."""
    found = np.full(len(places), -1, np.int64)
    _find(polygons, bounds, places, found)
    return found


@kernel
def _find(polygons: Polygons, bounds: Array, places: Array, found: Array) -> None:
    for shape in range(len(bounds) - 1, -1, -1):
        left, top, right, bottom = bounds[shape, 0], bounds[shape, 1], bounds[shape, 2], bounds[shape, 3]
        for place in range(len(places)):
            x, y = places[place, 0], places[place, 1]
            if left <= x <= right and top <= y <= bottom and found[place] < 0:
                found[place] = shape if _winding(polygons, shape, x, y) else -1


@inlined
def _winding(polygons: Polygons, shape: int, x: float, y: float) -> int:
    winding, points = 0, polygons.points
    for polygon in range(polygons.first[shape], polygons.first[shape + 1]):
        before = polygons.starts[polygon + 1] - 1
        for point in range(polygons.starts[polygon], polygons.starts[polygon + 1]):
            winding += _crossing(
                points[before, 0] - x, points[before, 1] - y, points[point, 0] - x, points[point, 1] - y
            )
            before = point
    return winding


@inlined
def _crossing(x0: float, y0: float, x1: float, y1: float) -> int:
    """How a line crosses the ray from the origin to the right: 1 downwards, -1 upwards, or 0."""
    side = x0 * y1 - x1 * y0
    return 1 if y0 <= 0 < y1 and side > 0 else -1 if y1 <= 0 < y0 and side < 0 else 0
