"""Keeps what lies beneath full transparency from affecting a result."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, u32
from inkreel.actors.lib.jit.pixels import packed_view


def without_hidden_colors(pixels: Array) -> Array:
    """H×W×4 straight RGBA with zeros wherever alpha is zero. Encoders leave all sorts of things there."""
    packed = packed_view(pixels)
    if packed.min() >> 24:
        return pixels
    return np.where(packed >> 24, packed, u32(0))[..., None].view(np.uint8)
