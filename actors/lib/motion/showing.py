"""Which parts show when, and what stands in for them where their keyframes don't explain the source."""

from collections.abc import Sequence

from inkreel.actors.lib.composition.model import Composition, constant
from inkreel.actors.lib.motion.figures import Figure, Stack, overlap
from inkreel.actors.lib.motion.keying.checking import misfits
from inkreel.actors.lib.motion.keying.colors import Painted
from inkreel.actors.lib.motion.keying.parts import Keyer, Part
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.motion.sprites import Showing, sprites_of
from inkreel.actors.lib.motion.tuning import Allowance
from inkreel.actors.lib.tracing.tones import colors_of

_MOST_DISSOLVED_MOMENTS = 2
_FAST_PX = 3.0  # from one moment to the next


class Programme:
    def __init__(self, source: Source, keyer: Keyer, scale: int) -> None:
        self._source, self._still, self._scale = source, keyer.still, scale
        self._unseen, parts = keyer.unseen, keyer.parts(scale)
        self._showings = {part.trail: Showing(part, {}) for part in parts}
        self._stand_ins: list[Showing] = []
        kins = {part.trail: (part.group, len(part.figures)) for part in parts}
        self._levels = keyer.ordering.levels(kins.__getitem__)

    def check_against(self, stacks: Sequence[Stack], allowance: Allowance) -> None:
        """Shows each part at the moments at which it is about as good as the tracked figure."""
        before: set[Figure] = set()
        for moment, levels in enumerate(self._levels):
            figures = {figure.trail: figure for figure in stacks[moment] if figure.trail not in self._unseen}
            tracked = [figures[trail] for trail in sorted(figures, key=levels.__getitem__)]
            keyed = [self._showings[figure.trail].part.figures[moment] for figure in tracked]
            wrong = misfits(self._source.frame(moment), tracked, keyed, allowance)
            wrong += self._torn(tracked, stacks[moment + 1]) if moment + 1 < len(stacks) else []
            for place, figure in enumerate(tracked):
                if place in wrong or _is_flipbook(self._showings[figure.trail].part):
                    self._stand_in(figure, moment, levels[figure.trail])
                else:
                    self._showings[figure.trail].levels[moment] = levels[figure.trail]
            for figure in before.difference(tracked, keyed):
                figure.forget()
            before = {*tracked, *keyed}

    def replace(self, moment: int, stack: Stack) -> None:
        """Shows these figures at this moment, and nothing else."""
        for showing in (*self._showings.values(), *self._stand_ins):
            showing.levels.pop(moment, None)
        for level, figure in enumerate(stack):
            self._stand_in(figure, moment, level)

    def composition(self) -> Composition:
        source = self._source
        sprites, rigs = sprites_of([*self._showings.values(), *self._stand_ins], source.timing.ticks, self._scale)
        return Composition(
            width=source.width,
            height=source.height,
            scale=self._scale,
            duration=source.window.ticks[-1],
            sprites=sprites,
            rigs=rigs,
            period=source.timing.period,
        )

    def _torn(self, stack: Stack, following: Stack) -> list[int]:
        """The places of figures that must hold still until the next moment.

        An object that the frame cuts off is stored in pieces until it is whole. Between two frames, a piece would show
        its cut if it moved, and would be left behind by what rides on it if it didn't.
        """
        later = {figure.trail: figure.moments.centre for figure in following}
        moving = [
            each for each in stack if abs(later.get(each.trail, each.moments.centre) - each.moments.centre) > _FAST_PX
        ]
        torn: set[Figure] = set()
        for figure in stack if moving else ():
            left, top, right, bottom = figure.moments.box
            is_cut_off = min(left, top, self._source.width - right, self._source.height - bottom) < 1
            if is_cut_off and figure.trail not in later:
                riders = [other for other in moving if overlap(figure, other)]
                torn.update([figure, *riders] if riders else ())
        return [place for place, figure in enumerate(stack) if figure in torn]

    def _stand_in(self, figure: Figure, moment: int, level: int) -> None:
        paint = Painted(int(colors_of(figure.tone)), (), (), figure.tone[None])
        part = Part(
            figure.trail, self._still, figure.placed, figure.shading and figure.shading.moved(figure.pose), paint
        )
        if figure.stretch:
            part.line, part.trims = figure.stretch.line, (constant(figure.stretch.start), constant(figure.stretch.end))
        self._stand_ins.append(Showing(part, {moment: level}))


def _is_flipbook(part: Part) -> bool:
    """A brief morph with a keyframe at every moment explains nothing, and costs more than its separate shapes."""
    return len(part.figures) <= min(len(part.nodes), _MOST_DISSOLVED_MOMENTS)
