"""Lines and curves through the middle of a stroke."""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.outline.fit.sequence import fit_places
from inkreel.actors.lib.tracing.outline.pieces import KIND, LINE, X1
from inkreel.actors.lib.tracing.outline.points import X

_LEAST_WEIGHT = 1.6  # joints between fainter points are not smoothed
_STEP_WIDTHS = 0.55  # points that lie closer would take the rounding of a corner for a curve


def fit_stroke(places: Array, width: float, closed: bool, miss: float) -> Array:
    """Fits pieces to points whose spacing grows with the width, since a wider pen rounds a corner further."""
    line = np.concatenate([places, places[:1]]) if closed else places
    along = np.append(0, np.cumsum(np.hypot(*np.diff(line, axis=0).T)))
    if along[-1] < max(width / 2, 1):
        pieces = np.zeros((2, 8))
        pieces[:, : X + 2], pieces[:, KIND] = places.mean(axis=0), LINE
        return pieces
    step = max(1.0, _STEP_WIDTHS * width, miss * _LEAST_WEIGHT)
    count = max(math.ceil(along[-1] / step), 3) + (not closed)
    marks = np.linspace(0, along[-1], count, endpoint=not closed)
    samples = np.stack([np.interp(marks, along, axis) for axis in line.T], axis=1)
    pieces = fit_places(samples / step, step / miss, closed)
    pieces[:, :KIND] *= step
    pieces[:, X1:] *= step
    return pieces
