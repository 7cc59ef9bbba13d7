"""Moves a path's numbers to where it misses its points least, by damped Gauss–Newton steps.

`misses` gives each segment's share of the system. Smooth joins, headings and pins are stiff springs in it. The fit
takes either a whole closed path, or a window: a few segments and the record after them, whose two end nodes stay where
they are.
"""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.tracing.rebuild.curves.banded import BAND, add_entry, solve
from inkreel.actors.lib.tracing.rebuild.curves.misses import (
    NODE_UNKNOWNS,
    OWN_UNKNOWNS,
    PULL,
    Sums,
    new_sums,
    sum_misses,
)
from inkreel.actors.lib.tracing.rebuild.curves.segments import (
    ARC,
    CUBIC,
    GAP,
    SEGMENT,
    Points,
    around,
    arriving,
    chord_of,
    circular_handle,
    leaving,
    scaled,
    squared,
    wrapped,
)

_DAMPING = 4e-4  # of a segment's own weight; without it, smooth nodes slide far along the curve
_HANDLE_STIFFNESS = 2.0  # the price of a handle one chord longer than a circle's; keeps nearly flat cubics tame
_LEAST_HANDLE, _MOST_HANDLE = 0.06, 0.9
_MOST_ANGLE, _MOST_ARC_ANGLE = 1.6, 0.95  # radians from the chord
_LEAST_JOIN_STIFFNESS = 3000.0  # the price of a kink of one radian, even between segments that have few points
_PIN_STIFFNESS = 3e4
_STRAY_PRICE = 40.0  # for each squared pixel that a node lies beyond the reach of the points, as on a false spike
_WORTHWHILE_GAIN = 0.15


class Scratch(NamedTuple):
    matrix: Array
    reaches: Array
    vector: Array
    columns: Array  # for each record, its start's two unknowns and the first of its own; negative if they are held
    strengths: Array  # for each segment, the price of turning it by one radian
    backup: Array
    sums: Sums
    row: Array
    places: Array  # which unknown each number of `row` belongs to


def scratch_for(segment_count: int) -> Scratch:
    size = segment_count + 8
    return Scratch(
        np.empty((6 * size, BAND)),
        np.empty(6 * size, np.int64),
        np.empty(6 * size),
        np.empty((size, 2), np.int64),
        np.empty(size),
        np.empty(size, SEGMENT),
        new_sums(),
        np.empty(8),
        np.empty(8, np.int64),
    )


class Problem(NamedTuple):
    places: Array
    weights: Array
    reach_px: float  # how far from its nearest point a corner may lie
    stiffness: float  # 1 while searching; more makes joins exact but steps short


@helper
def fit(path: Array, closed: bool, problem: Problem, scratch: Scratch, steps: int, budget: float) -> float:
    """Returns the error that remains, springs included. Gives up once it clearly can't get within the budget."""
    size = _number_unknowns(path, closed, scratch.columns)
    best, share = math.inf, 1.0
    for step in range(steps + 1):
        error = _assemble(path, closed, problem, scratch, size, step < steps)
        if error < best:
            best = error
            if step == steps:
                break
            for index in range(len(path)):
                scratch.backup[index] = path[index]
            _damp(scratch, size, 1 / share**3 - 1)
            gain = solve(scratch.matrix, scratch.reaches, scratch.vector, size)
            if gain < _WORTHWHILE_GAIN or error - gain > budget + (0.25 if step else 0.5) * gain:
                break
            _advance(path, closed, scratch)
            continue
        if best == math.inf:
            break
        for index in range(len(path)):
            path[index] = scratch.backup[index]
        if step + 2 > steps:
            break
        best, share = best + 1e-9 * (1 + best), share / 2  # the next round starts from the same place, more damped
    return best


@inlined
def _damp(scratch: Scratch, size: int, amount: float) -> None:
    for row in range(size):
        scratch.matrix[row, 0] *= 1 + 1e-3 * amount


@helper
def _number_unknowns(path: Array, closed: bool, columns: Array) -> int:
    """A closed path is numbered from both ends in turn, so that its last segment is near its first."""
    size, count = 0, len(path)
    for turn in range(count):
        index = turn if not closed else count - 1 - turn // 2 if turn % 2 else turn // 2
        held = not closed and (index == 0 or index == count - 1)
        columns[index, 0], size = (-9, size) if held else (size, size + 2)
        columns[index, 1] = size
        if closed or index < count - 1:
            size += OWN_UNKNOWNS[path[index].kind]
    return size


@helper
def _assemble(path: Array, closed: bool, problem: Problem, scratch: Scratch, size: int, wanted: bool) -> float:
    """Returns the error. If the equations for the next step are `wanted`, leaves those in the scratch."""
    for row in range(size):
        scratch.vector[row], scratch.reaches[row] = 0.0, 0
        for offset in range(BAND):
            scratch.matrix[row, offset] = 0.0
    count = len(path) - (not closed)
    error = _assign_points(path, closed, problem)
    for index in range(count):
        error += _add_misses(path, index, problem, scratch, wanted)
    for index in range(len(path)):
        node, before = path[index], around(index - 1, len(path))
        has_before, has_own = closed or index > 0, index < count
        if node.smooth and not math.isnan(node.heading) and has_before:
            error += _add_join(path, before, -1, node.heading, problem, scratch)
        if not math.isnan(node.heading) and has_own:
            error += _add_join(path, -1, index, node.heading, problem, scratch)
        elif node.smooth and has_before and has_own:
            error += _add_join(path, before, index, 0.0, problem, scratch)
        column = scratch.columns[index, 0]
        for axis in range(2):
            miss = node.pin_y - node.start.imag if axis else node.pin_x - node.start.real
            if not math.isnan(miss) and column >= 0:
                scratch.matrix[column + axis, 0] += _PIN_STIFFNESS * problem.stiffness
                scratch.vector[column + axis] += _PIN_STIFFNESS * problem.stiffness * miss
                error += _PIN_STIFFNESS * problem.stiffness * miss * miss
    return error


@inlined
def point_count(path: Array, index: int, total: int) -> int:
    """How many of a loop's points belong to a segment."""
    if path[index].kind == GAP:
        return 0
    count: int = around(path[around(index + 1, len(path))].first - path[index].first, total)
    return total if len(path) == 2 and count == 0 else count


@helper
def _assign_points(path: Array, closed: bool, problem: Problem) -> float:
    """Moves each segment's first point to where its node now is. Returns the price of nodes that have strayed."""
    places, total, error = problem.places, len(problem.places), 0.0
    for index in range(not closed, len(path) - (not closed)):
        node, before = path[index], around(index - 1, len(path))
        first = around(node.first, total)
        if node.kind == GAP or path[before].kind == GAP:
            continue
        # The boundary is the side between two points whose middle is nearest to the node.
        nearest = squared(places[first] + places[first - 1] - node.start - node.start)
        for direction in (1, -1):
            for _ in range(point_count(path, index if direction > 0 else before, total) - 1):
                other = around(first + direction, total)
                distance = squared(places[other] + places[other - 1] - node.start - node.start)
                if distance >= nearest:
                    break
                nearest, first = distance, other
                node.first = first
        reach = problem.reach_px + math.sqrt(squared(places[first] - places[first - 1]))
        error += _STRAY_PRICE * max(math.sqrt(nearest) / 2 - reach, 0.0) ** 2
    return error


@helper
def _add_misses(path: Array, index: int, problem: Problem, scratch: Scratch, wanted: bool) -> float:
    segment, chord, kind, products = path[index], chord_of(path, index), path[index].kind, scratch.sums.products
    count, used = point_count(path, index, len(problem.places)), NODE_UNKNOWNS + OWN_UNKNOWNS[kind]
    error, total = sum_misses(path, index, Points(problem.places, problem.weights), count, wanted, scratch.sums)
    segment.error = error
    turning = (total + 1) * squared(chord)
    scratch.strengths[index] = turning
    for a in range(used):
        products[a, a] += _DAMPING * (total + 1 if a < NODE_UNKNOWNS else 0.1 * turning + 1)
    if kind == CUBIC:
        circular = circular_handle((abs(segment.leave) + abs(segment.arrive)) / 2)
        for a in (6, 7):
            miss = circular - (segment.leave_handle if a == 6 else segment.arrive_handle)
            products[a, a] += _HANDLE_STIFFNESS
            products[PULL, a] += _HANDLE_STIFFNESS * miss
            error += _HANDLE_STIFFNESS * miss * miss
    if wanted:
        _scatter(path, index, used, scratch)
    return error


@inlined
def _scatter(path: Array, index: int, used: int, scratch: Scratch) -> None:
    columns, places = scratch.columns, scratch.places
    for a in range(used):
        record = around(index + 1, len(path)) if a == 2 or a == 3 else index
        places[a] = columns[record, 0] + a % 2 if a < 4 else columns[index, 1] + a - 4
        if places[a] >= 0:
            scratch.vector[places[a]] += scratch.sums.products[PULL, a]
            for b in range(a + 1):
                if places[b] >= 0:
                    add_entry(scratch.matrix, scratch.reaches, places[a], places[b], scratch.sums.products[a, b])


@helper
def _add_join(path: Array, before: int, after: int, heading: float, problem: Problem, scratch: Scratch) -> float:
    """A spring between the way that one segment arrives and the way that the next leaves. Either may be a `heading`."""
    if (before >= 0 and path[before].kind == GAP) or (after >= 0 and path[after].kind == GAP):
        return 0.0
    kink = wrapped(
        (arriving(path, before) if before >= 0 else heading) - (leaving(path, after) if after >= 0 else heading)
    )
    row, places, used, strength = scratch.row, scratch.places, 0, math.inf
    for index, sign in ((before, -1.0), (after, 1.0)):
        if index < 0:
            continue
        strength, chord = min(strength, scratch.strengths[index]), chord_of(path, index)
        by_end = scaled(complex(-chord.imag, chord.real), sign / (squared(chord) + 1e-6))
        for record, change in ((index, -by_end), (around(index + 1, len(path)), by_end)):
            used = _add_term(row, places, used, scratch.columns[record, 0], change.real)
            used = _add_term(row, places, used, scratch.columns[record, 0] + 1, change.imag)
        if path[index].kind == CUBIC:
            used = _add_term(row, places, used, scratch.columns[index, 1] + (sign < 0), sign)
        elif path[index].kind == ARC:
            used = _add_term(row, places, used, scratch.columns[index, 1], 1.0)
    stiffness = problem.stiffness * (_LEAST_JOIN_STIFFNESS + strength)
    for a in range(used):
        scratch.vector[places[a]] += stiffness * kink * row[a]
        for b in range(a + 1):
            add_entry(scratch.matrix, scratch.reaches, places[a], places[b], stiffness * row[a] * row[b])
    return stiffness * kink * kink


@helper
def _add_term(row: Array, places: Array, used: int, column: int, value: float) -> int:
    if column < 0:
        return used
    for a in range(used):
        if places[a] == column:
            row[a] += value
            return used
    row[used], places[used] = value, column
    return used + 1


@helper
def _advance(path: Array, closed: bool, scratch: Scratch) -> None:
    change = scratch.vector
    for index in range(len(path) - (not closed)):
        segment, node, own = path[index], scratch.columns[index, 0], scratch.columns[index, 1]
        if node >= 0:
            segment.start += complex(change[node], change[node + 1])
        if segment.kind == ARC:
            segment.leave = min(max(segment.leave + change[own], -_MOST_ARC_ANGLE), _MOST_ARC_ANGLE)
            segment.arrive = -segment.leave
            segment.leave_handle = segment.arrive_handle = circular_handle(segment.leave)
        elif segment.kind == CUBIC:
            segment.leave = min(max(segment.leave + change[own], -_MOST_ANGLE), _MOST_ANGLE)
            segment.arrive = min(max(segment.arrive + change[own + 1], -_MOST_ANGLE), _MOST_ANGLE)
            segment.leave_handle = min(max(segment.leave_handle + change[own + 2], _LEAST_HANDLE), _MOST_HANDLE)
            segment.arrive_handle = min(max(segment.arrive_handle + change[own + 3], _LEAST_HANDLE), _MOST_HANDLE)
