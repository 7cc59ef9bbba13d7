"""Carries figures through the clip, from each frame into the next.

The first sweep runs forwards. The second runs backwards, so that an object that came into view bit by bit is replaced
by its whole self. Both keep outlines rigid. Figures that then get holes are carried both ways, and a last sweep lets
nodes move, to join up what is still short-lived.
"""

from collections import Counter
from collections.abc import Sequence

from inkreel.actors.lib.motion.algebra import IDENTITY, inverted, product
from inkreel.actors.lib.motion.figures import STROKED, Figure, Stack, Trail, overlap
from inkreel.actors.lib.motion.progress import Stage
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.motion.tracking.aligning import Aligner, Guess, Seen
from inkreel.actors.lib.motion.tracking.drawing_on import find_strokes
from inkreel.actors.lib.motion.tracking.holes import punch_holes
from inkreel.actors.lib.motion.tracking.matching import targets_of
from inkreel.actors.lib.motion.tracking.merging import Challenger, Merged, merged, surveyed
from inkreel.actors.lib.motion.tracking.newcomers import readied
from inkreel.actors.lib.motion.trails import LASTING_MOMENTS, with_morphs_apart
from inkreel.actors.lib.motion.tuning import Precision

_NEARBY_PX = 60.0  # a figure is only carried towards one that it could replace
_MOST_REMEMBERED, _LEAST_REMEMBERED_MOMENTS = 24, 4


def carried_into(source: Source, moment: int, precision: Precision) -> Stack:
    """A moment's tracing, with whatever the tracing of the moment before explains replaced."""
    stacks = [source.traced(each) if each in (moment - 1, moment) else [] for each in range(moment + 1)]
    _Sweep(source, stacks, precision).run(range(moment - 1, moment + 1))
    return stacks[moment]


def tracked(source: Source, traced: list[Stack], precision: Precision) -> list[Stack]:
    stacks, forwards = list(traced), range(len(traced))
    source.meter.begin(Stage.FORWARDS)
    _Sweep(source, stacks, precision, is_first=True).run(forwards)
    source.meter.begin(Stage.BACKWARDS)
    _Sweep(source, stacks, precision).run(forwards[::-1])
    punched = punch_holes(source, stacks, precision)
    for moments in (forwards, forwards[::-1]) if punched else ():
        _Sweep(source, stacks, precision, frozenset(punched), only=frozenset(punched)).run(moments)
    find_strokes(source, stacks, precision)
    lives = Counter(figure.trail for stack in stacks for figure in stack)
    lasting = frozenset(trail for trail, life in lives.items() if life >= LASTING_MOMENTS or STROKED in trail[2:])
    source.meter.begin(Stage.BENDING)
    _Sweep(source, stacks, precision, lasting, may_bend=True).run(forwards)
    return with_morphs_apart(stacks)


class _Sweep:
    """Changes `stacks`. The `lasting` trails are not replaced. Given `only`, just what those touch is carried."""

    def __init__(
        self, source: Source, stacks: list[Stack], precision: Precision, lasting: frozenset[Trail] = frozenset(),
        only: frozenset[Trail] = frozenset(), is_first: bool = False, may_bend: bool = False,
    ) -> None:  # fmt: skip
        self._source, self._stacks, self._precision = source, stacks, precision
        self._lasting, self._is_first, self._may_bend = lasting, is_first, may_bend
        self._only = only
        self._latest: tuple[int, Merged] | None = None
        self._away: dict[Trail, Seen] = {}  # trails that have ended, and may come back

    def run(self, moments: range) -> None:
        for moment in moments:
            behind = [each for each in (moment - moments.step, moment - 2 * moments.step) if each in moments]
            result = self._step(moment, behind) if behind else None
            if self._is_first:
                result = readied(self._source.frame(moment), result or self._surveyed(moment), moment, self._precision)
            if result:
                self._stacks[moment], self._latest = result.stack, (moment, result)
            for figure in set(self._stacks[behind[0]] if behind else ()).difference(self._stacks[moment]):
                figure.forget()

    def _step(self, moment: int, behind: list[int]) -> Merged | None:
        stack, before = self._stacks[moment], self._stacks[behind[0]]
        present, carried = ({figure.trail for figure in each} for each in (stack, before))
        vacant = [
            at for at, figure in enumerate(stack) if figure.trail not in carried and figure.trail not in self._lasting
        ]
        chosen = [figure for figure in before if figure.trail in self._only]
        absent = [
            at
            for at, figure in enumerate(before)
            if figure.trail not in present
            and not figure.stretch
            and (not self._only or any(overlap(figure, other) for other in chosen))
            and any(overlap(figure, stack[place], _NEARBY_PX) for place in vacant)
        ]
        if not absent:
            return None
        seen, own = self._seen(behind, absent), self._surveyed(moment)
        is_cut = max(moment, behind[0]) in self._source.timing.cuts
        challengers = self._challengers(own, vacant, seen, is_cut)
        trails = [*(figure.trail for figure in before), *self._away]
        result = merged(self._source.frame(moment), own, challengers, trails, vacant, self._precision)
        if self._is_first:
            self._remember(seen, result.stack, moment)
        return result

    def _surveyed(self, moment: int) -> Merged:
        if self._latest and self._latest[0] == moment:
            return self._latest[1]
        return surveyed(self._source.frame(moment), self._stacks[moment])

    def _seen(self, behind: list[int], places: Sequence[int]) -> list[Seen]:
        stack, readings = self._surveyed(behind[0])
        earlier = {figure.trail: figure.pose for moment in behind[1:] for figure in self._stacks[moment]}
        seen = []
        for place in places:
            figure = stack[place]
            pose = earlier.get(figure.trail, figure.pose)
            motion = None if pose is figure.pose else product(figure.pose, inverted(pose))
            edges = readings[place].edges.copy()
            edges["place"] += edges["normal"] * edges["offset"]
            seen.append(Seen(figure, edges, motion))
        return seen

    def _challengers(self, own: Merged, vacant: Sequence[int], seen: list[Seen], is_cut: bool) -> list[Challenger]:
        targets = targets_of([reading.edges for reading in own.readings], self._source.width, self._source.height)
        aligner, away = Aligner(own.stack, targets, vacant), list(self._away.values())
        figures = [
            aligner.bent(each, guess) if self._may_bend and not is_cut and len(each.edges) else _guessed(each, guess)
            for each, guess in zip(seen, aligner.followed(seen, is_cut), strict=True)
        ]
        figures += [_guessed(each, aligner.recognised(each)) for each in away]
        return [Challenger(figure, each.figure) for figure, each in zip(figures, seen + away, strict=True) if figure]

    def _remember(self, seen: list[Seen], stack: Stack, moment: int) -> None:
        for each in seen:
            if moment - each.figure.trail[0] >= _LEAST_REMEMBERED_MOMENTS:
                self._away[each.figure.trail] = each
        present = {figure.trail for figure in stack}
        away = [each for trail, each in self._away.items() if trail not in present][-_MOST_REMEMBERED:]
        self._away = {each.figure.trail: Seen(each.figure, each.edges) for each in away}


def _guessed(seen: Seen, guess: Guess | None) -> Figure | None:
    if guess is None:
        return None
    figure = seen.figure if guess.motion is IDENTITY else seen.figure.moved(guess.motion)
    return figure.repainted(figure.tone + guess.tint) if guess.tint.any() else figure
