"""Describes measured edges anew, by as few lines and curves as their weights allow."""

from itertools import pairwise

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.completing import Hides, complete
from inkreel.actors.lib.motion.outlines import Outline, Polygon, outline_of_loops, polygon_of
from inkreel.actors.lib.motion.tuning import Precision
from inkreel.actors.lib.tracing.rebuild.curves.search import described
from inkreel.actors.lib.tracing.rebuild.curves.segments import LINE, Points, controls_of
from inkreel.actors.lib.tracing.rebuild.forms.primitives import Primitive, best_primitive

_NUMBER_BYTES = 1.8
_NOISE_LEVELS = 14.0  # an edge is uncertain by these levels over its contrast
_HIDDEN_PX, _RIM_PX = 0.5, 0.1  # the miss worth a number, where an edge is hidden and where the frame cuts it off
_MOST_REFINEMENT = 2.5  # many frames make an outline at most so much more exact, since a codec errs alike in all
_REACH_PX = 1.5
_LEAST_SIDES = 8
_EXACT_PX = 0.1  # the same, for telling whether a finished outline is an ellipse or a rectangle
_MOST_PRIMITIVE_SEGMENTS, _SEGMENT_PRICE = 12, 6.0


def redescribed(
    outline: Outline,
    edges: Array,
    frames: float,
    size: tuple[int, int],
    precision: Precision,
    hides: Hides | None = None,
) -> Outline:
    """`edges` are those of the outline's own polygon, with their weights summed over so many frames.

    Given what `hides` it, its hidden parts are continued from those in sight.
    """
    polygon = polygon_of(outline)
    middles, lengths = _middles(polygon)
    seen = np.searchsorted(polygon.sides[:, 4], edges["where"])
    is_on_rim = (np.minimum(middles.real, size[0] - middles.real) < 0.4) | (
        np.minimum(middles.imag, size[1] - middles.imag) < 0.4
    )
    weights = lengths / np.where(is_on_rim, _RIM_PX, _HIDDEN_PX) ** 2
    variances = precision.outline_px**2 + _NOISE_LEVELS**2 * frames * lengths[seen] / edges["weight"]
    worth = edges["weight"] / (_NUMBER_BYTES * precision.byte_price)
    weights[seen] = np.maximum(
        lengths[seen] / np.minimum(variances, max(_HIDDEN_PX, precision.outline_px) ** 2),
        np.minimum(worth, lengths[seen] * (_MOST_REFINEMENT / precision.outline_px) ** 2),
    )
    middles[seen] += edges["normal"] * edges["offset"]
    loops, is_seen = [], np.zeros(len(middles), bool)
    is_seen[seen] = True
    for (first, end), (start, stop) in zip(outline.loops(), pairwise(polygon.starts.tolist()), strict=True):
        loop = outline.controls[3 * first : 3 * end], outline.straight[first:end]
        if stop - start >= _LEAST_SIDES and is_seen[start:stop].any():
            if hides:
                complete(middles[start:stop], is_seen[start:stop], hides)
            path = _path_through(Points(middles[start:stop], weights[start:stop]))
            if len(path) > 1 and np.isfinite(path["start"]).all():
                loop = controls_of(path)[:, :3].copy().view(np.float64).reshape(-1, 2), path["kind"] == LINE
        loops.append(loop)
    return outline_of_loops(loops)


def primitive_of(outline: Outline) -> Primitive | None:
    """The ellipse or rectangle that a finished outline is, if any."""
    if len(outline.ends) > _MOST_PRIMITIVE_SEGMENTS or len(list(outline.loops())) > 1:
        return None
    middles, lengths = _middles(polygon_of(outline))
    if len(middles) < _LEAST_SIDES:
        return None
    return best_primitive(Points(middles, lengths / _EXACT_PX**2), middles, _SEGMENT_PRICE * len(outline.ends))


def _path_through(points: Points) -> Array:
    path, _ = described(points, _REACH_PX)
    budget = float(path["error"].sum()) + _SEGMENT_PRICE * (len(path) + 1)
    primitive = best_primitive(points, points.places, budget) if _is_clockwise(points.places) else None
    return primitive.path() if primitive else path


def _is_clockwise(places: Array) -> bool:
    return bool((places.real * np.roll(places.imag, -1) - places.imag * np.roll(places.real, -1)).sum() > 0)


def _middles(polygon: Polygon) -> tuple[Array, Array]:
    """Of its sides, and their lengths."""
    x0, y0, x1, y1, _ = polygon.sides.T
    return (x0 + x1) / 2 + 0.5j * (y0 + y1), np.sqrt((x1 - x0) ** 2 + (y1 - y0) ** 2) + 1e-6
