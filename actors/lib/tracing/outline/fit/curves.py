"""Fits a row of points with the fewest lines and curves, which meet smoothly except at corners."""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.tracing.outline.fit.bezier import FREE, fit_cubic, fit_quadratic
from inkreel.actors.lib.tracing.outline.fit.polygon import find_lines, find_vertices
from inkreel.actors.lib.tracing.outline.points import (
    CORNER,
    CUBIC,
    EDGE,
    HIDDEN,
    HIDDEN_LINE,
    KIND,
    LAST,
    LINE,
    MOVE,
    QUADRATIC,
    ROLE,
    WEIGHT,
    X1,
    X2,
    Y1,
    Y2,
    Point,
    X,
    Y,
    at,
    between,
    inner,
    moved,
    norm,
    unit,
)

_ARCH_WORTH = 0.9  # the squared misses that a curve must save to replace a line
_ARCH_MISS = 0.8  # past this a cubic is worth its bytes on a long span
_SHORTEST_CUBIC = 7  # points
_SHORTEST_SMOOTHED = 5
_CRISP_WEIGHT = 1.5  # edges that must be followed this closely are clear enough for a kink to show
_KINK = 0.45  # the widest distance between unit tangents that is still smoothed: about 26°
_SMOOTHING_MISS = 1.5


@inlined
def _put(pieces: Array, row: int, kind: float, points: Array, last: int, first_control: Point, second: Point) -> None:
    pieces[row, X], pieces[row, Y] = at(points, last)
    pieces[row, KIND], pieces[row, LAST] = kind, last
    pieces[row, X1], pieces[row, Y1] = first_control
    pieces[row, X2], pieces[row, Y2] = second


@inlined
def _is_hidden(points: Array, first: int, last: int) -> bool:
    hidden = True
    for i in range(first, last + 1):
        hidden &= points[i, ROLE] != EDGE
    return hidden and (last - first > 1 or points[first, ROLE] == HIDDEN or points[last, ROLE] == HIDDEN)


@helper
def _try_curve(points: Array, first: int, last: int, fine: bool, samples: Array, pieces: Array, row: int) -> bool:
    miss, control = 1.5, FREE
    if pieces[row, KIND] != CUBIC:  # else a quadratic has failed on less
        miss, _, control = fit_quadratic(points, first, last)
    long = fine and last - first >= _SHORTEST_CUBIC
    roomy = long or (fine and last - first >= _SHORTEST_SMOOTHED and miss < 1.7)
    if miss <= (_ARCH_MISS if long and last - first > 2 * _SHORTEST_CUBIC else 1):
        _put(pieces, row, QUADRATIC, points, last, control, control)
    elif roomy and (miss < 3 or points[(first + last) // 2, WEIGHT] >= _CRISP_WEIGHT):
        miss, lead, tail = fit_cubic(points, first, last, FREE, FREE, 1.0, samples)
        if miss <= 1:
            _put(pieces, row, CUBIC, points, last, lead, tail)
    return miss <= 1


@inlined
def _reach(points: Array, vertices: Array, straight: Array, k: int) -> int:
    """The first vertex after k that no curve passes."""
    k += 1
    while k < len(vertices) - 1 and not straight[k] and points[vertices[k], ROLE] == EDGE:
        here = at(points, vertices[k])
        if inner(between(at(points, vertices[k - 1]), here), between(here, at(points, vertices[k + 1]))) < 0:
            break
        k += 1
    return k


@helper
def _cover_polygon(points: Array, fine: bool, vertices: Array, straight: Array, samples: Array, pieces: Array) -> int:
    _put(pieces, 0, MOVE, points, vertices[0], FREE, FREE)
    count, k, limit = 1, 0, 0
    while k < len(vertices) - 1:
        first, last = vertices[k], vertices[k + 1]
        hidden = _is_hidden(points, first, last)
        _put(pieces, count, HIDDEN_LINE if hidden else LINE, points, last, at(points, last), at(points, first))
        fits = k + 1
        if not (hidden or straight[k]):
            limit = limit if limit > k else _reach(points, vertices, straight, k)
            fails, stride = limit + 1, 1
            while fails - fits > 1:  # gallops until a curve fails, then halves
                trial = min(fits + stride, limit) if fails > limit else (fits + fails) // 2
                if _try_curve(points, first, vertices[trial], fine, samples, pieces, count):
                    fits, stride = trial, 2 * stride
                else:
                    fails = trial
            if fits == k + 1 and last - first > 2:
                miss, saved, control = fit_quadratic(points, first, last)
                if miss <= 1 and saved > _ARCH_WORTH:
                    _put(pieces, count, QUADRATIC, points, last, control, control)
        count, k = count + 1, fits
    return count


@inlined
def _shared_tangent(points: Array, pieces: Array, before: int, after: int) -> Point:
    """The direction that two pieces should have where they meet, or FREE if they may differ."""
    joint = int(pieces[before, LAST])
    if points[joint, ROLE] != EDGE or points[joint, WEIGHT] < _CRISP_WEIGHT:
        return FREE
    arriving = between((pieces[before, X2], pieces[before, Y2]), at(pieces, before))
    leaving = between(at(pieces, before), (pieces[after, X1], pieces[after, Y1]))
    if min(norm(arriving), norm(leaving)) < 1 or norm(between(unit(arriving), unit(leaving))) > _KINK:
        return FREE
    if pieces[before, KIND] >= LINE or pieces[after, KIND] >= LINE:
        return unit(arriving if pieces[before, KIND] >= LINE else leaving)
    return unit(moved(arriving, leaving, 1.0))


@helper
def _smooth_joints(points: Array, closed: bool, samples: Array, pieces: Array) -> None:
    last = len(pieces) - 1
    leaving = closing = _shared_tangent(points, pieces, last, 1) if closed else FREE
    for row in range(1, last + 1):
        arriving = _shared_tangent(points, pieces, row, row + 1) if row < last else closing
        first, end = int(pieces[row - 1, LAST]), int(pieces[row, LAST])
        if pieces[row, KIND] < LINE and end - first >= _SHORTEST_SMOOTHED and (leaving != FREE or arriving != FREE):
            miss, lead, tail = fit_cubic(points, first, end, leaving, arriving, _SMOOTHING_MISS, samples)
            if miss <= _SMOOTHING_MISS:
                _put(pieces, row, CUBIC, points, end, lead, tail)
        leaving = arriving


@helper
def best_start(points: Array, vertices: Array) -> int:
    """Where a loop's path should begin: at a corner, or with its longest line."""
    for i in range(len(points) - 1):
        if points[i, ROLE] >= CORNER:
            return i
    start, longest = 0, 0
    if len(points) > 24:
        for k in range(find_vertices(points, vertices) - 1):
            if vertices[k + 1] - vertices[k] > longest:
                start, longest = vertices[k], vertices[k + 1] - vertices[k]
    return start


@helper
def fit_points(
    points: Array, closed: bool, fine: bool, vertices: Array, straight: Array, samples: Array, pieces: Array
) -> int:
    """Writes a MOVE and the pieces, and returns how many rows. A closed row ends with its first point again.

    Only a `fine` fit seeks straight lines, uses cubics and smooths joints.
    The rest is room to work in: `vertices` for twice the points, `straight` for them once, and SAMPLES×4 `samples`.
    """
    polygon = vertices[: find_vertices(points, vertices)]
    for k in range(len(polygon)):
        straight[k] = False
    if fine:
        find_lines(points, closed, polygon, straight)
    count = _cover_polygon(points, fine, polygon, straight, samples, pieces)
    if fine:
        _smooth_joints(points, closed, samples, pieces[:count])
    return count
