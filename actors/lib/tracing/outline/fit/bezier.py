"""Fits one Bézier curve to a span of points by least squares, with its ends on the span's ends.

A cubic is fitted in a few rounds. Each finds the nearest place on the last round's curve for every sample, and then
counts mainly the distance across the curve there (tangent-distance minimisation), which converges quickly.
A handle is the vector from an end of the curve to the control point beside it. Each sample has a lane of its own.
"""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f64, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.jit.lanes import (
    LANES,
    Lanes,
    clamped,
    everywhere,
    highest,
    numbered,
    put_quads,
    quads_at,
    total,
    where,
)
from inkreel.actors.lib.jit.quads import put_quad
from inkreel.actors.lib.tracing.outline.fit.matrices import (
    IDENTITY,
    Symmetric,
    across,
    added,
    applied,
    solved_pair,
)
from inkreel.actors.lib.tracing.outline.points import WEIGHT, at
from inkreel.actors.lib.tracing.outline.vectors import (
    ZERO,
    Point,
    Vector,
    between,
    cross,
    distance,
    inner,
    moved,
    norm,
    to_right,
    unit,
)

ANY_DIRECTION = ZERO

# A cubic is fitted to a sample of its points, and then checked against all. A sample is a quad: an X and Y from the
# curve's start, a squared weight, and its parameter along the curve. After the samples come the points being checked.
_T = 3
_MOST_SAMPLES = 12  # with more, fewer of them are means, and fits come out a little worse
_BLENDED_SPACING, _NEIGHBOUR_SHARE = 3, 0.33  # a sample that stands for so many points is their mean, which evens noise

_QUADRATIC_SAMPLES = 24
_SHORTEST_CHORD_PX = 0.1  # a shorter one has no direction
_HIGHEST_ARCH_RATIO = 3  # to the chord, which bounds the control point where the fit is ill-posed
_HOPELESS_MISS = 3.0  # beyond this, the exact figure is not needed

_ROUNDS = 4
_SLIDING_COST = 0.02  # of a miss along the curve, against 1 across it; without any, handles could slide away
_HOLDING_COST, _LENGTH_COST = 1e4, 1e-6  # on a handle's leaving its direction; a trace on its length keeps it solvable
# A fit is given up if its squared miss is this many times too large after the first round, or after a later one.
_HOPELESS_AT_FIRST, _HOPELESS_LATER = 25, 5
_SETTLED_SQUARED_MISS = 0.1
# A handle that points backwards or far away fits the points, but loops between them. Each must have these cosines with
# the way to a nearby sample and with the chord, and both together may be only so long for each point.
_LEAST_SAMPLE_COSINE, _LEAST_CHORD_COSINE, _MOST_HANDLE_PER_POINT_PX = 0.3, -0.25, 1.6

_CHECK_EVERY_SECOND_FROM, _CHECK_EVERY_THIRD_FROM = 40, 120  # points
_NEWTON_STEPS, _LONGEST_NEWTON_STEP = 2, 0.2  # a longer step could jump to another stretch of the curve


def new_samples() -> Array:
    """Scratch for `fit_cubic`. Rows that a fit leaves out count for nothing, but must be finite."""
    return np.zeros((2 * LANES, 4), np.float32)


@helper
def fit_quadratic(points: Array, first: int, last: int) -> tuple[float, float, Point]:
    """Fits a symmetric arch. Returns its worst miss, the squared misses that it saves over a line, and its control."""
    start = at(points, first)
    chord = between(start, at(points, last))
    length = norm(chord)
    if length < _SHORTEST_CHORD_PX:
        return math.inf, 0.0, start
    direction, per_length = (chord[0] / length, chord[1] / length), 1 / length
    # At t along the chord, the arch lies `height * t * (1 - t)` to the side, so the height is a linear fit.
    moment, mass, stride = 0.0, 1e-9, 1 + (last - first) // _QUADRATIC_SAMPLES
    for i in range(first + (stride + 1) // 2, last, stride):
        offset, weight = between(start, at(points, i)), points[u64(i), WEIGHT]
        t = clamp(inner(direction, offset) * per_length, 0.0, 1.0)
        arch = t * (1 - t) * weight
        moment, mass = moment + arch * cross(direction, offset) * weight, mass + arch * arch
    height, worst = clamp(moment / mass, -_HIGHEST_ARCH_RATIO * length, _HIGHEST_ARCH_RATIO * length), 0.0
    for i in range(first + 1, last):
        offset, weight = between(start, at(points, i)), points[u64(i), WEIGHT]
        along = inner(direction, offset) * per_length
        t = clamp(along, 0.0, 1.0)
        aside, beyond = cross(direction, offset) - height * t * (1 - t), (along - t) * length
        slope = height * (1 - 2 * t) * per_length
        worst = max(worst, (aside * aside / (1 + slope * slope) + beyond * beyond) * weight**2)
        if worst > _HOPELESS_MISS**2:
            break
    control = moved(moved(start, chord, 0.5), to_right(direction), 0.5 * height)
    return math.sqrt(worst), stride * moment * moment / mass, control


@helper
def fit_cubic(
    points: Array, first: int, last: int, leaving: Vector, arriving: Vector, allowed: float, samples: Array
) -> tuple[float, Point, Point]:
    """Returns the worst miss, which is exact only up to `allowed`, and both control points.

    `leaving` and `arriving` are unit directions for the ends to keep, or ANY_DIRECTION. `samples` is scratch.
    """
    start, end = at(points, first), at(points, last)
    chord, (count, length) = between(start, end), _take_samples(points, first, last, samples)
    x, y, weight, travelled = quads_at(samples, 0)
    weight, t = where(numbered() < count, weight, 0.0), clamped(travelled / length, 0.0, 1.0)
    metric = everywhere(IDENTITY[0]), everywhere(IDENTITY[1]), everywhere(IDENTITY[2])
    lead = tail = ZERO
    for done in range(_ROUNDS):
        if done:
            place, velocity = _evaluate(chord, lead, tail, t)
            miss, per_speed = between(place, (x, y)), 1 / (inner(velocity, velocity) + 1e-9)
            t, aside = clamped(t + inner(miss, velocity) * per_speed, 0.0, 1.0), cross(miss, velocity)
            worst = highest(aside * aside * per_speed * weight)
            if not worst <= (_HOPELESS_LATER if done > 1 else _HOPELESS_AT_FIRST) * allowed * allowed:
                return math.inf, start, end
            if worst < _SETTLED_SQUARED_MISS:
                break
            metric = added((_SLIDING_COST / done**2, 0.0, _SLIDING_COST / done**2), across(velocity), per_speed)
        # The normal equations are on_lead·lead + on_both·tail = pull_lead and on_both·lead + on_tail·tail = pull_tail.
        of_lead, of_tail = 3 * (1 - t) * (1 - t) * t, 3 * (1 - t) * t * t
        on_lead = added(_holding(leaving), _summed(metric, weight * of_lead * of_lead), 1.0)
        on_tail = added(_holding(arriving), _summed(metric, weight * of_tail * of_tail), 1.0)
        on_both = _summed(metric, weight * of_lead * of_tail)
        pull_x, pull_y = applied(metric, moved((x, y), chord, -t * t * (3 - 2 * t)))
        pull_lead = f64(total(pull_x * weight * of_lead)), f64(total(pull_y * weight * of_lead))
        pull_tail = f64(total(pull_x * weight * of_tail)), f64(total(pull_y * weight * of_tail))
        lead, tail = solved_pair(on_lead, on_both, on_tail, pull_lead, pull_tail)
    if not _are_sound(chord, lead, tail, samples[:count], last - first):
        return math.inf, start, end
    put_quads(samples, 0, (x, y, weight, t))
    miss_found = _cubic_miss(points, first, last, lead, tail, allowed, samples, count)
    return miss_found, moved(start, lead, 1.0), moved(end, tail, 1.0)


@inlined
def _summed(metric: Symmetric, factors: Lanes) -> Symmetric:
    """Over the lanes."""
    return f64(total(metric[0] * factors)), f64(total(metric[1] * factors)), f64(total(metric[2] * factors))


@inlined
def _evaluate(chord: Vector, lead: Vector, tail: Vector, t: float) -> tuple[Point, Vector]:
    """A cubic's place, from its start, and its velocity. `lead` and `tail` are its handles."""
    s = 1 - t
    place = moved(moved(moved(ZERO, chord, t * t * (3 - 2 * t)), lead, 3 * s * s * t), tail, 3 * s * t * t)
    return place, moved(moved(moved(ZERO, chord, 6 * s * t), lead, 3 * s * (1 - 3 * t)), tail, 3 * t * (2 - 3 * t))


@inlined
def _holding(direction: Vector) -> Symmetric:
    """The cost that holds a handle to a direction."""
    return added((_LENGTH_COST, 0.0, _LENGTH_COST), across(direction), _HOLDING_COST)


@inlined
def _are_sound(chord: Vector, lead: Vector, tail: Vector, samples: Array, point_count: int) -> bool:
    second, second_last = at(samples, min(1, len(samples) - 1)), at(samples, max(len(samples) - 2, 0))
    sound = inner(unit(lead), unit(second)) > _LEAST_SAMPLE_COSINE
    sound &= inner(unit(tail), unit(between(chord, second_last))) > _LEAST_SAMPLE_COSINE
    sound &= min(inner(unit(lead), unit(chord)), -inner(unit(tail), unit(chord))) > _LEAST_CHORD_COSINE
    return sound & (norm(lead) + norm(tail) < _MOST_HANDLE_PER_POINT_PX * point_count + norm(chord))


@inlined
def _take_samples(points: Array, first: int, last: int, samples: Array) -> tuple[int, float]:
    """Spreads the samples evenly over the inner points. Returns how many, and the length of the way through them.

    In place of its parameter, each has the length of the way up to it.
    """
    count, start = min(last - first - 1, _MOST_SAMPLES), at(points, first)
    previous, travelled, spacing = start, 0.0, (last - first - 1) / count
    for k in range(count):
        i = first + 1 + int((k + 0.5) * spacing)
        place = at(points, i)
        travelled, previous = travelled + distance(previous, place), place
        if spacing >= _BLENDED_SPACING:
            to_before, to_after = between(place, at(points, i - 1)), between(place, at(points, i + 1))
            place = moved(moved(place, to_before, _NEIGHBOUR_SHARE), to_after, _NEIGHBOUR_SHARE)
        x, y = between(start, place)
        put_quad(samples, k, (x, y, points[u64(i), WEIGHT] ** 2, travelled))
    return count, travelled + distance(previous, at(points, last)) + 1e-9


@helper
def _cubic_miss(
    points: Array, first: int, last: int, lead: Vector, tail: Vector, allowed: float, samples: Array, count: int
) -> float:
    """Finds each point's nearest place by Newton's method, from that of the nearest of the `count` samples.

    It stops early once the miss is above `allowed`.
    """
    start = at(points, first)
    chord, per_spacing = between(start, at(points, last)), count / (last - first - 1)
    stride = 1 + (last - first > _CHECK_EVERY_SECOND_FROM) + (last - first > _CHECK_EVERY_THIRD_FROM)
    i, worst = first + stride, 0.0
    while i < last and worst <= allowed * allowed:
        filled = 0
        while i < last and filled < LANES:
            (x, y), t = between(start, at(points, i)), samples[u64((i - first - 0.5) * per_spacing), _T]
            put_quad(samples, LANES + filled, (x, y, points[u64(i), WEIGHT] ** 2, f64(t)))
            i, filled = i + stride, filled + 1
        xs, ys, weights, ts = quads_at(samples, LANES)
        for _ in range(_NEWTON_STEPS):
            place, velocity = _evaluate(chord, lead, tail, ts)
            step = inner(between(place, (xs, ys)), velocity) / (inner(velocity, velocity) + 1e-9)
            ts = clamped(ts + clamped(step, -_LONGEST_NEWTON_STEP, _LONGEST_NEWTON_STEP), 0.0, 1.0)
        miss = between(_evaluate(chord, lead, tail, ts)[0], (xs, ys))
        worst = max(worst, highest(where(numbered() < filled, inner(miss, miss) * weights, 0.0)))
    return math.sqrt(worst)
