"""The numbers by which a picture is traced, from the user's settings and the picture's own look."""

from typing import NamedTuple

from inkreel.schemas.settings import Tracing


class Style(NamedTuple):
    price: float  # the squared error that one pixel of outline is worth
    step: float  # colours closer than this many levels may be one from the start
    masking: float  # how far off the blend of its two sides a fringe may be, as a share of their contrast
    tolerance: tuple[float, float, float]  # a path's miss in pixels: at unit contrast, at least, and at most
    scale: int  # grid units to a pixel


def style_of(settings: Tracing, width: int, height: int) -> Style:
    return Style(60.0, 5.0, 0.1, (30.0, 0.22, 1.6), 10 if width * height < 100_000 else 4)
