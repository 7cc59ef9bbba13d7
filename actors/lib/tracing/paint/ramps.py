"""Paints as tables that kernels read.

A row of `paints` is a tone and the row of `ramps` that replaces it, or zero. A ramp is a gradient: where it
starts, how it runs, and its tones at evenly spaced knots.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, inlined
from inkreel.actors.lib.tracing.tones import Tone, minus, plus_scaled, tone_at

RAMP = 4  # column of `paints`
KNOTS = 9
# Rows of a ramp, after its knots. PLACE is the start and the way to the end, or the centre and the radii of the last
# knot and the first.
PLACE, FORM = KNOTS, KNOTS + 1
LINEAR, RADIAL = 0, 1


def no_ramps() -> Array:
    return np.zeros((1, KNOTS + 2, 4), np.float32)


@inlined
def position_in(ramp: Array, x: float, y: float) -> float:
    """From 0 at the ramp's start to 1 at its end."""
    dx, dy, way_x, way_y = x - ramp[PLACE, 0], y - ramp[PLACE, 1], ramp[PLACE, 2], ramp[PLACE, 3]
    if ramp[FORM, 0] == RADIAL:
        return (np.sqrt(dx * dx + dy * dy) - way_y) / (way_x - way_y)  # type: ignore[no-any-return]
    return (dx * way_x + dy * way_y) / (way_x * way_x + way_y * way_y)  # type: ignore[no-any-return]


@inlined
def knot_before(position: float) -> tuple[int, float]:
    """And how far on the position is towards the next."""
    along = min(max(position, 0.0), 1.0) * (KNOTS - 1)
    knot = min(int(along), KNOTS - 2)
    return knot, along - knot


@inlined
def ramp_tone(ramp: Array, x: float, y: float) -> Tone:
    knot, share = knot_before(position_in(ramp, x, y))
    return plus_scaled(tone_at(ramp, knot), minus(tone_at(ramp, knot + 1), tone_at(ramp, knot)), f32(share))


@inlined
def tone_near(paints: Array, ramps: Array, label: int, x: int, y: int) -> Tone:
    """The tone of a region's paint at a pixel."""
    if paints[label, RAMP] == 0:
        return tone_at(paints, label)
    return ramp_tone(ramps[int(paints[label, RAMP])], x + 0.5, y + 0.5)
