"""Makes a ruled line exactly level or upright. Its ends are at corners and junctions, which pull them aside."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.outline.pieces import KIND, LINE, X1, X2

_SHORTEST_WIDTHS, _SHORTEST_PX = 3, 10
_MOST_PULL_WIDTHS, _MOST_PULL_PX = 0.5, 1.0  # how far the ends may be from level
_MOST_WOBBLE_PX, _RULED_SHARE = 0.12, 0.75  # so much of a ruled line is so near to its level. No hand is.
_MOST_STEP_PX = 1.1


def levelled(pieces: Array, places: Array, width: float, closed: bool) -> Array:
    """`places` are the stroke's measured middles, and decide. The `pieces` are changed in place."""
    pull = _MOST_PULL_WIDTHS * width + _MOST_PULL_PX
    for end in (np.flatnonzero(pieces[1:, KIND] >= LINE) + 1).tolist():
        ends = pieces[end - 1 : end + 1, :KIND]
        low, high = ends.min(axis=0), ends.max(axis=0)
        across = int((high - low).argmin())
        along = 1 - across
        if high[across] - low[across] > pull or high[along] - low[along] < _SHORTEST_WIDTHS * width + _SHORTEST_PX:
            continue
        is_beside = np.abs(places[:, across] - ends[:, across].mean()) <= pull
        middles = places[is_beside & (places[:, along] > low[along] + width) & (places[:, along] < high[along] - width)]
        if len(middles) and (level := _level_of(middles[:, across])) is not None:
            for node in (end - 1, end):
                is_seam = closed and node in (0, len(pieces) - 1)
                for each in (0, len(pieces) - 1) if is_seam else (node,):
                    _move(pieces, each, across, level)
    return pieces


def _level_of(heights: Array) -> float | None:
    """A program that snaps lines to pixels may put two parts of one wire a pixel apart."""
    low, high = np.percentile(heights, (20, 80), method="nearest")
    is_on = np.minimum(np.abs(heights - low), np.abs(heights - high)) <= _MOST_WOBBLE_PX
    return float(low + high) / 2 if is_on.mean() >= _RULED_SHARE and high - low <= _MOST_STEP_PX else None


def _move(pieces: Array, node: int, axis: int, to: float) -> None:
    """With the controls beside it, so that a curve there keeps its direction."""
    shift = to - pieces[node, axis]
    pieces[node, axis] = to
    pieces[node, X2 + axis] += shift
    pieces[node + 1 : node + 2, X1 + axis] += shift
