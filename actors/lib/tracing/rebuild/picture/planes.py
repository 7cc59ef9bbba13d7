"""A picture as four planes of floats: luma, two of chroma, and alpha.

They are premultiplied, and scaled so that the distance between two pixels is about that between their RGB levels. A
pixel that two colours share lies on the line between them. The planes that are zero throughout come last.
"""

import math
from functools import lru_cache

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, inlined, kernel, u64
from inkreel.actors.lib.tracing.tones import Tone, channel

# JPEG's own luma and chroma, so that each plane has one kind of damage. Alpha is held as what is missing of it.
_LUMA, _BLUE, _RED, _CLEAR = 1.732, 1.0, 1.12, 1.2
_LUMA_OF_RGB = (0.299, 0.587, 0.114)
CLEAR = np.array([_LUMA * 255 / 2, 0.0, 0.0, _CLEAR * 255])  # the tone of a pixel with no paint
_MOST_THREE_TAP_VARIANCE = 0.35  # in squared pixels; a sampled Gaussian can't be narrower than this, or negative


def planes_of(premultiplied: Array) -> Array:
    planes = np.empty((4, *premultiplied.shape), np.float32)
    _split(premultiplied.reshape(-1), planes.reshape(4, -1))
    return planes


def used_planes(planes: Array) -> int:
    """How many of the first planes hold all that there is."""
    return 4 if planes[3].any() else 3 if max(planes[1:3].max(), -planes[1:3].min()) > 0.01 else 1


def rgba_of(tones: Array) -> Array:
    """Premultiplied levels, from rows of the four planes' values."""
    clear = tones[:, 3] / _CLEAR
    luma = tones[:, 0] / _LUMA - clear / 2
    blue, red = luma + tones[:, 1] / _BLUE, luma + tones[:, 2] / _RED
    green = (luma - _LUMA_OF_RGB[0] * red - _LUMA_OF_RGB[2] * blue) / _LUMA_OF_RGB[1]
    return np.stack([red, green, blue, 255 - clear], axis=1)


def clipped_chroma(luma: Array, chroma: Array) -> Array:
    """The chroma that opaque pixels would lose by being clipped to the levels of RGB."""
    blue, red = chroma[0] / _BLUE, chroma[1] / _RED
    green = -(_LUMA_OF_RGB[0] * red + _LUMA_OF_RGB[2] * blue) / _LUMA_OF_RGB[1]
    levels = np.stack([red, green, blue]) + luma / _LUMA
    red, green, blue = levels - levels.clip(0, 255)
    lost_luma = _LUMA_OF_RGB[0] * red + _LUMA_OF_RGB[1] * green + _LUMA_OF_RGB[2] * blue
    return np.stack([_BLUE * (blue - lost_luma), _RED * (red - lost_luma)])


@kernel
def _split(pixels: Array, planes: Array) -> None:
    for at in range(len(pixels)):
        red, green, blue = channel(pixels[at], 0), channel(pixels[at], 8), channel(pixels[at], 16)
        clear = f32(255) - channel(pixels[at], 24)
        luma = f32(_LUMA_OF_RGB[0]) * red + f32(_LUMA_OF_RGB[1]) * green + f32(_LUMA_OF_RGB[2]) * blue
        planes[0, at] = f32(_LUMA) * (luma + clear * f32(0.5))  # as if on a grey page
        planes[1, at], planes[2, at] = f32(_BLUE) * (blue - luma), f32(_RED) * (red - luma)
        planes[3, at] = f32(_CLEAR) * clear


@inlined
def tone_in(planes: Array, y: int, x: int) -> Tone:
    """Beyond the rim, the nearest pixel's."""
    row, column = u64(min(max(y, 0), planes.shape[1] - 1)), u64(min(max(x, 0), planes.shape[2] - 1))
    return planes[0, row, column], planes[1, row, column], planes[2, row, column], planes[3, row, column]


def blurred(planes: Array, variance: float) -> Array:
    """By a Gaussian of so many squared pixels. A small negative variance sharpens, as some resizing does."""
    if not variance:
        return planes
    result, taps = np.empty_like(planes), _taps(variance)
    _convolve(planes, taps, np.empty(planes.shape[2] + 2 * len(taps), np.float32), result)
    return result


@lru_cache(maxsize=16)
def _taps(variance: float) -> Array:
    """From the middle outwards."""
    if variance <= _MOST_THREE_TAP_VARIANCE:
        return np.array([1 - variance, variance / 2], np.float32)
    taps = [math.exp(-(step**2) / (2 * variance)) for step in range(round(3 * math.sqrt(variance)) + 1)]
    return np.array([tap / (2 * sum(taps) - 1) for tap in taps], np.float32)


@kernel
def _convolve(planes: Array, taps: Array, line: Array, result: Array) -> None:
    count, height, width = planes.shape
    reach = len(taps) - 1
    middle = line[reach:]
    for plane in range(count):
        for y in range(height):
            source, target = planes[plane, y], result[plane, y]
            _add_pair(source, source, taps[0] / f32(2), middle, width, True)
            for step in range(1, reach + 1):
                above, below = planes[plane, max(y - step, 0)], planes[plane, min(y + step, height - 1)]
                _add_pair(above, below, taps[step], middle, width, False)
            for step in range(reach):
                line[step], middle[width + step] = middle[0], middle[width - 1]
            for step in range(reach + 1):
                tap = taps[step] if step else taps[0] / f32(2)
                _add_pair(line[reach - step :], line[reach + step :], tap, target, width, step == 0)


@inlined
def _add_pair(first: Array, second: Array, tap: float, target: Array, width: int, afresh: bool) -> None:
    if afresh:
        for x in range(width):
            target[x] = tap * (first[x] + second[x])
    else:
        for x in range(width):
            target[x] += tap * (first[x] + second[x])
