"""Paints as tables that kernels read.

A row of `paints` is a tone, and then the row of `ramps` that replaces it, or zero. A ramp is a gradient: a map from the
picture to positions between 0 and 1, and stops that give the tone at each position. A ramp may name another that is
painted over it, as a glow is over a sky. Row 0 of `ramps` is unused.
"""

import numpy as np
from numpy.typing import ArrayLike

from inkreel.actors.lib.jit.compiled import Array, f32, helper, i64, inlined
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, Tone, minus, plus_scaled, tone_at

RAMP = 4  # column of `paints`

FLAT, LINEAR, RADIAL = 0, 1, 2  # the forms of a paint; a flat ramp has one stop
MOST_STOPS = 12

# Columns of `ramps`. X and Y are the start of a linear ramp or the centre of a radial one. An offset from there is
# mapped to u and v by the next four. The position is u in a linear ramp, and the length of (u, v) in a radial one.
FORM, X, Y, U_PER_X, U_PER_Y, V_PER_X, V_PER_Y = range(7)
ABOVE, STOP_COUNT, STOPS = 7, 8, 9  # the row of the ramp that lies over this one, or zero; then the stops in order
STOP_COLUMNS = 5  # a position and a tone
RAMP_COLUMNS = STOPS + MOST_STOPS * STOP_COLUMNS

_PER_ALPHA = f32(1 / (255 * ALPHA_WEIGHT))


def no_ramps() -> Array:
    return np.zeros((1, RAMP_COLUMNS), np.float32)


def new_ramps(form: int, origins: ArrayLike, axes: ArrayLike, positions: ArrayLike, tones: Array) -> Array:
    """Rows of `ramps`, one for each of the N×stops×4 `tones`. `axes` are the four columns from U_PER_X."""
    count, stop_count, _ = tones.shape
    ramps, end = np.zeros((count, RAMP_COLUMNS), np.float32), STOPS + stop_count * STOP_COLUMNS
    ramps[:, FORM], ramps[:, STOP_COUNT] = form, stop_count
    ramps[:, X : Y + 1], ramps[:, U_PER_X : V_PER_Y + 1] = origins, axes
    ramps[:, STOPS:end:STOP_COLUMNS] = positions
    for channel in range(4):
        ramps[:, STOPS + 1 + channel : end : STOP_COLUMNS] = tones[..., channel]
    return ramps


def stops_of(ramp: Array) -> Array:
    """A view with a row for each stop: its position, and then its tone."""
    return ramp[STOPS:].reshape(MOST_STOPS, STOP_COLUMNS)[: int(ramp[STOP_COUNT])]


@inlined
def position_in(ramps: Array, row: int, x: float, y: float) -> float:
    """From 0 at the ramp's start or centre to 1 at its end."""
    dx, dy = f32(x) - ramps[row, X], f32(y) - ramps[row, Y]
    u = ramps[row, U_PER_X] * dx + ramps[row, U_PER_Y] * dy
    if ramps[row, FORM] != RADIAL:
        return f32(u)
    v = ramps[row, V_PER_X] * dx + ramps[row, V_PER_Y] * dy
    return f32(np.sqrt(u * u + v * v))


@inlined
def _stop_tone(ramps: Array, row: int, stop: int) -> Tone:
    return ramps[row, stop + 1], ramps[row, stop + 2], ramps[row, stop + 3], ramps[row, stop + 4]


@inlined
def _own_tone(ramps: Array, row: int, x: float, y: float) -> Tone:
    """Before the first stop and after the last, a ramp keeps their tones."""
    position, stop = position_in(ramps, row, x, y), STOPS
    last = STOPS + STOP_COLUMNS * (i64(ramps[row, STOP_COUNT]) - 1)
    while stop < last and ramps[row, stop + STOP_COLUMNS] <= position:
        stop += STOP_COLUMNS
    tone = _stop_tone(ramps, row, stop)
    if stop == last or position <= ramps[row, stop]:
        return tone
    share = (position - ramps[row, stop]) / (ramps[row, stop + STOP_COLUMNS] - ramps[row, stop])
    return plus_scaled(tone, minus(_stop_tone(ramps, row, stop + STOP_COLUMNS), tone), share)


@helper
def ramp_tone(ramps: Array, row: int, x: float, y: float) -> Tone:
    """The tone at a place of a ramp and all that lie over it."""
    tone = f32(0), f32(0), f32(0), f32(0)
    while row:
        over = _own_tone(ramps, row, x, y)
        tone, row = plus_scaled(over, tone, f32(1) - over[3] * _PER_ALPHA), i64(ramps[row, ABOVE])
    return tone


@inlined
def tone_near(paints: Array, ramps: Array, label: int, x: int, y: int) -> Tone:
    """The tone of a region's paint at a pixel."""
    if paints[label, RAMP] == 0:
        return tone_at(paints, label)
    return ramp_tone(ramps, i64(paints[label, RAMP]), x + 0.5, y + 0.5)
