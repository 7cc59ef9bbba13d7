"""Fits one Bézier curve to a span of points by least squares, with its ends on the span's ends.

A cubic is fitted in a few rounds. Each finds the nearest place on the last round's curve for every sample, and then
counts mainly the distance across the curve there (tangent-distance minimisation), which converges quickly.
A handle is the vector from an end of the curve to the control point beside it.
"""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.fit.matrices import (
    IDENTITY,
    NOTHING,
    Symmetric,
    across,
    added,
    applied,
    solved_pair,
)
from inkreel.actors.lib.tracing.outline.points import WEIGHT, X, Y, at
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

# A cubic is fitted to so many samples of its points, and then checked against all. A sample has an X and Y from the
# curve's start, a squared weight, and its parameter along the curve.
SAMPLES = 12
_SQUARED_WEIGHT, _T, SAMPLE_COLUMNS = 2, 3, 4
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
_NEWTON_STEPS, _LONGEST_NEWTON_STEP = 3, 0.2  # a longer step could jump to another stretch of the curve
_NEAR_ENOUGH_SQUARED_MISS = 0.25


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
    chord, count = between(start, end), _take_samples(points, first, last, samples)
    lead = tail = ZERO
    for done in range(_ROUNDS):
        # The normal equations are on_lead·lead + on_both·tail = pull_lead and on_both·lead + on_tail·tail = pull_tail.
        on_lead, on_both, on_tail = _holding(leaving), NOTHING, _holding(arriving)
        pull_lead = pull_tail = ZERO
        worst = 0.0
        for k in range(count):
            target, weight, t, metric = at(samples, k), samples[k, _SQUARED_WEIGHT], samples[k, _T], IDENTITY
            if done:
                place, velocity = _evaluate(chord, lead, tail, t)
                miss, per_speed = between(place, target), 1 / (inner(velocity, velocity) + 1e-9)
                t = samples[k, _T] = clamp(t + inner(miss, velocity) * per_speed, 0.0, 1.0)
                worst = max(worst, cross(miss, velocity) ** 2 * per_speed * weight)
                metric = added((_SLIDING_COST / done**2, 0.0, _SLIDING_COST / done**2), across(velocity), per_speed)
            of_lead, of_tail = 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t * t
            on_lead = added(on_lead, metric, weight * of_lead * of_lead)
            on_both = added(on_both, metric, weight * of_lead * of_tail)
            on_tail = added(on_tail, metric, weight * of_tail * of_tail)
            pull = applied(metric, moved(target, chord, -t * t * (3 - 2 * t)))
            pull_lead, pull_tail = moved(pull_lead, pull, weight * of_lead), moved(pull_tail, pull, weight * of_tail)
        if done and worst > (_HOPELESS_LATER if done > 1 else _HOPELESS_AT_FIRST) * allowed * allowed:
            return math.inf, start, end
        if done and worst < _SETTLED_SQUARED_MISS:
            break
        lead, tail = solved_pair(on_lead, on_both, on_tail, pull_lead, pull_tail)
    if not _are_sound(chord, lead, tail, samples[:count], last - first):
        return math.inf, start, end
    return _cubic_miss(points, first, last, lead, tail, allowed), moved(start, lead, 1.0), moved(end, tail, 1.0)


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


@helper
def _take_samples(points: Array, first: int, last: int, samples: Array) -> int:
    """Spreads the samples evenly over the inner points, with parameters by chord length. Returns how many."""
    count, start = min(last - first - 1, SAMPLES), at(points, first)
    previous, travelled, spacing = start, 0.0, (last - first - 1) / count
    for k in range(count):
        i = first + 1 + int((k + 0.5) * spacing)
        place = at(points, i)
        travelled, previous = travelled + distance(previous, place), place
        if spacing >= _BLENDED_SPACING:
            to_before, to_after = between(place, at(points, i - 1)), between(place, at(points, i + 1))
            place = moved(moved(place, to_before, _NEIGHBOUR_SHARE), to_after, _NEIGHBOUR_SHARE)
        samples[k, X], samples[k, Y] = between(start, place)
        samples[k, _SQUARED_WEIGHT], samples[k, _T] = points[i, WEIGHT] ** 2, travelled
    travelled += distance(previous, at(points, last)) + 1e-9
    for k in range(count):
        samples[k, _T] /= travelled
    return count


@helper
def _cubic_miss(points: Array, first: int, last: int, lead: Vector, tail: Vector, allowed: float) -> float:
    """Walks the curve and the points together, by Newton's method. Stops early once the miss is above `allowed`."""
    start = at(points, first)
    chord = between(start, at(points, last))
    t, worst, squared_miss = 1 / (last - first), 0.0, 0.0
    place, velocity = _evaluate(chord, lead, tail, t)
    stride = 1 + (last - first > _CHECK_EVERY_SECOND_FROM) + (last - first > _CHECK_EVERY_THIRD_FROM)
    for i in range(first + stride, last + 1, stride):
        target = between(start, at(points, i))
        for _ in range(_NEWTON_STEPS):
            step = inner(between(place, target), velocity) / (inner(velocity, velocity) + 1e-9)
            t = min(max(t + min(max(step, -_LONGEST_NEWTON_STEP), _LONGEST_NEWTON_STEP), 0.0), 1.0)
            place, velocity = _evaluate(chord, lead, tail, t)
            miss = between(place, target)
            squared_miss = inner(miss, miss) * points[i, WEIGHT] ** 2
            if squared_miss <= max(worst, _NEAR_ENOUGH_SQUARED_MISS):
                break
        worst = max(worst, squared_miss)
        if not worst <= allowed * allowed:  # written so, a NaN stops it too
            break
    return math.sqrt(worst)
