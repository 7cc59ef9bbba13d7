"""The space in which colours are compared.

A tone is four numbers: premultiplied red, green and blue, each less half of alpha, and alpha times √3/2.
The squared distance between two tones is then their squared error averaged over a black and a white page,
and a partly covered pixel lies on the straight line between the tones that share it.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i32, inlined, kernel, u32
from inkreel.actors.lib.jit.pixels import packed_view

Tone = tuple[float, float, float, float]

ALPHA_WEIGHT = 3**0.5 / 2
_SEAM_ALPHA = 180
_HALF, _ALPHA_WEIGHT = f32(0.5), f32(ALPHA_WEIGHT)


def premultiplied(pixels: Array) -> Array:
    """H×W×4 straight RGBA as a read-only H×W array of 32-bit pixels, with nothing hidden under transparency."""
    packed = packed_view(pixels)
    if packed.min() >> 24 < 255:
        straight, packed = packed, np.empty_like(packed)
        _premultiply(straight, packed)
        packed.flags.writeable = False
    return packed


@kernel
def _premultiply(straight: Array, out: Array) -> None:
    for y in range(len(straight)):
        for left in range(0, straight.shape[1], 128):
            row, target, suspects = straight[y][left : left + 128], out[y][left:], False
            for x in range(len(row)):
                alpha = row[x] >> 24
                red_blue, green = u32((row[x] & 0xFF00FF) * alpha + 0x800080), u32((row[x] >> 8 & 255) * alpha + 128)
                red_blue = u32(red_blue + (red_blue >> 8 & 0xFF00FF)) >> 8 & 0xFF00FF
                target[x] = red_blue | (green + (green >> 8)) & 0xFF00 | alpha << 24
                suspects |= (alpha >= _SEAM_ALPHA) & (alpha < 255)
            for x in range(len(row) if suspects else 0):
                if _SEAM_ALPHA <= row[x] >> 24 < 255 and _is_seam(straight, left + x, y):
                    target[x] = row[x] | 0xFF000000


@inlined
def _is_seam(straight: Array, x: int, y: int) -> bool:
    """Where opaque shapes abut, renderers leave a hairline of up to a quarter transparency that nobody drew."""
    height, width = straight.shape
    for dx, dy in ((2, 0), (0, 2)):
        a, b = straight[max(y - dy, 0), max(x - dx, 0)], straight[min(y + dy, height - 1), min(x + dx, width - 1)]
        if a & b >= 0xFF000000:
            return True
    return False


def tones_of(colors: Array) -> Array:
    """The tones of 0xRRGGBBAA colours."""
    channels = (colors.astype(np.int64)[..., None] >> np.array([24, 16, 8, 0]) & 255).astype(np.float32)
    alpha = channels[..., 3:]
    return np.concatenate([channels[..., :3] * alpha / 255 - alpha / 2, alpha * _ALPHA_WEIGHT], axis=-1)


def colors_of(tones: Array, keep_hue: bool = False) -> Array:
    """As 0xRRGGBBAA. Alpha near either end goes to that end, and a clear colour is 0 unless `keep_hue`."""
    alpha = tones[..., 3:] / _ALPHA_WEIGHT
    straight = (tones[..., :3] + alpha / 2) * (255 / np.maximum(alpha, 1))
    rgb = np.rint(straight).clip(0, 255).astype(np.uint32)
    opacity = np.where(alpha > 247, 255, np.rint(alpha.clip(0))).astype(np.uint32)[..., 0]
    colors: Array = rgb[..., 0] << 24 | rgb[..., 1] << 16 | rgb[..., 2] << 8 | opacity
    return colors if keep_hue else np.where(opacity < 3, u32(0), colors)


@inlined
def channel(pixel: int, shift: int) -> float:
    return f32(i32(pixel >> shift & 255))


@inlined
def tone_of(pixel: int) -> Tone:
    alpha = channel(pixel, 24)
    half = alpha * _HALF
    return channel(pixel, 0) - half, channel(pixel, 8) - half, channel(pixel, 16) - half, alpha * _ALPHA_WEIGHT


@inlined
def tone_at(table: Array, row: int) -> Tone:
    """The first four columns of a table's row."""
    return table[row, 0], table[row, 1], table[row, 2], table[row, 3]


@inlined
def put_tone(table: Array, row: int, tone: Tone) -> None:
    table[row, 0], table[row, 1], table[row, 2], table[row, 3] = tone


@inlined
def minus(a: Tone, b: Tone) -> Tone:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]


@inlined
def plus_scaled(a: Tone, b: Tone, factor: float) -> Tone:
    return a[0] + b[0] * factor, a[1] + b[1] * factor, a[2] + b[2] * factor, a[3] + b[3] * factor


@inlined
def dot(a: Tone, b: Tone) -> float:
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])


@inlined
def light_and_hue(difference: Tone) -> tuple[float, Tone]:
    """Its luma, which lossy formats keep sharp, and the rest, which they blur."""
    light = 0.3 * difference[0] + 0.59 * difference[1] + 0.11 * difference[2]
    return light, (difference[0] - light, difference[1] - light, difference[2] - light, 2.0 * difference[3])


@inlined
def stressed(difference: Tone, stress: float) -> Tone:
    """A dot product with this counts luma `stress` times more. A true blend reads the same at any stress."""
    light = f32(stress) * (f32(0.3) * difference[0] + f32(0.59) * difference[1] + f32(0.11) * difference[2])
    return plus_scaled(difference, (f32(0.9), f32(1.77), f32(0.33), f32(0)), light)


@inlined
def squared_distance(a: Tone, b: Tone) -> float:
    difference = minus(a, b)
    return dot(difference, difference)
