"""The points along an outline that pieces are fitted to, as rows of a float64 table."""

from inkreel.actors.lib.jit.compiled import Array, inlined, u64
from inkreel.actors.lib.tracing.outline.vectors import Point

X, Y = 0, 1
WEIGHT = 2  # one over the distance in pixels by which the path may miss the point
ROLE, FLAGS = 3, 4
LEAN = 5  # how many pixels further out a level line through the point would render most like the soft edge there
POINT_COLUMNS = 6

# Roles. A HIDDEN point lies beneath a region that is painted later. A FIXED one is a corner that may not be moved.
EDGE, HIDDEN, CORNER, FIXED = 0.0, 1.0, 2.0, 3.0

# Bits of the flags.
HEADING_BITS = 3  # the heading of the side that the point came from
DENSE = 4  # its edge has a point on every side
UNMIXED = 8  # the pixels on its two sides show no anti-aliasing
ON_GRID = 16  # it lies on the side of a pixel
THIN = 32  # the region, or its neighbour, is under a pixel thick there


@inlined
def at(table: Array, row: int) -> Point:
    """The place of a point, or the end of a piece."""
    return table[u64(row), X], table[u64(row), Y]


@inlined
def flags_of(points: Array, row: int) -> int:
    return int(points[u64(row), FLAGS])


@inlined
def put_point(points: Array, row: int, place: Point, weight: float, role: float) -> None:
    """Writes all of a point but its flags."""
    i = u64(row)
    points[i, X], points[i, Y], points[i, WEIGHT], points[i, ROLE] = place[0], place[1], weight, role
    points[i, LEAN] = 0.0


@inlined
def copy_point(points: Array, source: int, target: int) -> None:
    for column in range(POINT_COLUMNS):
        points[u64(target), column] = points[u64(source), column]


@inlined
def around(index: int, count: int, closed: bool) -> int:
    """Brings back an index that is at most `count` outside a row, by going round, or by stopping at the end."""
    if closed:
        return index + count if index < 0 else index - count if index >= count else index
    return min(max(index, 0), count - 1)
