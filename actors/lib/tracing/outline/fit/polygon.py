"""The few points of an outline at which pieces may meet, and the straight lines among them."""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.points import (
    CORNER,
    EDGE,
    FIXED,
    LEAN,
    MARK,
    ROLE,
    WEIGHT,
    Point,
    X,
    Y,
    at,
    between,
    cross,
    inner,
    meeting,
    moved,
    norm,
    put_point,
    unit,
)
from inkreel.actors.lib.tracing.outline.subpixel import THIN

Line = tuple[Point, Point]  # a point on it, and its direction

_NO_LINE = ((0.0, 0.0), (0.0, 0.0))
_BALANCED_FROM = 1024  # longer spans are split near their middle, which keeps the time near linear
_LONG_SIDE = 32  # points
_ROUGH_SAMPLES = 12
_WIDEST_CHAMFER_PX = 2.0
_SHORTEST_LINE = 9  # points


@inlined
def _sampled_miss(points: Array, first: int, last: int, start_at: int, end_at: int, stride: int) -> tuple[float, int]:
    start = at(points, first)
    chord = between(start, at(points, last))
    length = norm(chord)
    way = (chord[0] / length, chord[1] / length) if length > 1e-9 else (1.0, 0.0)
    worst, split = 0.0, first
    for i in range(start_at, end_at, stride):
        row = u64(i)
        offset = between(start, at(points, row))
        along, aside = inner(way, offset), cross(way, offset)
        beyond = along - clamp(along, 0.0, length)
        miss = (aside * aside + beyond * beyond) * points[row, WEIGHT] * points[row, WEIGHT]
        split, worst = (i, miss) if miss > worst else (split, worst)
    return worst, split


@helper
def worst_miss(points: Array, first: int, last: int) -> tuple[float, int]:
    """The square of a straight line's worst miss, 1 being the most allowed, and the point at which to split it."""
    low, high, stride = first + 1, last, (last - first) // _ROUGH_SAMPLES
    if stride > 2:  # where a few samples show a clear miss, only the stretch around the worst is searched
        worst, split = _sampled_miss(points, first, last, first + stride, last, stride)
        if worst > 2:
            low, high = split - stride + 1, min(split + stride, last)
    worst, split = _sampled_miss(points, first, last, low, high, 1)
    margin = (last - first) // 8 if last - first > _BALANCED_FROM else 0
    return worst, min(max(split, first + margin), last - margin)


@helper
def find_vertices(points: Array, vertices: Array) -> int:
    """Splits at corners, then at the worst miss until there is none. The end of `vertices` is the stack."""
    count, top, last = 1, len(vertices), len(points) - 1
    vertices[0] = 0
    for i in range(last, 0, -1):
        vertices[top - 1] = i
        top -= (points[i, ROLE] >= CORNER) | (i == last)
    while top < len(vertices):
        miss, split = worst_miss(points, vertices[count - 1], vertices[top])
        if miss > 1:
            top -= 1
            vertices[top] = split
        else:
            end = vertices[top]
            if count > 1 and _is_spare(points, vertices[count - 2], vertices[count - 1], end):
                count -= 1
            vertices[count] = end
            count, top = count + 1, top + 1
    return count


@inlined
def _is_long_side(points: Array, first: int, last: int) -> bool:
    """Not that of a hairline, whose two sides would close up if they were drawn from tip to tip."""
    if last - first <= _LONG_SIDE:
        return False
    thin = 0
    for i in range(first, last):
        thin += int(points[u64(i), MARK]) & THIN != 0
    return last - first > 8 * thin


@inlined
def _is_spare(points: Array, before: int, vertex: int, after: int) -> bool:
    """Splitting at the worst miss can leave a vertex in the middle of a line."""
    chord = between(at(points, before), at(points, after))
    aside = cross(chord, between(at(points, before), at(points, vertex))) * points[vertex, WEIGHT]
    # A long side that ends at a corner is worth a wider miss, because the corner is placed again from its sides.
    cornered = points[before if vertex - before < after - vertex else after, ROLE] == CORNER
    allowed = 5.0 if cornered and _is_long_side(points, before, after) else 1.0
    if points[vertex, ROLE] >= CORNER or aside * aside > allowed * inner(chord, chord):
        return False
    stub = 4 * min(vertex - before, after - vertex) < after - before
    return worst_miss(points, before, after)[0] <= (allowed if stub else 1.0)


@inlined
def _mean(points: Array, first: int, last: int) -> Point:
    total = (0.0, 0.0)
    for i in range(first, last):
        total = moved(total, at(points, i), 1.0)
    return total[0] / (last - first), total[1] / (last - first)


@inlined
def _bends(points: Array, vertices: Array, k: int, way: Point, length: float, side: int) -> bool:
    """Whether the outline turns more at vertex k than it would if a line this long were part of an arc."""
    if not 0 <= k + side < len(vertices) or points[vertices[k], ROLE] != EDGE:
        return True
    other = between(at(points, vertices[k]), at(points, vertices[k + side]))
    turn = norm(between(moved((0.0, 0.0), way, side), unit(other)))
    return turn * length * points[vertices[k], WEIGHT] > 9  # type: ignore[no-any-return]


@helper
def _settle(points: Array, vertex: int, limit: int, side: int, line: Line, other: Line) -> int:
    """Puts a line's end on it: where it crosses the `other` line, or else where the outline leaves it."""
    centre, way = line
    if points[vertex, ROLE] == FIXED:
        return vertex
    if abs(cross(way, other[1])) > 0.02:
        crossing = meeting(centre, way, other[0], other[1])
        if norm(between(crossing, at(points, vertex))) < 0.8 + 0.2 / abs(cross(way, other[1])):
            points[vertex, X], points[vertex, Y] = crossing
            return vertex
    while (
        vertex != limit
        and points[vertex, ROLE] == EDGE
        and abs(cross(way, between(centre, at(points, vertex)))) * points[vertex, WEIGHT] > 0.4
    ):
        vertex -= side
    points[vertex, X], points[vertex, Y] = moved(centre, way, inner(way, between(centre, at(points, vertex))))
    return vertex


@helper
def _line_of(points: Array, vertices: Array, k: int) -> Line:
    """Of the polygon's side k, or _NO_LINE if the picture curves there."""
    first, last = vertices[k], vertices[k + 1]
    if last - first < _SHORTEST_LINE or points[(first + last) // 2, ROLE] != EDGE:
        return _NO_LINE
    trim = (last - first) // 8 + 1
    third = (last - first + 1 - 2 * trim) // 3
    head, tail = (
        _mean(points, first + trim, first + trim + third),
        _mean(points, last + 1 - trim - third, last + 1 - trim),
    )
    centre, way = _mean(points, first + trim, last + 1 - trim), unit(between(head, tail))
    length, weight = norm(between(at(points, first), at(points, last))), points[(first + last) // 2, WEIGHT]
    cornered = min(points[first, ROLE], points[last, ROLE]) >= CORNER and _is_long_side(points, first, last)
    if abs(cross(way, between(head, centre))) * weight > (0.15 if cornered else 0.045):
        return _NO_LINE
    if not (_bends(points, vertices, k, way, length, -1) and _bends(points, vertices, k + 1, way, length, 1)):
        return _NO_LINE
    if min(abs(way[0]), abs(way[1])) * length * weight < 0.7:  # level or upright, as far as the pixels can tell
        lean = 0.0
        for i in range(first + trim, last + 1 - trim):
            lean += points[i, LEAN]
        centre = moved(centre, (way[1], -way[0]), lean / (last + 1 - first - 2 * trim))
        way = (1.0, 0.0) if abs(way[0]) > abs(way[1]) else (0.0, 1.0)
    return centre, way


@inlined
def _is_chamfer(points: Array, first: int, last: int, before: Line, after: Line) -> bool:
    """Whether a very short side between two lines is only what pixels made of their corner."""
    opening, start, end = abs(cross(before[1], after[1])), at(points, first), at(points, last)
    if last - first > 5 or opening < 0.2 or norm(between(start, end)) > _WIDEST_CHAMFER_PX:
        return False
    apex = meeting(before[0], before[1], after[0], after[1])
    sharp = inner(between(apex, before[0]), between(apex, after[0])) > 0  # pixels cut more off such a tip
    near = max(norm(between(apex, start)), norm(between(apex, end))) < (min(1.5 / opening, 4.5) if sharp else 1.3)
    return near and max(points[first, ROLE], points[last, ROLE]) != FIXED


@helper
def find_lines(points: Array, closed: bool, vertices: Array, straight: Array) -> None:
    """Marks the polygon's sides that are straight in the picture, so that no curve replaces them, and trues them."""
    end = len(vertices) - 1
    opening = line = _line_of(points, vertices, 0)
    earlier = _line_of(points, vertices, end - 1) if closed else _NO_LINE
    if closed and line != _NO_LINE:
        _settle(points, 0, 0, -1, line, _NO_LINE)
        points[-1, X], points[-1, Y] = at(points, 0)
    for k in range(1, end + closed):
        following = _line_of(points, vertices, k) if k < end else opening
        straight[k - 1] = line != _NO_LINE
        if line == _NO_LINE and _is_chamfer(points, vertices[k - 1], vertices[k], earlier, following):
            for i in range(vertices[k - 1], vertices[k] + 1):
                put_point(
                    points, i, meeting(earlier[0], earlier[1], following[0], following[1]), points[i, WEIGHT], CORNER
                )
        elif straight[k - 1]:
            trim = (vertices[k] - vertices[k - 1]) // 8 + 1 if k < end else 0
            vertices[k] = _settle(points, vertices[k], vertices[k] - trim, 1, line, following)
        elif following != _NO_LINE and k < end:
            trim = (vertices[k + 1] - vertices[k]) // 8 + 1
            vertices[k] = _settle(points, vertices[k], vertices[k] + trim, -1, following, _NO_LINE)
        earlier, line = line, following
    if closed:
        points[0, X], points[0, Y] = at(points, len(points) - 1)
    else:
        straight[end - 1] = line != _NO_LINE
