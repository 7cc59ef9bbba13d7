"""A name for a sprite that has none, from its look: `background`, `red-circle`, `dark-blue-line`."""

import colorsys
from bisect import bisect
from collections.abc import Sequence

from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.model import Ellipse, Rectangle, Shape

_HUES = ("red", "orange", "yellow", "green", "cyan", "blue", "purple", "pink", "red")
_HUE_ENDS_DEGREES = (15, 42, 70, 165, 195, 255, 290, 345)
_GREYS, _GREY_ENDS = ("black", "grey", "white"), (0.2, 0.88)
_LEAST_CHROMA = 0.12
_SHADES, _SHADE_ENDS = ("dark-", "", "light-"), (0.28, 0.75)


def described(shapes: Sequence[Shape], page_size: tuple[int, int]) -> str:
    """By its largest shape. The page's size is in grid units."""
    bounds = bounds_of(shapes)
    sizes = bounds[:, 2:] - bounds[:, :2]
    largest = int(sizes.prod(axis=1).argmax())
    if (bounds[largest, :2] <= 0).all() and (bounds[largest, 2:] >= page_size).all():
        return "background"
    shape = shapes[largest]
    color = shape.paint if isinstance(shape.paint, int) else shape.paint.stops[0].color
    return f"{_color_word(color)}-{_figure_word(shape) if len(shapes) == 1 else 'object'}"


def _color_word(color: int) -> str:
    channels = [channel / 255 for channel in color.to_bytes(4)[:3]]
    hue, lightness, _ = colorsys.rgb_to_hls(*channels)
    if max(channels) - min(channels) < _LEAST_CHROMA:
        return _GREYS[bisect(_GREY_ENDS, lightness)]
    return _SHADES[bisect(_SHADE_ENDS, lightness)] + _HUES[bisect(_HUE_ENDS_DEGREES, 360 * hue)]


def _figure_word(shape: Shape) -> str:
    match shape.geometry:
        case Ellipse(rx=rx, ry=ry):
            return "ring" if shape.stroke else "circle" if rx == ry else "ellipse"
        case Rectangle(width=width, height=height):
            return "square" if width == height else "rectangle"
    return "line" if shape.stroke else "shape"
