"""A clip's figures by trail."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from inkreel.actors.lib.motion.figures import MORPHING, Figure, Stack, Trail
from inkreel.actors.lib.motion.outlines import bulges_of, curved

LASTING_MOMENTS = 16  # an outline that is rigid for so long is not made part of a morph
_STRAIGHT_PX = 0.25  # a segment whose handles never stray further from its chord is a line


def by_trail(stacks: list[Stack]) -> dict[Trail, dict[int, Figure]]:
    """Each trail's figures by moment."""
    trails: dict[Trail, dict[int, Figure]] = defaultdict(dict)
    for moment, stack in enumerate(stacks):
        for figure in stack:
            trails[figure.trail][moment] = figure
    return dict(trails)


def is_rigid(figures: dict[int, Figure]) -> bool:
    return len({id(figure.outline) for figure in figures.values()}) == 1 and not next(iter(figures.values())).stretch


def with_morphs_apart(stacks: list[Stack]) -> list[Stack]:
    """Where a trail keeps its outline for long and then changes it, the changing part becomes a trail of its own."""
    lives = Counter(id(figure.outline) for stack in stacks for figure in stack)
    lasting = {figure.trail for stack in stacks for figure in stack if lives[id(figure.outline)] >= LASTING_MOMENTS}

    def renamed(figure: Figure) -> Figure:
        is_changing = not figure.stretch and figure.trail in lasting and lives[id(figure.outline)] < LASTING_MOMENTS
        return replace(figure, trail=(*figure.trail, MORPHING)) if is_changing else figure

    stacks = [list(map(renamed, stack)) for stack in stacks]
    trails = {trail: _with_common_lines(figures) for trail, figures in by_trail(stacks).items()}
    return [[trails[figure.trail][moment] for figure in stack] for moment, stack in enumerate(stacks)]


def _with_common_lines(figures: dict[int, Figure]) -> dict[int, Figure]:
    """Keyframes of one path must agree on which of its segments are straight."""
    if is_rigid(figures) or next(iter(figures.values())).stretch:
        return figures
    straight = np.max([bulges_of(figure.placed) for figure in figures.values()], axis=0) < _STRAIGHT_PX
    return {
        moment: replace(figure, outline=curved(figure.outline)._replace(straight=straight))
        for moment, figure in figures.items()
    }
