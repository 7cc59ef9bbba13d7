"""A window's pixels, moment by moment."""

import math
from collections.abc import Callable

import msgspec

from inkreel.actors.lib.composition.window import Window
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.figures import Stack, figures_of
from inkreel.actors.lib.motion.picture.cells import Frame
from inkreel.actors.lib.motion.picture.spans import Rasteriser
from inkreel.actors.lib.motion.timing import timing_of
from inkreel.actors.lib.tracing.look import Look, look_of
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.tones import premultiplied

_MOST_FIGURES = 400  # in a frame; more is texture or a page of text, which the flipbook's patches serve better
# Figures in the average frame, each of which takes about 4 ms, and more in a large frame. With more, the search takes
# minutes and seldom makes a file smaller than the video.
_MOST_LOAD, _USUAL_SIDE_PX = 48, 720
_LOOKS, _NOISY_SHARE = 9, 1 / 3


class Source:
    def __init__(self, window: Window, check: Callable[[], object]) -> None:
        self.window, self._check = window, check
        self.timing = timing_of(window.frames, window.ticks, self.check)
        self.height, self.width = window.frames[0].shape[:2]
        self._rasteriser = Rasteriser(self.width, self.height)

    def check(self) -> None:
        self._check()

    def frame(self, moment: int) -> Frame:
        """Every stage asks for a frame at each of its steps, so this is also where a cancel is noticed."""
        self.check()
        return Frame(premultiplied(self._picture(moment)), self._rasteriser)

    def traced(self) -> list[Stack] | None:
        """Each moment traced whole, since the flipbook's patches cut through objects. None if they are too crowded."""
        moments = range(len(self.timing.frames))
        looks = [look_of(self.frame(moment).pixels) for moment in moments[:: len(moments) // _LOOKS + 1]]
        look = Look(photographic=False, noisy=sum(look.noisy for look in looks) >= _NOISY_SHARE * len(looks))
        scene, stacks = msgspec.msgpack.encode(Scene(look)), []
        sampled = [
            len(trace(self._picture(moment), self.window.tracing, scene, self.check).shapes)
            for moment in moments[:: len(moments) // _LOOKS + 1]
        ]
        if sum(sampled) / len(sampled) * max(math.sqrt(self.width * self.height) / _USUAL_SIDE_PX, 1) > _MOST_LOAD:
            return None
        for moment in moments:
            drawing = trace(self._picture(moment), self.window.tracing, scene, self.check)
            if len(drawing.shapes) > _MOST_FIGURES:
                return None
            stacks.append(figures_of(drawing, moment))
        return stacks

    def _picture(self, moment: int) -> Array:
        frames = self.timing.frames[moment]
        return self.window.frames[frames[len(frames) // 2]]
