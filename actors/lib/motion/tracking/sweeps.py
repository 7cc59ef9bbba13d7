"""Carries figures through the clip, from each frame into the next.

The first sweep runs forwards. The second runs backwards, so that an object that came into view bit by bit is replaced
by its whole self. Both keep outlines rigid. The third lets nodes move, to join up what is still short-lived.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from inkreel.actors.lib.motion.algebra import inverted, product
from inkreel.actors.lib.motion.figures import Figure, Stack, Trail, overlap
from inkreel.actors.lib.motion.picture.cells import Frame
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.motion.tracking.aligning import Aligner, Guess, Seen
from inkreel.actors.lib.motion.tracking.matching import targets_of
from inkreel.actors.lib.motion.tracking.merging import Challenger, Merged, merged, surveyed, tidied
from inkreel.actors.lib.motion.trails import with_morphs_apart
from inkreel.actors.lib.motion.tuning import K, Precision

_NEARBY_PX = 60.0  # a figure is only carried towards one that it could replace
_MOST_REMEMBERED, _LEAST_REMEMBERED_FRAMES = 24, 4


def tracked(source: Source, traced: list[Stack], precision: Precision) -> list[Stack]:
    sweeps, forwards = _Sweeps(source, list(traced), precision), range(len(traced))
    sweeps.sweep(forwards, lambda figure: True, is_first=True)
    sweeps.sweep(forwards[::-1], lambda figure: True)
    lives = Counter(figure.trail for stack in sweeps.stacks for figure in stack)
    sweeps.sweep(forwards, lambda figure: lives[figure.trail] < K["life"], may_bend=True)
    return with_morphs_apart(sweeps.stacks)


@dataclass
class _Sweeps:
    source: Source
    stacks: list[Stack]
    precision: Precision

    def sweep(
        self, indices: range, is_replaceable: Callable[[Figure], bool], is_first: bool = False, may_bend: bool = False
    ) -> None:
        seen: dict[Trail, Seen] = {}
        away: dict[Trail, Seen] = {}
        for index in indices:
            frame = self.source.frame(index)
            result = own = surveyed(frame, self.stacks[index])
            vacant = [at for at, figure in enumerate(own.stack) if figure.trail not in seen and is_replaceable(figure)]
            if vacant and seen:
                is_cut = max(index, index - indices.step) in self.source.timing.cuts
                challengers = _challengers(frame, own, vacant, seen, list(away.values()), is_cut, may_bend)
                if challengers:
                    result = merged(frame, own, challengers, [*seen, *away], vacant, self.precision)
            if is_first:
                result = _with_new_figures_tidied(frame, result, index)
            self.stacks[index], before, seen = result.stack, seen, _seen(result, seen)
            for trail in [trail for trail in away if trail in seen]:
                del away[trail]
            for trail, last in before.items():
                if trail not in seen and is_first and index - trail[0] >= _LEAST_REMEMBERED_FRAMES:
                    away[trail] = last._replace(edges=last.edges.copy(), motion=None)
                if trail not in seen or seen[trail].figure is not last.figure:
                    last.figure.forget()
            away = dict(list(away.items())[-_MOST_REMEMBERED:])


def _challengers(
    frame: Frame, own: Merged, vacant: Sequence[int], seen: dict[Trail, Seen], away: Sequence[Seen], is_cut: bool,
    may_bend: bool,
) -> list[Challenger]:  # fmt: skip
    present = {figure.trail for figure in own.stack}
    absent = [
        each
        for trail, each in seen.items()
        if trail not in present and any(overlap(each.figure, own.stack[at], _NEARBY_PX) for at in vacant)
    ]
    if not absent and not away:
        return []
    height, width = frame.pixels.shape
    aligner = Aligner(own.stack, targets_of([reading.edges for reading in own.readings], width, height), vacant)
    guesses = aligner.followed(absent, is_cut)
    figures = [
        aligner.bent(each, guess) if may_bend and not is_cut and len(each.edges) else _guessed(each, guess)
        for each, guess in zip(absent, guesses, strict=True)
    ]
    figures += [_guessed(each, aligner.recognised(each)) for each in away]
    return [Challenger(figure, each.figure) for figure, each in zip(figures, [*absent, *away], strict=True) if figure]


def _guessed(seen: Seen, guess: Guess | None) -> Figure | None:
    if guess is None:
        return None
    figure = seen.figure.moved(guess.motion) if len(seen.edges) else seen.figure
    return figure.repainted(figure.tone + guess.tint) if guess.tint.any() else figure


def _with_new_figures_tidied(frame: Frame, result: Merged, index: int) -> Merged:
    if all(figure.trail[0] != index for figure in result.stack):
        return result
    pairs = zip(*result, strict=True)
    return surveyed(
        frame, [tidied(figure, reading) if figure.trail[0] == index else figure for figure, reading in pairs]
    )


def _seen(result: Merged, before: dict[Trail, Seen]) -> dict[Trail, Seen]:
    seen = {}
    for figure, reading in zip(*result, strict=True):
        last = before.get(figure.trail)
        has_moved = last and last.figure.pose is not figure.pose
        motion = product(figure.pose, inverted(last.figure.pose)) if last and has_moved else None
        seen[figure.trail] = Seen(figure, reading.edges, motion)
    return seen
