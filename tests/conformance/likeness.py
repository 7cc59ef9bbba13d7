"""How far a picture is from the one expected. Readers smooth edges differently, and that alone is no fault."""

from typing import NamedTuple

import numpy as np
from PIL import Image

_BT709_LUMA = np.array([0.2126, 0.7152, 0.0722])


class Tolerance(NamedTuple):
    levels: int  # by which a pixel may lie outside the range of the other picture's pixels around it
    share: float  # of the pixels that may lie further out
    mean: float  # in levels, of how far all pixels lie outside. It tells a colour that is a little off.

    def allows(self, errors):
        return (errors > self.levels).mean() <= self.share and errors.mean() <= self.mean


def errors(shown, expected):
    """In levels, over white and over black, so that alpha counts and the colour beneath a clear pixel does not."""
    a, b = _over_white_and_black(shown), _over_white_and_black(expected)
    return np.maximum(_outside(a, b), _outside(b, a)).max(axis=0)


def over_white(pixels):
    return np.dstack([*_over_white_and_black(pixels)[:3], np.full(pixels.shape[:2], 255, np.uint8)])


def half_chroma(pixels):
    """Colour at half the resolution of brightness, as 4:2:0 video has it."""
    luma = (pixels[..., :3] @ _BT709_LUMA)[..., None]
    size, half = pixels.shape[1::-1], [(side + 1) // 2 for side in pixels.shape[1::-1]]
    planes = (Image.fromarray(plane) for plane in np.float32(pixels[..., :3] - luma).transpose(2, 0, 1))
    chroma = np.dstack([plane.resize(half, Image.BILINEAR).resize(size, Image.BILINEAR) for plane in planes])
    return np.dstack([(luma + chroma).round().clip(0, 255), pixels[..., 3]]).astype(np.uint8)


def opaque_video(pixels):
    return half_chroma(over_white(pixels))


def on_or_off(pixels):
    return np.dstack([pixels[..., :3], np.where(pixels[..., 3] < 128, 0, 255)]).astype(np.uint8)


def _over_white_and_black(pixels):
    """As six planes of bytes, on which NumPy is many times as quick as on pixels."""
    planes = np.ascontiguousarray(pixels.transpose(2, 0, 1), np.uint16)
    over_black = (planes[:3] * planes[3] + 127) // 255
    return np.concatenate([over_black + 255 - planes[3], over_black]).astype(np.uint8)


def _outside(a, b):
    """How far each level of `a` lies outside the range of the 3 × 3 levels of `b` around it."""
    padded = np.pad(b, ((0, 0), (1, 1), (1, 1)), "edge")
    return np.maximum(a, _around(np.minimum, padded)) - np.minimum(a, _around(np.maximum, padded))


def _around(choose, padded):
    rows = choose(choose(padded[:, :-2], padded[:, 1:-1]), padded[:, 2:])
    return choose(choose(rows[..., :-2], rows[..., 1:-1]), rows[..., 2:])
