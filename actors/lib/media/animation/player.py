"""Draws an animation's subframes, in turn, on a canvas that starts clear."""

import io
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from typing import BinaryIO

import numpy as np
from PIL import Image

from inkreel.actors.lib.media.animation.apng import read_apng
from inkreel.actors.lib.media.animation.gif import read_gif
from inkreel.actors.lib.media.animation.subframes import Animation, Subframe
from inkreel.actors.lib.media.animation.webp import read_webp
from inkreel.actors.lib.media.delays import Delays
from inkreel.actors.lib.media.errors import check_size, damaged, damaged_from, truncated_at
from inkreel.actors.lib.media.geometry import Orientation, Pixels, Window
from inkreel.actors.lib.media.picture import exif_orientation, format_of, reading
from inkreel.actors.lib.media.picture_color import srgb_converter
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.media import MediaInfo

CLEAR = (0, 0, 0, 0)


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
        self._orientation = Orientation.of_exif(exif_orientation(animation.exif))
        width, height = self._orientation.turn(animation.size)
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

    def entry_point(self, t: Fraction) -> Fraction:
        return Fraction(0)

    def decode(self, since: Fraction, check: Check) -> Iterator[Decoded]:
        canvas = Image.new("RGBA", self._animation.size, CLEAR)
        for subframe, (start, end) in zip(self._animation.subframes, self._delays.spans(), strict=True):
            check()
            shown, picture = canvas.copy(), self._picture(subframe, start)
            if subframe.blends:
                shown.alpha_composite(picture, (subframe.left, subframe.top))
            else:
                shown.paste(picture, subframe.box)
            yield Decoded(start, end, partial(self._pixels, shown))
            if subframe.disposal == "keep":
                canvas = shown
            elif subframe.disposal == "clear":
                canvas = shown.copy()
                canvas.paste(CLEAR, subframe.box)

    def close(self) -> None:
        """It holds nothing but the caller's file."""

    def _picture(self, subframe: Subframe, start: Fraction) -> Image.Image:
        if not all(subframe.size):  # Some GIFs pause this way.
            return Image.new("RGBA", subframe.size)
        still = subframe.as_still()
        try:
            with reading(), Image.open(io.BytesIO(still), formats=[self._animation.format.upper()]) as image:
                return Image.fromarray(srgb_converter(image, still)(image))
        except InkreelError:
            raise damaged_from(start) from None

    def _pixels(self, shown: Image.Image, window: Window) -> Pixels:
        return window.cut(self._orientation.apply(np.array(shown)))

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
        return bool(np.asarray(self._picture(first, Fraction(0)))[..., 3].min() < 255)
