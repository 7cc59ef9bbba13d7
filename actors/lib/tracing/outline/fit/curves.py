"""Covers a polygon with the fewest lines and curves, and makes them meet smoothly except at corners."""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.tracing.outline.fit.bezier import ANY_DIRECTION, fit_cubic, fit_quadratic
from inkreel.actors.lib.tracing.outline.pieces import (
    CUBIC,
    END_POINT,
    HIDDEN_LINE,
    KIND,
    LINE,
    MOVE,
    QUADRATIC,
    X1,
    X2,
    Y1,
    Y2,
)
from inkreel.actors.lib.tracing.outline.points import EDGE, HIDDEN, ROLE, WEIGHT, X, Y, at
from inkreel.actors.lib.tracing.outline.vectors import ZERO, Point, Vector, between, distance, inner, moved, norm, unit

_QUADRATIC_WORTH = 0.9  # the squared misses that a curve must save to replace a line, which is half its bytes
_LONG_QUADRATIC_MISS = 0.8  # past this, a cubic is worth its bytes on a span of twice the shortest length
# A cubic has four free numbers, and would fit the noise of fewer points. It may take the second number of points if it
# is held to its neighbours' directions, or if a quadratic missed by less than the next figure.
_SHORTEST_CUBIC_POINTS, _SHORTEST_HELD_POINTS, _NEAR_MISS = 7, 5, 1.7
_HOPELESS_MISS = 3  # on a faint edge, no cubic is tried where a quadratic missed by so much
_CRISP_WEIGHT = 1.5  # edges that must be followed this closely are clear enough for a kink to show
_WIDEST_KINK = 0.45  # between unit tangents, about 26°; a sharper joint is taken for a corner
_SHORTEST_HANDLE_PX = 1  # a shorter one has no direction to speak of
_SMOOTHING_MISS = 1.5  # a kink shows more than a wider miss does


@helper
def cover_polygon(points: Array, fine: bool, vertices: Array, straight: Array, samples: Array, pieces: Array) -> int:
    """Writes a MOVE and then, from each vertex reached, the longest piece that fits. Returns how many rows."""
    _put(pieces, 0, MOVE, points, vertices[0], ZERO, ZERO)
    count, k, barrier = 1, 0, 0
    while k < len(vertices) - 1:
        first, last = vertices[k], vertices[k + 1]
        hidden = _is_hidden(points, first, last)
        _put(pieces, count, HIDDEN_LINE if hidden else LINE, points, last, at(points, last), at(points, first))
        fits = k + 1
        if not (hidden or straight[k]):
            barrier = barrier if barrier > k else _next_barrier(points, vertices, straight, k)
            fails, stride = barrier + 1, 1
            while fails - fits > 1:  # an exponential search, which gallops until a curve fails and then halves
                trial = min(fits + stride, barrier) if fails > barrier else (fits + fails) // 2
                if _try_curve(points, first, vertices[trial], fine, samples, pieces, count):
                    fits, stride = trial, 2 * stride
                else:
                    fails = trial
            if fits == k + 1 and last - first > 2:
                miss, saved, control = fit_quadratic(points, first, last)
                if miss <= 1 and saved > _QUADRATIC_WORTH:
                    _put(pieces, count, QUADRATIC, points, last, control, control)
        count, k = count + 1, fits
    return count


@helper
def smooth_joints(points: Array, closed: bool, samples: Array, pieces: Array) -> None:
    """Fits each curve again as a cubic that is held to the direction which it should share with its neighbours."""
    last = len(pieces) - 1
    leaving = closing = _shared_tangent(points, pieces, last, 1) if closed else ANY_DIRECTION
    for row in range(1, last + 1):
        arriving = _shared_tangent(points, pieces, row, row + 1) if row < last else closing
        first, end = int(pieces[row - 1, END_POINT]), int(pieces[row, END_POINT])
        is_held = leaving != ANY_DIRECTION or arriving != ANY_DIRECTION
        if pieces[row, KIND] < LINE and end - first >= _SHORTEST_HELD_POINTS and is_held:
            miss, first_control, second = fit_cubic(points, first, end, leaving, arriving, _SMOOTHING_MISS, samples)
            if miss <= _SMOOTHING_MISS:
                _put(pieces, row, CUBIC, points, end, first_control, second)
        leaving = arriving


@inlined
def _put(pieces: Array, row: int, kind: float, points: Array, last: int, first_control: Point, second: Point) -> None:
    pieces[row, X], pieces[row, Y] = at(points, last)
    pieces[row, KIND], pieces[row, END_POINT] = kind, last
    pieces[row, X1], pieces[row, Y1] = first_control
    pieces[row, X2], pieces[row, Y2] = second


@inlined
def _is_hidden(points: Array, first: int, last: int) -> bool:
    """A side between two corners has no EDGE point either, and yet it shows."""
    hidden = True
    for i in range(first, last + 1):
        hidden &= points[i, ROLE] != EDGE
    return hidden and (last - first > 1 or points[first, ROLE] == HIDDEN or points[last, ROLE] == HIDDEN)


@inlined
def _next_barrier(points: Array, vertices: Array, straight: Array, k: int) -> int:
    """The first vertex after k that no curve passes: a corner, the start of a line, or a turn of over 90°."""
    k += 1
    while k < len(vertices) - 1 and not straight[k] and points[vertices[k], ROLE] == EDGE:
        here = at(points, vertices[k])
        if inner(between(at(points, vertices[k - 1]), here), between(here, at(points, vertices[k + 1]))) < 0:
            break
        k += 1
    return k


@helper
def _try_curve(points: Array, first: int, last: int, fine: bool, samples: Array, pieces: Array, row: int) -> bool:
    """Writes a quadratic or else a cubic to the row if one fits, and returns whether it did."""
    miss, control, length = (1 + _NEAR_MISS) / 2, ZERO, last - first  # a quadratic is taken to fail narrowly
    if pieces[row, KIND] != CUBIC:  # if it is, one has failed on a shorter span already
        miss, _, control = fit_quadratic(points, first, last)
    may_be_cubic = fine and length >= (_SHORTEST_HELD_POINTS if miss < _NEAR_MISS else _SHORTEST_CUBIC_POINTS)
    if miss <= (_LONG_QUADRATIC_MISS if fine and length > 2 * _SHORTEST_CUBIC_POINTS else 1):
        _put(pieces, row, QUADRATIC, points, last, control, control)
    elif may_be_cubic and (miss < _HOPELESS_MISS or points[(first + last) // 2, WEIGHT] >= _CRISP_WEIGHT):
        miss, first_control, second = fit_cubic(points, first, last, ANY_DIRECTION, ANY_DIRECTION, 1.0, samples)
        if miss <= 1:
            _put(pieces, row, CUBIC, points, last, first_control, second)
    return miss <= 1


@inlined
def _shared_tangent(points: Array, pieces: Array, before: int, after: int) -> Vector:
    """The direction that two pieces should have where they meet, or ANY_DIRECTION. A line keeps its own."""
    joint = int(pieces[before, END_POINT])
    if points[joint, ROLE] != EDGE or points[joint, WEIGHT] < _CRISP_WEIGHT:
        return ANY_DIRECTION
    arriving = between((pieces[before, X2], pieces[before, Y2]), at(pieces, before))
    leaving = between(at(pieces, before), (pieces[after, X1], pieces[after, Y1]))
    if (
        min(norm(arriving), norm(leaving)) < _SHORTEST_HANDLE_PX
        or distance(unit(arriving), unit(leaving)) > _WIDEST_KINK
    ):
        return ANY_DIRECTION
    if pieces[before, KIND] >= LINE or pieces[after, KIND] >= LINE:
        return unit(arriving if pieces[before, KIND] >= LINE else leaving)
    return unit(moved(arriving, leaving, 1.0))
