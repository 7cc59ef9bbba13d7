"""Picks the vertices: the few points of a row at which pieces may meet. This is the Douglas–Peucker algorithm."""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.points import CORNER, ROLE, THIN, WEIGHT, at, flags_of
from inkreel.actors.lib.tracing.outline.vectors import between, cross, inner, norm

_BALANCED_FROM_POINTS = (
    1024  # a longer span is not split within an eighth of its ends, which keeps the time near linear
)
_ROUGH_SAMPLES = 12
_CLEAR_SQUARED_MISS = 2  # if the rough samples show this, only the stretch around the worst of them is searched

_LONG_SIDE_POINTS = 32
_POINTS_PER_THIN_ONE = 8  # with more thin points than that, a side belongs to a hairline
# A long side that ends at a corner is worth this wider miss, because the corner is placed again from its sides. The
# vertex that it replaces must cut off only a stub, of at most one in so many of its points.
_CORNERED_SQUARED_MISS, _STUB_PARTS = 5.0, 4


@helper
def find_vertices(points: Array, vertices: Array) -> int:
    """Splits at corners, and then at the worst miss until every side fits. Returns how many vertices there are.

    `vertices` has room for twice the points. Its far end is the stack of the vertices that are still to be reached.
    """
    count, top, last = 1, len(vertices), len(points) - 1
    vertices[0] = 0
    for i in range(last, 0, -1):
        vertices[top - 1] = i
        top -= (points[i, ROLE] >= CORNER) | (i == last)
    while top < len(vertices):
        squared_miss, split = _worst_miss(points, vertices[count - 1], vertices[top])
        if squared_miss > 1:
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
def is_long_side(points: Array, first: int, last: int) -> bool:
    """A hairline has no long side, since its two would close up if they were drawn from tip to tip."""
    if last - first <= _LONG_SIDE_POINTS:
        return False
    thin = 0
    for i in range(first, last):
        thin += flags_of(points, i) & THIN != 0
    return last - first > _POINTS_PER_THIN_ONE * thin


@inlined
def _worst_among(points: Array, first: int, last: int, low: int, high: int, stride: int) -> tuple[float, int]:
    """Measures the line from point `first` to `last` at the points in `range(low, high, stride)`."""
    start = at(points, first)
    chord = between(start, at(points, last))
    length = norm(chord)
    direction = (chord[0] / length, chord[1] / length) if length > 1e-9 else (1.0, 0.0)
    worst, where = 0.0, first
    for i in range(low, high, stride):
        row = u64(i)
        offset = between(start, at(points, row))
        along, aside = inner(direction, offset), cross(direction, offset)
        beyond = along - clamp(along, 0.0, length)
        squared_miss = (aside * aside + beyond * beyond) * points[row, WEIGHT] * points[row, WEIGHT]
        where, worst = (i, squared_miss) if squared_miss > worst else (where, worst)
    return worst, where


@helper
def _worst_miss(points: Array, first: int, last: int) -> tuple[float, int]:
    """The square of a straight line's worst miss, and the point at which to split it."""
    low, high, stride = first + 1, last, (last - first) // _ROUGH_SAMPLES
    if stride > 2:
        worst, where = _worst_among(points, first, last, first + stride, last, stride)
        if worst > _CLEAR_SQUARED_MISS:
            low, high = where - stride + 1, min(where + stride, last)
    worst, where = _worst_among(points, first, last, low, high, 1)
    margin = (last - first) // 8 if last - first > _BALANCED_FROM_POINTS else 0
    return worst, min(max(where, first + margin), last - margin)


@inlined
def _is_spare(points: Array, before: int, vertex: int, after: int) -> bool:
    """Whether one side can replace the two at a vertex. Splitting at the worst miss can leave one amid a line."""
    chord = between(at(points, before), at(points, after))
    aside = cross(chord, between(at(points, before), at(points, vertex))) * points[vertex, WEIGHT]
    nearer_end = before if vertex - before < after - vertex else after
    is_cornered = points[nearer_end, ROLE] == CORNER and is_long_side(points, before, after)
    allowed = _CORNERED_SQUARED_MISS if is_cornered else 1.0
    if points[vertex, ROLE] >= CORNER or aside * aside > allowed * inner(chord, chord):
        return False
    cuts_off_stub = _STUB_PARTS * abs(nearer_end - vertex) < after - before
    squared_miss, _ = _worst_miss(points, before, after)
    return squared_miss <= (allowed if cuts_off_stub else 1.0)
