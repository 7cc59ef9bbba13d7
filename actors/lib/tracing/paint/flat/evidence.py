"""What each part of flat artwork lies on, and how far its tone can be trusted.

A small or thin part shows a blend of its ink and its ground. Lossy compression adds ripples, and blurs hue much more
than light.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i64, kernel, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.segment.graph import AREA, FIRST, LENGTH, SECOND
from inkreel.actors.lib.tracing.tones import (
    ALPHA_WEIGHT,
    dot,
    light_and_hue,
    minus,
    plus_scaled,
    put_tone,
    squared_distance,
    tone_at,
    tone_of,
)

# Columns of `traits`, after the ground, which is the mean tone around the part. SPREAD is the variance around that,
# CONTRAST the highest squared one, and HUE_CONTRAST that in hue.
# RANK is higher for a part that says more about its ink.
PERIMETER, SPREAD, CONTRAST, HUE_CONTRAST, WIDTH, RANK = 4, 5, 6, 7, 8, 9
# What a squared error in light and in hue costs; 1 is as much as is plausible. Then the least that an ink may cover
# of the part, and the least share of the ink's hue that may be left. PEAK is how much bolder than the whole its
# boldest pixels are.
PER_LIGHT, PER_HUE, LEAST_COVER, LEAST_HUE, PEAK, TRAIT_COUNT = 10, 11, 12, 13, 14, 15

OPAQUE = 248 * ALPHA_WEIGHT
THIN_PX = 2.6
SOLID_RANK = 1e6

PEAK_SCORE, _CUBES, _FOURTHS = 4, 5, 6  # columns of `peaks`, after the tone

_SOLID_AREA = 6  # calm pixels
_TIP_COVER, _THIN_COVER = 0.2, 0.4
_LONG_LINE_AREA = 150
_UNTRUSTED_DOUBT = 0.12  # the share of it that is left without trust
# Compression's ripple in a speck, in multiples of the reach, and the area over which its square halves.
_LIGHT_RIPPLE, _LIGHT_RIPPLE_AREA, _HUE_RIPPLE, _HUE_RIPPLE_AREA = 3.0, 45.0, 4.7, 100.0
_COLORFUL = 20**2


class Leeway(NamedTuple):
    masking: float
    reach: float
    lossy: bool
    trust: (
        float  # 1 with few inks, where a blend that matches one is that ink; 0 with so many that some ink always does
    )


@kernel
def survey(
    parts: Array, borders: Array, tones: Array, insides: Array, lossy: bool, traits: Array, sides: Array
) -> None:
    """Fills in `traits` up to RANK, and each part's three longest borders as length << 32 | neighbour."""
    for border in range(1, len(borders)):
        length = f32(borders[border, LENGTH])
        for side in range(2):
            part, other = borders[border, side], borders[border, 1 - side]
            step = minus(tone_at(tones, other), tone_at(tones, part))
            put_tone(traits, part, plus_scaled(tone_at(traits, part), step, length))
            traits[part, PERIMETER] += length
            traits[part, SPREAD] += length * dot(step, step)
            traits[part, CONTRAST] = max(traits[part, CONTRAST], dot(step, step))
            hue = light_and_hue(step)[1]
            traits[part, HUE_CONTRAST] = max(traits[part, HUE_CONTRAST], dot(hue, hue))
            entry = i64(borders[border, LENGTH]) << 32 | other
            for k in range(3):
                sides[part, k], entry = max(sides[part, k], entry), min(sides[part, k], entry)
    zero = f32(0)
    for part in range(len(parts)):
        tone, area, perimeter = tone_at(tones, part), parts[part, AREA], traits[part, PERIMETER] + f32(1e-6)
        step = plus_scaled((zero, zero, zero, zero), tone_at(traits, part), f32(1) / perimeter)
        traits[part, SPREAD] = max(traits[part, SPREAD] / perimeter - dot(step, step), 0)
        width = 2.4 * area / perimeter  # counted along pixel sides, a slanting border is longer than it looks
        solid = insides[part] >= max(_SOLID_AREA, area / 12) and (width > THIN_PX or not lossy)
        traits[part, WIDTH] = width = max(width, 2 * THIN_PX) if solid and not lossy else width
        if width <= THIN_PX and tone[3] < OPAQUE:  # what shows through it is the page, even where the frame hides that
            step = minus((zero, zero, zero, zero), tone)
        put_tone(traits, part, plus_scaled(tone, step, f32(1)))
        # Of thin parts the boldest come first, since the rest may be fainter strokes of theirs.
        boldness = dot(step, step) * min(area / 8, 1.0) * clamp(width, 1.0, 2.0)
        traits[part, RANK] = SOLID_RANK * (1 + insides[part]) if solid else boldness


@kernel
def count_soft_borders(borders: Array, tones: Array, traits: Array, ramp_rows: Array) -> int:
    """Between wide parts that differ a little in light, as bands of shading do."""
    count = 0
    for border in range(1, len(borders)):
        a, b = borders[border, FIRST], borders[border, SECOND]
        if min(traits[a, WIDTH], traits[b, WIDTH]) > 2 and (ramp_rows[a] == 0 or ramp_rows[a] != ramp_rows[b]):
            step = minus(tone_at(tones, a), tone_at(tones, b))
            count += abs(light_and_hue(step)[0]) > 4 and dot(step, step) < 60**2
    return count


@kernel
def weigh(parts: Array, leeway: Leeway, traits: Array) -> None:
    """Fills in the rest of `traits`."""
    masking, reach, lossy, trust = leeway
    for part in range(len(parts)):
        area, width, contrast = parts[part, AREA], traits[part, WIDTH], traits[part, CONTRAST] * masking**2
        edge = min(4 / width**2, 1.0) if lossy or traits[part, RANK] < SOLID_RANK else 0.0
        doubt = edge * (contrast * (0.4 + 4.0 / area) + 0.035 * trust * traits[part, SPREAD])
        doubt *= 1.0 if lossy else clamp(_LONG_LINE_AREA / area, 0.4, 1.0)
        light = hue = doubt * (_UNTRUSTED_DOUBT + (1 - _UNTRUSTED_DOUBT) * trust)
        if lossy:
            light = light * 0.5 + trust * (_LIGHT_RIPPLE * reach) ** 2 / (1 + area / _LIGHT_RIPPLE_AREA)
            # Hue is disturbed by edges in hue, and not among greys.
            colorful = min(0.02 + traits[part, HUE_CONTRAST] / _COLORFUL, 1.0)
            ripple = trust * ((_HUE_RIPPLE * reach) ** 2 + 0.5 * contrast) / (1 + area / _HUE_RIPPLE_AREA)
            hue = (1.6 * hue + ripple) * colorful
        traits[part, PER_LIGHT], traits[part, PER_HUE] = 3 / (reach**2 + light), 1 / (reach**2 + hue)
        faintest = _TIP_COVER if area <= 3 else max(0.25 * width, _THIN_COVER)
        if lossy and area > _LONG_LINE_AREA and width > 1.5:  # blurred: no narrower, bolder line looks like it
            faintest = 1.1
        traits[part, LEAST_COVER] = 1 - trust * (1 - faintest) * (width <= THIN_PX)
        traits[part, LEAST_HUE] = 1 - lossy * trust * min(1.5 / width, 0.7)


@kernel
def find_peaks(
    pixels: Array, rows: Array, ends: Array, owners: Array, tones: Array, lossy: bool, traits: Array, peaks: Array
) -> None:
    """For each part without an inside, its PEAK and the pixel that its ink covers most. `peaks` start as `tones`."""
    for y in range(len(pixels)):
        for run in range(rows[y], rows[y + 1]):
            part = owners[run]
            if traits[part, RANK] >= SOLID_RANK:
                continue
            tone = tone_at(tones, part)
            stroke = minus(tone, tone_at(traits, part))
            per_stroke = f32(1) / (dot(stroke, stroke) + f32(1))
            start = ends[run - 1] * (run > rows[y])
            for x in range(start, ends[run], 1 + (ends[run] - start) // 16):
                pixel = tone_of(pixels[y, u64(x)])
                further = dot(minus(pixel, tone), stroke) * per_stroke
                score = further - f32(1.5) * np.sqrt(
                    squared_distance(pixel, plus_scaled(tone, stroke, further)) * per_stroke
                )
                cover = clamp(1 + score, 0.0, 3.0)
                peaks[part, _CUBES] += cover**3
                peaks[part, _FOURTHS] += cover**4
                if score > peaks[part, PEAK_SCORE]:
                    put_tone(peaks, part, pixel)
                    peaks[part, PEAK_SCORE] = score
    for part in range(len(tones)):
        traits[part, PEAK] = (0.6 if lossy else 1.6) * max(
            peaks[part, _FOURTHS] / (peaks[part, _CUBES] + 1e-6) - 1, 0.0
        )
