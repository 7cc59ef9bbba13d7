"""Measures how much of a pixel a region covers, from where its tone lies between the two paints that meet in it."""

import math
from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.paint.ramps import tone_near
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, Tone, dot, minus, plus_scaled, stressed, tone_at

THIRD_PAINT_MISS_PX = 0.1  # a third paint in a pixel makes its edge at least this much less certain
_MISS_PER_SHARED_PX, _MOST_ADDED_MISS_PX = 0.4, 0.5  # and more, the more it looks like the step across the edge
_LEAST_CLEAR_SHARE = 0.3  # of the squared contrast; with less left, ignoring a third paint would amplify noise


class Picture(NamedTuple):
    """Premultiplied pixels, and the tables of their `Stack`."""

    pixels: Array
    labels: Array
    paints: Array
    ramps: Array


class Gauge(NamedTuple):
    """A pixel's cover is the sum of its channels times these factors, plus the offset."""

    red: float
    green: float
    blue: float
    alpha: float
    offset: float


@inlined
def label_at(labels: Array, x: int, y: int) -> int:
    """The label of a pixel, which may lie one beyond the rim."""
    return labels[u64(y + 1), u64(x + 1)]  # type: ignore[no-any-return]


@inlined
def _gauge_along(axis: Tone, edge: Tone, outside: Tone) -> Gauge:
    """Measures along `axis`, so as to read 0 at the tone `outside` and 1 at that plus `edge`."""
    (red, green, blue, opacity), scale = axis, 1 / (dot(axis, edge) + 1e-3)
    alpha = opacity * ALPHA_WEIGHT - 0.5 * (red + green + blue)
    return Gauge(red * scale, green * scale, blue * scale, alpha * scale, -dot(outside, axis) * scale)


@inlined
def gauge_between(picture: Picture, label: int, neighbour: int, x: int, y: int, stress: float) -> tuple[Gauge, float]:
    """A gauge for the cover of region `label` where it meets `neighbour` at a pixel, and their contrast in levels."""
    outside = tone_near(picture.paints, picture.ramps, neighbour, x, y)
    edge = minus(tone_near(picture.paints, picture.ramps, label, x, y), outside)
    return _gauge_along(stressed(edge, stress), edge, outside), math.sqrt(dot(edge, edge) + 1e-3)


@helper
def gauge_beside(paints: Array, label: int, neighbour: int, third: int, stress: float) -> tuple[Gauge, float]:
    """A gauge for pixels that may hold a third paint too, blind to it if it can be, and the miss that it may cause."""
    outside = tone_at(paints, u64(neighbour))
    edge, stray = minus(tone_at(paints, u64(label)), outside), minus(tone_at(paints, u64(third)), outside)
    sharp, sharp_stray = stressed(edge, stress), stressed(stray, stress)
    shared, contrast = dot(sharp, stray), dot(sharp, edge) + f32(1e-3)
    clear = plus_scaled(sharp, sharp_stray, -shared / (dot(sharp_stray, stray) + f32(1e-3)))
    if dot(clear, edge) > _LEAST_CLEAR_SHARE * contrast:
        return _gauge_along(clear, edge, outside), THIRD_PAINT_MISS_PX
    added_miss = min(_MISS_PER_SHARED_PX * abs(shared) / contrast, _MOST_ADDED_MISS_PX)
    return _gauge_along(sharp, edge, outside), THIRD_PAINT_MISS_PX + added_miss


@inlined
def cover_at(pixels: Array, x: int, y: int, gauge: Gauge) -> float:
    """The share of a pixel that the gauge's region covers, from 0 to 1."""
    pixel = pixels[u64(y), u64(x)]
    cover = ((pixel & 255) * gauge.red + (pixel >> 8 & 255) * gauge.green) + gauge.offset
    return clamp(cover + ((pixel >> 16 & 255) * gauge.blue + (pixel >> 24) * gauge.alpha), 0.0, 1.0)


@inlined
def reading_of_paint(paints: Array, label: int, gauge: Gauge) -> float:
    """What the gauge would read on a pixel that is wholly of another region's paint."""
    red, green, blue, opacity = tone_at(paints, u64(label))
    alpha = opacity * (1 / ALPHA_WEIGHT)
    colored = (red + alpha / 2) * gauge.red + (green + alpha / 2) * gauge.green + (blue + alpha / 2) * gauge.blue
    return colored + alpha * gauge.alpha + gauge.offset
