"""A stored reel, opened for writing."""

from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from inkreel.actors.lib.composition import stored as compositions
from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.drawing.clip import Clip, Showing
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.stored import unpack
from inkreel.actors.worker.work import Work
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.reels import Reel

if TYPE_CHECKING:
    from inkreel.actors.lib.media.sound import Sound

BUNDLE = "bundle"  # the media format of a reel that came from one. Its source is just its sound.
_INK_ONLY = ("lineart", "centerline")  # the presets that leave the paper out


def reel_of(work: Work) -> Reel:
    if work.job.reel is None:
        raise InkreelError("no_drawing", "There is no traced result to write.", "Name a task made by `ops trace`.")
    return work.store.load(work.job.reel, Reel)


class OpenReel:
    def __init__(self, work: Work, reel: Reel, loop: int | None = None, fps: str | None = None) -> None:
        """`loop` replaces the source's play count, and `fps` its rate."""
        self.work, self.reel = work, reel
        self.plays = reel.media.plays if loop is None else loop
        self.rate = Fraction(fps) if fps else None
        self.start = Fraction(reel.source_t)
        self.is_clip = reel.media.kind == "clip"
        tracing = reel.trace.tracing
        self.has_alpha = reel.media.has_alpha or tracing.remove_background != "none" or tracing.preset in _INK_ONLY
        self.has_sound = reel.media.has_audio

    @cached_property
    def clip(self) -> Clip:
        times = [Fraction(cel.t) for cel in self.reel.cels]
        ends = [*times[1:], times[-1] + Fraction(self.reel.cels[-1].duration)]
        return Clip(
            [Showing(cel.layers, *span) for cel, *span in zip(self.reel.cels, times, ends, strict=True)],
            self._load,
            self.work.check,
            self.plays,
        )

    @cached_property
    def animation(self) -> Animation:
        return Animation(self.clip, self.reel.shots, lambda digest: compositions.unpack(self.work.store.read(digest)))

    @contextmanager
    def sound(self) -> Iterator["Sound | None"]:
        if not self.has_sound:
            yield None
            return
        from inkreel.actors.lib.media.sound import Sound

        with self.work.store.verified(self.reel.trace.source).open("rb") as file:
            if self.reel.media.format == BUNDLE:
                yield Sound(file, Fraction(0), self.clip.duration, self.work.check)
            else:
                yield Sound.of_clip(file, self.start, self.clip.duration, self.work.check)

    def _load(self, digest: str) -> Drawing:
        self.work.check()
        return unpack(self.work.store.read(digest))
