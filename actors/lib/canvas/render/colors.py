"""Colours from a canvas, checked and adapted to a theme."""

import re
from functools import lru_cache
from typing import NamedTuple

from PIL import ImageColor

from inkreel.actors.lib.canvas.render.geometry import clamp, number
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.render import Theme

PAPER = {"light": "#ffffff", "dark": "#121212"}
INK = {"light": "#000000", "dark": "#ffffff"}
INK_FILL = "light-dark({light},{dark})".format(**INK)  # as a fill, "default" would mean the paper

_ONE_COLOR = r"\s*([^,()]+(?:\([^()]*\))?)\s*"
_PAIR = re.compile(rf"light-dark\({_ONE_COLOR},{_ONE_COLOR}\)")
_RGBA = re.compile(r"rgba\(([^,]+,[^,]+,[^,]+),([^,]+)\)")
_LONGEST_COLOR = 100


class Color(NamedTuple):
    hex: str
    alpha: float = 1.0


def resolve(text: str | None, theme: Theme, default: str) -> Color | None:
    """None stands for no paint, which is also what a colour that can't be read gives."""
    if text == "default":
        return Color(default)
    return _themed(text.strip().lower(), theme) if text and len(text) <= _LONGEST_COLOR else None


@lru_cache(maxsize=4096)
def _themed(text: str, theme: Theme) -> Color | None:
    if pair := _PAIR.fullmatch(text):
        return parse(pair[2 if theme == "dark" else 1])
    color = parse(text)
    return _for_dark_paper(color) if color and theme == "dark" else color


def parse(text: str) -> Color | None:
    text, alpha = text.strip(), 1.0
    if translucent := _RGBA.fullmatch(text):  # Pillow reads this alpha as 0 to 255, CSS as 0 to 1
        text, alpha = f"rgb({translucent[1]})", clamp(number(translucent[2], 1), 0, 1)
    try:
        red, green, blue, *rest = ImageColor.getrgb(f"#{text}" if re.fullmatch(r"[0-9a-f]{6}", text) else text)
    except ValueError:
        return None
    return Color(_hex(red, green, blue), rest[0] / 255 if rest else alpha)


def background(text: str) -> Color | None:
    """A colour that the user asked for, which no theme changes."""
    name = text.strip().lower()
    if name in ("none", "transparent"):
        return None
    if color := parse(name[:_LONGEST_COLOR]):
        return color
    raise InkreelError("bad_background", f"{text!r} is not a colour.", 'Give "#rrggbb", a CSS colour name or "none".')


def _for_dark_paper(color: Color) -> Color:
    """Inverts the lightness by 93% and keeps the hue, which gives the colours of draw.io's dark mode."""
    red, green, blue = (0.93 * 255 - 0.86 * channel for channel in bytes.fromhex(color.hex[1:]))
    luma = 0.213 * red + 0.715 * green + 0.072 * blue
    return Color(_hex(2 * luma - red, 2 * luma - green, 2 * luma - blue), color.alpha)


def _hex(*channels: float) -> str:
    return "#" + bytes(round(clamp(channel, 0, 255)) for channel in channels).hex()
