"""Reads a GIF, an APNG or an animated WebP. Its canvas starts clear."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import BinaryIO

import numpy as np
from PIL import Image

from inkreel.actors.lib.media.animation.apng import read_apng
from inkreel.actors.lib.media.animation.excerpt import AnimationExcerpt
from inkreel.actors.lib.media.animation.gif import read_gif
from inkreel.actors.lib.media.animation.stage import CLEAR, Stage
from inkreel.actors.lib.media.animation.subframes import Animation, Subframe
from inkreel.actors.lib.media.animation.webp import read_webp
from inkreel.actors.lib.media.delays import Delays
from inkreel.actors.lib.media.errors import check_size, damaged, damaged_from, truncated_at
from inkreel.actors.lib.media.geometry import Orientation
from inkreel.actors.lib.media.picture import exif_orientation, format_of
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.schemas import limits
from inkreel.schemas.media import MediaInfo


def open_animation(file: BinaryIO, head: bytes, check: Check) -> "Player | None":
    match format_of(head):
        case "GIF":
            animation: Animation | None = read_gif(file, check)
        case "PNG":
            animation = read_apng(file, check)
        case "WEBP":
            animation = read_webp(file, head, check)
        case _:
            animation = None
    return Player(animation) if animation else None


class Player:
    def __init__(self, animation: Animation) -> None:
        self._animation, subframes = animation, animation.subframes
        self._delays = Delays(subframe.delay_ms for subframe in subframes)
        self.damage = None
        if animation.broken:
            self.damage = (truncated_at if animation.broken.is_cut else damaged_from)(self._delays.duration)
        if not subframes or not all(animation.size):
            raise self.damage or damaged("it has no frames")
        for size in (animation.size, *(subframe.size for subframe in subframes)):
            check_size(*size)
        orientation = Orientation.of_exif(exif_orientation(animation.exif))
        self._empty_stage = Stage(animation.format, orientation, Image.new("RGBA", animation.size, CLEAR))
        self._reached = 0, self._empty_stage
        width, height = orientation.turn(animation.size)
        is_clip = len(subframes) > 1 or self.damage is not None
        self.info = MediaInfo(
            kind="clip" if is_clip else "still",
            format=animation.format,
            codec=animation.format,
            width=width,
            height=height,
            duration=str(self._delays.duration if is_clip else 0),
            rate=str(self._delays.rate) if is_clip else None,
            frames=len(subframes),
            has_alpha=self._may_show_through(),
            plays=min(animation.plays, limits.MAX_PLAYS) if is_clip else 0,
        )

    @property
    def opens_plainly(self) -> bool:
        """Whether a reader that knows nothing of animation shows the first frame as it should."""
        return self._animation.subframes[0].box == (0, 0, *self._animation.size) and not self._animation.has_fallback

    def frames_before(self, t: Fraction, inclusive: bool) -> int:
        return self._delays.frames_before(t, inclusive)

    def start_of(self, index: int) -> Fraction:
        return self._delays.start_of(index)

    def entry_point(self, t: Fraction) -> Fraction:
        """Any frame is one, given the canvas beneath it."""
        return self.start_of(self._index_at(t))

    def decode(self, since: Fraction, check: Check) -> Iterator[Decoded]:
        stage = self._stage_for(first := self._index_at(since), check)
        for index, timed in enumerate(self._timed(first, len(self._animation.subframes)), first):
            check()
            self._reached = index, replace(stage)
            yield stage.draw(*timed)

    def excerpt(self, since: Fraction, until: Fraction, check: Check) -> AnimationExcerpt | None:
        first, end = self._index_at(since), self.frames_before(until, inclusive=False)
        return AnimationExcerpt.of(self._stage_for(first, check), self._timed(first, end), check)

    def close(self) -> None:
        """It holds nothing but the caller's file."""

    def _index_at(self, t: Fraction) -> int:
        return self.frames_before(t, inclusive=True) - 1

    def _timed(self, first: int, end: int) -> Iterator[tuple[Subframe, Fraction, Fraction]]:
        for index in range(first, end):
            yield self._animation.subframes[index], self.start_of(index), self.start_of(index + 1)

    def _stage_for(self, index: int, check: Check) -> Stage:
        """As it is before that subframe is drawn. Going on from the last one spares a start from the first."""
        reached, stage = self._reached if self._reached[0] <= index else (0, self._empty_stage)
        stage = replace(stage)
        for timed in self._timed(reached, index):
            check()
            stage.draw(*timed)
        self._reached = index, replace(stage)
        return stage

    def _may_show_through(self) -> bool:
        """Most GIFs use their transparent colour only to leave pixels as they were, on a canvas that stays opaque."""
        first, *later = subframes = self._animation.subframes
        if first.box != (0, 0, *self._animation.size) or (later and first.disposal == "restore"):
            return True
        if any(subframe.disposal == "clear" for subframe in subframes[:-1]):
            return True
        if not self._animation.has_translucency:
            return False
        if not all(subframe.blends for subframe in later):
            return True
        return bool(np.asarray(self._empty_stage.picture(first, Fraction(0)))[..., 3].min() < 255)
