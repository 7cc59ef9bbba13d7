"""Lowers a path's price by local search: at each segment in turn, the best edit is kept if it pays.

An edit is judged in a window of four segments, which is fitted with and without it. A kept edit reopens its
neighbourhood, and the search ends when every segment is settled.
"""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.tracing.rebuild.curves.edits import EDIT_COUNT, apply_edit
from inkreel.actors.lib.tracing.rebuild.curves.least_squares import Problem, Scratch, fit, scratch_for
from inkreel.actors.lib.tracing.rebuild.curves.partition import partitioned, sharpest_place
from inkreel.actors.lib.tracing.rebuild.curves.prices import price_of
from inkreel.actors.lib.tracing.rebuild.curves.segments import (
    SEGMENT,
    Points,
    around,
    arriving,
    leaving,
)

_LEAST_GAIN = 0.1  # a smaller one may be an accident of where the fit stopped, and could be undone for ever
_REPRICING = 4.0
_STEPS = 6
_WINDOW, _AT = 4, 2
_MOST_VISITS = 12  # for each segment
_EXACT_STIFFNESS = 30.0


def described(points: Points, reach_px: float) -> tuple[Array, Points]:
    """A closed path through a loop of points, and those points in the order to which the path refers."""
    start = sharpest_place(points.places)
    points = Points(*(np.concatenate([column[start:], column[:start]]) for column in points))
    return improved(partitioned(points, closed=True), points, reach_px), points


def improved(path: Array, points: Points, reach_px: float) -> Array:
    """The same loop at a price that no single edit lowers. Only segments that are not `settled` are tried."""
    room = np.empty(2 * len(path) + 16, SEGMENT)
    room[: len(path)] = path
    windows = np.empty((3, _WINDOW + 4), SEGMENT)
    count = _search(room, len(path), windows, Problem(*points, reach_px, 1.0), scratch_for(len(room)))
    return room[:count]


def refit(path: Array, points: Points, reach_px: float, steps: int = 2, exact: bool = False) -> float:
    """Moves the path's numbers, and returns its error. If `exact`, joins and headings hold to a hair."""
    problem = Problem(*points, reach_px, _EXACT_STIFFNESS if exact else 1.0)
    return _refit(path, problem, scratch_for(len(path)), steps)


@kernel
def _refit(path: Array, problem: Problem, scratch: Scratch, steps: int) -> float:
    return fit(path, True, problem, scratch, steps, math.inf)


@kernel
def _search(room: Array, count: int, windows: Array, problem: Problem, scratch: Scratch) -> int:
    fit(room[:count], True, problem, scratch, 4, math.inf)
    at = idle = 0
    for _ in range(_MOST_VISITS * (count + 2)):
        while room[at].settled and idle < count:
            at, idle = around(at + 1, count), idle + 1
        if idle >= count or count + 2 > len(room):
            break
        count, at = _visit(room, count, at, windows, problem, scratch)
        at, idle = around(at + 1, count), 0
    fit(room[:count], True, problem, scratch, 2, math.inf)
    return count


@helper
def _visit(room: Array, count: int, at: int, windows: Array, problem: Problem, scratch: Scratch) -> tuple[int, int]:
    """Returns the path's new count, and where the search has got to in it."""
    closed = count <= _WINDOW + 1  # so short a path is its own window
    size, inner = (count, 1) if closed else (_WINDOW + 1, _AT)
    original, trial, best = windows[0], windows[1], windows[2]
    first = around(at - inner, count)
    for index in range(size):
        original[index] = room[around(first + index, count)]
    if not closed:
        _hold_ends(room[:count], first, original[:size])
    lowest, best_size = math.inf, 0
    for edit in range(EDIT_COUNT):
        _copy(original, trial, size)
        edited = apply_edit(edit, trial, size, inner, problem)
        if edited == 0:
            continue
        if lowest == math.inf:
            error = fit(original[:size], closed, problem, scratch, 2, math.inf)
            lowest = error + price_of(original[:size], closed) - _LEAST_GAIN
        budget = lowest - price_of(trial[:edited], closed)
        error = fit(trial[:edited], closed, problem, scratch, _STEPS, budget) if budget > 0 else math.inf
        # The fit moves extremes and lengths, and so may lower the price a little.
        price = error + price_of(trial[:edited], closed) if error < budget + _REPRICING else math.inf
        if price < lowest:
            lowest, best_size = price, edited
            _copy(trial, best, edited)
    if best_size == 0:
        room[at].settled = True
        return count, at
    for index in range(best_size):
        best[index].settled = index == 0 and not closed and best[index].settled
    if closed:
        _copy(best, room, best_size)
        return best_size, inner
    best[0].heading = room[first].heading
    return _splice(room, count, first, best[: best_size - 1], scratch.backup), min(_AT, best_size - _WINDOW + 1)


@inlined
def _hold_ends(path: Array, first: int, window: Array) -> None:
    """Where the window joins the rest smoothly, it must go on doing so."""
    if window[0].smooth and math.isnan(window[0].heading):
        window[0].heading = arriving(path, around(first - 1, len(path)))
    if window[-1].smooth and math.isnan(window[-1].heading):
        window[-1].heading = leaving(path, around(first + _WINDOW, len(path)))


@helper
def _splice(room: Array, count: int, first: int, window: Array, spare: Array) -> int:
    """Puts the window in the place of the one from `first`, and turns the path so that it begins there."""
    rest = count - _WINDOW
    for index in range(rest):
        spare[index] = room[around(around(first + _WINDOW, count) + index, count)]
    _copy(window, room, len(window))
    _copy(spare, room[len(window) :], rest)
    return len(window) + rest


@helper
def _copy(source: Array, target: Array, count: int) -> None:
    for index in range(count):
        target[index] = source[index]
