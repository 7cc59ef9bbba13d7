"""Tells pixel art that was smeared from art whose cells are tiles, with real detail or shading inside them.

A regular grid alone proves nothing, since a tile map has one too. Pixels are changed only on evidence of a codec or of
smooth scaling, and only if that explains all that is seen inside the cells.
"""

import numpy as np
from scipy import fft, ndimage

from inkreel.actors.lib.jit.compiled import Array

_LUMA = np.array([0.299, 0.587, 0.114])
_SAMPLED_LINES, _SAMPLED_BLOCKS = 400, 2000
_SHARP = 0.9  # the share of the difference between two cells that a lossless picture crosses in one step
# Ringing takes a pixel outside the range of the cells around it, but by no more than the sum of these.
_OVERSHOOT_SHARE, _OVERSHOOT_DEVIATIONS, _OVERSHOOT_LEVELS = 0.25, 3.0, 8.0
_MOST_STRAYS = 0.0005  # of the pixels
_JPEG_BLOCK_PX = 8
_JPEG_STEPS = np.arange(3, 65)  # a finer quantiser is lost in the rounding of pixels
_FEWEST_COEFFICIENTS = 12  # fewer would fit some step by chance
_ON_STEPS = 0.7  # the mean cosine of coefficients' phases: 1 if all are multiples of the step, and 0 at random


def is_smeared(pixels: Array, cells: Array, rows: Array, columns: Array, deviation: float) -> bool:
    """`cells` are the mean colours between `rows` and `columns`, and `deviation` the usual error of those."""
    has_cause = _sharpness(pixels, cells, rows, columns) < _SHARP or _is_jpeg(pixels)
    return has_cause and _stray_share(pixels, cells, rows, columns, deviation) <= _MOST_STRAYS


def _sharpness(pixels: Array, cells: Array, rows: Array, columns: Array) -> float:
    """The share of the difference between neighbouring cells that lies between their two outermost pixels.

    It is the lower of two figures, for luma and for chroma, because codecs may blur chroma alone.
    """
    steps, differences = [], []
    for picture, means, lines, across in (
        (pixels, cells, rows, columns),
        (pixels.swapaxes(0, 1), cells.swapaxes(0, 1), columns, rows),
    ):
        middles = (across[:-1] + across[1:]) // 2
        before, after = (picture[lines[1:-1] + side][:, middles].astype(np.float32) for side in (-1, 0))
        steps.append((after - before).reshape(-1, 4))
        differences.append(np.diff(means, axis=0).reshape(-1, 4))
    step, difference = np.concatenate(steps), np.concatenate(differences)
    step_luma, luma = (step[:, :3] @ _LUMA)[:, None], (difference[:, :3] @ _LUMA)[:, None]
    pairs = (step_luma, luma), (step[:, :3] - step_luma, difference[:, :3] - luma), (step[:, 3:], difference[:, 3:])
    # Adding one level to each pair makes a channel that hardly changes count as sharp.
    return min(float(((seen * whole).mean() + 1) / ((whole * whole).mean() + 1)) for seen, whole in pairs)


def _is_jpeg(pixels: Array) -> bool:
    """Whether the cosine transform of luma, in JPEG's blocks, holds multiples of a step at most frequencies."""
    down, across = (side // _JPEG_BLOCK_PX for side in pixels.shape[:2])
    grid = pixels[: down * _JPEG_BLOCK_PX, : across * _JPEG_BLOCK_PX, :3]
    blocks = grid.reshape(down, _JPEG_BLOCK_PX, across, _JPEG_BLOCK_PX, 3).swapaxes(1, 2)
    stride = int((down * across / _SAMPLED_BLOCKS) ** 0.5) + 1
    blocks = blocks[::stride, ::stride].reshape(-1, _JPEG_BLOCK_PX, _JPEG_BLOCK_PX, 3)
    spectra = fft.dctn(blocks @ _LUMA, axes=(1, 2), norm="ortho").reshape(len(blocks), _JPEG_BLOCK_PX**2)
    fits = []
    for coefficients in np.abs(spectra.T[1:]):
        # A tile that is repeated counts once.
        distinct = np.unique(coefficients[coefficients > _JPEG_STEPS[0] - 1].round(2))
        if len(distinct) >= _FEWEST_COEFFICIENTS:
            steps = _JPEG_STEPS[distinct.max() / 1.5 >= _JPEG_STEPS, None]
            fits.append(np.cos(2 * np.pi * distinct / steps).mean(axis=1).max(initial=0))
    return bool(fits) and bool(np.median(fits) > _ON_STEPS)


def _stray_share(pixels: Array, cells: Array, rows: Array, columns: Array, deviation: float) -> float:
    """The share of pixels that no blend of the cells around them explains."""
    lowest, highest = (extreme(cells, (3, 3, 1)) for extreme in (ndimage.minimum_filter, ndimage.maximum_filter))
    margin = _OVERSHOOT_SHARE * (highest - lowest) + _OVERSHOOT_DEVIATIONS * deviation + _OVERSHOOT_LEVELS
    ys, xs = (np.arange(0, side, side // _SAMPLED_LINES | 1) for side in pixels.shape[:2])
    around = np.ix_(np.searchsorted(rows, ys, "right") - 1, np.searchsorted(columns, xs, "right") - 1)
    sample = pixels[np.ix_(ys, xs)]
    return float(((sample < (lowest - margin)[around]) | (sample > (highest + margin)[around])).any(axis=2).mean())
