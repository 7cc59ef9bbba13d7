"""Measures the swatches' chroma in a compressed picture, where narrow shapes never show their own.

Compression spreads chroma, but keeps its sum. Over blocks wider than that spread, chroma is therefore still the sum of
each swatch's times the area that it covers, which linear least squares can solve. What spreads onto white or black is
partly clipped away, and is put back from a rendering.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.tracing.rebuild.comparison import Polygons, rendered
from inkreel.actors.lib.tracing.rebuild.curves.banded import BAND, add_entry, solve
from inkreel.actors.lib.tracing.rebuild.picture.damage import LOSSY_CHROMA_WEIGHT, SoftChroma
from inkreel.actors.lib.tracing.rebuild.picture.planes import blurred, clipped_chroma

_BLOCK_PX = 4
_BLOCK_BLUR_VARIANCE = 1.0  # in blocks; beside it, an error in the spread no longer matters
_PRIOR_BLOCKS = 0.004  # the weight of the estimate so far, which decides for a swatch that covers next to nothing


def unmixed_chroma(soft: SoftChroma, polygons: Polygons, tones: Array, background: int, blur_variance: float) -> Array:
    """Two columns, at their full weight. `tones` hold the estimates so far."""
    tones = tones[:, :3] / np.array([1, LOSSY_CHROMA_WEIGHT, LOSSY_CHROMA_WEIGHT], np.float32)
    sharp = rendered(polygons, tones, background, *soft.planes.shape[1:]).canvas
    spread = max(blur_variance, 0.0) + soft.variance
    clipped = clipped_chroma(blurred(sharp[:1], blur_variance)[0], blurred(sharp[1:], spread))
    blocks = blurred(_block_means(soft.planes + clipped), _BLOCK_BLUR_VARIANCE)
    small = polygons._replace(vertices=polygons.vertices / _BLOCK_PX)
    covers = rendered(small, np.eye(len(tones), dtype=np.float32), background, *blocks.shape[1:]).canvas
    covers = blurred(covers, _BLOCK_BLUR_VARIANCE + spread / _BLOCK_PX**2)
    found = np.ascontiguousarray(tones[:, 1:].T, np.float64)
    for plane, estimates in zip(blocks, found, strict=True):
        matrix, reaches = np.zeros((len(tones), BAND)), np.zeros(len(tones), np.int64)
        _least_squares(covers.reshape(len(tones), -1), plane.ravel(), matrix, reaches, estimates)
    return found.T


def _block_means(planes: Array) -> Array:
    height, width = (side // _BLOCK_PX * _BLOCK_PX for side in planes.shape[1:])
    rows = planes[:, :height, :width].reshape(len(planes), -1, _BLOCK_PX, width).sum(axis=2)
    means: Array = np.add.reduce([rows[..., column::_BLOCK_PX] for column in range(_BLOCK_PX)]) / _BLOCK_PX**2
    return means


@kernel
def _least_squares(covers: Array, values: Array, matrix: Array, reaches: Array, estimates: Array) -> None:
    for swatch in range(len(covers)):
        estimates[swatch] *= _PRIOR_BLOCKS
        matrix[swatch, 0] = _PRIOR_BLOCKS
        for block in range(len(values)):
            estimates[swatch] += covers[swatch, block] * values[block]
        for other in range(swatch + 1):
            product = 0.0
            for block in range(len(values)):
                product += covers[swatch, block] * covers[other, block]
            add_entry(matrix, reaches, swatch, other, product)
    solve(matrix, reaches, estimates, len(covers))
