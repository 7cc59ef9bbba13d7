"""A chamfer distance transform: by steps to the eight neighbours, which is within 8% of the straight line.

With SciPy's exact transform, which the tests hold it against, `cut` takes about four times as long.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import chosen

UNIT, _DIAGONAL = 16, 22  # a pixel's side and its diagonal
_FAR = 1 << 30  # beyond any distance in a picture, so that a source reaches every pixel


def spread(sources: Array, labels: Array | None = None) -> Array:
    """Each pixel's distance to the nearest of `sources`, in UNITs. Each of `labels` becomes that source's.

    `labels` must be contiguous. They are changed in place, since a copy can take half a gigabyte.
    """
    distances = np.full((len(sources) + 2, sources.shape[1] + 2), _FAR, np.int32)
    np.copyto(distances[1:-1, 1:-1], 0, where=sources)
    assert labels is None or labels.flags.c_contiguous
    carried = np.empty(0, np.int32) if labels is None else labels.reshape(-1)
    _sweep(distances.reshape(-1), carried, sources.shape[1] + 2)
    return distances[1:-1, 1:-1]


@kernel
def _sweep(distances: Array, labels: Array, stride: int) -> None:
    """One pass down the picture and one back up. In each, a pixel looks at the four neighbours already passed.

    Only the distances have a margin.
    """
    width, height = stride - 2, len(distances) // stride - 2
    for way in (1, -1):
        for row in range(height):
            (y, x), last = (row, 0) if way > 0 else (height - 1 - row, width - 1), _FAR
            for _ in range(width):
                pixel, source = (y + 1) * stride + x + 1, 0
                least, passed = i64(distances[u64(pixel)]), pixel - way * stride
                least, source = _nearer(least, source, distances[u64(passed)] + UNIT, -way * width)
                least, source = _nearer(least, source, distances[u64(passed - 1)] + _DIAGONAL, -way * width - 1)
                least, source = _nearer(least, source, distances[u64(passed + 1)] + _DIAGONAL, -way * width + 1)
                last, source = _nearer(least, source, last + UNIT, -way)
                distances[u64(pixel)] = last
                if len(labels):
                    labels[u64(y * width + x)] = labels[u64(y * width + x + source)]
                x += way


@inlined
def _nearer(least: int, source: int, distance: int, step: int) -> tuple[int, int]:
    """The lesser distance, and the step among the labels to where it comes from."""
    return chosen(distance < least, distance, least), chosen(distance < least, step, source)
