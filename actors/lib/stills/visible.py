"""The edges that can be seen in a drawing, each once: where one colour meets another, or meets nothing.

Each side of a polygon is divided wherever another crosses it. A part counts if its own shape is the topmost beside
it, and the colours on its two sides differ. That one rule drops what is covered, the second copy of a shared edge,
and the seam between two shapes of one colour.
"""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.polygons import Polygons
from inkreel.actors.lib.jit.compiled import Array, Check, helper, inlined, kernel

HIDDEN = -1  # in place of a layer, and of a shape where there is none
_SIDES_A_CELL = 4
_SIDES_AT_ONCE = 100_000
_MOST_CROSSINGS = 4096  # of one side


class Parts(NamedTuple):
    """The parts of all sides, in the polygons' order."""

    starts: Array  # rows of x and y. A part ends where the next of its polygon starts.
    layers: Array
    first: Array  # polygon i has the parts first[i]:first[i + 1]


class _Bins(NamedTuple):
    """Which boxes touch each cell of a square grid."""

    origin: Array
    cell: float
    across: int
    first: Array  # cell i has the members first[i]:first[i + 1], in rising order
    members: Array


class _Bands(NamedTuple):
    """Which sides of each shape touch each row of that grid."""

    offsets: Array  # shape i has the band offsets[i] + row
    first: Array  # band i has the sides first[i]:first[i + 1]
    sides: Array  # copies, which are quicker to read in order than to look up


class _Scene(NamedTuple):
    sides: Array  # rows of x, y, x, y
    owners: Array  # each side's shape
    boxes: Array  # each shape's
    layers: Array  # each shape's
    side_bins: _Bins
    shape_bins: _Bins
    bands: _Bands


def visible_parts(polygons: Polygons, layers: Array, ground: int, margin: float, check: Check) -> Parts:
    """A shape whose layer is HIDDEN counts as absent. Edges less than `margin` apart count as one.

    An edge with the layer `ground` on one side belongs to the other, so a letter's layer has its counter too.
    """
    points, starts = polygons.points, polygons.starts
    following = np.arange(1, len(points) + 1)
    following[starts[1:] - 1] = starts[:-1]
    sides, counts = np.hstack([points, points[following]]), np.diff(starts[polygons.first])
    side_boxes = np.hstack([np.minimum(points, sides[:, 2:]) - margin, np.maximum(points, sides[:, 2:]) + margin])
    boxes, firsts = np.tile(np.tile(points[0], 2), (len(layers), 1)), starts[polygons.first[:-1]][counts > 0]
    boxes[counts > 0] = np.hstack(
        [np.minimum.reduceat(side_boxes[:, :2], firsts), np.maximum.reduceat(side_boxes[:, 2:], firsts)]
    )
    origin, across = boxes[:, :2].min(axis=0), 1 + math.isqrt(len(sides) // _SIDES_A_CELL)
    cell = float((boxes[:, 2:] - origin).max()) / across
    side_bins, shape_bins = (_binned(each, origin, cell, across) for each in (side_boxes, boxes))
    owners = np.repeat(np.arange(len(layers)), counts)
    scene = _Scene(sides, owners, boxes, layers, side_bins, shape_bins, _banded(sides, owners, boxes, shape_bins))
    batches, ends, side, crossings = [], np.zeros(len(sides) + 1, np.int64), 0, np.empty(_MOST_CROSSINGS + 2)
    while side < len(sides):
        check()
        rows, first = np.empty((_SIDES_AT_ONCE + len(crossings), 3)), side
        side = _divide(scene, side, ground, margin, crossings, rows, ends)
        batches.append(rows[: ends[side] - ends[first]])
    rows = np.concatenate(batches)
    return Parts(rows[:, :2], rows[:, 2].astype(np.int64), ends[starts])


def _binned(boxes: Array, origin: Array, cell: float, across: int) -> _Bins:
    spans = ((boxes - np.tile(origin, 2)) / cell).astype(np.int64).clip(0, across - 1)
    widths, heights = (spans[:, 2:] - spans[:, :2] + 1).T
    members = np.repeat(np.arange(len(boxes)), counts := widths * heights)
    rows, columns = np.divmod(np.arange(len(members)) - (np.cumsum(counts) - counts)[members], widths[members])
    cells = (spans[members, 1] + rows) * across + spans[members, 0] + columns
    first = np.append(0, np.cumsum(np.bincount(cells, minlength=across**2)))
    return _Bins(origin, cell, across, first, members[np.argsort(cells, kind="stable")])


def _banded(sides: Array, owners: Array, boxes: Array, bins: _Bins) -> _Bands:
    def rows_of(spans: Array) -> tuple[Array, Array]:
        """The first row of each, and its number of rows."""
        rows = ((spans[:, 1::2] - bins.origin[1]) / bins.cell).astype(np.int64).clip(0, bins.across - 1)
        return np.minimum(*rows.T), np.abs(rows[:, 1] - rows[:, 0]) + 1

    tops, heights = rows_of(boxes)
    offsets = np.cumsum(heights) - heights - tops
    tops, counts = rows_of(sides)
    members = np.repeat(np.arange(len(sides)), counts)
    bands = np.arange(len(members)) + (offsets[owners] + tops - np.cumsum(counts) + counts)[members]
    first = np.append(0, np.cumsum(np.bincount(bands, minlength=heights.sum())))
    return _Bands(offsets, first, sides[members[np.argsort(bands, kind="stable")]])


@inlined
def _cell_at(bins: _Bins, axis: int, place: float) -> int:
    return min(bins.across - 1, max(0, int((place - bins.origin[axis]) / bins.cell)))


@kernel
def _divide(scene: _Scene, side: int, ground: int, margin: float, crossings: Array, rows: Array, ends: Array) -> int:
    """Fills `rows` with the x, y and layer of parts, from `side` on. Returns the first side that is left to do."""
    used = 0
    while side < len(scene.sides) and used + len(crossings) <= len(rows):
        x, y = scene.sides[side, 0], scene.sides[side, 1]
        dx, dy = scene.sides[side, 2] - x, scene.sides[side, 3] - y
        length = math.hypot(dx, dy)
        count = _find_crossings(scene, side, margin, crossings) if length else 0
        for part in range(count):
            along = (crossings[part] + crossings[part + 1]) / 2
            middle_x, middle_y, aside = x + along * dx, y + along * dy, margin / length
            left = _top_shape(scene, middle_x + aside * dy, middle_y - aside * dx)
            right = _top_shape(scene, middle_x - aside * dy, middle_y + aside * dx)
            layer = _layer_between(scene, scene.owners[side], left, right, ground)
            rows[used, 0], rows[used, 1], rows[used, 2] = x + crossings[part] * dx, y + crossings[part] * dy, layer
            used += 1
        ends[side + 1], side = ends[side] + count, side + 1
    return side


@inlined
def _layer_between(scene: _Scene, owner: int, left: int, right: int, ground: int) -> int:
    lower = min(left, right)
    own, other = scene.layers[owner], HIDDEN if lower == HIDDEN else scene.layers[lower]
    if max(left, right) != owner or own == other:
        return HIDDEN
    return int(other if own == ground and other != HIDDEN else own)


@helper
def _find_crossings(scene: _Scene, side: int, margin: float, crossings: Array) -> int:
    """Lists 0, the shares of the side at which others cross or end on it, and 1. Returns the number of parts."""
    bins, sides = scene.side_bins, scene.sides
    x, y, end_x, end_y = sides[side, 0], sides[side, 1], sides[side, 2], sides[side, 3]
    dx, dy, count = end_x - x, end_y - y, 1
    least = margin / math.hypot(dx, dy)
    crossings[0], crossings[1] = 0.0, 1.0
    for row in range(_cell_at(bins, 1, min(y, end_y)), _cell_at(bins, 1, max(y, end_y)) + 1):
        first = row * bins.across + _cell_at(bins, 0, min(x, end_x))
        last = row * bins.across + _cell_at(bins, 0, max(x, end_x))
        for member in range(bins.first[first], bins.first[last + 1]):
            other = sides[bins.members[member]]
            to_x, to_y, other_dx, other_dy = other[0] - x, other[1] - y, other[2] - other[0], other[3] - other[1]
            turn = dx * other_dy - dy * other_dx
            along = (to_x * other_dy - to_y * other_dx) / turn  # of parallel sides, this passes no test
            if least < along < 1 - least and count < _MOST_CROSSINGS:
                beyond = abs((to_x * dy - to_y * dx) / turn - 0.5) - 0.5
                if beyond * math.hypot(other_dx, other_dy) <= margin:
                    count = _insert(crossings, count, along, least)
    return count


@helper
def _insert(crossings: Array, count: int, along: float, least: float) -> int:
    at = count
    while crossings[at - 1] > along:
        at -= 1
    if min(along - crossings[at - 1], crossings[at] - along) < least:
        return count
    for later in range(count, at - 1, -1):
        crossings[later + 1] = crossings[later]
    crossings[at] = along
    return count + 1


@inlined
def _top_shape(scene: _Scene, x: float, y: float) -> int:
    bins, boxes = scene.shape_bins, scene.boxes
    row = _cell_at(bins, 1, y)
    cell = row * bins.across + _cell_at(bins, 0, x)
    for member in range(bins.first[cell + 1] - 1, bins.first[cell] - 1, -1):
        shape = bins.members[member]
        is_near = boxes[shape, 0] <= x <= boxes[shape, 2] and boxes[shape, 1] <= y <= boxes[shape, 3]
        if is_near and scene.layers[shape] != HIDDEN and _winding(scene.bands, scene.bands.offsets[shape] + row, x, y):
            return int(shape)
    return HIDDEN


@inlined
def _winding(bands: _Bands, band: int, x: float, y: float) -> int:
    """Counts the band's sides that a level ray crosses on its way to the left."""
    sides, winding = bands.sides, 0
    for side in range(bands.first[band], bands.first[band + 1]):
        start_y, end_y = sides[side, 1], sides[side, 3]
        if (start_y <= y) != (end_y <= y):
            crossing = sides[side, 0] + (y - start_y) / (end_y - start_y) * (sides[side, 2] - sides[side, 0])
            if crossing < x:
                winding += 1 if end_y > start_y else -1
    return winding
