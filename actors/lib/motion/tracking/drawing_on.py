"""Finds lines that draw themselves or are wiped away, and makes each one trimmed stroke."""

import math

import numpy as np

from inkreel.actors.lib.motion.algebra import IDENTITY
from inkreel.actors.lib.motion.figures import STROKED, Figure, Stack, Trail, overlap, stroked
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.motion.strokes import Line, Stretch, line_of
from inkreel.actors.lib.motion.tracking.merging import replaced
from inkreel.actors.lib.motion.tuning import Precision

_LIKE_LEVELS = 45.0
_LEAST_THINNESS = 0.3  # the mean squared distance from the centre, over the area. A disc has 0.16.
_LEAST_GROWTH = 0.1  # of its length, and over at least so many moments
_LEAST_MOMENTS = 3


def find_strokes(source: Source, stacks: list[Stack], precision: Precision) -> None:
    """Changes the stacks in place. A line is taken from a moment at which it is longest."""
    tried: set[Trail] = set()
    for moments, step in ((range(len(stacks) - 1, 0, -1), -1), (range(len(stacks) - 1), 1)):
        for moment in moments:
            source.check()
            for figure in stacks[moment]:
                if (
                    figure.trail not in tried
                    and _shrinks_into(figure, stacks[moment + step])
                    and figure in stacks[moment]
                ):
                    tried.add(figure.trail)
                    _follow(source, stacks, moment, figure, precision)


def _shrinks_into(figure: Figure, neighbour: Stack) -> bool:
    own = figure.moments
    if figure.stretch or figure.shading or own.spread < _LEAST_THINNESS * own.area:
        return False
    if any(other.trail == figure.trail for other in neighbour):
        return False
    return any(
        _is_like(figure, other) and other.moments.area < own.area and _lies_in(other, figure) for other in neighbour
    )


def _is_like(a: Figure, b: Figure) -> bool:
    return not b.stretch and overlap(a, b) and math.dist(a.tone.tolist(), b.tone.tolist()) < _LIKE_LEVELS


def _lies_in(inner: Figure, outer: Figure) -> bool:
    return bool(((np.subtract(inner.moments.box, outer.moments.box)) * (1, 1, -1, -1)).min() > -1)


def _follow(source: Source, stacks: list[Stack], seed: int, figure: Figure, precision: Precision) -> None:
    line = line_of(figure.polygon)
    if line is None:
        return
    whole = stroked(Figure((*figure.trail, STROKED), figure.outline, IDENTITY, figure.tone), Stretch(line, 0, 1))
    found: dict[int, tuple[Stretch, list[int]]] = {}
    for moments in (range(seed, len(stacks)), range(seed - 1, -1, -1)):
        for moment in moments:
            if not (shown := _stretch_in(stacks[moment], whole, line)):
                break
            found[moment] = shown
    lengths = {stretch.end - stretch.start for stretch, _ in found.values()}
    if len(lengths) < _LEAST_MOMENTS or max(lengths) - min(lengths) < _LEAST_GROWTH:
        return
    changed: dict[int, Stack] = {}
    for moments in (range(seed, max(found) + 1), range(seed - 1, min(found) - 1, -1)):
        for moment in moments:
            stretch, vacant = found[moment]
            challenger = whole if stretch[1:] == (0, 1) else stroked(whole, stretch)
            if not (stack := replaced(source.frame(moment), stacks[moment], challenger, vacant, precision)):
                break
            changed[moment] = stack
    if len({found[moment][0][1:] for moment in changed}) >= _LEAST_MOMENTS:
        for moment, stack in changed.items():
            stacks[moment] = stack


def _stretch_in(stack: Stack, whole: Figure, line: Line) -> tuple[Stretch, list[int]] | None:
    """How much of the line a stack shows, and with which figures."""
    stretches = {}
    for place, figure in enumerate(stack):
        if _is_like(whole, figure) and _lies_in(figure, whole):
            sides = figure.polygon.sides
            if stretch := line.covering(sides[:, 0] + 1j * sides[:, 1]):
                stretches[place] = stretch
    if not stretches:
        return None
    start, end = min(each.start for each in stretches.values()), max(each.end for each in stretches.values())
    return Stretch(line, start, end), list(stretches)
