"""Makes an outline that mirrors itself about an upright or a level axis do so exactly.

One half is folded onto the other, a path is fitted to both, and that path is unfolded.
"""

import cmath
import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.curves.partition import partitioned
from inkreel.actors.lib.tracing.rebuild.curves.paths import Isometry, moments_of, moved
from inkreel.actors.lib.tracing.rebuild.curves.prices import price_of
from inkreel.actors.lib.tracing.rebuild.curves.search import improved, refit
from inkreel.actors.lib.tracing.rebuild.curves.segments import GAP, LINE, Points, controls_of, flattened
from inkreel.actors.lib.tracing.rebuild.forms.nearest import feet_on
from inkreel.actors.lib.tracing.rebuild.outline import Outline

_MOST_SLANT_PX = 0.25  # how far the outline may seem to lean from its axis
_MOST_SQUARE_ERROR = 0.25  # radians; an outline that crosses the axis so nearly square on does so smoothly
_BASELINE_PX = 0.06
_FINE_SPACING_PX, _REACH_PX = 0.4, 0.5
_MIRROR = Isometry(-1 + 0j, 0j, True)  # in the y axis


def mirrored_path(outline: Outline, reach_px: float) -> Array | None:
    moments = moments_of(outline.polygon)
    if not outline.is_visible.all() or abs(moments.skew.imag) > _MOST_SLANT_PX * math.sqrt(abs(moments.spread)):
        return None
    for turn in (1 + 0j, 1j):
        upright = Isometry(turn, -turn * moments.centre, False)
        places = upright.of(outline.points.places)
        if abs(places.real.min() + places.real.max()) > 2 * _MOST_SLANT_PX:
            continue
        half = _folded(upright.of(flattened(outline.path.copy(), _FINE_SPACING_PX)), places, outline.points.weights)
        if half is None:
            continue
        path = _half_path(half, reach_px)
        if _is_level_line(path[:-1]).all() or (len(path) == 2 and path["kind"][0] == LINE):
            # It would enclose nothing.
            continue
        # The half's nodes appear twice, and a person has to handle both.
        if refit(path, half, reach_px, exact=True) + 1.25 * price_of(path, True) < outline.budget():
            return _lined_up(moved(_unfolded(path), upright.inverse()), outline.path["pin_y"])
    return None


def _lined_up(path: Array, pinned_heights: Array) -> Array:
    """Keeps the outline on the baselines to which it was pinned."""
    heights = path["start"].imag
    for height in pinned_heights[~np.isnan(pinned_heights)].tolist():
        heights[np.abs(heights - height) < _BASELINE_PX] = height
    return path


def _folded(vertices: Array, places: Array, weights: Array) -> Points | None:
    """All the points on the right of the y axis, in order. None unless the outline crosses it twice and is alike."""
    is_right = vertices.real > 0
    entries = np.flatnonzero(is_right & ~np.roll(is_right, 1))
    if len(entries) != 1 or is_right.sum() < 6:
        return None
    half = vertices.take(range(entries[0] - 1, entries[0] + is_right.sum() + 1), mode="wrap")
    places = np.abs(places.real) + 1j * places.imag
    if (feet := feet_on(half, False, places, _REACH_PX)) is None:
        return None
    if (weights * np.abs(places - feet.places) ** 2).mean() > 3:
        return None
    order = np.argsort(feet.positions, kind="stable")
    return Points(places[order], weights[order])


def _half_path(half: Points, reach_px: float) -> Array:
    """From the axis to the axis, closed by a GAP."""
    path = partitioned(half, closed=False)
    path["pin_x"][[0, -1]] = 0.0
    path = improved(path, half, reach_px)
    path = np.roll(path, -1 - int(np.argmax(path["kind"] == GAP)))
    controls = controls_of(path)
    for node, tangent, square in (
        (0, controls[0, 1] - controls[0, 0], 0.0),
        (-1, controls[-2, 2] - controls[-2, 3], math.pi),
    ):
        if abs(cmath.phase(tangent)) < _MOST_SQUARE_ERROR and path["kind"][node and -2] != LINE:
            path["heading"][node], path["smooth"][node] = square, True
    return path


def _is_level_line(path: Array) -> Array:
    is_level: Array = (path["kind"] == LINE) & (np.abs(np.sin(path["heading"])) < 1e-9)
    return is_level


def _unfolded(half: Array) -> Array:
    half["start"].real[[0, -1]] = 0.0
    # Turned round, the mirror image begins with its GAP, and goes on from where the half ends.
    path = np.concatenate([half[:-1], moved(half, _MIRROR)[1:]])
    is_level_line = _is_level_line(path)
    return np.delete(path, is_level_line & np.roll(is_level_line, 1))
