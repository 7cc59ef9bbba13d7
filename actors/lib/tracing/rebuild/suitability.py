"""Signs that a picture is better left to the region tracer."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.layers.borders import RIM, RegionMap

_SAMPLED_ROWS, _EDGE_LEVELS = 48, 24
_MOST_SLIVER_PIXELS = 80
_MOST_BAND_LEVELS = 30.0  # between the swatches of two neighbouring bands
_ACROSS_PX = 1.3  # on each side of a border, just beyond its anti-aliasing
_LEAST_STEP_SHARE = 0.45  # of the swatches' difference; a gradient rises by less across a border


def estimated_sides(pixels: Array) -> float:
    """From the edges that a few rows cross, so that a busy picture is declined at next to no cost."""
    stride = 1 + len(pixels) // _SAMPLED_ROWS
    sample = pixels[stride // 2 :: stride]
    brightness = ((sample >> 8 & 255) + (sample >> 25)).astype(np.int16)  # green, and half of alpha
    ways = np.diff(brightness)
    ways = (ways > _EDGE_LEVELS).view(np.int8) - (ways < -_EDGE_LEVELS).view(np.int8)
    # Each crossing is two sides, and there are about as many along the columns.
    return 4 * stride * int(np.count_nonzero((ways[:, 1:] != ways[:, :-1]) & (ways[:, 1:] != 0)))


def sliver_count(regions: RegionMap) -> int:
    """Of scraps one pixel wide between two other swatches. They come from seams, or from very fine detail."""
    return sum(
        regions.areas[border.region] < min(_MOST_SLIVER_PIXELS, len(border.places) / 2)
        and len(set(regions.swatches[border.neighbours].tolist())) > 1
        for border in regions.borders
        if not border.is_hole
    )


def has_bands(regions: RegionMap, planes: Array, tones: Array) -> bool:
    """Whether two regions of like swatches meet without a step, as along a shaded line too thin to have flat areas."""
    apart = np.sqrt(np.square(tones[:, None] - tones).sum(axis=2))
    is_like = (apart > 0) & (apart < _MOST_BAND_LEVELS)
    for border in regions.borders if is_like.any() else ():
        own, others = regions.swatches[border.region], regions.swatches[border.neighbours]
        if (chosen := is_like[own, others] & (border.neighbours != RIM)).sum() < 3:
            continue
        ways = (np.roll(border.places, -2) - np.roll(border.places, 2))[chosen] + 1e-9
        ends = border.places[chosen] + np.array([[1j], [-1j]]) * _ACROSS_PX * ways / np.abs(ways)
        rows, columns = (
            ends.imag.astype(int).clip(0, planes.shape[1] - 1),
            ends.real.astype(int).clip(0, planes.shape[2] - 1),
        )
        steps = np.sqrt(np.square(np.diff(planes[:, rows, columns], axis=1)[:, 0]).sum(axis=0))
        if np.median(steps / apart[own, others[chosen]]) < _LEAST_STEP_SHARE:
            return True
    return False
