"""How far one segment misses its points, and its share of the normal equations that would move it closer.

A point's miss is its distance from the tangent at the nearest place on the segment. Each point has a lane of its own.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.jit.lanes import (
    LANES,
    Lanes,
    bits_of,
    clamped,
    everywhere,
    floats,
    lanes_at,
    numbered,
    put_lanes,
    quads_at,
    root,
    total,
    where,
)
from inkreel.actors.lib.jit.quads import put_quad
from inkreel.actors.lib.tracing.outline.vectors import ZERO, Point, Vector, between, cross, inner, moved, to_right
from inkreel.actors.lib.tracing.rebuild.curves.segments import (
    ARC,
    LINE,
    Points,
    Polynomial,
    Segment,
    around,
    chord_of,
    pair_of,
    polynomial_of,
    unit,
)

# A segment's unknowns are the x and y of its start and of its end, and then so many of its own, by kind.
NODE_UNKNOWNS, OWN_UNKNOWNS, MOST_UNKNOWNS = 4, (0, 1, 4, 0), 8
PULL = MOST_UNKNOWNS  # the row of `products` that holds the right-hand side

_NEWTON_STEPS, _LONGEST_STEP, _SETTLED_STEP = 4, 0.25, 0.03  # in the curve's parameter
# A nearest place may lie so far beyond an end. Past the second figure, the distance along the tangent counts too.
_MOST_OVERRUN, _FREE_OVERRUN = 0.15, 0.1
_HALF_TANGENT_PER_RADIAN = 0.53  # tan(a / 2) is about this times a, over the angles that arcs have


class Sums(NamedTuple):
    products: Array  # the result: the lower triangle of the segment's matrix, and the row PULL
    points: Array  # the rest is scratch
    slopes: Array
    partial: Array  # `products` for each lane


def new_sums() -> Sums:
    shape = PULL + 1, MOST_UNKNOWNS
    points, slopes = np.zeros((LANES, 4), np.float32), np.empty((PULL + 1) * LANES, np.float32)
    return Sums(np.empty(shape), points, slopes, np.empty(shape[0] * shape[1] * LANES, np.float32))


@helper
def sum_misses(path: Array, index: int, points: Points, count: int, wanted: bool, sums: Sums) -> tuple[float, float]:
    """The weighted squared misses of a segment's `count` points, and their weight. Sums products if `wanted`."""
    segment, curve, chord = path[index], polynomial_of(path, index), chord_of(path, index)
    used = NODE_UNKNOWNS + OWN_UNKNOWNS[segment.kind]
    out, back = (chord, chord) if segment.kind == LINE else (chord * unit(segment.leave), chord * unit(segment.arrive))
    errors = masses = everywhere(0.0)
    for first in range(0, max(count, 1), LANES):
        for lane in range(min(LANES, count - first)):
            at = u64(around(segment.first + first + lane, len(points.places)))
            x, y = pair_of(points.places[at] - segment.start)
            put_quad(sums.points, lane, (x, y, points.weights[at], 0.0))
        xs, ys, weights, _ = quads_at(sums.points, 0)
        counts = numbered() + first < count
        t, place, velocity = _nearest(
            curve, (xs, ys), (floats(numbered() + first) + 0.5) / max(count, 1), counts, segment.kind == LINE
        )
        along, offset = moved(ZERO, velocity, 1 / root(inner(velocity, velocity) + 1e-12)), between(place, (xs, ys))
        miss, weights = cross(along, offset), where(counts, weights, 0.0)
        beyond = where((t < -_FREE_OVERRUN) | (t > 1 + _FREE_OVERRUN), inner(along, offset), 0.0)
        errors, masses = errors + weights * (miss * miss + beyond * beyond), masses + weights
        if wanted:
            _put_slopes(segment, pair_of(chord), (pair_of(out), pair_of(back)), t, place, along, sums.slopes)
            put_lanes(sums.slopes, PULL * LANES, miss)
            _add_products(sums, used, weights, first == 0)
    for a in range(used if wanted else 0):
        for b in range(a + 1):
            sums.products[a, b] = total(lanes_at(sums.partial, _item(a, b)))
        sums.products[PULL, a] = total(lanes_at(sums.partial, _item(PULL, a)))
    return float(total(errors)), float(total(masses))


@inlined
def _nearest(curve: Polynomial, targets: Point, t: Lanes, counts: Lanes, is_line: bool) -> tuple[Lanes, Point, Vector]:
    """Newton's method, from a guess. Returns the parameter, the place from the curve's start, and the velocity."""
    t = clamped(t, 0.0, 1.0)
    place, velocity = _evaluate(curve, t)
    for _ in range(_NEWTON_STEPS):
        step = inner(between(place, targets), velocity) / (inner(velocity, velocity) + 1e-12)
        t = clamped(
            t + (step if is_line else clamped(step, -_LONGEST_STEP, _LONGEST_STEP)), -_MOST_OVERRUN, 1 + _MOST_OVERRUN
        )
        place, velocity = _evaluate(curve, t)
        if is_line or not bits_of(counts & (step * step > _SETTLED_STEP**2)):
            break
    return t, place, velocity


@inlined
def _evaluate(curve: Polynomial, t: Lanes) -> tuple[Point, Vector]:
    linear, square, cubic = pair_of(curve[1]), pair_of(curve[2]), pair_of(curve[3])
    place = moved(ZERO, moved(linear, moved(square, cubic, t), t), t)
    return place, moved(linear, moved(square, cubic, 1.5 * t), 2 * t)


@inlined
def _put_slopes(
    segment: Segment,
    chord: Vector,
    tangents: tuple[Vector, Vector],
    t: Lanes,
    place: Point,
    along: Vector,
    slopes: Array,
) -> None:
    """Notes how fast the place moves along the normal with each unknown."""
    normal, per_chord, (out, back) = to_right(along), 1 / (inner(chord, chord) + 1e-12), tangents
    by_end = moved(moved(ZERO, normal, inner(chord, place) * per_chord), along, cross(chord, place) * per_chord)
    by_start, near, far = between(by_end, normal), 3 * t * (1 - t) * (1 - t), 3 * t * t * (1 - t)
    by_leave, by_arrive = (
        near * segment.leave_handle * inner(along, out),
        -far * segment.arrive_handle * inner(along, back),
    )
    by_lead, by_tail = near * cross(along, out), -far * cross(along, back)
    if segment.kind == ARC:  # its one angle sets both ends, and both handles
        by_leave += (by_lead + by_tail) * (segment.leave_handle * _HALF_TANGENT_PER_RADIAN * segment.leave) - by_arrive
    all_slopes = by_start[0], by_start[1], by_end[0], by_end[1], by_leave, by_arrive, by_lead, by_tail
    for unknown in range(MOST_UNKNOWNS):
        put_lanes(slopes, unknown * LANES, all_slopes[unknown])


@inlined
def _item(row: int, column: int) -> int:
    return (row * MOST_UNKNOWNS + column) * LANES


@inlined
def _add_products(sums: Sums, used: int, weights: Lanes, is_first: bool) -> None:
    for a in range(used):
        weighted = weights * lanes_at(sums.slopes, a * LANES)
        for b in range(a + 2):
            other, item = (b, _item(a, b)) if b <= a else (PULL, _item(PULL, a))
            product = weighted * lanes_at(sums.slopes, other * LANES)
            put_lanes(sums.partial, item, product if is_first else product + lanes_at(sums.partial, item))
