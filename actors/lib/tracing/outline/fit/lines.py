"""Finds the sides of a polygon that are straight in the picture, so that no curve replaces them, and trues them."""

from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.tracing.outline.fit.polygon import is_long_side
from inkreel.actors.lib.tracing.outline.points import CORNER, EDGE, FIXED, LEAN, ROLE, WEIGHT, X, Y, at, put_point
from inkreel.actors.lib.tracing.outline.vectors import (
    ZERO,
    Point,
    Vector,
    between,
    cross,
    distance,
    inner,
    intersection,
    moved,
    to_left,
    unit,
)

_SHORTEST_LINE_POINTS = 9  # a shorter side can't be told from a stretch of a curve
_TRIMMED_PARTS = 8  # one in so many points at each end of a side may belong to the next curve, and is left out
# How far a line's middle may bow out, as a miss. More is allowed between two corners, where no arc is likely.
_MOST_BOW, _MOST_CORNERED_BOW = 0.045, 0.15
# An arc that a chord just fits turns by 8 over the chord's length, in units of the miss. A line's ends must turn more.
_LEAST_END_TURN = 9
_LEVEL_MISS = 0.7  # a line that rises less over its length is level or upright, as far as the pixels can tell
_ON_LINE_MISS = 0.4  # a line ends at the last point that is this near to it

# Two lines end at their crossing if that is within the first distance of their vertex, plus the second over the sine.
_LEAST_CROSSING_SINE, _CROSSING_REACH_PX, _SHALLOW_REACH_PX = 0.02, 0.8, 0.2

# A chamfer is a side this short between two lines that turn this much, and whose crossing is near.
_WIDEST_CHAMFER_PX, _MOST_CHAMFER_POINTS, _LEAST_CHAMFER_SINE = 2.0, 5, 0.2
# That is nearer for a blunt corner than for a tip, of which pixels cut off more the sharper it is.
_BLUNT_REACH_PX, _TIP_REACH_PX, _LONGEST_TIP_PX = 1.3, 1.5, 4.5


class _Line(NamedTuple):
    centre: Point
    direction: Vector  # zero if there is no line


@inlined
def _no_line() -> _Line:
    return _Line(ZERO, ZERO)


@inlined
def _exists(line: _Line) -> bool:
    return line.direction != ZERO


@inlined
def _crossing(a: _Line, b: _Line) -> Point:
    return intersection(a.centre, a.direction, b.centre, b.direction)


@inlined
def _trim(first: int, last: int) -> int:
    return (last - first) // _TRIMMED_PARTS + 1


@helper
def find_lines(points: Array, closed: bool, vertices: Array, straight: Array) -> None:
    """Marks the `straight` sides, and moves their vertices onto the lines that fit them."""
    side_count = len(vertices) - 1
    opening = line = _line_of(points, vertices, 0)
    earlier = _line_of(points, vertices, side_count - 1) if closed else _no_line()
    if closed and _exists(line):
        _settle_end(points, 0, 0, -1, line, _no_line())
        points[-1, X], points[-1, Y] = at(points, 0)
    for k in range(1, side_count + closed):  # vertex k joins `line` to `following`
        following = _line_of(points, vertices, k) if k < side_count else opening
        first, last = vertices[k - 1], vertices[k]
        straight[k - 1] = _exists(line)
        if _exists(line):
            trim = _trim(first, last) if k < side_count else 0
            vertices[k] = _settle_end(points, last, last - trim, 1, line, following)
        elif _is_chamfer(points, first, last, earlier, following):
            for i in range(first, last + 1):
                put_point(points, i, _crossing(earlier, following), points[i, WEIGHT], CORNER)
        elif _exists(following) and k < side_count:
            vertices[k] = _settle_end(points, last, last + _trim(last, vertices[k + 1]), -1, following, _no_line())
        earlier, line = line, following
    if closed:
        points[0, X], points[0, Y] = at(points, len(points) - 1)
    else:
        straight[side_count - 1] = _exists(line)


@inlined
def _mean(points: Array, first: int, end: int) -> Point:
    total = ZERO
    for i in range(first, end):
        total = moved(total, at(points, i), 1.0)
    return total[0] / (end - first), total[1] / (end - first)


@inlined
def _ends_in_a_turn(points: Array, vertices: Array, k: int, direction: Vector, length: float, sign: int) -> bool:
    """Whether the outline turns more at vertex k than it would if a side this long were a chord of an arc."""
    if not 0 <= k + sign < len(vertices) or points[vertices[k], ROLE] != EDGE:
        return True
    onward = unit(between(at(points, vertices[k]), at(points, vertices[k + sign])))
    turn = distance(moved(ZERO, direction, sign), onward)
    return turn * length * points[vertices[k], WEIGHT] > _LEAST_END_TURN  # type: ignore[no-any-return]


@helper
def _line_of(points: Array, vertices: Array, k: int) -> _Line:
    """The line through the means of the first and last thirds of side k, unless the picture curves there."""
    first, last = vertices[k], vertices[k + 1]
    if last - first < _SHORTEST_LINE_POINTS or points[(first + last) // 2, ROLE] != EDGE:
        return _no_line()
    low, high = first + _trim(first, last), last + 1 - _trim(first, last)
    third = (high - low) // 3
    head, tail = _mean(points, low, low + third), _mean(points, high - third, high)
    centre, direction = _mean(points, low, high), unit(between(head, tail))
    length, weight = distance(at(points, first), at(points, last)), points[(first + last) // 2, WEIGHT]
    is_cornered = min(points[first, ROLE], points[last, ROLE]) >= CORNER and is_long_side(points, first, last)
    if abs(cross(direction, between(head, centre))) * weight > (_MOST_CORNERED_BOW if is_cornered else _MOST_BOW):
        return _no_line()
    if not _ends_in_a_turn(points, vertices, k, direction, length, -1):
        return _no_line()
    if not _ends_in_a_turn(points, vertices, k + 1, direction, length, 1):
        return _no_line()
    dx, dy = direction
    if min(abs(dx), abs(dy)) * length * weight >= _LEVEL_MISS:
        return _Line(centre, direction)
    lean = 0.0
    for i in range(low, high):
        lean += points[i, LEAN]
    return _Line(
        moved(centre, to_left(direction), lean / (high - low)), (1.0, 0.0) if abs(dx) > abs(dy) else (0.0, 1.0)
    )


@helper
def _settle_end(points: Array, vertex: int, limit: int, sign: int, line: _Line, other: _Line) -> int:
    """Puts a line's start, for a `sign` of -1, or its end on it. Returns the point that is then the vertex.

    It goes where the line crosses the `other`, or else where the outline leaves it, but not past the point `limit`.
    """
    centre, direction = line
    if points[vertex, ROLE] == FIXED:
        return vertex
    sine = abs(cross(direction, other.direction))
    if sine > _LEAST_CROSSING_SINE:
        crossing = _crossing(line, other)
        if distance(crossing, at(points, vertex)) < _CROSSING_REACH_PX + _SHALLOW_REACH_PX / sine:
            points[vertex, X], points[vertex, Y] = crossing
            return vertex
    while vertex != limit and points[vertex, ROLE] == EDGE:
        if abs(cross(direction, between(centre, at(points, vertex)))) * points[vertex, WEIGHT] <= _ON_LINE_MISS:
            break
        vertex -= sign
    points[vertex, X], points[vertex, Y] = moved(
        centre, direction, inner(direction, between(centre, at(points, vertex)))
    )
    return vertex


@inlined
def _is_chamfer(points: Array, first: int, last: int, before: _Line, after: _Line) -> bool:
    """Whether a very short side between two lines is only what pixels made of their corner."""
    sine, start, end = abs(cross(before.direction, after.direction)), at(points, first), at(points, last)
    if last - first > _MOST_CHAMFER_POINTS or sine < _LEAST_CHAMFER_SINE or distance(start, end) > _WIDEST_CHAMFER_PX:
        return False
    apex = _crossing(before, after)
    is_tip = inner(between(apex, before.centre), between(apex, after.centre)) > 0
    reach = min(_TIP_REACH_PX / sine, _LONGEST_TIP_PX) if is_tip else _BLUNT_REACH_PX
    is_fixed = max(points[first, ROLE], points[last, ROLE]) == FIXED
    return max(distance(apex, start), distance(apex, end)) < reach and not is_fixed
