"""How bright the paper is in each place, on a coarse grid: as it would look there without ink."""

from typing import NamedTuple

import numpy as np
from scipy import ndimage

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.presets.ink.grids import closed, least_around, most_around

_WIDEST_STROKE_CELLS = 9  # narrower marks are closed over; wider ones must be told from shadows
_PAPER_QUANTILE = 0.8  # of the cells' brightest pixels; most cells have some bare paper
_EVEN_SHARE = 0.4  # of the cells; if so many have one level, the light is even, and pale areas are no shadows
_FALL_ACROSS = 4.0  # light may fall by this factor from one side of the picture to the other
_DEEPEST_SHADOW = 0.5  # anything darker than this share of the paper around it is solid ink
_UNEVEN_RATIO = 0.94  # the dimmest paper over the brightest; below it this is a photo, which may show the table
_UNSURE_CELLS = 5  # the width of the square around solid ink or the table in which the paper can't be seen

# A wash is colouring between lines. Its sizes are in fine cells, and its depths are shares of the usual ink's.
_NARROWEST_WASH_CELLS = 13  # a narrower pale mark is a faint stroke
_DEEPEST_WASH, _DEEPEST_BARE_WASH = 0.62, 0.3  # with and without lines around it; a deeper area is pale ink
_LINE_DEPTH, _LEAST_LINED_SHARE = 0.75, 0.6  # it has lines around it if ink so deep lies along this share of its edge
_TIP_REACH_CELLS = 4 * _NARROWEST_WASH_CELLS + 1


class Paper(NamedTuple):
    levels: Array  # float32
    sheet: Array  # false where the picture shows what lies around the sheet


def paper_of(brightest: Array) -> Paper:
    """Estimates the paper from the brightest pixel of each cell."""
    levels, sheet = np.maximum(brightest, 1).astype(np.float32), np.ones(brightest.shape, bool)
    usual = float(np.quantile(levels, _PAPER_QUANTILE, method="nearest"))
    if np.mean(np.abs(levels - usual) <= 1) > _EVEN_SHARE:
        return Paper(np.full_like(levels, usual), sheet)
    unclosed, levels = levels, closed(levels, _WIDEST_STROKE_CELLS)
    dark = _DEEPEST_SHADOW * _envelope(levels)
    solid = levels < dark
    dim, bright = np.percentile(levels[~solid], (10, 90))
    if dim < _UNEVEN_RATIO * bright:
        sheet = ~most_around(_table(unclosed < dark), _UNSURE_CELLS)
    if solid.any():
        unsure = most_around(solid, _UNSURE_CELLS)
        known = ndimage.distance_transform_cdt(solid if unsure.all() else unsure, "taxicab", False, True)
        levels = levels[tuple(known)]
    # A cell on a shadow's edge has its brightest pixel outside the shadow.
    return Paper(ndimage.uniform_filter(least_around(levels, 3), 3), sheet)


def with_washes(paper: Array, darkest: Array, brightest: Array, faintest: float, usual_ink: float) -> Array:
    """The paper, darkened where a wide pale area is colouring that lines are drawn on. All are on the fine grid."""
    levels = closed(darkest // 2 + brightest // 2, _NARROWEST_WASH_CELLS)
    depths = 1 - levels / paper
    washed = (depths < _DEEPEST_WASH * usual_ink) & (depths > faintest / 2)
    wide = least_around(washed, _NARROWEST_WASH_CELLS)
    if not wide.any():
        return paper
    areas, count = ndimage.label(washed)
    edges = washed & ~least_around(washed, 3)
    lined = least_around(darkest, 5)[edges] < paper[edges] * (1 - _LINE_DEPTH * usual_ink)
    enclosed = np.bincount(areas[edges], lined - _LEAST_LINED_SHARE, count + 1) > 0
    pale = np.bincount(areas[wide], depths[wide] - _DEEPEST_BARE_WASH * usual_ink, count + 1) < 0
    kept = (pale | enclosed) & (np.bincount(areas[wide], minlength=count + 1) > 0)
    if not kept.any():
        return paper
    levels = np.where(kept[areas], levels, np.uint8(255))
    # Its tips are too narrow to count as wide, but are as dark as the rest of it.
    reached = least_around(levels, _TIP_REACH_CELLS)
    levels = np.where(np.abs(darkest - reached.astype(np.float32)) < faintest / 2 * paper, reached, levels)
    return np.asarray(np.minimum(paper, least_around(levels, 3)))


def _envelope(levels: Array) -> Array:
    """The brightest that any cell's paper could be, going by the others and by how fast light may fall."""
    logs, slope = np.log(levels), np.log(_FALL_ACROSS) / max(levels.shape)
    for _ in range(4):
        fall = slope * np.arange(logs.shape[1])
        logs = np.rot90(np.maximum.accumulate(logs + fall, axis=1) - fall)
    return np.asarray(np.exp(logs))


def _table(solid: Array) -> Array:
    """The dark areas that lie along the picture's rim, rather than just reach it."""
    areas, count = ndimage.label(solid)
    lengths = np.bincount(np.concatenate([areas[0], areas[-1], areas[:, 0], areas[:, -1]]), minlength=count + 1)
    return np.asarray(solid & (lengths >= np.sqrt(np.bincount(areas.reshape(-1))))[areas])
