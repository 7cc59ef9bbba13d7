"""Which figures belong in a picture, and in what order.

A stack is held against a reference stack, which is known to be good enough. In each cell it may be as wrong as the
reference, or as wrong as an edge that is a fraction of a pixel out of place. What exceeds that is its *excess*, in
squared levels times pixels.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, kernel
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.motion.figures import Figure
from inkreel.actors.lib.motion.picture.cells import (
    CLEAR,
    LENGTH,
    NOT_PAINTED,
    Cells,
    contrast_of,
    fragments_of,
    inner,
    opacity_of,
    paint,
)
from inkreel.actors.lib.motion.picture.spans import LEFT, ROW
from inkreel.actors.lib.motion.tuning import Allowance
from inkreel.actors.lib.tracing.tones import Tone, minus, plus_scaled, put_tone, tone_at, tone_of

_REFERENCE_MARGIN = 1.2
_LEAST_SHARE = 0.02  # of a cell
_LIKE_LEVELS = 20.0
_WIDEST_CONTRAST = 330.0  # what may yet be painted beneath a partly covered cell can change it by about this much
_ORDERING_LENIENCE = 1.5  # poses are rough when the order is chosen, and a wrong order is far more wrong than that


class Reference(NamedTuple):
    allowance: Allowance
    limits: Array  # by figure: the excess that it may cause
    errors: Array  # by cell: the reference's squared error
    allowed: Array  # by cell, as a distance between tones; negative until it is first needed
    tops: Array  # by cell: the reference's topmost fragment, or -1
    next_down: Array  # by fragment of the reference
    shares: Array  # by fragment of the reference: how much of its cell it makes up


def reference_of(cells: Cells, figures: Sequence[Figure], count: int, allowance: Allowance) -> Reference:
    """The reference is the first `count` figures, in order."""
    paint(cells, np.arange(count))
    limits = allowance.excess_a_byte * np.array([figure.size_bytes for figure in figures], np.float64)
    own, (errors, allowed) = cells.firsts[count], np.full((2, len(cells.open)), -1, np.float32)
    tops, next_down = np.full(len(errors), -1, np.int32), np.empty(own, np.int32)
    _study(cells, errors, tops, next_down)
    return Reference(allowance, limits, errors, allowed, tops, next_down, cells.visible[:own] * cells.coverage[:own])


@kernel
def _study(cells: Cells, errors: Array, tops: Array, next_down: Array) -> None:
    for cell in range(len(errors)):
        miss = minus(tone_at(cells.source, cell), tone_at(cells.shown, cell))
        errors[cell] = inner(miss, miss)
    for fragment in range(len(next_down)):
        next_down[fragment], tops[cells.cell[fragment]] = tops[cells.cell[fragment]], fragment


@helper
def _allowed(cells: Cells, reference: Reference, cell: int) -> float:
    if reference.allowed[cell] < 0:
        pixels, y, x = cells.pixels, cells.runs[cell, ROW], cells.runs[cell, LEFT] + cells.runs[cell, LENGTH] // 2
        middle, steepest = tone_of(pixels[y, x]), f32(0)
        for dx, dy in ((1, 0), (0, 1)):
            before = tone_of(pixels[max(y - dy, 0), max(x - dx, 0)])
            after = tone_of(pixels[min(y + dy, pixels.shape[0] - 1), min(x + dx, pixels.shape[1] - 1)])
            for step in (minus(before, after), minus(before, middle), minus(after, middle)):
                steepest = max(steepest, inner(step, step))
        levels, edge_px, _ = reference.allowance
        as_reference = _REFERENCE_MARGIN * math.sqrt(reference.errors[cell])
        reference.allowed[cell] = levels + max(as_reference, edge_px * math.sqrt(steepest))
    allowed: float = reference.allowed[cell]
    return allowed


@inlined
def _excess(cells: Cells, reference: Reference, cell: int, miss: Tone) -> float:
    error = inner(miss, miss)
    if error <= reference.allowance.levels**2:
        return 0.0
    excess: float = max(0.0, math.sqrt(error) - _allowed(cells, reference, cell)) ** 2 * cells.runs[cell, LENGTH]
    return excess


def peeled(cells: Cells, reference: Reference, preferred: Array, reserves: Array) -> Array:
    """Finds an order from the top down. Next comes the first of `preferred` that hides nothing that should show.

    When there is none, the next of `reserves` is taken, which is the reference from the top down. Preferred figures
    that fit nowhere are left out.
    """
    count = len(cells.firsts) - 1
    order, cells.painted[:] = np.empty(count, np.int64), NOT_PAINTED
    taken = _peel(cells, reference, preferred, reserves, np.zeros(count, bool), np.full(count, -1, np.int64), order)
    return order[:taken][::-1].copy()


@kernel
def _peel(
    cells: Cells, reference: Reference, preferred: Array, reserves: Array, is_taken: Array, blocked: Array, order: Array
) -> int:
    """`shown` holds what the figures taken so far add up to. `blocked` is the cell at which each figure last failed."""
    for cell in range(len(cells.open)):
        cells.open[cell] = 1
        put_tone(cells.shown, cell, CLEAR)
    count = reserve = 0
    while True:
        chosen = -1
        for figure in preferred:
            if not is_taken[figure] and _fits_next(cells, reference, figure, blocked):
                chosen = figure
                break
        while chosen < 0 and reserve < len(reserves):
            chosen, reserve = -1 if is_taken[reserves[reserve]] else reserves[reserve], reserve + 1
        if chosen < 0:
            return count
        is_taken[chosen], order[count], count = True, chosen, count + 1
        for fragment in fragments_of(cells, chosen):
            cell, tone = cells.cell[fragment], tone_at(cells.paint, fragment)
            share = cells.open[cell] * cells.coverage[fragment]
            put_tone(cells.shown, cell, plus_scaled(tone_at(cells.shown, cell), tone, share))
            cells.open[cell] -= share * opacity_of(tone)


@helper
def _fits_next(cells: Cells, reference: Reference, figure: int, blocked: Array) -> bool:
    """The search starts where it last failed, since what was in the way is most likely still there."""
    first, end = cells.firsts[figure], cells.firsts[figure + 1]
    start, total = max(first, blocked[figure]), 0.0
    for step in range(end - first):
        fragment = start + step if start + step < end else start + step - (end - first)
        cell, tone = cells.cell[fragment], tone_at(cells.paint, fragment)
        share = cells.open[cell] * cells.coverage[fragment] * opacity_of(tone)
        if share < 0.5:
            continue
        filled = plus_scaled(tone_at(cells.shown, cell), tone, cells.open[cell] / opacity_of(tone))
        miss = minus(tone_at(cells.source, cell), filled)
        error = math.sqrt(inner(miss, miss)) - (cells.open[cell] - share) * _WIDEST_CONTRAST
        if error > reference.allowance.levels:
            beyond = error - _ORDERING_LENIENCE * _allowed(cells, reference, cell)
            if beyond > 0:
                blocked[figure] = fragment if total == 0 else blocked[figure]
                total += beyond**2 * cells.runs[cell, LENGTH]
                if total > _ORDERING_LENIENCE**2 * reference.limits[figure]:
                    return False
    return True


def pruned(cells: Cells, reference: Reference, order: Array, prices: Array) -> Array:
    """Without the figures that are not missed, tried from the bottom up.

    A figure goes if that adds no excess, and less squared error than its price. One with a negative price stays.
    """
    paint(cells, order)
    kept = np.empty_like(order)
    count = _prune(cells, reference, order, prices, np.zeros_like(cells.shown), kept)
    if count < len(order):
        cells.painted[:] = NOT_PAINTED
    return kept[:count]


@kernel
def _prune(cells: Cells, reference: Reference, order: Array, prices: Array, beneath: Array, kept: Array) -> int:
    count = 0
    for figure in order:
        is_needed = prices[figure] < 0 or _is_missed(cells, reference, figure, prices[figure], beneath)
        for fragment in fragments_of(cells, figure):
            cell, coverage = cells.cell[fragment], cells.coverage[fragment]
            added = contrast_of(tone_at(cells.paint, fragment), tone_at(beneath, cell))
            if is_needed:
                put_tone(beneath, cell, plus_scaled(tone_at(beneath, cell), added, coverage))
            else:
                put_tone(
                    cells.shown,
                    cell,
                    plus_scaled(tone_at(cells.shown, cell), added, -coverage * cells.visible[fragment]),
                )
        kept[count], count = figure, count + is_needed
    return count


@helper
def _is_missed(cells: Cells, reference: Reference, figure: int, price: float, beneath: Array) -> bool:
    excess = error = 0.0
    for fragment in fragments_of(cells, figure):
        cell, share = cells.cell[fragment], cells.coverage[fragment] * cells.visible[fragment]
        if share > 0:
            miss = minus(tone_at(cells.source, cell), tone_at(cells.shown, cell))
            without = plus_scaled(miss, contrast_of(tone_at(cells.paint, fragment), tone_at(beneath, cell)), share)
            error += (inner(without, without) - inner(miss, miss)) * cells.runs[cell, LENGTH]
            excess += max(0.0, _excess(cells, reference, cell, without) - _excess(cells, reference, cell, miss))
            if excess > reference.limits[figure]:
                return True
    return error > price


class Blame(NamedTuple):
    """By figure."""

    harm: Array  # the excess that it causes by being in the stack
    loss: Array  # the excess in cells that lack its paint, where the reference shows it
    added: Array  # how much more squared error than the reference there is along its edges


def blame_of(cells: Cells, reference: Reference, order: Array) -> Blame:
    paint(cells, order)
    is_present = np.zeros(len(cells.firsts) - 1, bool)
    is_present[order] = True
    blame = Blame(*np.zeros((3, len(is_present))))
    _blame(cells, reference, is_present, blame)
    return blame


@kernel
def _blame(cells: Cells, reference: Reference, is_present: Array, blame: Blame) -> None:
    for figure in range(len(is_present)):
        if is_present[figure] and cells.firsts[figure] >= len(reference.shares):
            blame.harm[figure], blame.added[figure] = _harm(cells, reference, figure)
        elif not is_present[figure] and cells.firsts[figure] < len(reference.shares):
            blame.loss[figure] = _loss(cells, reference, figure)


@helper
def _harm(cells: Cells, reference: Reference, figure: int) -> tuple[float, float]:
    """A figure is blamed only where it covers more than its like in the reference, and not for gaps above it."""
    harm = added = 0.0
    for fragment in fragments_of(cells, figure):
        cell, coverage, tone = cells.cell[fragment], cells.coverage[fragment], tone_at(cells.paint, fragment)
        if coverage * cells.visible[fragment] < _LEAST_SHARE:
            continue
        miss = minus(tone_at(cells.source, cell), tone_at(cells.shown, cell))
        if coverage < 1:
            added += (inner(miss, miss) - reference.errors[cell]) * cells.runs[cell, LENGTH]
        excess = _excess(cells, reference, cell, miss)
        if excess > 0 and inner(miss, contrast_of(tone, tone_at(cells.under, fragment))) < 0:
            other = reference.tops[cell]
            while other >= 0:
                step = minus(tone, tone_at(cells.paint, other))
                coverage -= cells.coverage[other] * (inner(step, step) < _LIKE_LEVELS**2)
                other = reference.next_down[other]
            harm += excess * clamp(4 * coverage * cells.visible[fragment], 0.0, 1.0)
    return harm, added


@helper
def _loss(cells: Cells, reference: Reference, figure: int) -> float:
    loss = 0.0
    for fragment in fragments_of(cells, figure):
        cell, share = cells.cell[fragment], reference.shares[fragment]
        if share >= _LEAST_SHARE:
            shown = tone_at(cells.shown, cell)
            miss = minus(tone_at(cells.source, cell), shown)
            excess = _excess(cells, reference, cell, miss)
            if excess > 0 and inner(miss, contrast_of(tone_at(cells.paint, fragment), shown)) > 0:
                loss += excess * min(1.0, 2 * share)
    return loss


def coverings(cells: Cells, order: Array, least_error: float) -> Array:
    """Rows of an upper and a lower figure that may not change places, since the lower would wrongly show."""
    paint(cells, order)
    count = len(cells.firsts) - 1
    errors = np.zeros((count, count), np.float32)
    _weigh_coverings(
        cells, order, np.full(len(cells.open), -1, np.int64), np.empty((len(cells.cell), 2), np.int64), errors
    )
    return np.argwhere(errors > least_error)


@kernel
def _weigh_coverings(cells: Cells, order: Array, tops: Array, links: Array, errors: Array) -> None:
    """Each cell's fragments are chained from the top down, by `links` of the next fragment and the own figure."""
    for figure in order:
        for fragment in fragments_of(cells, figure):
            cell, share = cells.cell[fragment], cells.coverage[fragment] * cells.visible[fragment]
            lower = tops[cell]
            links[fragment, 0], links[fragment, 1], tops[cell] = lower, figure, fragment
            while lower >= 0 and share > _LEAST_SHARE:
                miss = minus(tone_at(cells.source, cell), tone_at(cells.shown, cell))
                step = minus(tone_at(cells.paint, fragment), tone_at(cells.paint, lower))
                swapped = plus_scaled(miss, step, share * cells.coverage[lower])
                error = (inner(swapped, swapped) - inner(miss, miss)) * cells.runs[cell, LENGTH]
                errors[figure, links[lower, 1]] += error
                lower = links[lower, 0]
