"""Round blobs on a line, such as a schematic's junction dots. Thinning alone would leave only the line."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import ndimage

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.presets.strokes.gauging import RADIUS

_LEAST_RATIO, _LEAST_MARGIN_PX = 1.6, 0.5  # of a dot's radius over the pen's. Where two lines cross it is 1.4.
_TURNS = np.arange(48) * math.tau / 48
_RAYS = np.stack([np.cos(_TURNS), np.sin(_TURNS)], axis=1)
_STEP_PX = 0.25
_RIM_PX, _RIM_SHARE = 0.3, 0.05  # how far, in pixels and of the radius, the rim may lie from a true circle
_LEAST_ROUND_SHARE = 0.9  # of the rim that no line covers
_MOST_LINES = 5


class Dot(NamedTuple):
    centre: Array
    radius: float


def dots_in(cover: Array, samples: Array, pen_radius: float) -> Iterator[Dot]:
    """Looks wherever the skeleton's `samples` are wider than the pen, the widest place first."""
    least_radius = _LEAST_RATIO * pen_radius + _LEAST_MARGIN_PX
    radii = samples[:, RADIUS]
    is_peak = (radii >= least_radius) & (radii >= ndimage.maximum_filter1d(radii, 2 * round(least_radius) + 1))
    is_seen = np.zeros(cover.shape, bool)
    for x, y, radius in sorted(samples[is_peak].tolist(), key=lambda sample: -sample[RADIUS]):
        row, column, reach = min(max(int(y), 0), len(cover) - 1), min(max(int(x), 0), cover.shape[1] - 1), int(radius)
        if is_seen[row, column]:
            continue
        is_seen[max(0, row - reach) : row + reach + 1, max(0, column - reach) : column + reach + 1] = True
        if dot := _dot_at(cover, np.array([x, y]), radius, pen_radius):
            yield dot


def _dot_at(cover: Array, place: Array, radius: float, pen_radius: float) -> Dot | None:
    """Fits a circle to where rays leave the ink. A blob that no line touches is drawn as a stroke already."""
    lengths = np.arange(0, 1.5 * radius + 1.5, _STEP_PX)
    x, y = np.moveaxis(place + _RAYS[:, None] * lengths[:, None] - 0.5, 2, 0)
    is_paper = ndimage.map_coordinates(cover, [y, x], order=1) < 128
    leaves = is_paper.any(axis=1)
    gaps = np.diff(np.flatnonzero(leaves), append=leaves.argmax() + len(leaves)) - 1
    if not 0 < np.count_nonzero(gaps) <= _MOST_LINES:
        return None
    line_radii = lengths[-1] * np.sin(np.pi * gaps[gaps > 0].clip(0, len(_RAYS) / 2) / len(_RAYS))
    rim = (_RAYS * (lengths[is_paper.argmax(axis=1), None] - _STEP_PX / 2))[leaves]
    centre, is_on = np.zeros(2), np.hypot(*rim.T) < 1.2 * radius + 0.5
    for _ in range(2):
        if is_on.sum() < len(_RAYS) / 4:
            return None
        terms = np.column_stack([2 * rim[is_on], np.ones(is_on.sum())])
        solved = np.linalg.lstsq(terms, np.square(rim[is_on]).sum(axis=1))[0].round(6)
        centre, radius = solved[:2], math.sqrt(max(solved[2] + solved[:2] @ solved[:2], 1e-6))
        is_on = np.abs(np.hypot(*(rim - centre).T) - radius) < _RIM_PX + _RIM_SHARE * radius
    if radius < _LEAST_RATIO * max(pen_radius, *line_radii) + _LEAST_MARGIN_PX:
        return None
    uncovered = 1 - np.arcsin(line_radii / radius).sum() / math.pi
    return Dot(place + centre, radius) if is_on.sum() >= _LEAST_ROUND_SHARE * uncovered * len(_RAYS) else None
