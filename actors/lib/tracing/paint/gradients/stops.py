"""Fits each gradient's extent and colours to its pixels, with the few stops that matter.

The pixels are summed once, into the normal equations of a linear spline with evenly spaced knots. Any choice of stops
among those knots can then be solved from the sums. Stops are added one at a time, while each is worth its cost.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, i64, inlined, kernel
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.paint.interiors import is_calm, prefetch_sample, sampled_columns, strides_of
from inkreel.actors.lib.tracing.paint.ramps import (
    FORM,
    RADIAL,
    RAMP_COLUMNS,
    STOP_COLUMNS,
    STOP_COUNT,
    STOPS,
    U_PER_X,
    U_PER_Y,
    V_PER_Y,
    X,
    Y,
    position_in,
)
from inkreel.actors.lib.tracing.segment.runs import Runs, start_of
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, Tone, dot, plus_scaled, put_tone, tone_at, tone_of

_KNOTS, _MOST_STOPS = 17, 9
_STOP_COST_PX = 24.0  # in pixels of outline
_PULL_PX = 0.05  # ties neighbouring knots as this much area would, so that one which no pixel reaches still has a tone

# Columns of a tridiagonal system with a row for each knot, after the weighted sum of tones: the diagonal, and the tie
# to the next knot.
_WEIGHT, _TIE, _SYSTEM_COLUMNS = 4, 5, 6
_NEAREST, _FURTHEST = 0, 1  # columns of `spans`: the least and greatest position of a ramp's pixels
_NO_TONE = (0.0, 0.0, 0.0, 0.0)


class Fitted(NamedTuple):
    ramps: Array
    explained: Array  # for each ramp, the sum of squared tones that it accounts for; the rest is its error


def fit_ramps(
    pixels: Array, runs: Runs, areas: Array, ramp_rows: Array, forms: Array, aims: Array, price: float
) -> Fitted:
    """Region i belongs to the ramp in row `ramp_rows[i]`. `forms` and `aims` are as in `Joined`, from row 1 on."""
    ramps, radial = np.zeros((len(forms) + 1, RAMP_COLUMNS), np.float32), (forms == RADIAL)[:, None]
    directions = aims / (np.sqrt(np.square(aims).sum(axis=1, keepdims=True)) + 1e-30)
    # Until the ramps are measured, a position is a distance in pixels.
    ramps[1:, FORM], ramps[1:, V_PER_Y] = forms, radial[:, 0]
    ramps[1:, X : Y + 1] = np.where(radial, aims + np.array(pixels.shape[::-1]) / 2, 0)
    ramps[1:, U_PER_X : U_PER_Y + 1] = np.where(radial, (1, 0), directions)
    spans, systems = np.tile([np.inf, -np.inf], (len(ramps), 1)), np.zeros((len(ramps), _KNOTS, _SYSTEM_COLUMNS))
    _stretch(runs, ramp_rows, spans, ramps)
    _add_up(pixels, runs, strides_of(areas), ramp_rows, spans, ramps, systems)
    explained = np.zeros(len(ramps))
    _choose_stops(systems, spans, price * _STOP_COST_PX, np.empty((_KNOTS, _SYSTEM_COLUMNS)), ramps, explained)
    return Fitted(ramps, explained)


@kernel
def _stretch(runs: Runs, ramp_rows: Array, spans: Array, ramps: Array) -> None:
    """Makes each ramp end with its pixels. `spans` then says where they begin, which may be far from a centre."""
    for y in range(len(runs.rows) - 1):
        for run in range(runs.rows[y], runs.rows[y + 1]):
            row = ramp_rows[runs.owners[run]]
            if row:
                left, right = start_of(runs, y, run) + 0.5, runs.ends[run] - 0.5
                # A run comes nearest to a centre between its ends.
                for x in (left, right, min(max(ramps[row, X], left), right)):
                    position = position_in(ramps, row, x, y + 0.5)
                    spans[row, _NEAREST] = min(spans[row, _NEAREST], position)
                    spans[row, _FURTHEST] = max(spans[row, _FURTHEST], position)
    for row in range(1, len(ramps)):
        start, length = spans[row, _NEAREST] - 0.5, spans[row, _FURTHEST] + 0.5
        if ramps[row, FORM] == RADIAL:
            spans[row, _NEAREST] = max(start, 0.0) / length
        else:
            ramps[row, X], ramps[row, Y] = start * ramps[row, U_PER_X], start * ramps[row, U_PER_Y]
            spans[row, _NEAREST], length = 0.0, length - start
        for column in range(U_PER_X, V_PER_Y + 1):
            ramps[row, column] /= length


@kernel
def _add_up(
    pixels: Array, runs: Runs,
    strides: Array, ramp_rows: Array, spans: Array, ramps: Array, systems: Array,
) -> None:  # fmt: skip
    """Shares each calm sample between the two knots around it."""
    for y in range(len(runs.rows) - 1):
        for run in range(runs.rows[y], runs.rows[y + 1]):
            row = ramp_rows[runs.owners[run]]
            if row == 0:
                continue
            system, stride, nearest = systems[row], strides[runs.owners[run]], spans[row, _NEAREST]
            for x in sampled_columns(start_of(runs, y, run), i64(runs.ends[run]), y, pixels.shape[1], stride):
                prefetch_sample(pixels, x, y, stride)
                if is_calm(pixels, x, y):
                    along = (position_in(ramps, row, x + 0.5, y + 0.5) - nearest) / (1 - nearest) * (_KNOTS - 1)
                    knot = min(max(int(along), 0), _KNOTS - 2)
                    share, tone = along - knot, tone_of(pixels[y, x])
                    system[knot, _TIE] += stride * share * (1 - share)
                    for near, weight in ((knot, 1 - share), (knot + 1, share)):
                        put_tone(system, near, plus_scaled(tone_at(system, near), tone, stride * weight))
                        system[near, _WEIGHT] += stride * weight * weight


@inlined
def _next_stop(stops: int, knot: int) -> int:
    """`stops` has a bit set for each knot that is one, and the last knot always is."""
    knot += 1
    while not stops >> knot & 1:
        knot += 1
    return knot


@inlined
def _coarsen(system: Array, first: int, last: int, coarse: Array, row: int) -> None:
    """Adds the knots from `first` to `last` to two rows of `coarse`, as they are if the tone runs straight between."""
    step = 1 / (last - first)
    for knot in range(first, last + (last == _KNOTS - 1)):
        late, weight, tie = (knot - first) * step, system[knot, _WEIGHT], system[knot, _TIE]
        early = 1 - late
        put_tone(coarse, row, plus_scaled(tone_at(coarse, row), tone_at(system, knot), early))
        put_tone(coarse, row + 1, plus_scaled(tone_at(coarse, row + 1), tone_at(system, knot), late))
        coarse[row, _WEIGHT] += early * (weight * early + 2 * tie * (early - step))
        coarse[row + 1, _WEIGHT] += late * (weight * late + 2 * tie * (late + step))
        coarse[row, _TIE] += weight * early * late + tie * (early * (late + step) + late * (early - step))
    coarse[row, _WEIGHT] += _PULL_PX * step
    coarse[row + 1, _WEIGHT] += _PULL_PX * step
    coarse[row, _TIE] -= _PULL_PX * step


@helper
def _eliminate(system: Array, stops: int, coarse: Array) -> float:
    """The forward half of the Thomas algorithm, with a row of `coarse` for each stop. Returns what they explain."""
    put_tone(coarse, 0, _NO_TONE)
    coarse[0, _WEIGHT], coarse[0, _TIE] = 1e-9, 0.0
    first, row, explained = 0, 0, 0.0
    while first < _KNOTS - 1:
        last = _next_stop(stops, first)
        put_tone(coarse, row + 1, _NO_TONE)
        coarse[row + 1, _WEIGHT], coarse[row + 1, _TIE] = 1e-9, 0.0
        _coarsen(system, first, last, coarse, row)
        tone, factor = tone_at(coarse, row), coarse[row, _TIE] / coarse[row, _WEIGHT]
        explained += dot(tone, tone) / coarse[row, _WEIGHT]
        coarse[row + 1, _WEIGHT] -= factor * coarse[row, _TIE]
        put_tone(coarse, row + 1, plus_scaled(tone_at(coarse, row + 1), tone, -factor))
        first, row = last, row + 1
    return float(explained + dot(tone_at(coarse, row), tone_at(coarse, row)) / coarse[row, _WEIGHT])


@inlined
def _put_stop(ramp: Array, stop: int, position: float, tone: Tone) -> None:
    """The tone is brought within what a colour can be, as it will be in the drawing."""
    column, alpha = STOPS + stop * STOP_COLUMNS, clamp(tone[3] / ALPHA_WEIGHT, 0.0, 255.0)
    ramp[column], ramp[column + 4] = position, alpha * ALPHA_WEIGHT
    for channel in range(3):
        ramp[column + 1 + channel] = clamp(tone[channel], -alpha / 2, alpha / 2)


@kernel
def _choose_stops(systems: Array, spans: Array, cost: float, coarse: Array, ramps: Array, explained: Array) -> None:
    for row in range(1, len(ramps)):
        system, stops, count = systems[row], 1 | 1 << _KNOTS - 1, 2
        explained[row] = _eliminate(system, stops, coarse)
        # If a stop at every knot is not worth one more, no single stop is.
        ceiling = _eliminate(system, (1 << _KNOTS) - 1, coarse)
        while count < _MOST_STOPS and ceiling > explained[row] + cost:
            most, chosen = explained[row] + cost / 2, stops
            for knot in range(1, _KNOTS - 1):
                tried = _eliminate(system, stops | 1 << knot, coarse)
                if tried > most:
                    most, chosen = tried, stops | 1 << knot
            if chosen == stops:
                break
            explained[row], stops, count = most, chosen, count + 1
        _eliminate(system, stops, coarse)
        ramps[row, STOP_COUNT], tone, nearest = count, _NO_TONE, spans[row, _NEAREST]
        for knot in range(_KNOTS - 1, -1, -1):
            if stops >> knot & 1:
                count -= 1
                tone = plus_scaled(tone_at(coarse, count), tone, -coarse[count, _TIE])
                tone = plus_scaled(_NO_TONE, tone, 1 / coarse[count, _WEIGHT])
                _put_stop(ramps[row], count, nearest + (1 - nearest) * knot / (_KNOTS - 1), tone)
