"""Any shape's geometry as cubic curves, in the coordinates of its own group."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.model import MITER_LIMIT, Ellipse, Primitive, Shape, Stroke
from inkreel.actors.lib.drawing.paths import ARC, CLOCKWISE, CLOSE, CUBIC, LARGE, LINE, MOVE, QUADRATIC
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel

OPENS, CLOSES = 1, 2  # marks on the first curve of a subpath, and on the last curve of a closed one
_MOST_CURVES_AN_ARC = 4
_QUARTER_HANDLE = 4 / 3 * math.tan(math.pi / 8)  # of the cubic that stands for a quarter of a unit circle

Point = tuple[float, float]


class Curves(NamedTuple):
    points: Array  # curves × (start, control, control, end) × (x, y). A line has its controls on its ends.
    marks: Array
    first: Array  # shape i has the curves first[i]:first[i + 1]


def curves_of(shapes: Sequence[Shape]) -> Curves:
    table = ShapeTable.of(shapes)
    paths = table.paths
    room = len(paths.verbs) + (_MOST_CURVES_AN_ARC - 1) * int(np.count_nonzero(paths.verbs == ARC))
    points, marks, first = np.empty((room, 4, 2)), np.empty(room, np.uint8), np.zeros(len(table) + 1, np.int64)
    _read_paths(paths.verbs, paths.points, paths.lengths, points, marks, first)
    curves = Curves(points[: first[-1]], marks[: first[-1]], first)
    return _with_primitives(curves, table.primitives) if table.primitives else curves


def bounds_of(shapes: Sequence[Shape]) -> Array:
    """Shapes × (left, top, right, bottom) in the drawing. For a stroke, or in a transformed group, they may be wide."""
    table = ShapeTable.of(shapes)
    curves, bounds, first = curves_of(table), np.zeros((len(table), 4)), 0
    _find_bounds(curves.points, curves.first, bounds)
    for run in table.runs:
        boxes, first = bounds[first : first + run.count], first + run.count
        if run.stroke:
            boxes += _reach(run.stroke) * np.array([-1, -1, 1, 1])
        if any(group.transform for group in run.groups):
            corners = affine.applied(affine.placement(run.groups), boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
            boxes[:, :2], boxes[:, 2:] = corners.min(axis=1), corners.max(axis=1)
    return bounds


def _reach(stroke: Stroke) -> float:
    return stroke.width / 2 * (MITER_LIMIT if stroke.join == "miter" else math.sqrt(2) if stroke.cap == "square" else 1)


def _with_primitives(curves: Curves, primitives: dict[int, Primitive]) -> Curves:
    outlines, counts = list(map(_outline, primitives.values())), np.zeros_like(curves.first)
    counts[np.array(list(primitives)) + 1] = lengths = list(map(len, outlines))
    marks = [mark for length in lengths for mark in (OPENS, *[0] * (length - 2), CLOSES)]
    places = np.repeat(curves.first[list(primitives)], lengths)
    points = np.insert(curves.points, places, np.concatenate(outlines), axis=0)
    return Curves(points, np.insert(curves.marks, places, marks), curves.first + np.cumsum(counts))


def _outline(primitive: Primitive) -> Array:
    """Clockwise: a rounded corner and then a side, four times, less those that have no length."""
    if isinstance(primitive, Ellipse):
        half = radii = np.array([primitive.rx, primitive.ry], np.float64)
    else:
        half, radii = np.array([primitive.width, primitive.height]) / 2, np.full(2, primitive.corner_radius)
    quarter = np.array([(1, 0), (1, _QUARTER_HANDLE), (_QUARTER_HANDLE, 1), (0, 1)]) * radii + (half - radii)
    corners = np.array([quarter, quarter[::-1] * (-1, 1), -quarter, quarter[::-1] * (1, -1)])
    ends, starts = corners[:, 3], np.roll(corners[:, 0], -1, axis=0)
    curves = np.stack([corners, np.stack([ends, ends, starts, starts], axis=1)], axis=1).reshape(8, 4, 2)
    drawn = curves[(curves[:, 0] != curves[:, 3]).any(axis=1)]
    return affine.applied(affine.frame(primitive.centre, primitive.degrees), drawn)


@kernel
def _read_paths(verbs: Array, rows: Array, lengths: Array, points: Array, marks: Array, first: Array) -> None:
    at = row = count = 0
    for path in range(len(lengths)):
        pen = start = (0.0, 0.0)
        mark = OPENS
        for _ in range(lengths[path]):
            verb, at, before = verbs[at], at + 1, count
            if verb == CLOSE:
                if mark != OPENS:
                    marks[count - 1] |= CLOSES
                pen, mark = start, OPENS
                continue
            one = _point(rows, row)
            row += 1 if verb in (MOVE, LINE) else 3 if verb == CUBIC else 2
            end = _point(rows, row - 1)
            if verb == MOVE:
                start, mark = end, OPENS
            elif verb == CUBIC:
                count = _put(points, count, pen, one, _point(rows, row - 2), end)
            elif verb == QUADRATIC:
                count = _put(points, count, pen, _two_thirds(pen, one), _two_thirds(end, one), end)
            elif verb == ARC and one[0]:
                count = _put_arc(points, count, pen, end, abs(one[0]), int(one[1]))
            else:
                count = _put(points, count, pen, pen, end, end)
            for curve in range(before, count):
                marks[curve], mark = mark, 0
            pen = end
        first[path + 1] = count


@inlined
def _point(rows: Array, row: int) -> Point:
    return float(rows[row, 0]), float(rows[row, 1])


@inlined
def _two_thirds(a: Point, b: Point) -> Point:
    return (a[0] + 2 * b[0]) / 3, (a[1] + 2 * b[1]) / 3


@inlined
def _put(points: Array, count: int, a: Point, b: Point, c: Point, d: Point) -> int:
    points[count, 0, 0], points[count, 0, 1], points[count, 1, 0], points[count, 1, 1] = a[0], a[1], b[0], b[1]
    points[count, 2, 0], points[count, 2, 1], points[count, 3, 0], points[count, 3, 1] = c[0], c[1], d[0], d[1]
    return count + 1


@helper
def _put_arc(points: Array, count: int, start: Point, end: Point, radius: float, flags: int) -> int:
    """By SVG's rules, as equal curves of at most a quarter turn each."""
    half_x, half_y = (end[0] - start[0]) / 2, (end[1] - start[1]) / 2
    half = math.sqrt(half_x * half_x + half_y * half_y)
    if not half:
        return count
    radius, way = max(radius, half), 1.0 if flags & CLOCKWISE else -1.0
    inward = math.sqrt(radius * radius - half * half) / half * (-way if flags & LARGE else way)
    cx, cy = start[0] + half_x - inward * half_y, start[1] + half_y + inward * half_x
    turn = 2 * math.asin(half / radius)
    turn = math.tau - turn if flags & LARGE else turn
    pieces = min(_MOST_CURVES_AN_ARC, int(turn / (math.pi / 2) - 1e-3) + 1)
    step = way * turn / pieces
    cos, sin, handle = math.cos(step), math.sin(step), 4 / 3 * math.tan(step / 4)
    for piece in range(pieces):
        x, y = start[0] - cx, start[1] - cy
        reached = end if piece == pieces - 1 else (cx + x * cos - y * sin, cy + x * sin + y * cos)
        leaving = start[0] - handle * y, start[1] + handle * x
        arriving = reached[0] + handle * (reached[1] - cy), reached[1] - handle * (reached[0] - cx)
        count, start = _put(points, count, start, leaving, arriving, reached), reached
    return count


@kernel
def _find_bounds(points: Array, first: Array, bounds: Array) -> None:
    for shape in range(len(bounds)):
        begin, end = first[shape], first[shape + 1]
        for axis in range(2 if end > begin else 0):
            low = high = points[begin, 0, axis]
            for curve in range(begin, end):
                least, most = _extent(points[curve, :, axis])
                low, high = min(low, least), max(high, most)
            bounds[shape, axis], bounds[shape, axis + 2] = low, high


@inlined
def _extent(p: Array) -> tuple[float, float]:
    """A cubic's least and greatest value: at its ends, or where its derivative is zero."""
    low, high = min(p[0], p[3]), max(p[0], p[3])
    a, b, c = p[3] - p[0] + 3 * (p[1] - p[2]), p[0] - 2 * p[1] + p[2], p[1] - p[0]
    q = -b - math.copysign(math.sqrt(max(0.0, b * b - a * c)), b)
    for t in (q / a, c / q):  # a division by zero gives no t within the curve
        if 0 < t < 1:
            value = p[0] + t * (3 * c + t * (3 * b + t * a))
            low, high = min(low, value), max(high, value)
    return low, high
