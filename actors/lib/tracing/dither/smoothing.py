"""Averages dither away and keeps edges: an edge-avoiding à-trous filter (Dammertz and others, 2010).

Each pass weighs a pixel 1-2-1 with neighbours twice as far away as the last. Within a flat area that cancels an ordered
dither of up to 8 × 8 exactly. As less of the dither is left, a neighbour must be ever more alike to count.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, inlined, kernel, u64

# How far away the neighbours are, and the difference, in steps of the dither, up to which they count in full.
PASSES = ((1, 1.8), (2, 0.3), (1, 0.2), (4, 0.14), (2, 0.08), (8, 0.05))
_MARGIN_PX = sum(reach for reach, _ in PASSES)
_STRIP_PIXELS = 1 << 20
_LEAST_STEP_SHARE = 0.5  # of the largest channel's, since a palette's colours need not lie along the axes
_ALPHA_STEP = 1.0  # alpha is never averaged, and pixels that differ in it are not alike


def smoothed(pixels: Array, steps: Array) -> Array:
    """Takes and gives H×W×4 bytes of straight RGBA."""
    height, width = pixels.shape[:2]
    scales = np.append(steps.clip(_LEAST_STEP_SHARE * steps.max()), _ALPHA_STEP).astype(np.float32)[:, None, None]
    result, strip = pixels.copy(), max(4 * _MARGIN_PX, _STRIP_PIXELS // width)
    for top in range(0, height, strip):
        first, end = max(0, top - _MARGIN_PX), min(height, top + strip + _MARGIN_PX)
        margins = (0, 0), (_MARGIN_PX, _MARGIN_PX), (_MARGIN_PX, _MARGIN_PX)
        planes = np.ascontiguousarray(np.pad(np.moveaxis(pixels[first:end], 2, 0), margins, "reflect")) / scales
        other, sums = planes.copy(), np.empty((4, planes.shape[2]), np.float32)
        for reach, alike in PASSES:
            _average(planes, other, reach, f32(1 / alike**2), sums)
            planes, other = other, planes
        inner = planes[:3, _MARGIN_PX + top - first : -_MARGIN_PX, _MARGIN_PX:-_MARGIN_PX][:, :strip]
        result[top : top + strip, :, :3] = np.moveaxis(np.rint(inner * scales[:3]), 0, 2)
    return result


@kernel
def _average(planes: Array, averaged: Array, reach: int, strictness: float, sums: Array) -> None:
    count = planes.shape[2] - 2 * reach
    for y in range(reach, planes.shape[1] - reach):
        for x in range(count):
            sums[0, x] = sums[1, x] = sums[2, x] = sums[3, x] = 0
        for down in range(-1, 2):
            for across in range(-1, 2):
                weight = f32((2 - abs(down)) * (2 - abs(across)))
                _add(planes, y, reach, y + down * reach, reach + across * reach, count, weight, strictness, sums)
        for channel in range(3):
            for x in range(count):
                at = u64(x + reach)
                averaged[channel, y, at] = planes[channel, y, at] + sums[channel, x] / sums[3, x]


@inlined
def _add(
    planes: Array, y: int, x: int, other_y: int, other_x: int, count: int, weight: float, strictness: float, sums: Array
) -> None:
    """A neighbour's weight fades to nothing between one and √2 times the difference that counts in full."""
    for step in range(count):
        own, other = u64(x + step), u64(other_x + step)
        red = planes[0, u64(other_y), other] - planes[0, u64(y), own]
        green = planes[1, u64(other_y), other] - planes[1, u64(y), own]
        blue = planes[2, u64(other_y), other] - planes[2, u64(y), own]
        alpha = planes[3, u64(other_y), other] - planes[3, u64(y), own]
        apart = (red * red + green * green + blue * blue + alpha * alpha) * strictness
        share = weight * min(f32(1), max(f32(0), f32(2) - apart))
        sums[0, step] += share * red
        sums[1, step] += share * green
        sums[2, step] += share * blue
        sums[3, step] += share
