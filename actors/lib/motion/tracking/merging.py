"""Lets figures from a neighbouring frame challenge a frame's own, and replace those that they explain."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.algebra import area_ratio, inverted, product
from inkreel.actors.lib.motion.bending import bent
from inkreel.actors.lib.motion.figures import Figure, Stack, Trail
from inkreel.actors.lib.motion.picture.cells import Cells, Frame, cells_of, order_of
from inkreel.actors.lib.motion.picture.edges import Reading, readings_of
from inkreel.actors.lib.motion.picture.verdicts import Reference, blame_of, peeled, pruned, reference_of
from inkreel.actors.lib.motion.tracking.matching import simplest_motion
from inkreel.actors.lib.motion.tuning import Precision

_MOST_RETRIALS, _SAFE_GUILT = 12, 0.7
_POLISHING_REACH_PX = 1.0
_WORTH_SHARE = 0.5  # of its own price, which is the error that a challenger may add along its edges
# A colour follows the source once it is off by these levels, and by this many more over the root of its pixels.
_RECOLORING_LEVELS, _RECOLORING_NOISE = 2.5, 60.0


class Challenger(NamedTuple):
    figure: Figure
    origin: Figure  # the same in the frame that it comes from


class Merged(NamedTuple):
    stack: Stack
    readings: list[Reading]


def surveyed(frame: Frame, stack: Stack) -> Merged:
    return Merged(stack, readings_of(cells_of(frame, stack), stack, np.arange(len(stack))))


def merged(
    frame: Frame, own: Merged, challengers: Sequence[Challenger], trails: Sequence[Trail], vacant: Sequence[int],
    precision: Precision,
) -> Merged:  # fmt: skip
    """`trails` is the neighbour's paint order, which is kept where it can be. Only `vacant` figures may be replaced."""
    if not challengers:
        return own
    trial = _Trial(frame, own.stack, [each.figure for each in challengers], trails, vacant, precision)
    order = trial.arranged()
    is_right = trial.is_right(order)
    order = trial.without_idle(order) if is_right else order
    measured = readings_of(trial.cells, trial.figures, order, 0 if is_right else len(own.stack))
    readings = dict(zip(order.tolist(), measured, strict=True))
    polished = [
        _polished(each, readings[number]) if number in readings else each.figure
        for number, each in enumerate(challengers, len(own.stack))
    ]
    if is_right:  # polishing only moves them closer
        figures = own.stack + polished
        return Merged([figures[number] for number in readings], measured)
    trial = _Trial(frame, own.stack, polished, trails, vacant, precision)
    settled = trial.settled()
    if settled is None:
        return own
    return Merged([trial.figures[number] for number in settled], readings_of(trial.cells, trial.figures, settled))


def replaced(frame: Frame, stack: Stack, figure: Figure, vacant: Sequence[int], precision: Precision) -> Stack | None:
    """With this figure, just as it is, at the first vacant place, and the others empty. None if that is worse."""
    figures = [*stack, figure]
    cells = cells_of(frame, figures)
    reference = reference_of(cells, figures, len(stack), precision.checking)
    order = [len(stack) if at == vacant[0] else at for at in range(len(stack)) if at not in vacant[1:]]
    harm, loss, _ = blame_of(cells, reference, order_of(order))
    return [figures[number] for number in order] if harm.sum() + loss.sum() <= reference.limits[-1] else None


def tidied(figure: Figure, reading: Reading) -> Figure:
    """With its nodes moved to where the source has its edges."""
    return figure.reshaped(bent(figure.placed, reading.edges, _POLISHING_REACH_PX))


def _polished(challenger: Challenger, reading: Reading) -> Figure:
    figure, origin = challenger
    if figure.outline is not origin.outline:
        figure = tidied(figure, reading)
    elif len(reading.edges):
        motion, radius = product(figure.pose, inverted(origin.pose)), math.sqrt(origin.moments.spread) + 0.5
        simplest = simplest_motion(reading.edges, motion, inverted(motion), origin.moments.centre, radius)
        if simplest is None:
            figure = origin
        elif area_ratio(simplest) > 0.05:
            figure = origin.moved(simplest)
    noticeable = _RECOLORING_LEVELS + _RECOLORING_NOISE / math.sqrt(reading.tone_weight)
    is_recolored = not origin.shading and math.dist(reading.tone.tolist(), origin.tone.tolist()) > noticeable
    tone = reading.tone if is_recolored else origin.tone
    return figure if figure.tone is tone else figure.repainted(tone)


class _Trial:
    """Figures are numbered with the frame's own first, and the challengers after them."""

    def __init__(
        self, frame: Frame, own: Stack, challengers: Stack, trails: Sequence[Trail], vacant: Sequence[int],
        precision: Precision,
    ) -> None:  # fmt: skip
        self.figures = own + challengers
        self.cells: Cells = cells_of(frame, self.figures)
        self._own = len(own)
        self._reference: Reference = reference_of(self.cells, self.figures, len(own), precision.tracking)
        numbers = {figure.trail: number for number, figure in enumerate(self.figures)}
        self._preferred = [numbers[trail] for trail in reversed(trails) if trail in numbers]
        self._worths = np.array([figure.size_bytes for figure in self.figures]) * precision.byte_price * _WORTH_SHARE
        self._prices = np.full(len(self.figures), -1.0)
        self._prices[list(vacant)] = math.inf

    def arranged(self) -> Array:
        """With the challengers in, and the figures that they cover out."""
        order = peeled(self.cells, self._reference, order_of(self._preferred), np.arange(self._own)[::-1].copy())
        return pruned(self.cells, self._reference, order, self._prices)

    def is_right(self, order: Array) -> bool:
        """Whether there is nothing that a second trial, with polished challengers, might mend."""
        guilt, missed = self._faults(order)
        return bool(guilt.max(initial=0) < _SAFE_GUILT and not len(missed) and (order >= self._own).sum() == len(guilt))

    def settled(self) -> Array | None:
        """Challengers that do harm are banned, and figures that are missed are kept, until the picture is right."""
        for _ in range(_MOST_RETRIALS):
            order = self.arranged()
            guilt, missed = self._faults(order)
            if guilt.max(initial=0) > 1:
                # A gross misfit also makes its neighbours look bad, so they get another chance without it.
                banned = set((np.flatnonzero(guilt > max(1, guilt.max() / 8)) + self._own).tolist())
                self._preferred = [number for number in self._preferred if number not in banned]
            elif len(missed):
                self._prices[missed] = -1
                self._preferred = [*missed[::-1].tolist(), *self._preferred]
            else:
                return self.without_idle(order)
        return None

    def without_idle(self, order: Array) -> Array:
        """Without the challengers that add nothing to the picture."""
        prices = np.where(np.arange(len(self.figures)) < self._own, -1.0, self._reference.limits / 2)
        return pruned(self.cells, self._reference, order, prices)

    def _faults(self, order: Array) -> tuple[Array, Array]:
        """Each challenger's harm as a share of what it may do, and the replaced figures that are missed."""
        (harm, loss, added), limits = blame_of(self.cells, self._reference, order), self._reference.limits
        guilt = np.maximum(harm / limits, added / self._worths)[self._own :]
        return guilt, np.flatnonzero((loss > limits) & (self._prices >= 0))
