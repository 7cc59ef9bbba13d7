"""The space in which colours are compared.

A tone is four numbers: premultiplied red, green and blue, each less half of alpha, and alpha times √3/2.
The squared distance between two tones is then their squared error averaged over a black and a white page,
and a partly covered pixel lies on the straight line between the tones that share it.

A pixel is a 32-bit word with red in its lowest byte, as RGBA bytes lie in memory. A colour is 0xRRGGBBAA.
"""

import numpy as np

from inkreel.actors.lib.jit import quads
from inkreel.actors.lib.jit.compiled import Array, f32, i32, inlined, kernel, u32
from inkreel.actors.lib.jit.pixels import packed_view

Tone = quads.Quad

# Kernels compute with tones as with any quads.
tone_at, put_tone = quads.quad_at, quads.put_quad
minus, plus_scaled, dot, squared_distance = quads.minus, quads.plus_scaled, quads.dot, quads.squared_distance

ALPHA, ALPHA_WEIGHT = 3, 3**0.5 / 2  # where alpha stands in a tone, and what it is multiplied by
_LEAST_OPAQUE_ALPHA, _LEAST_VISIBLE_ALPHA = 248, 3  # nearer to either end, alpha is only rounding or noise
OPAQUE = _LEAST_OPAQUE_ALPHA * ALPHA_WEIGHT  # a tone is opaque from here up

_LEAST_SEAM_ALPHA = 180  # two opaque shapes that each cover half of a pixel leave it three quarters opaque
_STRETCH_PX = 128  # seams are rare, so a row is searched for them only in the stretches that may hold one
_LUMA_RED, _LUMA_GREEN, _LUMA_BLUE = 0.3, 0.59, 0.11  # as in BT.601, which JPEG uses
_CHROMA_ALPHA_WEIGHT = 2.0  # an error in opacity shows more than one in hue
_ALPHA_WEIGHT = f32(ALPHA_WEIGHT)
_TONE_PER_ALPHA = (f32(-0.5), f32(-0.5), f32(-0.5), _ALPHA_WEIGHT)


def premultiplied(pixels: Array) -> Array:
    """Turns H×W×4 straight RGBA into a read-only H×W array of pixels, with nothing hidden under transparency."""
    packed = packed_view(pixels)
    if packed.min() >> 24 < 255:
        straight, packed = packed, np.empty_like(packed)
        _premultiply(straight, packed)
        packed.flags.writeable = False
    return packed


@kernel
def _premultiply(straight: Array, out: Array) -> None:
    for y in range(len(straight)):
        for left in range(0, straight.shape[1], _STRETCH_PX):
            row, target, may_hold_seam = straight[y][left : left + _STRETCH_PX], out[y][left:], False
            for x in range(len(row)):
                # Red and blue share one multiplication. Adding the high byte again makes the shift a division by 255.
                alpha = row[x] >> 24
                red_blue, green = u32((row[x] & 0xFF00FF) * alpha + 0x800080), u32((row[x] >> 8 & 255) * alpha + 128)
                red_blue = u32(red_blue + (red_blue >> 8 & 0xFF00FF)) >> 8 & 0xFF00FF
                target[x] = red_blue | (green + (green >> 8)) & 0xFF00 | alpha << 24
                may_hold_seam |= (alpha >= _LEAST_SEAM_ALPHA) & (alpha < 255)
            for x in range(len(row) if may_hold_seam else 0):
                if _LEAST_SEAM_ALPHA <= row[x] >> 24 < 255 and _is_seam(straight, left + x, y):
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
    """Turns an array of colours into one of tones, which has a last axis of four."""
    channels = (colors.astype(np.int64)[..., None] >> np.array([24, 16, 8, 0]) & 255).astype(np.float32)
    alpha = channels[..., ALPHA:]
    return np.concatenate([channels[..., :ALPHA] * alpha / 255 - alpha / 2, alpha * _ALPHA_WEIGHT], axis=-1)


def colors_of(tones: Array, keep_hue: bool = False) -> Array:
    """Turns tones into colours. Alpha near either end goes to that end, and a clear colour is 0 unless `keep_hue`."""
    colors = np.empty(tones.shape[:-1], np.uint32)
    _convert_tones(np.array(tones, np.float32, order="C").reshape(-1, 4), keep_hue, colors.reshape(-1))
    return colors


@kernel
def _convert_tones(tones: Array, keep_hue: bool, colors: Array) -> None:
    for i in range(len(colors)):
        alpha = tones[i, ALPHA] / _ALPHA_WEIGHT
        gain, rgb = f32(255) / max(alpha, f32(1)), 0
        for column in range(ALPHA):
            rgb = rgb << 8 | int(min(max(np.rint((tones[i, column] + alpha * f32(0.5)) * gain), f32(0)), f32(255)))
        opacity = 255 if alpha > _LEAST_OPAQUE_ALPHA - 1 else int(np.rint(max(alpha, f32(0))))
        colors[i] = rgb << 8 | opacity if keep_hue or opacity >= _LEAST_VISIBLE_ALPHA else 0


@inlined
def channel(pixel: int, shift: int) -> float:
    """The byte of a pixel that starts at bit `shift`."""
    return f32(i32(pixel >> shift & 255))


@inlined
def tone_of(pixel: int) -> Tone:
    """The tone of a premultiplied pixel."""
    return plus_scaled(quads.bytes_of(pixel & 0xFFFFFF), _TONE_PER_ALPHA, channel(pixel, 24))


@inlined
def luma_and_chroma(difference: Tone) -> tuple[float, Tone]:
    """Splits a difference between tones into luma, which lossy formats keep sharp, and the rest, which they blur."""
    red, green, blue, alpha = difference
    luma = _LUMA_RED * red + _LUMA_GREEN * green + _LUMA_BLUE * blue
    return luma, (red - luma, green - luma, blue - luma, _CHROMA_ALPHA_WEIGHT * alpha)


@inlined
def stressed(difference: Tone, stress: float) -> Tone:
    """A dot product with the result counts luma `stress` times more. A true blend reads the same at any stress."""
    red, green, blue, _ = difference
    luma = f32(stress) * (f32(_LUMA_RED) * red + f32(_LUMA_GREEN) * green + f32(_LUMA_BLUE) * blue)
    return plus_scaled(difference, (f32(3 * _LUMA_RED), f32(3 * _LUMA_GREEN), f32(3 * _LUMA_BLUE), f32(0)), luma)
