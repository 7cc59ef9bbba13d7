"""Closed polygons with many short sides: spacing their vertices, and telling how far those can be trusted."""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.tracing.rebuild.curves.paths import moments_of
from inkreel.actors.lib.tracing.rebuild.curves.segments import around, length, scaled, squared

_LEAST_VERTICES = 6
_MOST_DOUBT = 130.0  # in a sharp picture; with more, the end of a thin stem would count for nothing
_MOST_GENTLE_BEND, _LEAST_SLANT = 0.12, 0.05  # a level edge is anti-aliased the same all along, and seems smooth
# The lower quartile of the fourth difference of normal noise, in standard deviations. Real detail spoils the median.
_QUARTILE_RIPPLE = 0.319 * math.sqrt(70)
_MOST_ROUGHNESS_PX = 0.1  # more is the shape itself
_USUAL_ROUGHNESS_PX, _TELLING_POINTS = 0.02, 30  # with only so many points, the usual value counts for half


def resampled(polygon: Array, spacing_px: float) -> Array:
    """With its vertices evenly spaced."""
    perimeter = moments_of(polygon).perimeter
    result = np.empty(max(round(perimeter / spacing_px), _LEAST_VERTICES), np.complex128)
    _resample(polygon, perimeter / len(result), result)
    return result


def roughness_of(places: Array, is_visible: Array) -> float:
    """How far points typically lie from a smooth curve, in pixels. Several loops may follow each other."""
    a, b, c, d, e = (places[start:][: max(len(places) - 8, 0)] for start in range(0, 9, 2))
    chords = e - a + 1e-9
    ways = chords / np.abs(chords)
    is_gentle = is_visible[4:-4] & (np.abs(a + e - 2 * c) < _MOST_GENTLE_BEND * np.abs(chords))
    is_gentle &= np.roll(is_gentle, 2) & np.roll(is_gentle, -2) & (np.abs((ways * ways).imag) > _LEAST_SLANT)
    ripples = np.sort(np.abs(((a - 4 * b + 6 * c - 4 * d + e) / ways).imag[is_gentle]))
    measured = float(ripples[len(ripples) // 4]) / _QUARTILE_RIPPLE if len(ripples) else 0.0
    measured = min(measured, _MOST_ROUGHNESS_PX)
    return (measured * len(ripples) + _USUAL_ROUGHNESS_PX * _TELLING_POINTS) / (len(ripples) + _TELLING_POINTS)


def corner_doubts(places: Array, radius_px: float) -> Array:
    """A free polygon rounds every corner. These divisors of its points' weights are large where it turns so tightly."""
    doubts = np.empty(len(places))
    _doubt_corners(places, radius_px, doubts)
    return doubts


@kernel
def _resample(polygon: Array, spacing: float, result: Array) -> None:
    done, ahead = 0, 0.0
    for index in range(len(polygon)):
        start, side = polygon[index - 1], polygon[index] - polygon[index - 1]
        side_length = length(side)
        while done < len(result) and (ahead <= side_length or index == len(polygon) - 1):
            result[done], done, ahead = start + scaled(side, ahead / (side_length + 1e-12)), done + 1, ahead + spacing
        ahead -= side_length


@kernel
def _doubt_corners(places: Array, radius_px: float, doubts: Array) -> None:
    count = len(places)
    for index in range(count):
        before, after = places[around(index - 1, count)], places[around(index + 1, count)]
        bend = squared(before + after - places[index] - places[index])
        curvature_squared = 16 * bend / (squared(after - before) ** 2 + 1e-12)
        doubts[index] = 1 + min(10 * (curvature_squared * radius_px**2) ** 2, _MOST_DOUBT * radius_px**6)
