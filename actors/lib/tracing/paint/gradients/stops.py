"""Fits each gradient's extent and colours to its pixels, and keeps the few stops that matter."""

import numpy as np

from inkreel.actors.lib.drawing.model import Linear, Radial, Stop
from inkreel.actors.lib.jit.compiled import Array, f32, helper, i64, inlined, kernel
from inkreel.actors.lib.tracing.paint.interiors import is_calm, prefetch_sample, samples_in, strides_of
from inkreel.actors.lib.tracing.paint.ramps import FORM, KNOTS, PLACE, RADIAL, knot_before, position_in
from inkreel.actors.lib.tracing.segment.runs import Runs
from inkreel.actors.lib.tracing.tones import (
    Tone,
    colors_of,
    dot,
    minus,
    plus_scaled,
    put_tone,
    squared_distance,
    tone_at,
    tone_of,
)

_STOP_LENGTH = 12.0  # what a stop costs, in pixels of outline
_KEPT = 1  # column of a ramp's FORM row: a bit for each knot that is a stop


def fit_ramps(
    pixels: Array, runs: Runs, areas: Array, ramp_rows: Array, models: Array, price: float
) -> tuple[Array, Array]:
    """Part i belongs to ramp `ramp_rows[i]`, whose form and way are in the row of `models` before that.

    Also returns the squared tone that each ramp accounts for; the rest is its error.
    """
    height, width = pixels.shape
    ramps = np.zeros((len(models) + 1, KNOTS + 2, 4), np.float32)
    forms, ways = models[:, 0], models[:, 1:]
    ramps[1:, FORM, 0] = forms
    units = ways / (np.sqrt(np.square(ways).sum(axis=1, keepdims=True)) + 1e-30)
    radial = (forms == RADIAL)[:, None]
    ramps[1:, PLACE] = np.hstack(
        [np.where(radial, ways + np.array([width, height]) / 2, 0), np.where(radial, (1, 0), units)]
    )
    spans = np.tile([np.inf, -np.inf], (len(ramps), 1))
    explained = np.zeros(len(ramps))
    _fit(pixels, *runs, strides_of(areas), ramp_rows, price, spans, np.zeros((len(ramps), KNOTS, 7)), ramps, explained)
    return ramps, explained


def gradients_of(ramps: Array, opaque: Array, scale: int) -> list[Linear | Radial]:
    gradients: list[Linear | Radial] = []
    colors = colors_of(ramps[:, :KNOTS], keep_hue=True) | np.where(opaque, 255, 0).astype(np.uint32)[:, None]
    places, forms = np.rint(ramps[:, PLACE] * scale).astype(int), ramps[:, FORM].astype(int)
    for knots, (x, y, dx, dy), (form, kept, *_) in zip(colors.tolist(), places.tolist(), forms.tolist(), strict=True):
        offsets = np.linspace(dy / max(dx, 1) if form == RADIAL else 0, 1, KNOTS).round(3).tolist()
        stops = tuple(Stop(offsets[knot], color) for knot, color in enumerate(knots) if kept >> knot & 1)
        gradients.append(Radial(x, y, max(dx, 1), stops) if form == RADIAL else Linear(x, y, x + dx, y + dy, stops))
    return gradients


@helper
def _measure(rows: Array, ends: Array, owners: Array, ramp_rows: Array, spans: Array, ramps: Array) -> None:
    for y in range(len(rows) - 1):
        for run in range(rows[y], rows[y + 1]):
            row = ramp_rows[owners[run]]
            if row:
                start = ends[run - 1] * (run > rows[y])
                left, right = start + 0.5, ends[run] - 0.5
                # A run comes nearest to a radial gradient's centre between its ends.
                for x in (left, right, min(max(ramps[row, PLACE, 0], left), right)):
                    position = position_in(ramps[row], x, y + 0.5)
                    spans[row, 0], spans[row, 1] = min(spans[row, 0], position), max(spans[row, 1], position)
    for row in range(1, len(ramps)):
        place = ramps[row, PLACE]
        if ramps[row, FORM, 0] == RADIAL:
            place[2], place[3] = spans[row, 1] + 0.5, max(spans[row, 0] - 0.5, 0.0)
        else:
            length = spans[row, 1] - spans[row, 0] + 1
            place[0], place[1] = place[2] * (spans[row, 0] - 0.5), place[3] * (spans[row, 0] - 0.5)
            place[2], place[3] = place[2] * length, place[3] * length


@helper
def _solve(system: Array, ramp: Array) -> float:
    """Least squares for the knots. A row of `system` is a tone, its weight, its tie to the next knot, and a spare."""
    for knot in range(KNOTS - 1):  # a slight pull between neighbours fills in knots that no pixel reached
        system[knot, 4] += 0.05
        system[knot + 1, 4] += 0.05
        system[knot, 5] -= 0.05
    system[0, 6] = system[0, 4] + 1e-9
    for knot in range(1, KNOTS):
        factor = system[knot - 1, 5] / system[knot - 1, 6]
        system[knot, 6] = system[knot, 4] - factor * system[knot - 1, 5]
        put_tone(system, knot, plus_scaled(tone_at(system, knot), tone_at(system, knot - 1), -factor))
    tone = none = (0.0, 0.0, 0.0, 0.0)
    explained = 0.0
    for knot in range(KNOTS - 1, -1, -1):
        tone = plus_scaled(none, plus_scaled(tone_at(system, knot), tone, -system[knot, 5]), 1 / system[knot, 6])
        put_tone(ramp, knot, tone)
        explained += dot(tone_at(system, knot), tone_at(system, knot)) / system[knot, 6]
    return explained


@inlined
def _blend(ramp: Array, first: int, last: int, knot: int) -> Tone:
    return plus_scaled(
        tone_at(ramp, first), minus(tone_at(ramp, last), tone_at(ramp, first)), f32((knot - first) / (last - first))
    )


@helper
def _choose_stops(system: Array, price: float, ramp: Array) -> None:
    first, kept = 0, 1
    while first < KNOTS - 1:
        last = KNOTS - 1
        while last > first + 1:
            error = 0.0
            for knot in range(first + 1, last):
                error += system[knot, 4] * squared_distance(tone_at(ramp, knot), _blend(ramp, first, last, knot))
            if error < price * _STOP_LENGTH * 4:
                break
            last -= 1
        for knot in range(first + 1, last):
            put_tone(ramp, knot, _blend(ramp, first, last, knot))
        first, kept = last, kept | 1 << last
    ramp[FORM, _KEPT] = kept


@kernel
def _fit(
    pixels: Array,
    rows: Array,
    ends: Array,
    owners: Array,
    strides: Array,
    ramp_rows: Array,
    price: float,
    spans: Array,
    systems: Array,
    ramps: Array,
    explained: Array,
) -> None:
    _measure(rows, ends, owners, ramp_rows, spans, ramps)
    for y in range(len(rows) - 1):
        for run in range(rows[y], rows[y + 1]):
            row, start = ramp_rows[owners[run]], ends[run - 1] * (run > rows[y])
            if row == 0:
                continue
            system = systems[row]
            first, end, weight = samples_in(start, i64(ends[run]), y, pixels.shape[1], strides[owners[run]])
            for x in range(first, end, weight):
                prefetch_sample(pixels, x, y, weight)
                if is_calm(pixels, x, y):
                    knot, share = knot_before(position_in(ramps[row], x + 0.5, y + 0.5))
                    tone = tone_of(pixels[y, x])
                    system[knot, 5] += weight * share * (1 - share)
                    for near, part in ((knot, 1 - share), (knot + 1, share)):
                        put_tone(system, near, plus_scaled(tone_at(system, near), tone, weight * part))
                        system[near, 4] += weight * part * part
    for row in range(1, len(ramps)):
        explained[row] = _solve(systems[row], ramps[row])
        _choose_stops(systems[row], price, ramps[row])
