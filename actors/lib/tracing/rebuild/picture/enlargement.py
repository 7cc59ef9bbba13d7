"""Finds out whether a picture was enlarged, and gets the smaller original back.

Interpolation leaves a beat in the picture's second differences, once for each original pixel. The strongest beats
propose sizes. A size is believed if some smaller picture, enlarged by one of the usual filters, gives these pixels
to within their rounding.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, inlined, kernel

_LEAST_FACTOR, _MOST_FACTOR, _LEAST_SIDE_PX = 1.3, 16, 12
_PROPOSED_SIZES, _TESTED_LINES = 3, 12
_LEAST_BEAT = 2.8  # times the median; chance alone seldom gives one
_MOST_MISS_LEVELS = 0.62  # root mean square, along edges
_TEST_ROUNDS, _ROUNDS, _OVERRELAXATION = 14, 20, 1.4
_CLIPPED_LEVELS = 1.0  # a level this near to either end may have been beyond it


class _Filter(NamedTuple):
    reach: int  # in original pixels
    weight: Callable[[Array], Array]  # of an original pixel, by its distance


def _keys(sharpness: float) -> _Filter:
    def weight(distance: Array) -> Array:
        near = ((sharpness + 2) * distance - (sharpness + 3)) * distance**2 + 1
        far = sharpness * (((distance - 5) * distance + 8) * distance - 4)
        weights: Array = np.where(distance < 1, near, far)
        return weights

    return _Filter(2, weight)


_NEAREST = _Filter(1, lambda distance: np.where(distance <= 0.5, 1.0, 0.0))
_SMOOTH_FILTERS = (
    _keys(-0.5),  # bicubic, in Pillow and browsers
    _keys(-0.75),  # bicubic, in Photoshop and OpenCV
    _Filter(1, lambda distance: 1 - distance),
    _Filter(3, lambda distance: np.sinc(distance) * np.sinc(distance / 3)),  # Lanczos
)


def original_of(premultiplied: Array, is_soft: bool) -> Array | None:
    """H×W 32-bit pixels, like the argument. A picture that is not soft can only have had its pixels repeated."""
    height, width = premultiplied.shape
    if not is_soft and (_has_adjacent_changes(premultiplied) or _has_adjacent_changes(premultiplied.T)):
        return None
    levels = premultiplied.view(np.uint8).reshape(height, width, 4)
    for columns in sorted(
        {size for order in ((2, 3) if is_soft else (1,)) for size in _proposed_widths(levels, order)}
    ):
        for interpolation in _SMOOTH_FILTERS if is_soft else (_NEAREST,):
            heights = {math.floor(columns * height / width), math.ceil(columns * height / width)}
            for rows in sorted(rows for rows in heights if _LEAST_SIDE_PX <= rows <= height / _LEAST_FACTOR):
                # Most programs enlarge along the rows first, and clip in between.
                if _explains(levels, rows, interpolation):
                    wide = _shrunk(levels, rows, interpolation, _ROUNDS)[0].swapaxes(0, 1)
                    if _explains(wide, columns, interpolation):
                        small = _shrunk(wide, columns, interpolation, _ROUNDS)[0].swapaxes(0, 1)
                        return np.rint(small).astype(np.uint8, order="C").view(np.uint32)[..., 0]
    return None


def _has_adjacent_changes(pixels: Array) -> bool:
    sample = pixels[:: 1 + len(pixels) // 32]
    changes = (sample[:, 1:] != sample[:, :-1]).any(axis=0)
    return bool((changes[1:] & changes[:-1]).any())


def _proposed_widths(levels: Array, order: int) -> list[int]:
    """From the beats in the differences of this order. Each filter leaves its strongest in another."""
    height, width = levels.shape[:2]
    sample = levels[:: 1 + height // 100, :, 1:].astype(np.int16)
    energy = np.abs(np.diff(sample, order, axis=1)).sum(axis=(0, 2))
    if len(energy) < 2 * _LEAST_SIDE_PX:
        return []
    # Dividing by the surroundings keeps a few strong edges from drowning the beat.
    surroundings = np.convolve(energy, np.ones(9, np.int64), "same") / 9 + 0.05 * energy.mean() + 1e-9
    beats = np.abs(np.fft.fft(energy / surroundings - 1, width))
    widths = np.arange(max(_LEAST_SIDE_PX, width // _MOST_FACTOR), int(width / _LEAST_FACTOR) + 1)
    strongest = widths[np.argsort(-np.round(beats[widths], 6), kind="stable")[:_PROPOSED_SIZES]]
    return list(strongest[beats[strongest] > _LEAST_BEAT * np.median(beats[widths])].tolist())


def _explains(levels: Array, count: int, interpolation: _Filter) -> bool:
    """Whether some of the columns could be so many original pixels each."""
    sample = levels[:, :: 1 + levels.shape[1] // (4 * _TESTED_LINES)]
    changes = np.abs(np.diff(sample.astype(np.float32), axis=0))
    busiest = np.argsort(-changes.sum(axis=(0, 2)), kind="stable")[:_TESTED_LINES]
    squared_miss = _shrunk(sample[:, busiest], count, interpolation, _TEST_ROUNDS)[1]
    return bool(squared_miss < _MOST_MISS_LEVELS**2 * np.count_nonzero(changes[:, busiest] > 1))


def _shrunk(levels: Array, count: int, interpolation: _Filter, rounds: int) -> tuple[Array, float]:
    """The rows that interpolate to these most nearly, and the squared miss that is left."""
    middles = (np.arange(len(levels)) + 0.5) * count / len(levels) - 0.5
    if interpolation is _NEAREST:  # programs differ on a line that lies halfway between two
        is_decided = np.abs(middles % 1 - 0.5) > 1e-6
        levels, middles = levels[is_decided], middles[is_decided]
    sources = np.floor(middles).astype(np.int64)[:, None] + np.arange(1 - interpolation.reach, interpolation.reach + 1)
    weights = interpolation.weight(np.abs(sources - middles[:, None] - 1e-9)) * (sources >= 0) * (sources < count)
    weights, sources = (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32), sources.clip(0, count - 1)
    rates = (_OVERRELAXATION / np.bincount(sources.ravel(), weights.ravel(), count).clip(0.5)).astype(np.float32)
    lines = np.ascontiguousarray(levels, np.float32).reshape(len(levels), -1)
    small = lines[np.searchsorted(middles, np.arange(count) - 0.5 * count / len(levels)).clip(0, len(lines) - 1)]
    miss = _invert(lines, sources, weights, rates, rounds, small, np.empty_like(small), np.empty_like(lines[0]))
    return small.reshape(count, *levels.shape[1:]), miss


@kernel
def _invert(
    lines: Array, sources: Array, weights: Array, rates: Array, rounds: int, small: Array, pulls: Array, misses: Array
) -> float:
    """Landweber's iteration. Where a line was clipped, anything beyond the clip explains it."""
    squared_miss = 0.0
    for turn in range(rounds):
        for row in range(len(small)):
            pull = pulls[row]
            for x in range(len(pull)):
                pull[x] = 0
        for row in range(len(lines)):
            line = lines[row]
            for x in range(len(line)):
                misses[x] = line[x]
            for tap in range(sources.shape[1]):
                _add_scaled(small[sources[row, tap]], -weights[row, tap], misses)
            for x in range(len(line)):
                above, below = line[x] > f32(255 - _CLIPPED_LEVELS), line[x] < f32(_CLIPPED_LEVELS)
                misses[x] = f32(0) if (above & (misses[x] < 0)) | (below & (misses[x] > 0)) else misses[x]
            for x in range(len(line) if turn == rounds - 1 else 0):
                squared_miss += misses[x] * misses[x]
            for tap in range(sources.shape[1]):
                _add_scaled(misses, weights[row, tap], pulls[sources[row, tap]])
        for row in range(len(small)):
            line, pull, rate = small[row], pulls[row], rates[row]
            for x in range(len(line)):
                line[x] = min(max(line[x] + rate * pull[x], f32(0)), f32(255))
    return squared_miss


@inlined
def _add_scaled(source: Array, factor: float, target: Array) -> None:
    for x in range(len(target)):
        target[x] += factor * source[x]
