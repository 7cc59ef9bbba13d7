"""Sums on the model's colours and paints."""

import numpy as np

from inkreel.actors.lib.drawing.model import Paint
from inkreel.actors.lib.jit.compiled import Array

WHITE = 0xFFFFFFFF
ALIKE_LEVELS = 12  # in any channel: how far compression moves what people still call one colour


def channels_of(colors: Array | int) -> Array:
    """Red, green, blue and alpha, along a new last axis."""
    return np.asarray(np.asarray(colors, np.int64)[..., None] >> np.array([24, 16, 8, 0]) & 255)


def color_of(channels: Array) -> int:
    return int.from_bytes(np.rint(channels).astype(np.uint8).tobytes())


def levels_apart(colors: Array | int, color: int) -> Array:
    """The largest difference in red, green or blue."""
    return np.asarray(np.abs(channels_of(colors) - channels_of(color))[..., :3].max(axis=-1))


def hex_of(color: int) -> str:
    return f"#{color >> 8:06x}"


def opaque_color(text: str) -> int:
    """From #rrggbb."""
    return int(text[1:], 16) << 8 | 255


def colors_in(paint: Paint) -> list[int]:
    return [paint] if isinstance(paint, int) else [stop.color for stop in paint.stops]


def channels_at(paint: Paint, offsets: Array | float) -> Array:
    if isinstance(paint, int):
        return channels_of(paint)
    known, channels = [stop.offset for stop in paint.stops], channels_of(np.array(colors_in(paint)))
    return np.stack([np.interp(offsets, known, channel) for channel in channels.T], axis=-1)


def color_at(paint: Paint, offset: float) -> int:
    return color_of(channels_at(paint, offset))
