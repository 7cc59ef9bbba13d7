"""Decides which parts are painted with which gradient.

Bands first join by what a two-stop gradient explains. Gradients then take in neighbours that continue them,
which further stops explain.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, kernel
from inkreel.actors.lib.tracing.paint.gradients.bands import FLAT, join_bands
from inkreel.actors.lib.tracing.paint.gradients.stops import fit_ramps
from inkreel.actors.lib.tracing.paint.interiors import SUM_COUNT, TONES
from inkreel.actors.lib.tracing.paint.ramps import RADIAL, no_ramps, ramp_tone
from inkreel.actors.lib.tracing.segment.graph import AREA, LENGTH, Graph
from inkreel.actors.lib.tracing.segment.runs import Runs, extents
from inkreel.actors.lib.tracing.tones import squared_distance, tone_at

_LEAST_INSIDE = 12  # calm pixels
_GROWTH_ROUNDS = 6
_MOST_GROWING = 64  # gradients; a picture with more is a painting, not a drawing
_PARALLEL = 0.97
_SMALL_SHARE = 0.15
_JOIN_LENGTH = 100  # what one gradient fewer is worth, in pixels of outline
_UNSEEN_ERROR = 8  # squared, in each pixel


class Groups(NamedTuple):
    """Group 0 holds the parts that are too rough to join any."""

    of_parts: Array
    sums: Array
    models: Array  # see `join_bands`
    graded: Array


def shade(
    pixels: Array, runs: Runs, graph: Graph, sums: Array, sampled: Array, price: float, check: Check
) -> tuple[Array, Array]:
    """Each part's ramp, or zero, and the ramps. `sums` has a row for each `sampled` part."""
    areas, groups, smooth = graph.regions[:, AREA].copy(), np.zeros(len(sampled), np.int64), sampled.copy()
    smooth[sampled] = (sums[:, 0] >= np.maximum(areas[sampled] / 3, _LEAST_INSIDE)) & (graph.regions[sampled, 3] > 1)
    sums = np.vstack([np.zeros(SUM_COUNT), sums[smooth[sampled]]])
    roots, models = join_bands(graph, sums, np.where(smooth, np.cumsum(smooth), -1), price)
    groups[smooth] = roots[1:]
    graded = (models[:, 0] != FLAT) & (roots == np.arange(len(roots)))
    if not graded.any():
        return np.zeros(len(areas), np.int64), no_ramps()

    def fit(groups: Array, wanted: Array) -> tuple[Array, Array, Array]:
        check()
        rows = (np.cumsum(wanted) * wanted)[groups]
        return rows, *fit_ramps(pixels, runs, areas, rows, models[wanted], price)

    rows, ramps, explained = fit(groups, graded)
    if len(ramps) <= _MOST_GROWING and _grow(graph, Groups(groups, sums, models, graded), explained[1:], fit, price):
        rows, ramps, _ = fit(groups, graded)
    _take_scraps(graph.borders, graph.regions, extents(runs, len(areas)), ~smooth, ramps, rows)
    return rows, ramps


def _grow(
    graph: Graph, found: Groups, explained: Array, fit: Callable[[Array, Array], tuple[Array, ...]], price: float
) -> bool:
    """Tries each offer by fitting it, and updates `found`. Returns whether any was taken."""
    groups, sums, _, graded = found
    worth = np.square(sums[:, TONES : TONES + 4]).sum(axis=1) / (sums[:, 0] + 1e-9)
    worth[graded], grown = explained, False
    refused: set[tuple[int, int]] = set()
    for _ in range(_GROWTH_ROUNDS):
        if not (offers := _offers(graph, found, refused)):
            break
        hosts, trying = np.arange(len(graded)), np.zeros(len(graded), bool)
        hosts[list(offers.values())], trying[list(offers)] = list(offers), True
        for (host, guest), together in zip(sorted(offers.items()), fit(hosts[groups], trying)[2][1:], strict=True):
            allowed = price * _JOIN_LENGTH + _UNSEEN_ERROR * min(sums[host, 0], sums[guest, 0])
            if worth[host] + worth[guest] - together < allowed:
                groups[groups == guest], graded[guest], worth[host], grown = host, False, together, True
                sums[host] += sums[guest]
            else:
                refused.add((host, guest))
    return grown


def _offers(graph: Graph, found: Groups, refused: set[tuple[int, int]]) -> dict[int, int]:
    """For some gradients, a neighbour that runs the same way or is small. No group appears twice."""
    groups, sums, models, graded = found
    pairs = groups[graph.borders[1:, :LENGTH]]
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    pairs = pairs[graded[pairs[:, 0]] & (pairs[:, 1] > 0) & (pairs[:, 0] != pairs[:, 1])]
    hosts, guests = np.divmod(np.unique(pairs[:, 0] * len(graded) + pairs[:, 1]), len(graded))
    middles = sums[:, 1:3] / (sums[:, :1] + 1e-9)
    radial = models[:, 0] == RADIAL
    ways = [
        np.where(radial[group, None], middles[guests] - models[group, 1:], models[group, 1:])
        for group in (hosts, guests)
    ]
    parallel = np.square((ways[0] * ways[1]).sum(axis=1)) > _PARALLEL**2 * np.square(ways).sum(axis=2).prod(axis=0)
    spread = np.square(models[hosts, 1:] - models[guests, 1:]).sum(axis=1)
    parallel |= radial[hosts] & radial[guests] & (spread * 16 < sums[hosts, 0] + sums[guests, 0])
    suits = (parallel & graded[guests]) | (sums[guests, 0] < _SMALL_SHARE * sums[hosts, 0])
    # A ring tells its centre better than an arc further out does, and either better than a straight stretch.
    off_centre = np.square(middles - models[:, 1:]).sum(axis=1) * radial
    order = np.lexsort((-sums[guests, 0], -sums[hosts, 0], off_centre[hosts], ~radial[hosts]))
    offers, busy = {}, set()
    for host, guest in zip(hosts[order][suits[order]].tolist(), guests[order][suits[order]].tolist(), strict=True):
        if not (host in busy or guest in busy or (host, guest) in refused):
            offers[host] = guest
            busy |= {host, guest}
    return offers


@kernel
def _take_scraps(borders: Array, parts: Array, boxes: Array, scraps: Array, ramps: Array, rows: Array) -> None:
    """Bands too small to have an inside go to a neighbouring gradient that has their tone there."""
    for _ in range(2):
        for border in range(1, len(borders)):
            for side in range(2):
                part, row = borders[border, side], rows[borders[border, 1 - side]]
                if scraps[part] and row and not rows[part]:
                    x, y = (boxes[part, 0] + boxes[part, 2]) / 2, (boxes[part, 1] + boxes[part, 3]) / 2
                    if squared_distance(ramp_tone(ramps[row], x, y), tone_at(parts, part)) < 8**2:
                        rows[part] = row
