"""What the inside of each part looks like, away from its edges: its exact tone, and sums for fitting a gradient."""

import numpy as np

from inkreel.actors.lib.tracing.color import dot, minus, squared_distance, tone_of
from inkreel.actors.lib.tracing.compiled import Array, f32, inlined, kernel, u64
from inkreel.actors.lib.tracing.runs import Runs

# Columns of `sums`: the products of the terms 1, x, y and x² + y² with each other, then with each channel of the tone.
GRAM, TONES, SUM_COUNT = 0, 10, 26

_STEEPEST, _MOST_BENT = f32(18**2), f32(10**2)


@inlined
def stride_for(area: float) -> int:
    """Between the samples of a part, in both directions."""
    return 1 << ((area > 300) + (area > 3000) + (area > 30_000) + (area > 300_000))


@inlined
def is_calm(pixels: Array, x: int, y: int) -> bool:
    """Whether a pixel lies in a flat or evenly sloping area. Its left and right neighbours must exist."""
    here = tone_of(pixels[u64(y), u64(x)])
    west, east = minus(here, tone_of(pixels[u64(y), u64(x - 1)])), minus(tone_of(pixels[u64(y), u64(x + 1)]), here)
    north = minus(here, tone_of(pixels[u64(max(y - 1, 0)), u64(x)]))
    south = minus(tone_of(pixels[u64(min(y + 1, len(pixels) - 1)), u64(x)]), here)
    level = max(squared_distance(west, east), squared_distance(north, south)) < _MOST_BENT
    return level & (max(dot(west, west), dot(north, north)) < _STEEPEST)


def surface_sums(pixels: Array, runs: Runs, areas: Array, wanted: Array) -> Array:
    """A row for each part, over its calm pixels. Places count from the picture's centre."""
    sums = np.zeros((len(areas), SUM_COUNT))
    _add_up(pixels, *runs, areas, wanted, sums)
    return sums


@kernel
def _add_up(pixels: Array, rows: Array, ends: Array, owners: Array, areas: Array, wanted: Array, sums: Array) -> None:
    height, width = pixels.shape
    for row in range(height):
        y = row + 0.5 - height / 2
        for run in range(rows[row], rows[row + 1]):
            stride = stride_for(areas[owners[run]])
            if (not wanted[owners[run]]) | (row & (stride - 1) != 0):
                continue
            total, weight = sums[owners[run]], float(stride * stride)
            start = ends[run - 1] * (run > rows[row])
            for column in range((start + stride) & -stride, ends[run] - 1, stride):
                if is_calm(pixels, column, row):
                    x, tone = column + 0.5 - width / 2, tone_of(pixels[u64(row), u64(column)])
                    terms, at = (1.0, x, y, x * x + y * y), GRAM
                    for i in range(4):
                        for k in range(i, 4):
                            total[at] += weight * terms[i] * terms[k]
                            at += 1
                        for k in range(4):
                            total[TONES + 4 * i + k] += weight * terms[i] * tone[k]
