"""A chamfer distance transform: by steps to the eight neighbours, which is within 8% of the straight line.

With SciPy's exact transform, which the tests hold it against, `cut` takes about four times as long.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel, u64

UNIT, _DIAGONAL = 16, 22  # a pixel's side and its diagonal
_FAR = 1 << 30  # beyond any distance in a picture, so that a source reaches every pixel


def spread(sources: Array, labels: Array | None = None) -> Array:
    """Each pixel's distance to the nearest of `sources`, in UNITs. Each of `labels` becomes that source's."""
    distances = np.where(np.pad(sources, 1), np.int32(0), np.int32(_FAR))
    carried = np.empty((0, 0), np.int32) if labels is None else np.pad(labels.astype(np.int32, copy=False), 1)
    _sweep(distances.reshape(-1), carried.reshape(-1), distances.shape[1])
    if labels is not None:
        labels[:] = carried[1:-1, 1:-1]
    return distances[1:-1, 1:-1]


@inlined
def _relax(distances: Array, labels: Array, pixel: int, other: int, step: int) -> None:
    if distances[u64(other)] + step < distances[u64(pixel)]:
        distances[u64(pixel)] = distances[u64(other)] + step
        if len(labels):
            labels[u64(pixel)] = labels[u64(other)]


@kernel
def _sweep(distances: Array, labels: Array, stride: int) -> None:
    """One pass down the picture and one back up. In each, a pixel looks at the four neighbours already passed."""
    for way in (1, -1):
        for row in range(1, len(distances) // stride - 1):
            for column in range(1, stride - 1):
                pixel = row * stride + column if way > 0 else len(distances) - 1 - row * stride - column
                if distances[u64(pixel)]:
                    _relax(distances, labels, pixel, pixel - way * stride, UNIT)
                    _relax(distances, labels, pixel, pixel - way * stride - 1, _DIAGONAL)
                    _relax(distances, labels, pixel, pixel - way * stride + 1, _DIAGONAL)
                    _relax(distances, labels, pixel, pixel - way, UNIT)
