"""A clip's figures by trail."""

from collections import Counter, defaultdict
from dataclasses import replace

from inkreel.actors.lib.motion.figures import Figure, Stack, Trail
from inkreel.actors.lib.motion.tuning import K


def by_trail(stacks: list[Stack]) -> dict[Trail, dict[int, Figure]]:
    """Each trail's figures by moment."""
    trails: dict[Trail, dict[int, Figure]] = defaultdict(dict)
    for moment, stack in enumerate(stacks):
        for figure in stack:
            trails[figure.trail][moment] = figure
    return dict(trails)


def is_rigid(figures: dict[int, Figure]) -> bool:
    return len({id(figure.outline) for figure in figures.values()}) == 1


def with_morphs_apart(stacks: list[Stack]) -> list[Stack]:
    """Where a trail keeps its outline for long and then changes it, the changing part becomes a trail of its own."""
    lives = Counter(id(figure.outline) for stack in stacks for figure in stack)
    lasting = {figure.trail for stack in stacks for figure in stack if lives[id(figure.outline)] >= K["apart"]}

    def renamed(figure: Figure) -> Figure:
        is_changing = figure.trail in lasting and lives[id(figure.outline)] < K["apart"]
        return replace(figure, trail=(figure.trail[0], -1 - figure.trail[1])) if is_changing else figure

    return [list(map(renamed, stack)) for stack in stacks]
