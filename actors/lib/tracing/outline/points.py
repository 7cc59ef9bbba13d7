"""Points along an outline, and the pieces of path that are fitted to them. Both are rows of float64 tables."""

import math

from inkreel.actors.lib.jit.compiled import Array, inlined, u64

Point = tuple[float, float]

# Columns of a point. WEIGHT is one over the distance by which the path may miss it; MARK is for `edges`.
# LEAN is how much further out a level line through it would render most like a soft edge.
X, Y, WEIGHT, ROLE, MARK, LEAN = 0, 1, 2, 3, 4, 5
# A HIDDEN point lies beneath a region that is painted later. A FIXED one is a corner that may not be moved.
EDGE, HIDDEN, CORNER, FIXED = 0.0, 1.0, 2.0, 3.0

# Columns of a piece, after the X and Y of its end. LAST is the index of the point there.
KIND, LAST, X1, Y1, X2, Y2 = 2, 3, 4, 5, 6, 7
MOVE, QUADRATIC, CUBIC, LINE, HIDDEN_LINE = 0.0, 1.0, 2.0, 3.0, 4.0


@inlined
def at(table: Array, row: int) -> Point:
    return table[u64(row), X], table[u64(row), Y]


@inlined
def put_point(points: Array, row: int, place: Point, weight: float, role: float) -> None:
    i = u64(row)
    points[i, X], points[i, Y], points[i, WEIGHT], points[i, ROLE] = place[0], place[1], weight, role
    points[i, LEAN] = 0.0


@inlined
def copy_point(source: Array, row: int, target: Array, target_row: int) -> None:
    for column in range(LEAN + 1):
        target[u64(target_row), column] = source[u64(row), column]


@inlined
def copy_piece(source: Array, row: int, target: Array, target_row: int) -> None:
    for column in range(Y2 + 1):
        target[u64(target_row), column] = source[u64(row), column]


@inlined
def around(index: int, count: int, closed: bool) -> int:
    """An index at most `count` outside a row of points, brought back by going round or by stopping at the end."""
    if closed:
        return index + count if index < 0 else index - count if index >= count else index
    return min(max(index, 0), count - 1)


@inlined
def between(a: Point, b: Point) -> Point:
    return b[0] - a[0], b[1] - a[1]


@inlined
def moved(place: Point, way: Point, times: float) -> Point:
    return place[0] + way[0] * times, place[1] + way[1] * times


@inlined
def inner(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1]


@inlined
def cross(a: Point, b: Point) -> float:
    """Positive when `b` turns right from `a`."""
    return a[0] * b[1] - a[1] * b[0]


@inlined
def norm(way: Point) -> float:
    return math.sqrt(inner(way, way))


@inlined
def unit(way: Point) -> Point:
    scale = 1 / (norm(way) + 1e-12)
    return way[0] * scale, way[1] * scale


@inlined
def meeting(a: Point, way_a: Point, b: Point, way_b: Point) -> Point:
    """Where two lines that are not parallel cross."""
    return moved(a, way_a, cross(between(a, b), way_b) / cross(way_a, way_b))
