"""Measures each region away from its edges: its exact tone, and the sums from which a gradient is fitted.

Only calm pixels count, which are those in a flat or evenly sloping area. Large regions are sampled.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import prefetch
from inkreel.actors.lib.tracing.segment.runs import Runs, start_of
from inkreel.actors.lib.tracing.tones import (
    ALPHA_WEIGHT,
    Tone,
    colors_of,
    dot,
    minus,
    plus_scaled,
    put_tone,
    squared_distance,
    tone_of,
    tones_of,
)

# Columns of `Interiors.sums`, where q is x² + y². They are the products of the terms 1, x, y and q with each other, and
# from TONES on, those of each term with the tone's four channels: the normal equations of a least-squares fit.
CALM_AREA, SUM_X, SUM_Y, SUM_Q, SUM_XX, SUM_XY, SUM_XQ, SUM_YY, SUM_YQ, SUM_QQ, TONES = range(11)
SUM_COLUMNS = TONES + 16
_CANDIDATE, _LEAD = 0, 1  # columns of `Interiors.votes`

# Samples lie twice as far apart past each of these areas, which leaves a few hundred in any region.
_DOUBLING_AREAS_PX = np.array([80, 200, 500, 1200, 3000, 8000, 20_000, 50_000, 120_000, 300_000], np.float32)
_GOLDEN_STAGGER = 40503  # in 65,536ths: each row's samples shift by the golden ratio, so no band falls between them
_ROWS_AHEAD = 5  # how far ahead pixels are fetched from memory

# A steeper slope, or a sharper change of slope, is the anti-aliasing of an edge.
_STEEPEST_LEVELS, _MOST_BENT_LEVELS = f32(18), f32(10)

# A region with less calm area than this, or than this share of itself, is judged by all its pixels.
_LEAST_CALM_AREA_PX, _LEAST_CALM_SHARE = 2, 1 / 12
# A pixel value that leads the vote by this share, and is this near the mean, is the exact colour.
_LEAST_LEAD_SHARE, _NEAR_MEAN_LEVELS = 0.2, 4

# An opaque shape's edge against transparency lowers its mean alpha. If that is within this range and this share of its
# pixels is opaque, so is the shape.
_DOUBTFUL_ALPHA_LEVELS, _LEAST_OPAQUE_SHARE = (100, 254.5), 1 / 12


class Interiors(NamedTuple):
    """Each has a row for each measured region."""

    sums: Array  # over calm pixels, with x and y counted from the picture's centre
    votes: Array  # Boyer and Moore's majority vote among the calm pixels' values


def interiors_of(pixels: Array, runs: Runs, areas: Array, wanted: Array) -> Interiors:
    """Measures the `wanted` regions of H×W premultiplied pixels."""
    count = np.count_nonzero(wanted)
    interiors = Interiors(np.zeros((count, SUM_COLUMNS)), np.zeros((count, 2), np.int64))
    _add_up(pixels, runs, strides_of(areas), np.where(wanted, np.cumsum(wanted) - 1, -1), *interiors)
    return interiors


@inlined
def tone_sum(sums: Array, term: int) -> Tone:
    """From one row of `Interiors.sums`, the sum of the tones times one of the four terms."""
    return sums[TONES + 4 * term], sums[TONES + 4 * term + 1], sums[TONES + 4 * term + 2], sums[TONES + 4 * term + 3]


@kernel
def take_interior_tones(
    sums: Array, votes: Array, regions: Array, areas: Array, calm_areas: Array, tones: Array
) -> None:
    """Notes the calm area of each measured region. One with enough takes its commonest tone there, or else the mean."""
    for row, region in enumerate(regions):
        calm_area = calm_areas[region] = sums[row, CALM_AREA]
        if calm_area >= max(_LEAST_CALM_AREA_PX, areas[region] * _LEAST_CALM_SHARE):
            mean = plus_scaled((0.0, 0.0, 0.0, 0.0), tone_sum(sums[row], 0), 1 / calm_area)
            put_tone(tones, region, mean)
            commonest, leads = tone_of(votes[row, _CANDIDATE]), votes[row, _LEAD] > _LEAST_LEAD_SHARE * calm_area
            if leads and squared_distance(commonest, mean) < _NEAR_MEAN_LEVELS**2:
                put_tone(tones, region, commonest)


def made_opaque(pixels: Array, runs: Runs, areas: Array, tones: Array) -> Array:
    """The tones, with full alpha for each region that is translucent only where its edge meets transparency."""
    least, most = (ALPHA_WEIGHT * level for level in _DOUBTFUL_ALPHA_LEVELS)
    doubtful = (tones[:, 3] > least) & (tones[:, 3] < most)
    if not doubtful.any():
        return tones
    counts = np.zeros(len(areas), np.int64)
    _count_opaque(pixels, runs, doubtful, counts)
    return np.where((counts > _LEAST_OPAQUE_SHARE * areas)[:, None], tones_of(colors_of(tones) | 255), tones)


def strides_of(areas: Array) -> Array:
    """How many pixels apart each region's samples lie along a row."""
    return 1 << np.searchsorted(_DOUBLING_AREAS_PX, areas)


@inlined
def sampled_columns(start: int, end: int, y: int, width: int, stride: int) -> range:
    """Where a run is sampled. The picture's first and last columns are left out, as `is_calm` needs."""
    return range(_next_sample(max(start, 1), y, stride), min(end, width - 1), stride)


@inlined
def _next_sample(x: int, y: int, stride: int) -> int:
    return x + ((y * _GOLDEN_STAGGER * stride >> 16) - x & stride - 1)


@inlined
def prefetch_sample(pixels: Array, x: int, y: int, stride: int) -> None:
    """Starts to fetch the sample a few rows further down, since each lies in other cache lines than the last."""
    column = _next_sample(x, y + _ROWS_AHEAD, stride)
    for row in range(y + _ROWS_AHEAD - 1, y + _ROWS_AHEAD + 2):
        prefetch(pixels, row * pixels.shape[1] + column)


@inlined
def is_calm(pixels: Array, x: int, y: int) -> bool:
    """Whether a pixel lies in a flat or evenly sloping area. Its left and right neighbours must exist."""
    here = tone_of(pixels[u64(y), u64(x)])
    west, east = minus(here, tone_of(pixels[u64(y), u64(x - 1)])), minus(tone_of(pixels[u64(y), u64(x + 1)]), here)
    north = minus(here, tone_of(pixels[u64(max(y - 1, 0)), u64(x)]))
    south = minus(tone_of(pixels[u64(min(y + 1, len(pixels) - 1)), u64(x)]), here)
    is_even = max(squared_distance(west, east), squared_distance(north, south)) < _MOST_BENT_LEVELS**2
    return is_even & (max(dot(west, west), dot(north, north)) < _STEEPEST_LEVELS**2)


@kernel
def _count_opaque(pixels: Array, runs: Runs, wanted: Array, counts: Array) -> None:
    for y in range(len(pixels)):
        for run in range(runs.rows[y], runs.rows[y + 1]):
            if wanted[runs.owners[run]]:
                for x in range(start_of(runs, y, run), runs.ends[run]):
                    counts[runs.owners[run]] += pixels[y, x] >> 24 == 255


@inlined
def _add_sample(sums: Array, x: float, y: float, pixel: int, weight: float) -> None:
    terms, tone, column = (1.0, x, y, x * x + y * y), tone_of(pixel), CALM_AREA
    for i in range(4):
        for k in range(i, 4):
            sums[column] += weight * terms[i] * terms[k]
            column += 1
        for k in range(4):
            sums[TONES + 4 * i + k] += weight * terms[i] * tone[k]


@kernel
def _add_up(pixels: Array, runs: Runs, strides: Array, targets: Array, sums: Array, votes: Array) -> None:
    """Region i is added up in row `targets[i]`, unless that is negative."""
    height, width = pixels.shape
    for y in range(height):
        for run in range(runs.rows[y], runs.rows[y + 1]):
            target, stride = targets[runs.owners[run]], strides[runs.owners[run]]
            if target < 0:
                continue
            for x in sampled_columns(start_of(runs, y, run), i64(runs.ends[run]), y, width, stride):
                prefetch_sample(pixels, x, y, stride)
                if is_calm(pixels, x, y):
                    pixel = pixels[u64(y), u64(x)]
                    if votes[target, _LEAD] == 0:
                        votes[target, _CANDIDATE] = pixel
                    votes[target, _LEAD] += stride if votes[target, _CANDIDATE] == pixel else -stride
                    _add_sample(sums[target], x + 0.5 - width / 2, y + 0.5 - height / 2, pixel, float(stride))
