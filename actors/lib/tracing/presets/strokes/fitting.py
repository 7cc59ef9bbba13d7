"""Lines and curves through the middle of a stroke."""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.tracing.outline.fit.bezier import SAMPLES
from inkreel.actors.lib.tracing.outline.fit.corners import calm, sharpen
from inkreel.actors.lib.tracing.outline.fit.curves import best_start, fit_points
from inkreel.actors.lib.tracing.outline.points import CORNER, EDGE, KIND, LINE, MARK, ROLE, WEIGHT, X1, X, copy_point
from inkreel.actors.lib.tracing.outline.subpixel import DENSE

_LEAST_WEIGHT = 1.6  # joints between fainter points are not smoothed


def fit_stroke(places: Array, width: float, closed: bool, miss: float) -> Array:
    """Pieces. They are fitted in steps that grow with the width, since a wider pen rounds a corner further."""
    line = np.concatenate([places, places[:1]]) if closed else places
    along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    if along[-1] < max(width / 2, 1):
        pieces = np.zeros((2, 8))
        pieces[:, : X + 2], pieces[:, KIND] = places.mean(axis=0), LINE
        return pieces
    step = max(1.0, 0.55 * width, miss * _LEAST_WEIGHT)
    count = max(math.ceil(along[-1] / step), 3) + (not closed)
    marks = np.linspace(0, along[-1], count, endpoint=not closed)
    points = np.zeros((2 * count + 2, 6))
    points[:, WEIGHT], points[:, ROLE], points[:, MARK] = step / miss, EDGE, DENSE
    for axis in (0, 1):
        points[1 : count + 1, axis] = np.interp(marks, along, line[:, axis]) / step
    rows = len(points)
    pieces, room = np.empty((rows, 8)), (np.empty(rows), np.empty(2 * rows, np.int64), np.empty(rows, bool))
    pieces = pieces[: _fit(points, count, closed, *room, np.empty((SAMPLES, 4)), pieces)]
    pieces[:, :KIND] *= step
    pieces[:, X1:] *= step
    return pieces


@kernel
def _fit(
    points: Array, count: int, closed: bool,
    scores: Array, vertices: Array, straight: Array, samples: Array, pieces: Array,
) -> int:  # fmt: skip
    first = 1
    sharpen(points[1 : count + 1], closed, scores)
    if closed:
        copy_point(points, count, points, 0)
        first = best_start(points[: count + 1], vertices)
        for i in range(first):
            copy_point(points, i + 1, points, count + i + 1)
    else:
        points[1, ROLE] = points[count, ROLE] = CORNER
    row = points[first : first + count + closed]
    calm(row)
    return fit_points(row, closed, True, vertices, straight, samples, pieces)
