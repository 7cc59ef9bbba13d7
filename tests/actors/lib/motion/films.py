"""Small clips whose true motion is known, drawn by resvg."""

import io
from fractions import Fraction

import numpy as np
import resvg_py
from PIL import Image

from inkreel.actors.lib.composition.playing import render_at
from inkreel.actors.lib.composition.stored import pack, unpack
from inkreel.actors.lib.composition.window import Window
from inkreel.actors.lib.motion.analysis import find_motion
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.schemas.settings import Tracing

SIZE = 160, 120
FLAG = '<path d="M-14-16h28l-8 10 8 10h-20v14h-8z" fill="#d33"/>'


def drawn(body, ground="#f4f0e8"):
    page = f'<rect width="100%" height="100%" fill="{ground}"/>' if ground else ""
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" width="{SIZE[0]}" height="{SIZE[1]}">{page}{body}</svg>'
    picture = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg, zoom=4, skip_system_fonts=True))))
    return np.array(picture.convert("RGBa").reduce(4).convert("RGBA"))


def moved(body, x, y, degrees=0, scale=1):
    return f'<g transform="translate({x} {y}) rotate({degrees}) scale({scale})">{body}</g>'


def window_of(frames, ticks=None, **settings):
    tracing = Tracing(**settings)
    steadier = Steadier(tracing)
    drawings = [trace(pixels, tracing, scene) for pixels, scene in map(steadier.step, frames)]
    return Window(frames, drawings, ticks or list(range(len(frames) + 1)), Fraction(15), tracing)


def found(body_at, count, ground="#f4f0e8", tolerance=1.0):
    """The composition, as it comes back from storage."""
    window = window_of([drawn(body_at(t), ground) for t in range(count)])
    return unpack(pack(find_motion(window, lambda: None, tolerance)))


def wrong_pixels(composition, t, body, ground="#f4f0e8"):
    """How many pixels are further from the truth than an edge that is about half a pixel out of place would be."""
    pictures = (
        np.array(Image.fromarray(each).convert("RGBa"), int)
        for each in (render_at(composition, t, SIZE), drawn(body, ground))
    )
    return int((np.abs(next(pictures) - next(pictures)).max(axis=2) > 100).sum())
