"""A figure's coverage of the frame, as runs of pixels."""

import numpy as np

from inkreel.actors.lib.drawing.coverage import cover
from inkreel.actors.lib.jit.compiled import Array, kernel, u64
from inkreel.actors.lib.motion.figures import Figure

ROW, LEFT, RIGHT, COVERAGE = range(4)  # a span's columns
_LEAST_COVERAGE = 0.002
_SHADED_SPAN_PX = 48  # so that a gradient is nearly straight within one


class Rasteriser:
    """Holds the working space for frames of one size."""

    def __init__(self, width: int, height: int) -> None:
        self._changes = np.zeros((height, width + 2), np.float32)
        self._reach = np.tile(np.array([width + 2, 0], np.int64), (height, 1))
        self._spans = np.empty((width * height, 4), np.float32)

    def spans_of(self, figure: Figure) -> Array:
        if figure.spans is None:
            longest = _SHADED_SPAN_PX if figure.shading else self._changes.shape[1]
            count = _rasterise(*figure.polygon, longest, self._changes, self._reach, self._spans)
            figure.spans = self._spans[:count].copy()
        return figure.spans


@kernel
def _rasterise(sides: Array, starts: Array, longest: int, changes: Array, reach: Array, spans: Array) -> int:
    width, count = changes.shape[1] - 2, 0
    top, bottom = cover(sides, starts, changes, reach)
    for y in range(top, bottom):
        row, x, end, total = changes[y], reach[y, 0], reach[y, 1], 0.0
        while x < end:
            total += row[x]
            row[x], start, x = 0, x, x + 1
            stop = min(end, start + longest)
            while x < stop and row[u64(x)] == 0:
                x += 1
            if start < width and abs(total) > _LEAST_COVERAGE:
                spans[count, ROW], spans[count, LEFT], spans[count, RIGHT] = y, start, min(x, width)
                spans[count, COVERAGE] = abs(total) if abs(total) < 1 - _LEAST_COVERAGE else 1.0
                count += 1
        reach[y, 0], reach[y, 1] = width + 2, 0
    return count
