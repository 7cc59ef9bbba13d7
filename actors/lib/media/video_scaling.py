"""Keeps a scaled 4:2:0 frame up to date while little of it changes, as in a screen recording.

The scaler can only do whole frames. This is its bicubic filter for single blocks: slower for a pixel, and within a
level or two.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from av.video.frame import VideoFrame

from inkreel.actors.lib.jit.compiled import Array, f32, helper, kernel
from inkreel.actors.lib.media.geometry import BLOCK_PX, Blocks, Pixels, Size
from inkreel.actors.lib.media.video_planes import MIDDLE, Changes, Planes, Weights, is_cosited, pixel_of, planes_of

_MOST_TOUCHED = 0.06  # of the blocks; beyond it the scaler is quicker
_SHARPNESS = 0.6


class Filter(NamedTuple):
    """Along one axis of a plane: the samples that each pixel reads, and their weights."""

    samples: Array
    weights: Array


class ScalingConverter:
    """For frames of one size and one colour space. `whole` converts one with the scaler."""

    def __init__(self, like: VideoFrame, size: Size, weights: Weights, whole: Callable[[VideoFrame], Pixels]) -> None:
        self.whole, self._weights, self._changes = whole, weights, Changes((like.width, like.height))
        axes = list(zip((like.width, like.height), size, is_cosited(like), strict=True))
        luma = [_filter(side, count, 0.0) for side, count, _ in axes]
        chroma = [_filter(-(-side // 2), count, 0.25 * cosited) for side, count, cosited in axes]
        self._filters = tuple(luma), tuple(chroma), tuple(chroma)
        self._columns, self._rows = map(_reach, luma, chroma)
        self._room = np.empty(like.width, np.float32), np.empty((3, BLOCK_PX), np.float32)
        self._pixels: Pixels | None = None

    def following(self, frame: VideoFrame) -> tuple[Pixels, Blocks]:
        """Its pixels, and the blocks in which they may differ from the last."""
        touched = self._changes.since_last(planes := planes_of(frame))
        for starts, ends in (self._rows, self._columns):
            counts = np.pad(touched.cumsum(axis=0, dtype=np.int32), ((1, 0), (0, 0)))
            touched = np.ascontiguousarray((counts[ends] > counts[starts]).T)
        if self._pixels is None or touched.mean() > _MOST_TOUCHED:
            self._pixels, touched[:] = self.whole(frame), True
        elif touched.any():
            self._pixels = self._pixels.copy()
            _scale(planes, self._filters, self._weights, touched, *self._room, self._pixels.view(np.uint32)[..., 0])
        return self._pixels, touched


def _filter(samples: int, pixels: int, shift: float) -> Filter:
    stretch = max(1.0, samples / pixels)
    middles = (np.arange(pixels)[:, None] + 0.5) * (samples / pixels) - 0.5 + shift
    read = np.floor(middles - 2 * stretch) + 1 + np.arange(math.ceil(4 * stretch))
    d = np.minimum(np.abs(read - middles) / stretch, 2)
    weights = np.where(
        d < 1, ((2 - _SHARPNESS) * d + _SHARPNESS - 3) * d * d + 1, _SHARPNESS * (1 - d) * (2 - d) * (2 - d)
    )
    weights /= weights.sum(axis=1, keepdims=True)
    return Filter(read.clip(0, samples - 1).astype(np.uint32), weights.astype(np.float32))


def _reach(luma: Filter, chroma: Filter) -> tuple[Array, Array]:
    """Along one axis: the first and the end of the source's blocks that each scaled block reads."""
    starts = np.arange(0, len(luma.samples), BLOCK_PX)
    lasts = np.minimum(starts + BLOCK_PX, len(luma.samples)) - 1
    first = np.minimum(luma.samples[starts, 0], 2 * chroma.samples[starts, 0])
    last = np.maximum(luma.samples[lasts, -1], 2 * chroma.samples[lasts, -1])
    return first // BLOCK_PX, last // BLOCK_PX + 1


@helper
def _scale_row(
    plane: Array, across: Filter, down: Filter, y: int, left: int, right: int, line: Array, out: Array
) -> None:
    first, end = int(across.samples[left, 0]), int(across.samples[right - 1, -1]) + 1
    span = line[first:end]
    for x in range(len(span)):
        span[x] = 0
    for tap in range(down.samples.shape[1]):
        row, weight = plane[down.samples[y, tap]][first:], down.weights[y, tap]
        for x in range(len(span)):
            span[x] += f32(row[x]) * weight
    for x in range(left, right):
        total = f32(0)
        for tap in range(across.samples.shape[1]):
            total += line[across.samples[x, tap]] * across.weights[x, tap]
        out[x - left] = min(max(total, f32(0)), f32(255))


@kernel
def _scale(
    planes: Planes, filters: tuple[tuple[Filter, ...], ...], weights: Weights, wanted: Blocks,
    line: Array, values: Array, packed: Array,
) -> None:  # fmt: skip
    for band in range(len(wanted)):
        for block in range(wanted.shape[1]):
            left, right = block * BLOCK_PX, min((block + 1) * BLOCK_PX, packed.shape[1])
            for y in range(band * BLOCK_PX, min((band + 1) * BLOCK_PX, len(packed)) if wanted[band, block] else 0):
                for plane in range(3):
                    _scale_row(planes[plane], filters[plane][0], filters[plane][1], y, left, right, line, values[plane])
                for x in range(right - left):
                    packed[y, left + x] = pixel_of(values[0, x], values[1, x] - MIDDLE, values[2, x] - MIDDLE, weights)
