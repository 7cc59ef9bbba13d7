"""Turns counters into holes.

The tracer paints the counter of an A in the background's colour. Once the two have been seen to move as one, the
counter is cut out, so that whatever passes behind the letter shows through it.
"""

import math
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.motion.algebra import inverted, product
from inkreel.actors.lib.motion.figures import PUNCHED, Figure, Stack, Trail
from inkreel.actors.lib.motion.outlines import with_hole
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.motion.tracking.merging import replaced
from inkreel.actors.lib.motion.trails import by_trail
from inkreel.actors.lib.motion.tuning import Precision

_SAME_LEVELS, _SAME_PX = 10.0, 0.7
_LEAST_MOMENTS, _LEAST_LIFE_SHARE = 4, 0.3  # of its host's life, for which a counter must keep its place in it
_MOST_SEGMENTS = 60  # a figure is kept or lost as a whole, so an intricate one is better off with counters on top


def punch_holes(source: Source, stacks: list[Stack], precision: Precision) -> list[Trail]:
    """Puts each host with its holes into one of the stacks, as a new trail. Returns those."""
    trails = by_trail(stacks)
    counters: dict[Trail, dict[Trail, list[int]]] = defaultdict(dict)
    for trail, figures in trails.items():
        middle = list(figures)[len(figures) // 2]
        if len(figures) >= _LEAST_MOMENTS and (around := _host(figures[middle], stacks[middle])):
            together = _moments_in_place(figures, trails[around.trail], middle)
            if len(together) >= _LEAST_MOMENTS:
                counters[around.trail][trail] = together
    punched = []
    for host, holes in counters.items():
        votes = Counter[int]()
        for together in holes.values():
            votes.update(dict.fromkeys(together, len(together)))
        best = sorted(moment for moment, count in votes.items() if count == max(votes.values()))
        moment = best[len(best) // 2]
        present = {hole for hole, together in holes.items() if moment in together}
        is_lasting = len(votes) >= _LEAST_LIFE_SHARE * len(trails[host])
        if is_lasting and (made := _punch(source, stacks, moment, host, present, precision)):
            punched.append(made)
    return punched


def _host(counter: Figure, stack: Stack) -> Figure | None:
    """The figure around it, if the one around that has the counter's colour."""
    around = [figure for figure in stack[: stack.index(counter)] if _encloses(figure, counter)]
    if counter.shading or len(around) < 2 or len(list(counter.outline.loops())) > 1:
        return None
    behind = [figure for figure in around[:-1] if _encloses(figure, around[-1])]
    is_counter = behind and math.dist(behind[-1].tone.tolist(), counter.tone.tolist()) < _SAME_LEVELS
    return around[-1] if is_counter else None


def _encloses(outer: Figure, inner: Figure) -> bool:
    a, b = outer.moments.box, inner.moments.box
    return a[0] <= b[0] and a[1] <= b[1] and a[2] >= b[2] and a[3] >= b[3]


def _moments_in_place(counter: dict[int, Figure], host: dict[int, Figure], reference: int) -> list[int]:
    moments = [moment for moment in counter if moment in host]
    poses, host_poses = (np.array([figures[moment].pose for moment in moments]) for figures in (counter, host))
    relative, nodes = product(inverted(host_poses), poses), counter[reference].outline.controls[::3]
    expected = affine.applied(relative[moments.index(reference)], nodes)
    return [
        moment
        for moment, matrix in zip(moments, relative, strict=True)
        if np.abs(affine.applied(matrix, nodes) - expected).max() < _SAME_PX
    ]


def _punch(
    source: Source, stacks: list[Stack], moment: int, host: Trail, holes: set[Trail], precision: Precision
) -> Trail | None:
    stack = stacks[moment]
    places = {figure.trail: place for place, figure in enumerate(stack)}
    if not places.keys() >= {host, *holes}:
        return None
    outline = stack[places[host]].placed
    for hole in sorted(holes):
        outline = with_hole(outline, stack[places[hole]].placed)
    figure = replace(stack[places[host]].reshaped(outline), trail=(*host, PUNCHED))
    vacant = [places[trail] for trail in (host, *sorted(holes))]
    if len(outline.ends) > _MOST_SEGMENTS or not (
        result := replaced(source.frame(moment), stack, figure, vacant, precision)
    ):
        return None
    stacks[moment] = result
    return figure.trail
