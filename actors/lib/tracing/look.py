"""Tells a photograph from artwork, and a compressed picture from a clean one, by a sample of its pixels.

The bars below were found by trial. Each lies between the figures of the pictures that it must tell apart.
"""

from typing import NamedTuple

import numpy as np
from msgspec import Struct

from inkreel.actors.lib.jit.compiled import Array, i64, inlined, kernel
from inkreel.actors.lib.tracing.tones import squared_distance, tone_of

_SAMPLED_ROWS, _SAMPLES_PER_ROW = 40, 320
_SPAN_PX = 12  # far enough for shading to add up to more than noise

# Distances between tones.
_EDGE_LEVELS = 70  # a larger step leads to another colour
_SHADE_LEVELS = 6  # a smaller one is the same colour
_CALM_LEVELS = 10  # a pixel with a larger step across it may be a blend, so its colour isn't counted
# A peak or dip in green is a ripple if both its sides together are higher than the first, and each is below the second.
_FAINTEST_RIPPLE_LEVELS, _STRONGEST_RIPPLE_LEVELS = 2, 24

# Flat artwork has few colours however badly it is compressed. A picture is varied if this share of its samples lies
# outside them. Ringing adds colours where edges are many, so the share is higher unless shading outweighs the edges.
_FEW_COLORS = 15
_VARIED_SHARE, _VARIED_SHARE_AMONG_EDGES, _OUTWEIGHING_RATIO = 0.36, 0.46, 1.5
# A photograph has this many shaded samples to each visible one, and to each that changes colour. One of few colours
# needs more, or artwork with a gradient would pass for it.
_SHADING_IF_VARIED, _SHADING_IF_PLAIN = (0.2, 0.6), (0.42, 2.5)
_RIPPLES_PER_EDGE = 0.5  # more than clean anti-aliasing makes
_RIPPLES_PER_SAMPLE = 0.02  # more than smooth gradients make
# Noise is traced as a photograph, for it has no shapes. So many of its samples are lone, and fewer of hatching's.
# In a picture with few samples they could all lie on one ragged edge.
_LONE_SHARE, _LEAST_NOISE_SAMPLES = 0.7, 2000
# A clip's bars are lowered for the look that it has and raised for the other, so that its style doesn't flicker.
_BAR_TO_KEEP, _BAR_TO_CHANGE = 0.75, 1.3


class Look(Struct, frozen=True, array_like=True):
    photographic: bool  # shaded and textured throughout, rather than made of shapes
    noisy: bool  # as after lossy compression


class _Counts(NamedTuple):
    """How many samples are of each kind."""

    visible: int
    edges: int
    ripples: int
    shaded: int  # a little unlike the pixel _SPAN_PX further on
    changing: int  # of another colour than that pixel
    lone: int  # unlike the next pixel in every direction


def look_of(pixels: Array, before: Look | None = None) -> Look:
    """Judges H×W premultiplied pixels. A clip keeps the look that it had `before` until that is clearly wrong."""
    histogram = np.zeros(1 << 15, np.int32)
    counts = _Counts(*_count_samples(pixels, histogram))
    photo_bar = noise_bar = 1.0
    if before is not None:
        photo_bar, noise_bar = (_BAR_TO_KEEP if had else _BAR_TO_CHANGE for had in (before.photographic, before.noisy))
    per_visible, per_changing = _SHADING_IF_VARIED if _is_varied(histogram, counts, photo_bar) else _SHADING_IF_PLAIN
    shaded = counts.shaded > photo_bar * max(per_visible * counts.visible, per_changing * counts.changing)
    textured = counts.ripples > photo_bar * max(_RIPPLES_PER_SAMPLE * counts.visible, _RIPPLES_PER_EDGE * counts.edges)
    is_noise = counts.lone > photo_bar * _LONE_SHARE * max(counts.visible, _LEAST_NOISE_SAMPLES)
    noisy = counts.ripples > noise_bar * _RIPPLES_PER_EDGE * counts.edges
    return Look(photographic=(shaded and textured) or is_noise, noisy=noisy)


def _is_varied(histogram: Array, counts: _Counts, bar: float) -> bool:
    commonest_first = np.sort(histogram[histogram > 0])[::-1]
    colors = commonest_first[1:]  # the commonest may be a plain ground behind the subject
    share = _VARIED_SHARE if counts.shaded > _OUTWEIGHING_RATIO * counts.changing else _VARIED_SHARE_AMONG_EDGES
    return int(colors[_FEW_COLORS:].sum()) > bar * share * int(colors.sum())


@inlined
def _squared_step(row: Array, a: int, b: int) -> float:
    return squared_distance(tone_of(row[a]), tone_of(row[b]))


@inlined
def _is_ripple(row: Array, x: int) -> bool:
    green = i64(row[x] >> 8 & 255)
    rise, fall = green - (row[x - 1] >> 8 & 255), green - (row[x + 1] >> 8 & 255)
    slight = (max(abs(rise), abs(fall)) < _STRONGEST_RIPPLE_LEVELS) & (abs(rise + fall) > _FAINTEST_RIPPLE_LEVELS)
    return (rise * fall > 0) & slight  # type: ignore[no-any-return]


@inlined
def _is_lone(row: Array, below: Array, x: int) -> bool:
    tone = tone_of(row[x])
    nearest = squared_distance(tone, tone_of(row[x + 1]))
    for column in range(x - 1, x + 2):
        nearest = min(nearest, squared_distance(tone, tone_of(below[column])))
    return nearest > _CALM_LEVELS**2


@kernel
def _count_samples(pixels: Array, histogram: Array) -> tuple[int, int, int, int, int, int]:
    """Returns the fields of `_Counts`, and adds the calm samples to a histogram with five bits a channel."""
    height, width = pixels.shape
    visible = edges = ripples = shaded = changing = lone = 0
    for y in range(height // (2 * _SAMPLED_ROWS), height, height // _SAMPLED_ROWS + 1):
        row, below = pixels[y], pixels[min(y + 1, height - 1)]
        for x in range(1 + y % 3, width - _SPAN_PX, width // _SAMPLES_PER_ROW + 1):
            near, far = _squared_step(row, x - 1, x + 1), _squared_step(row, x, x + _SPAN_PX)
            histogram[row[x] >> 3 & 31 | row[x] >> 6 & 0x3E0 | row[x] >> 9 & 0x7C00] += near < _CALM_LEVELS**2
            visible += row[x] > 0
            edges += near > _EDGE_LEVELS**2
            ripples += _is_ripple(row, x)
            shaded += (far > _SHADE_LEVELS**2) & (far <= _EDGE_LEVELS**2)
            changing += far > _EDGE_LEVELS**2
            lone += near > _CALM_LEVELS**2 and _is_lone(row, below, x)
    return visible, edges, ripples, shaded, changing, lone
