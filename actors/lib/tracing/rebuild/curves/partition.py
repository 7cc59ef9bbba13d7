"""A first description of a loop: the cheapest way to cut it into lines and circular arcs, each fitted on its own.

Douglas–Peucker simplification proposes the places to cut, and dynamic programming chooses among them. Running sums
give the error of a line or a circle through any stretch at once, which a cubic's has no formula for.
"""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.tracing.outline.fit.polygon import find_vertices
from inkreel.actors.lib.tracing.outline.points import EDGE, FIXED, POINT_COLUMNS, put_point
from inkreel.actors.lib.tracing.rebuild.curves.segments import (
    ARC,
    GAP,
    LINE,
    SEGMENT,
    Points,
    angle_of,
    around,
    arriving,
    bend,
    dot,
    leaving,
    length,
    pair_of,
    release,
    scaled,
    squared,
    unit,
    wrapped,
)

_CUT_TOLERANCE = 0.35  # a point is proposed if its squared distance from a chord, times its weight, is more
_MOST_CUTS_SPANNED = 40  # a longer line or arc is put together again by the search
_LINE_PRICE, _ARC_PRICE = 3.5, 5.0
_MOST_ARC_ANGLE = 0.9  # radians from the chord; beyond that a cubic strays from the circle
_SMOOTH_TURN = 0.4  # radians; an arc that meets its neighbour at less starts out as a smooth join
_HOPELESS_ERROR = 60.0  # a stretch that misses by so much is not made any longer

_CHOICE = np.dtype([("price", np.float64), ("before", np.int64), ("angle", np.float64)])


def partitioned(points: Points, closed: bool) -> Array:
    """A closed loop must start at a good place for a node: see `sharpest_place`."""
    count = len(points.places)
    cuts, choices = np.empty(2 * (count + 1), np.int64), np.empty(count + 1, _CHOICE)
    path = np.zeros(count + 1, SEGMENT)
    found = _partition(*points, closed, np.zeros((count + closed, POINT_COLUMNS)), cuts, choices, path)
    return path[:found].copy()


@kernel
def sharpest_place(places: Array) -> int:
    """Where a loop turns most within a few points."""
    count, best, sharpest = len(places), -math.inf, 0
    reach = min(3, count // 3)
    for index in range(count):
        before = places[index] - places[around(index - reach, count)]
        after = places[around(index + reach, count)] - places[index]
        turn = -dot(before, after) / math.sqrt(squared(before) * squared(after) + 1e-18)
        if turn > best:
            best, sharpest = turn, index
    return sharpest


@kernel
def _partition(
    places: Array, weights: Array, closed: bool, table: Array, cuts: Array, choices: Array, path: Array
) -> int:
    cut_count = _propose_cuts(places, weights, table, cuts)
    for cut in range(cut_count):
        choices[cut].price = math.inf if cut else 0.0
    for cut in range(cut_count - 1):
        _extend(places, weights, cuts[:cut_count], cut, choices)
    count, cut = 0, cut_count - 1
    while cut:
        count, cut = count + 1, choices[cut].before
    path, cut = path[: count + (not closed)], cut_count - 1
    if not closed:
        path[count].start, path[count].first, path[count].kind = places[-1], len(places), GAP
        release(path[count])
    for index in range(count - 1, -1, -1):
        segment, angle, cut = path[index], choices[cut].angle, choices[cut].before
        segment.start, segment.first, segment.leave = places[cuts[cut]], cuts[cut], angle
        release(segment)
    for index in range(count):
        angle, chord = path[index].leave, leaving(path, index) - path[index].leave
        bend(path, index, ARC if angle else LINE, chord + angle, chord - angle)
    for index in range(not closed, count):
        before = around(index - 1, len(path))
        curved = path[index].kind == ARC or path[before].kind == ARC
        path[index].smooth = curved and abs(wrapped(leaving(path, index) - arriving(path, before))) < _SMOOTH_TURN
    return len(path)


@inlined
def _propose_cuts(places: Array, weights: Array, table: Array, cuts: Array) -> int:
    """`table` has a row for each point, and for a closed loop one more for the first again."""
    last = len(table) - 1
    for row in range(len(table)):
        index = around(row, len(places))
        role = FIXED if row in (last // 3, 2 * last // 3) else EDGE
        put_point(table, row, pair_of(places[index]), math.sqrt(weights[index] / _CUT_TOLERANCE), role)
    return find_vertices(table, cuts)


@helper
def _extend(places: Array, weights: Array, cuts: Array, cut: int, choices: Array) -> None:
    """Offers each later cut the line or arc that reaches it from this one."""
    origin = places[cuts[cut]]
    total = sum_radii = sum_radii_squared = 0.0
    sum_places = sum_squares = sum_radii_places = 0j
    index = cuts[cut]
    for end in range(cut + 1, min(cut + _MOST_CUTS_SPANNED + 1, len(cuts))):
        while index <= cuts[end]:
            place, weight = places[around(index, len(places))] - origin, weights[around(index, len(places))]
            radius = squared(place)
            total, sum_places = total + weight, sum_places + scaled(place, weight)
            sum_radii, sum_radii_squared = sum_radii + weight * radius, sum_radii_squared + weight * radius * radius
            sum_squares += scaled(place * place, weight)
            sum_radii_places += scaled(place, weight * radius)
            index += 1
        chord = places[around(cuts[end], len(places))] - origin
        if squared(chord) < 1e-6 and end > cut + 1:
            continue
        mean = scaled(sum_places, 1 / total)
        spread, skew = sum_radii - total * squared(mean), sum_squares - sum_places * mean
        line_error = (spread - length(skew)) / 2
        # The line must also be about the chord's, or it would fit both sides of a hairline.
        turned_back = length(chord) ** 2 * total < 4 * spread
        _offer(choices, cut, end, line_error + _LINE_PRICE + 1e3 * (turned_back and end > cut + 1), 0.0)
        arc_error = line_error
        if line_error > _ARC_PRICE - _LINE_PRICE and index - cuts[cut] > 3:
            radii = sum_radii_places - scaled(sum_places, sum_radii / total)
            radii_spread = sum_radii_squared - sum_radii * sum_radii / total
            arc_error, angle = _circle(chord, mean, sum_radii / total, spread, skew, radii, radii_spread)
            if abs(angle) < _MOST_ARC_ANGLE and not turned_back:
                _offer(choices, cut, end, arc_error + _ARC_PRICE, angle)
        if (turned_back and end > cut + 2) or min(line_error, arc_error) > _HOPELESS_ERROR:
            break


@inlined
def _circle(
    chord: complex, mean: complex, mean_radius: float, spread: float, skew: complex, radii: complex, radii_spread: float
) -> tuple[float, float]:
    """The error of the circle y = a + bx + c(x² + y²), with x along the chord, and its angle to the chord."""
    along = unit(-angle_of(chord))
    skew, radii, mean = skew * along * along, radii * along, mean * along
    xx, xy, yy = (spread + skew.real) / 2, skew.imag / 2, (spread - skew.real) / 2
    determinant = xx * radii_spread - radii.real**2 + 1e-30
    b = (xy * radii_spread - radii.imag * radii.real) / determinant
    c = (radii.imag * xx - xy * radii.real) / determinant
    a = mean.imag - b * mean.real - c * mean_radius
    gradient_squared = max(1 + b * b - 4 * a * c, 1e-9)
    sine = -c * length(chord) / math.sqrt(gradient_squared)
    return (yy - b * xy - c * radii.imag) / gradient_squared, math.asin(min(max(sine, -1.0), 1.0))


@inlined
def _offer(choices: Array, cut: int, end: int, price: float, angle: float) -> None:
    if choices[cut].price + price < choices[end].price:
        choices[end].price, choices[end].before, choices[end].angle = choices[cut].price + price, cut, angle
