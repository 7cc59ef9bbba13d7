"""Where a stack's figures are wholly hidden by those above them."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.figures import Stack
from inkreel.actors.lib.motion.picture.cells import Frame
from inkreel.actors.lib.motion.picture.spans import COVERAGE, LEFT, RIGHT, ROW
from inkreel.actors.lib.tracing.tones import ALPHA, ALPHA_WEIGHT

_OPAQUE = 254 * ALPHA_WEIGHT


def is_hidden(frame: Frame, above: Stack, places: Array) -> bool:
    """Whether each of these complex places lies in a pixel that one of the figures fills."""
    for figure in above:
        if not len(places):
            break
        left, top, right, bottom = figure.moments.box
        x, y = places.real, places.imag
        if figure.tone[ALPHA] >= _OPAQUE and ((left < x) & (x < right) & (top < y) & (y < bottom)).any():
            places = places[~_is_filled(frame.rasteriser.spans_of(figure), x, np.floor(y), frame.pixels.shape[1])]
    return not len(places)


def _is_filled(spans: Array, x: Array, rows: Array, width: int) -> Array:
    if not len(spans):
        return np.zeros(len(x), bool)
    starts = spans[:, ROW].astype(np.int64) * width + spans[:, LEFT].astype(np.int64)
    span = spans[np.searchsorted(starts, rows * width + x, side="right") - 1].T
    is_filled: Array = (span[ROW] == rows) & (span[LEFT] <= x) & (x < span[RIGHT]) & (span[COVERAGE] == 1)
    return is_filled
