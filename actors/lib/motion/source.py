"""A window's pixels, moment by moment."""

from collections.abc import Callable
from functools import cached_property

import msgspec

from inkreel.actors.lib.composition.window import Window
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.figures import Stack, figures_of
from inkreel.actors.lib.motion.picture.cells import Frame
from inkreel.actors.lib.motion.picture.spans import Rasteriser
from inkreel.actors.lib.motion.progress import Meter, Stage
from inkreel.actors.lib.motion.timing import timing_of
from inkreel.actors.lib.tracing.look import Look, look_of
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.tones import premultiplied
from inkreel.schemas import limits

_LOOKS, _NOISY_SHARE = 9, 1 / 3


class Source:
    def __init__(self, window: Window, check: Callable[[], object], progress: Callable[[float], object]) -> None:
        self.window, self._check = window, check
        self.timing = timing_of(window.frames, window.ticks, self.check)
        self.meter = Meter(len(self.timing.frames), progress)
        self.height, self.width = window.frames[0].shape[:2]
        self._rasteriser = Rasteriser(self.width, self.height)
        self._latest: tuple[int, Frame] | None = None
        self._traced: dict[int, Stack] = {}

    def check(self) -> None:
        self._check()

    def frame(self, moment: int) -> Frame:
        """Every stage asks for a frame at each of its steps, so this is also where a cancel is noticed."""
        self.check()
        picture = self._picture(moment)
        if self._latest is None or self._latest[0] != moment:
            self._latest = moment, Frame(premultiplied(picture), self._rasteriser)
        return self._latest[1]

    def traced(self, moment: int) -> Stack:
        """The moment traced whole, since the flipbook's patches cut through objects."""
        if moment not in self._traced:
            drawing = trace(self._picture(moment), self.window.tracing, self._scene, self.check)
            self._traced[moment] = figures_of(drawing, moment)
        return self._traced[moment]

    def all_traced(self) -> list[Stack] | None:
        """None if any moment is too crowded."""
        self.meter.begin(Stage.TRACING)
        stacks = []
        for moment in range(len(self.timing.frames)):
            stacks.append(self.traced(moment))
            if len(stacks[-1]) > limits.MOTION_SHAPES:
                return None
        self._traced.clear()  # a figure that is replaced can then be freed
        return stacks

    @cached_property
    def _scene(self) -> bytes:
        moments = range(len(self.timing.frames))
        looks = [look_of(self.frame(moment).pixels) for moment in moments[:: len(moments) // _LOOKS + 1]]
        is_noisy = sum(look.noisy for look in looks) >= _NOISY_SHARE * len(looks)
        return msgspec.msgpack.encode(Scene(Look(photographic=False, noisy=is_noisy)))

    def _picture(self, moment: int) -> Array:
        self.meter.visit(moment)
        frames = self.timing.frames[moment]
        return self.window.frames[frames[len(frames) // 2]]
