"""Draws an animation's subframes, in turn, on a canvas."""

import io
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np
from PIL import Image

from inkreel.actors.lib.media.animation.subframes import Subframe
from inkreel.actors.lib.media.errors import damaged_from
from inkreel.actors.lib.media.geometry import Orientation, Pixels, Window
from inkreel.actors.lib.media.picture import reading
from inkreel.actors.lib.media.picture_color import srgb_converter
from inkreel.actors.lib.media.reader import Decoded
from inkreel.schemas.errors import InkreelError

CLEAR = (0, 0, 0, 0)


@dataclass
class Stage:
    format: str
    orientation: Orientation
    canvas: Image.Image  # what the next subframe is drawn on. It is replaced, and never changed.

    def draw(self, subframe: Subframe, start: Fraction, end: Fraction) -> Decoded:
        shown, picture = self.canvas.copy(), self.picture(subframe, start)
        if subframe.blends:
            shown.alpha_composite(picture, (subframe.left, subframe.top))
        else:
            shown.paste(picture, subframe.box)
        if subframe.disposal == "keep":
            self.canvas = shown
        elif subframe.disposal == "clear":
            self.canvas = shown.copy()
            self.canvas.paste(CLEAR, subframe.box)
        return Decoded(start, end, partial(self._pixels, shown))

    def picture(self, subframe: Subframe, start: Fraction) -> Image.Image:
        if not all(subframe.size):  # Some GIFs pause this way.
            return Image.new("RGBA", subframe.size)
        still = subframe.as_still()
        try:
            with reading(), Image.open(io.BytesIO(still), formats=[self.format.upper()]) as image:
                return Image.fromarray(srgb_converter(image, still)(image))
        except InkreelError:
            raise damaged_from(start) from None

    def _pixels(self, shown: Image.Image, window: Window) -> Pixels:
        return window.cut(self.orientation.apply(np.array(shown)))
