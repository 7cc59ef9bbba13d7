"""What the inside of each part looks like, away from its edges: its exact tone, and sums for fitting a gradient."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import prefetch
from inkreel.actors.lib.tracing.segment.runs import Runs
from inkreel.actors.lib.tracing.tones import (
    ALPHA_WEIGHT,
    colors_of,
    dot,
    minus,
    plus_scaled,
    put_tone,
    squared_distance,
    tone_at,
    tone_of,
    tones_of,
)

# Columns of `sums`: the products of the terms 1, x, y and x² + y² with each other, then with each channel of the tone.
GRAM, TONES, SUM_COUNT = 0, 10, 26

_DOUBLING_AREAS = np.array([80, 200, 500, 1200, 3000, 8000, 20_000, 50_000, 120_000, 300_000], np.float32)
_STEEPEST, _MOST_BENT = f32(18**2), f32(10**2)


def strides_of(areas: Array) -> Array:
    """How far apart the samples of each part are. A few hundred are enough."""
    return 1 << np.searchsorted(_DOUBLING_AREAS, areas)


@inlined
def samples_in(start: int, end: int, y: int, width: int, stride: int) -> tuple[int, int, int]:
    """The range of columns at which a run is sampled. Rows are staggered, so that no band is missed."""
    first = max(start, 1)
    return _next_sample(first, y, stride), min(end, width - 1), stride


@inlined
def _next_sample(x: int, y: int, stride: int) -> int:
    return x + ((y * 40503 * stride >> 16) - x & stride - 1)


@inlined
def prefetch_sample(pixels: Array, x: int, y: int, stride: int) -> None:
    """The one a few rows further down. Each lies in other cache lines than the last."""
    column = _next_sample(x, y + 5, stride)
    for row in range(y + 4, y + 7):
        prefetch(pixels, row * pixels.shape[1] + column)


@inlined
def is_calm(pixels: Array, x: int, y: int) -> bool:
    """Whether a pixel lies in a flat or evenly sloping area. Its left and right neighbours must exist."""
    here = tone_of(pixels[u64(y), u64(x)])
    west, east = minus(here, tone_of(pixels[u64(y), u64(x - 1)])), minus(tone_of(pixels[u64(y), u64(x + 1)]), here)
    north = minus(here, tone_of(pixels[u64(max(y - 1, 0)), u64(x)]))
    south = minus(tone_of(pixels[u64(min(y + 1, len(pixels) - 1)), u64(x)]), here)
    level = max(squared_distance(west, east), squared_distance(north, south)) < _MOST_BENT
    return level & (max(dot(west, west), dot(north, north)) < _STEEPEST)


class Surfaces(NamedTuple):
    sums: Array  # over calm pixels; places count from the picture's centre
    votes: Array  # a calm pixel that is in the majority, if any is, and its lead in area


def surfaces_of(pixels: Array, runs: Runs, areas: Array, wanted: Array) -> Surfaces:
    """A row for each wanted part."""
    count = np.count_nonzero(wanted)
    surfaces = Surfaces(np.zeros((count, SUM_COUNT)), np.zeros((count, 2), np.int64))
    _add_up(pixels, *runs, strides_of(areas), np.where(wanted, np.cumsum(wanted) - 1, -1), *surfaces)
    return surfaces


@kernel
def take_insides(sums: Array, votes: Array, parts: Array, areas: Array, insides: Array, tones: Array) -> None:
    """Each part's calm area. One that has enough takes the tone that most of it has, or else its mean."""
    for row, part in enumerate(parts):
        inside = insides[part] = sums[row, 0]
        if inside >= max(2, areas[part] / 12):
            mean = plus_scaled((0.0, 0.0, 0.0, 0.0), tone_at(sums[:, TONES:], row), 1 / inside)
            put_tone(tones, part, mean)
            if votes[row, 1] * 5 > inside and squared_distance(tone_of(votes[row, 0]), mean) < 16:
                put_tone(tones, part, tone_of(votes[row, 0]))


def made_opaque(pixels: Array, runs: Runs, areas: Array, tones: Array) -> Array:
    """A part with many opaque pixels is opaque; the others are where its edge meets transparency."""
    doubtful = (tones[:, 3] < 254.5 * ALPHA_WEIGHT) & (tones[:, 3] > 100 * ALPHA_WEIGHT)
    if not doubtful.any():
        return tones
    counts = np.zeros(len(areas), np.int64)
    _count_opaque(pixels, *runs, doubtful, counts)
    return np.where((counts * 12 > areas)[:, None], tones_of(colors_of(tones) | 255), tones)


@kernel
def _count_opaque(pixels: Array, rows: Array, ends: Array, owners: Array, wanted: Array, counts: Array) -> None:
    for y in range(len(pixels)):
        for run in range(rows[y], rows[y + 1]):
            if wanted[owners[run]]:
                for x in range(ends[run - 1] * (run > rows[y]), ends[run]):
                    counts[owners[run]] += pixels[y, x] >> 24 == 255


@kernel
def _add_up(
    pixels: Array, rows: Array, ends: Array, owners: Array, strides: Array, targets: Array, sums: Array, votes: Array
) -> None:
    height, width = pixels.shape
    for row in range(height):
        y = row + 0.5 - height / 2
        for run in range(rows[row], rows[row + 1]):
            target, start = targets[owners[run]], ends[run - 1] * (run > rows[row])
            if target < 0:
                continue
            first, end, stride = samples_in(start, i64(ends[run]), row, width, strides[owners[run]])
            total, weight = sums[target], float(stride)
            for column in range(first, end, stride):
                prefetch_sample(pixels, column, row, stride)
                if is_calm(pixels, column, row):
                    if votes[target, 1] == 0:
                        votes[target, 0] = pixels[row, column]
                    votes[target, 1] += stride * (1 if votes[target, 0] == pixels[row, column] else -1)
                    x, tone = column + 0.5 - width / 2, tone_of(pixels[u64(row), u64(column)])
                    terms, at = (1.0, x, y, x * x + y * y), GRAM
                    for i in range(4):
                        for k in range(i, 4):
                            total[at] += weight * terms[i] * terms[k]
                            at += 1
                        for k in range(4):
                            total[TONES + 4 * i + k] += weight * terms[i] * tone[k]
