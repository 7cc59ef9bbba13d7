"""Decides which regions are painted with which gradient.

Bands first join by what a two-stop gradient explains. Gradients then take in neighbours that continue them, which
further stops explain. Last, each region's gradient is held against its pixels.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, kernel
from inkreel.actors.lib.tracing.paint.gradients.bands import join_bands
from inkreel.actors.lib.tracing.paint.gradients.errors import added_errors
from inkreel.actors.lib.tracing.paint.gradients.stops import Fitted, fit_ramps
from inkreel.actors.lib.tracing.paint.interiors import CALM_AREA, SUM_COLUMNS, SUM_X, SUM_Y, TONES
from inkreel.actors.lib.tracing.paint.ramps import FLAT, RADIAL, no_ramps, ramp_tone
from inkreel.actors.lib.tracing.segment.graph import AREA, LENGTH, MASS, Graph
from inkreel.actors.lib.tracing.segment.joining import SHAPE_COST_PX
from inkreel.actors.lib.tracing.segment.merging import Partition
from inkreel.actors.lib.tracing.segment.runs import BOTTOM, LEFT, RIGHT, TOP, extents
from inkreel.actors.lib.tracing.tones import squared_distance, tone_at

# A region with less calm area than either of these is texture or an edge, and no band.
_LEAST_CALM_AREA_PX, _LEAST_CALM_SHARE = 12, 1 / 3
_GROWTH_ROUNDS = 6
_MOST_GROWING = 64  # a picture with more gradients is a painting, where trying to join them takes long and gains little
_PARALLEL_COSINE = 0.97  # gradients that run less alike are not tried as one
_CONCENTRIC_SHARE = 0.25  # nor are radial ones with centres further apart than this share of their area's side
_SMALL_SHARE = 0.15  # a neighbour with this share of a gradient's area is tried whichever way it runs
_JOIN_WORTH_PX = 100  # what one gradient fewer is worth, in pixels of outline
_UNSEEN_ERROR = 8  # so much squared error in each pixel is less visible than the step between two gradients
_SCRAP_REACH_LEVELS = 8  # how near a gradient must come to a scrap's tone
_SCRAP_ROUNDS = 2


class Shading(NamedTuple):
    ramp_rows: Array  # each region's row of `ramps`, or zero if it is flat
    ramps: Array


class _Groups(NamedTuple):
    """Groups of bands. All but the first field have a row for each; group 0 holds the regions that are no bands."""

    of_regions: Array
    sums: Array
    forms: Array
    aims: Array
    graded: Array  # whether it is in use, and has a gradient


def no_shading(region_count: int) -> Shading:
    return Shading(np.zeros(region_count, np.int64), no_ramps())


def shade(pixels: Array, partition: Partition, sums: Array, measured: Array, price: float, check: Check) -> Shading:
    """`sums` are those of `Interiors`, with a row for each `measured` region."""
    runs, graph = partition
    areas, visible = graph.regions[:, AREA].copy(), graph.regions[:, MASS - 1] > 1
    groups = _groups_of(graph, sums, measured, visible, price)
    if not groups.graded.any():
        return no_shading(len(areas))

    def fit(of_regions: Array, wanted: Array) -> Fitted:
        check()
        return fit_ramps(
            pixels, runs, areas, _rows(wanted)[of_regions], groups.forms[wanted], groups.aims[wanted], price
        )

    ramps, explained = fit(groups.of_regions, groups.graded)
    if len(ramps) <= _MOST_GROWING and _grow(graph, groups, explained[1:], fit, price):
        ramps = fit(groups.of_regions, groups.graded).ramps
    ramp_rows = _rows(groups.graded)[groups.of_regions]
    _take_scraps(*graph, extents(runs, len(areas)), visible & (groups.of_regions == 0), ramps, ramp_rows)
    # Sums can't show that a gradient misses one small region badly, or what it does where pixels are not calm.
    errors = added_errors(pixels, runs, areas, graph.regions[:, :MASS], ramp_rows, ramps)
    ramp_rows[errors > price * outline_costs(graph) + _UNSEEN_ERROR * areas] = 0
    return Shading(ramp_rows, ramps)


def outline_costs(graph: Graph) -> Array:
    """What each region costs as a shape of its own, in pixels of outline."""
    first, second, length = graph.borders[1:, : LENGTH + 1].T
    count = len(graph.regions)
    return np.bincount(first, length, count) + np.bincount(second, length, count) + SHAPE_COST_PX


def _rows(wanted: Array) -> Array:
    """Numbers the wanted ones from 1, and gives the others 0."""
    return np.asarray(np.cumsum(wanted) * wanted)


def _groups_of(graph: Graph, sums: Array, measured: Array, visible: Array, price: float) -> _Groups:
    least_calm = np.maximum(graph.regions[measured, AREA] * _LEAST_CALM_SHARE, _LEAST_CALM_AREA_PX)
    is_band = measured & visible
    is_band[measured] &= sums[:, CALM_AREA] >= least_calm
    sums = np.vstack([np.zeros(SUM_COLUMNS), sums[is_band[measured]]])
    firsts, forms, aims = join_bands(graph, sums, np.where(is_band, np.cumsum(is_band), -1), price)
    graded = (forms != FLAT) & (firsts == np.arange(len(firsts)))
    return _Groups(firsts[_rows(is_band)].astype(np.int64), sums, forms, aims, graded)


def _grow(graph: Graph, groups: _Groups, explained: Array, fit: Callable[[Array, Array], Fitted], price: float) -> bool:
    """Lets gradients take in neighbours, each tried by fitting it. Updates `groups`, and returns whether any grew."""
    of_regions, sums, graded = groups.of_regions, groups.sums, groups.graded
    worth = np.square(sums[:, TONES : TONES + 4]).sum(axis=1) / (sums[:, CALM_AREA] + 1e-9)
    worth[graded], grown = explained, False
    refused: set[tuple[int, int]] = set()
    for _ in range(_GROWTH_ROUNDS):
        if not (guests := _candidates(graph, groups, refused)):
            break
        hosts, trying = np.arange(len(graded)), np.zeros(len(graded), bool)
        hosts[list(guests.values())], trying[list(guests)] = list(guests), True
        joint_worths = fit(hosts[of_regions], trying).explained[1:]
        for (host, guest), together in zip(sorted(guests.items()), joint_worths, strict=True):
            allowed = price * _JOIN_WORTH_PX + _UNSEEN_ERROR * min(sums[host, CALM_AREA], sums[guest, CALM_AREA])
            if worth[host] + worth[guest] - together < allowed:
                of_regions[of_regions == guest], graded[guest], worth[host], grown = host, False, together, True
                sums[host] += sums[guest]
            else:
                refused.add((host, guest))
    return grown


def _candidates(graph: Graph, groups: _Groups, refused: set[tuple[int, int]]) -> dict[int, int]:
    """For some gradients, a neighbour that runs the same way or is small. No group appears twice."""
    of_regions, sums, forms, aims, graded = groups
    pairs = of_regions[graph.borders[1:, :LENGTH]]
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    pairs = pairs[graded[pairs[:, 0]] & (pairs[:, 1] > 0) & (pairs[:, 0] != pairs[:, 1])]
    hosts, guests = np.divmod(np.unique(pairs[:, 0] * len(graded) + pairs[:, 1]), len(graded))
    areas, radial = sums[:, CALM_AREA], forms == RADIAL
    middles = sums[:, SUM_X : SUM_Y + 1] / (areas[:, None] + 1e-9)
    ways = [np.where(radial[group, None], middles[guests] - aims[group], aims[group]) for group in (hosts, guests)]
    alike = np.square((ways[0] * ways[1]).sum(axis=1)) > _PARALLEL_COSINE**2 * np.square(ways).sum(axis=2).prod(axis=0)
    centres_apart = np.square(aims[hosts] - aims[guests]).sum(axis=1)
    alike |= radial[hosts] & radial[guests] & (centres_apart < _CONCENTRIC_SHARE**2 * (areas[hosts] + areas[guests]))
    suits = (alike & graded[guests]) | (areas[guests] < _SMALL_SHARE * areas[hosts])
    # A ring tells its centre better than an arc further out does, and either better than a straight stretch.
    off_centre = np.square(middles - aims).sum(axis=1) * radial
    order = np.lexsort((-areas[guests], -areas[hosts], off_centre[hosts], ~radial[hosts]))
    chosen, busy = {}, set()
    for host, guest in zip(hosts[order][suits[order]].tolist(), guests[order][suits[order]].tolist(), strict=True):
        if not (host in busy or guest in busy or (host, guest) in refused):
            chosen[host] = guest
            busy |= {host, guest}
    return chosen


@kernel
def _take_scraps(regions: Array, borders: Array, boxes: Array, scraps: Array, ramps: Array, ramp_rows: Array) -> None:
    """A scrap is too small or too rough to be a band. It goes to a neighbouring gradient that has its tone there."""
    for _ in range(_SCRAP_ROUNDS):
        for border in range(1, len(borders)):
            for side in range(2):
                region, row = borders[border, side], ramp_rows[borders[border, 1 - side]]
                if scraps[region] and row and not ramp_rows[region]:
                    x, y = (
                        (boxes[region, LEFT] + boxes[region, RIGHT]) / 2,
                        (boxes[region, TOP] + boxes[region, BOTTOM]) / 2,
                    )
                    if squared_distance(ramp_tone(ramps, row, x, y), tone_at(regions, region)) < _SCRAP_REACH_LEVELS**2:
                        ramp_rows[region] = row
