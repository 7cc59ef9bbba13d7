"""Turns ramps into a drawing's paints."""

import math

import numpy as np

from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Gradient, Linear, Radial, Stop
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.ramps import (
    FORM,
    MOST_STOPS,
    RADIAL,
    STOP_COLUMNS,
    STOP_COUNT,
    STOPS,
    U_PER_X,
    U_PER_Y,
    V_PER_Y,
    X,
    Y,
    stops_of,
)
from inkreel.actors.lib.tracing.tones import colors_of

_POSITION_DECIMALS = 3
_ROUND_RATIO = 1.01  # an ellipse with radii this alike is a circle


def gradients_of(ramps: Array, opaque: Array, scale: int) -> list[Gradient]:
    """A gradient for each linear or circular ramp, on a grid of `scale` units to a pixel.

    Those marked `opaque` get no transparency.
    """
    table = ramps[:, STOPS:].reshape(len(ramps), MOST_STOPS, STOP_COLUMNS)
    colors = colors_of(table[..., 1:], keep_hue=True) | np.where(opaque, 255, 0).astype(np.uint32)[:, None]
    positions = table[..., 0].astype(float).round(_POSITION_DECIMALS)
    gradients: list[Gradient] = []
    for ramp, *columns in zip(ramps[:, :STOPS].tolist(), positions.tolist(), colors.tolist(), strict=True):
        stops = tuple(map(Stop, *(column[: int(ramp[STOP_COUNT])] for column in columns)))
        x, y, length = ramp[X] * scale, ramp[Y] * scale, scale / math.hypot(ramp[U_PER_X], ramp[U_PER_Y])
        if ramp[FORM] == RADIAL:
            gradients.append(Radial(round(x), round(y), max(round(length), 1), stops))
        else:
            dx, dy = (ramp[column] * length**2 / scale for column in (U_PER_X, U_PER_Y))
            gradients.append(Linear(round(x), round(y), round(x + dx), round(y + dy), stops))
    return gradients


def glow_of(ramp: Array, scale: int) -> Radial:
    """The gradient of an elliptical ramp whose stops differ only in opacity."""
    colors = colors_of(stops_of(ramp)[:, 1:], keep_hue=True).tolist()
    color = max(colors, key=lambda color: color & 255) & ~255  # a clear stop has lost it
    positions = stops_of(ramp)[:, 0].astype(float).round(_POSITION_DECIMALS).tolist()
    stops = [Stop(position, color | own & 255) for position, own in zip(positions, colors, strict=True)]
    # The radii and the turn follow from the eigenvalues and eigenvectors of the ramp's quadratic form.
    a, b, c, d = ramp[U_PER_X : V_PER_Y + 1].tolist()
    xx, xy, yy = a * a + c * c, a * b + c * d, b * b + d * d
    mean, spread = (xx + yy) / 2, math.hypot((xx - yy) / 2, xy)
    short, long = (1 / math.sqrt(max(mean + sign * spread, 1e-12)) for sign in (1, -1))
    radii = (short, long) if long > _ROUND_RATIO * short else ((short + long) / 2,) * 2
    return Grid(scale).radial(ramp[X : Y + 1], radii, stops, math.degrees(math.atan2(2 * xy, xx - yy)) / 2)
