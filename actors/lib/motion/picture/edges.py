"""How far each figure's edges and colour are from the source's.

Moving an edge along its normal changes the pixels on it by the contrast across it. So the residual there, projected on
that contrast, is how far the edge should move. Hidden edges have no contrast, and so no weight.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, kernel
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.motion.figures import Figure
from inkreel.actors.lib.motion.picture.cells import CLEAR, LENGTH, Cells, contrast_of, fragments_of, inner, paint
from inkreel.actors.lib.tracing.tones import Tone, dot, minus, plus_scaled, tone_at, tone_of

EDGE = np.dtype(
    [
        ("place", np.complex128),
        ("normal", np.complex128),  # of unit length, pointing out
        ("where", np.float64),  # segment + Bézier parameter
        ("length", np.float64),
        ("offset", np.float64),  # how far out the source has it
        ("weight", np.float64),  # the squared error of one pixel of offset
        ("inside", np.float32, (4,)),
        ("outside", np.float32, (4,)),
    ]
)

_NO_SIDES = np.empty((0, 5))
_LEAST_VISIBLE = 0.55
_LEAST_SQUARED_CONTRAST = 30.0
_FARTHEST_PX = 0.8  # the residual says nothing about an edge that is further away
_STRAY_SHARE = 0.3  # a residual of another colour, at this share of the contrast, halves an edge's weight
_SHORT_CELL_PX, _SHORT_CELL_WEIGHT = 3, 0.1  # short cells lie along edges, where video smears colours


class Reading(NamedTuple):
    """What the source says about one figure."""

    edges: Array  # the visible ones
    tone: Array  # the flat tone that fits best
    tone_weight: float  # about how many pixels show it
    under: Array  # the mean tone beneath those pixels
    under_variance: float


def readings_of(cells: Cells, figures: Sequence[Figure], order: Array, first: int = 0) -> list[Reading]:
    """One for each place in the order. Figures whose number is below `first` get no edges, which saves time."""
    paint(cells, order)
    each = [figures[number].polygon.sides if number >= first else _NO_SIDES for number in order.tolist()]
    sides, firsts = np.concatenate([_NO_SIDES, *each]), np.cumsum([0, *map(len, each)])
    edges, sums = np.empty(len(sides), EDGE), np.zeros((len(order), 10))
    _read(cells, order, sides, firsts, np.full(len(cells.open), -1, np.int64), edges, sums)
    weights = sums[:, 8:9] + 1e-9
    tones, unders = (sums[:, :4] / weights).astype(np.float32), sums[:, 4:8] / weights
    variances = sums[:, 9] / weights[:, 0] - (unders**2).sum(axis=1)
    columns = order.tolist(), pairwise(firsts.tolist()), tones, weights[:, 0].tolist(), unders, variances.tolist()
    return [
        Reading(edges[first:end], figures[figure].tone + change, *rest)
        for figure, (first, end), change, *rest in zip(*columns, strict=True)
    ]


@kernel
def _read(cells: Cells, order: Array, sides: Array, firsts: Array, latest: Array, edges: Array, sums: Array) -> None:
    """`firsts` comes in counting sides, and leaves counting edges. `latest` is each cell's fragment of this figure."""
    count = first_side = 0
    for place in range(len(order)):
        figure, end_side = order[place], firsts[place + 1]
        _sum_tones(cells, figure, latest, sums[place])
        for side in range(first_side, end_side):
            count += _read_side(cells, figure, sides[side], latest, edges, count)
        first_side, firsts[place + 1] = end_side, count


@helper
def _sum_tones(cells: Cells, figure: int, latest: Array, sums: Array) -> None:
    """Sums the misses, the tones beneath, the weights, and the squares of the tones beneath."""
    misses, unders, total, squares = CLEAR, CLEAR, 0.0, 0.0
    for fragment in fragments_of(cells, figure):
        cell, share = cells.cell[fragment], cells.coverage[fragment] * cells.visible[fragment]
        latest[cell] = fragment
        if share > 0:
            length, under = cells.runs[cell, LENGTH], tone_at(cells.under, fragment)
            weight = share * f32(length) * f32(1.0 if length > _SHORT_CELL_PX and share > 0.99 else _SHORT_CELL_WEIGHT)
            misses = plus_scaled(misses, minus(tone_at(cells.source, cell), tone_at(cells.shown, cell)), weight)
            unders = plus_scaled(unders, under, weight * share)
            total, squares = total + weight * share, squares + weight * share * dot(under, under)
    for channel in range(4):
        sums[channel], sums[4 + channel] = misses[channel], unders[channel]
    sums[8], sums[9] = total, squares


@inlined
def _read_side(cells: Cells, figure: int, side: Array, latest: Array, edges: Array, at: int) -> bool:
    height, width = cells.pixels.shape
    x, y, dx, dy = (side[0] + side[2]) / 2, (side[1] + side[3]) / 2, side[2] - side[0], side[3] - side[1]
    length = math.sqrt(dx * dx + dy * dy)
    if not (length > 1e-6 and 0.3 < x < width - 0.3 and 0.3 < y < height - 0.3):
        return False
    nx, ny = dy / length, -dx / length
    fragment = latest[cells.numbers[int(y - 0.1 * ny), int(x - 0.1 * nx)]]
    if not cells.firsts[figure] <= fragment < cells.firsts[figure + 1] or cells.visible[fragment] < _LEAST_VISIBLE:
        return False
    under = tone_at(cells.under, fragment)
    contrast = contrast_of(tone_at(cells.paint, fragment), under)
    squared = inner(contrast, contrast)
    if squared < _LEAST_SQUARED_CONTRAST:
        return False
    miss = _add_miss(cells, x + nx / 2, y + ny / 2, _add_miss(cells, x - nx / 2, y - ny / 2, CLEAR))
    offset = inner(miss, contrast) / squared
    stray = max(0.0, inner(miss, miss) / squared - offset * offset)
    edge = edges[at]
    edge.place, edge.normal, edge.where, edge.length = complex(x, y), complex(nx, ny), side[4], length
    edge.offset = clamp(offset, -_FARTHEST_PX, _FARTHEST_PX)
    edge.weight = length * squared * cells.visible[fragment] ** 2 / (1 + stray / _STRAY_SHARE**2)
    for channel in range(4):
        edge.inside[channel], edge.outside[channel] = under[channel] + contrast[channel], under[channel]
    return True


@inlined
def _add_miss(cells: Cells, x: float, y: float, total: Tone) -> Tone:
    """Adds the residual at a place, interpolated between the four pixels around it."""
    height, width = cells.pixels.shape
    left, top = math.floor(x - 0.5), math.floor(y - 0.5)
    for down in range(2):
        for across in range(2):
            share = (1 - abs(x - 0.5 - left - across)) * (1 - abs(y - 0.5 - top - down))
            row, column = min(max(top + down, 0), height - 1), min(max(left + across, 0), width - 1)
            miss = minus(tone_of(cells.pixels[row, column]), tone_at(cells.shown, cells.numbers[row, column]))
            total = plus_scaled(total, miss, f32(share))
    return total
