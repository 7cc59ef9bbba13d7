"""The one curve that best fits a span of points, between the span's ends. A miss of 1 is the most allowed."""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.points import WEIGHT, Point, at, between, cross, inner, moved, norm, unit

Symmetric = tuple[float, float, float]  # xx, xy and yy of a 2×2 matrix

SAMPLES = 12
FREE = (0.0, 0.0)  # in place of a direction
_ROUNDS = 4
_HOPELESS = 3.0  # a miss beyond which the exact figure is not needed
_SLIDE = 0.02  # the cost of a miss along the curve, against 1 across it


@helper
def fit_quadratic(points: Array, first: int, last: int) -> tuple[float, float, Point]:
    """A symmetric arch: its worst miss, the squared misses that it saves over a line, and its control point."""
    start = at(points, first)
    chord = between(start, at(points, last))
    length = norm(chord)
    if length < 0.1:
        return math.inf, 0.0, start
    way = chord[0] / length, chord[1] / length
    per_length, moment, mass, stride = 1 / length, 0.0, 1e-9, 1 + (last - first) // 24
    for i in range(first + (stride + 1) // 2, last, stride):
        row = u64(i)
        offset = between(start, at(points, row))
        along = clamp(inner(way, offset) * per_length, 0.0, 1.0)
        arch = along * (1 - along) * points[row, WEIGHT]
        moment, mass = moment + arch * cross(way, offset) * points[row, WEIGHT], mass + arch * arch
    height, worst = clamp(moment / mass, -3 * length, 3 * length), 0.0
    for i in range(first + 1, last):
        row = u64(i)
        offset = between(start, at(points, row))
        along = inner(way, offset) * per_length
        beyond = (along - clamp(along, 0.0, 1.0)) * length
        along = clamp(along, 0.0, 1.0)
        aside, slope = cross(way, offset) - height * along * (1 - along), height * (1 - 2 * along) * per_length
        worst = max(worst, (aside * aside / (1 + slope * slope) + beyond * beyond) * points[row, WEIGHT] ** 2)
        if worst > _HOPELESS**2:
            break
    return (
        math.sqrt(worst),
        stride * moment * moment / mass,
        moved(moved(start, chord, 0.5), (-way[1], way[0]), 0.5 * height),
    )


@inlined
def _place(chord: Point, lead: Point, tail: Point, t: float) -> tuple[Point, Point]:
    """A cubic's place, from its start, and its velocity. `lead` and `tail` go from its ends to its controls."""
    s = 1 - t
    place = moved(moved(moved(FREE, chord, t * t * (3 - 2 * t)), lead, 3 * s * s * t), tail, 3 * s * t * t)
    return place, moved(moved(moved(FREE, chord, 6 * s * t), lead, 3 * s * (1 - 3 * t)), tail, 3 * t * (2 - 3 * t))


@inlined
def _added(total: Symmetric, term: Symmetric, times: float) -> Symmetric:
    return total[0] + term[0] * times, total[1] + term[1] * times, total[2] + term[2] * times


@inlined
def _applied(matrix: Symmetric, way: Point) -> Point:
    return matrix[0] * way[0] + matrix[1] * way[1], matrix[1] * way[0] + matrix[2] * way[1]


@inlined
def _solved(matrix: Symmetric, way: Point) -> Point:
    scale = 1 / (matrix[0] * matrix[2] - matrix[1] * matrix[1])
    return _applied((matrix[2] * scale, -matrix[1] * scale, matrix[0] * scale), way)


@inlined
def _held_to(direction: Point) -> Symmetric:
    """A stiff cost on leaving a direction, and a trace of one on any length, which keeps the system solvable."""
    return 1e4 * direction[1] ** 2 + 1e-6, -1e4 * direction[0] * direction[1], 1e4 * direction[0] ** 2 + 1e-6


@inlined
def _handles(a: Symmetric, b: Symmetric, c: Symmetric, first: Point, second: Point) -> tuple[Point, Point]:
    """Solves a·lead + b·tail = first and b·lead + c·tail = second."""
    left, right = _applied(b, _solved(a, (b[0], b[1]))), _applied(b, _solved(a, (b[1], b[2])))
    tail = _solved(_added(c, (left[0], left[1], right[1]), -1.0), between(_applied(b, _solved(a, first)), second))
    return _solved(a, between(_applied(b, tail), first)), tail


@helper
def _spread_samples(points: Array, first: int, last: int, samples: Array) -> int:
    """Rows of x and y from the start, weight, and the share of the way along."""
    count, start = min(last - first - 1, SAMPLES), at(points, first)
    previous, travelled, spacing = start, 0.0, (last - first - 1) / count
    for k in range(count):
        i = first + 1 + int((k + 0.5) * spacing)
        place = at(points, i)
        travelled, previous = travelled + norm(between(previous, place)), place
        if spacing >= 3:  # stands for its neighbours too, so it takes out their noise
            place = moved(
                moved(place, between(place, at(points, i - 1)), 0.33), between(place, at(points, i + 1)), 0.33
            )
        samples[k, 0], samples[k, 1] = between(start, place)
        samples[k, 2], samples[k, 3] = points[i, WEIGHT] ** 2, travelled
    travelled += norm(between(previous, at(points, last))) + 1e-9
    for k in range(count):
        samples[k, 3] /= travelled
    return count


@helper
def _cubic_miss(points: Array, first: int, last: int, lead: Point, tail: Point, enough: float) -> float:
    """Walks the curve and the points together. Stops early once the miss is above `enough`."""
    start = at(points, first)
    chord = between(start, at(points, last))
    t, worst, reached = 1 / (last - first), 0.0, 0.0
    place, velocity = _place(chord, lead, tail, t)
    stride = 1 + (last - first > 40) + (last - first > 120)
    for i in range(first + stride, last + 1, stride):
        target = between(start, at(points, i))
        for _ in range(3):
            step = inner(between(place, target), velocity) / (inner(velocity, velocity) + 1e-9)
            t = min(max(t + min(max(step, -0.2), 0.2), 0.0), 1.0)
            place, velocity = _place(chord, lead, tail, t)
            miss = between(place, target)
            reached = inner(miss, miss) * points[i, WEIGHT] ** 2
            if reached <= max(worst, 0.25):
                break
        worst = max(worst, reached)
        if not worst <= enough * enough:
            break
    return math.sqrt(worst)


@helper
def fit_cubic(
    points: Array, first: int, last: int, leaving: Point, arriving: Point, enough: float, samples: Array
) -> tuple[float, Point, Point]:
    """The worst miss and both control points. `leaving` and `arriving` are unit directions to keep, or FREE."""
    start, end = at(points, first), at(points, last)
    chord, count = between(start, end), _spread_samples(points, first, last, samples)
    lead = tail = FREE
    for done in range(_ROUNDS):
        a, b, c = _held_to(leaving), (0.0, 0.0, 0.0), _held_to(arriving)
        pull_lead = pull_tail = FREE
        worst = 0.0
        for k in range(count):
            target, t, metric = at(samples, k), samples[k, 3], (1.0, 0.0, 1.0)
            if done:
                place, velocity = _place(chord, lead, tail, t)
                per_speed = 1 / (inner(velocity, velocity) + 1e-9)
                t = samples[k, 3] = clamp(t + inner(between(place, target), velocity) * per_speed, 0.0, 1.0)
                worst = max(worst, cross(between(place, target), velocity) ** 2 * per_speed * samples[k, 2])
                across = velocity[1] ** 2, -velocity[0] * velocity[1], velocity[0] ** 2
                metric = _added((_SLIDE / done**2, 0.0, _SLIDE / done**2), across, per_speed)
            near, far = 3 * (1 - t) ** 2 * t, 3 * (1 - t) * t * t
            weight = samples[k, 2]
            a, c = _added(a, metric, weight * near * near), _added(c, metric, weight * far * far)
            b = _added(b, metric, weight * near * far)
            pull = _applied(metric, moved(target, chord, -t * t * (3 - 2 * t)))
            pull_lead, pull_tail = moved(pull_lead, pull, weight * near), moved(pull_tail, pull, weight * far)
        if done and worst > (5 if done > 1 else 25) * enough * enough:
            return math.inf, start, end
        if done and worst < 0.1:
            break
        lead, tail = _handles(a, b, c, pull_lead, pull_tail)
    # A handle that points backwards or far away fits the points, but loops between them.
    sound = inner(unit(lead), unit(at(samples, min(1, count - 1)))) > 0.3
    sound &= inner(unit(tail), unit(between(chord, at(samples, max(count - 2, 0))))) > 0.3
    sound &= min(inner(unit(lead), unit(chord)), -inner(unit(tail), unit(chord))) > -0.25  # half a turn at most
    sound &= norm(lead) + norm(tail) < 1.6 * (last - first) + norm(chord)
    miss = _cubic_miss(points, first, last, lead, tail, enough) if sound else math.inf
    return miss, moved(start, lead, 1.0), moved(end, tail, 1.0)
