"""Measures what each region of flat artwork lies on, and how far its tone can be trusted.

A small or thin region shows a blend of its swatch and its ground. Lossy compression adds ripples, and blurs chroma much
more than luma. The numbers here were found by trial, on artwork whose true colours are known.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.segment.graph import AREA, FIRST, LENGTH, SECOND, WIDTH_PER_AREA_RATIO, Graph
from inkreel.actors.lib.tracing.segment.neighbours import note_contact
from inkreel.actors.lib.tracing.segment.runs import Runs, start_of
from inkreel.actors.lib.tracing.tones import (
    ALPHA,
    OPAQUE,
    dot,
    luma_and_chroma,
    minus,
    plus_scaled,
    put_tone,
    squared_distance,
    tone_at,
    tone_of,
)

# Columns of `traits`. The first four are the ground, which is the mean tone around the region.
PERIMETER = 4
GROUND_VARIANCE = 5
CONTRAST, CHROMA_CONTRAST = 6, 7  # the highest with any neighbour, squared
WIDTH = 8
RANK = 9  # higher for a region that says more about its swatch
LUMA_COST, CHROMA_COST = 10, 11  # what a squared error costs, where 1 is as much as is plausible
LEAST_COVER = 12  # the least share of the region's pixels that its swatch may cover
LEAST_CHROMA = 13  # the least share of the swatch's chroma that compression may have left
PEAK = 14  # how much bolder than the whole its boldest pixels are
_TRAIT_COLUMNS = 15

# Columns of `boldest`. The first four are the tone of the pixel that the swatch covers most.
BOLDNESS = 4  # how much further from the ground than the region's tone it lies, as a share
_CUBES, _FOURTHS, _BOLDEST_COLUMNS = 5, 6, 7  # sums of those powers of the pixels' covers

CONTACTS = 3  # a fringe blends its host with at most two others
SOLID_RANK = 1e6  # regions with an interior rank from here up, by its area

# A region with less calm area than this, or than one pixel in so many, may be all blend.
_LEAST_CALM_AREA_PX, _PIXELS_PER_CALM_ONE = 6, 12
_THIN_PX = 2.6  # in a narrower region, no pixel need be wholly covered
_FULL_RANK_AREA_PX = 8  # a smaller speck ranks lower, so that it founds no swatch ahead of a real stroke
# Bands of shading are wider than this, and differ in luma by more than noise does but in tone by less than colours do.
_LEAST_BAND_PX, _LEAST_BAND_STEP_LEVELS, _MOST_BAND_STEP_LEVELS = 2, 4, 60

# Doubt is the squared error that a region's tone may have for lying along edges.
_ALL_EDGE_WIDTH_PX = 2  # it is whole up to this width, and then falls with the square
_MASKED_SHARE, _SPECK_MASKED_AREA_PX = 0.4, 4.0  # the contrast beside a region hides this share, and more for a speck
_GROUND_DOUBT = 0.035  # of the ground's variance: on a mixed ground, the mean is a poor guess at what shows through
_LONG_LINE_AREA_PX, _LONG_LINE_DOUBT = 150, 0.4  # a clean line that is larger averages out its errors, down to this
_UNTRUSTED_DOUBT = 0.12  # the share that is left without trust, so that a picture of many colours keeps them
_LOSSY_LUMA_DOUBT, _LOSSY_CHROMA_DOUBT = 0.5, 1.6  # compression keeps luma, and blurs chroma
# Compression's ripple in a speck, in multiples of the reach, and the area at which its square has halved.
_LUMA_RIPPLE, _LUMA_RIPPLE_AREA_PX = 3.0, 45.0
_CHROMA_RIPPLE, _CHROMA_RIPPLE_AREA_PX = 4.7, 100.0
_CHROMA_RIPPLE_MASKING = 0.5
# Chroma is disturbed by edges in chroma, fully from this step up. Among greys little is, so a tint there is real.
_COLORFUL_LEVELS, _GREY_CHROMA_DOUBT = 20, 0.02

# The least that a swatch covers of a stroke's tip, of a thin stroke, and of a wider one for each pixel of its width.
# With less, any pale region would pass for a stroke of a dark swatch.
_TIP_AREA_PX, _TIP_COVER, _THIN_COVER, _COVER_PER_PX = 3, 0.2, 0.4, 0.25
# A long line that is this wide in a lossy picture is no narrower, bolder one. Blur has spread it, so it needs more.
_BLURRED_LINE_PX, _BLURRED_LINE_COVER = 1.5, 1.1
_CHROMA_BLUR_PX, _MOST_CHROMA_LOSS = 1.5, 0.7  # a stroke loses the chroma of this width, but never comes out grey

_SAMPLES_PER_RUN = 16
_STRAY_PENALTY = f32(1.5)  # on a pixel's distance from the line through ground and tone: it holds a third colour
_MOST_COVER = 3.0  # of the region's mean; keeps one wild pixel from deciding the peak
_PEAK_GAIN, _LOSSY_PEAK_GAIN = 1.6, 0.6  # ringing makes peaks that are no evidence


class Evidence(NamedTuple):
    """Each table has a row for each region."""

    regions: Array  # see `Graph`
    tones: Array
    traits: Array
    contacts: Array  # see `segment.neighbours`
    boldest: Array


class Leeway(NamedTuple):
    masking: float  # these three are from the `Style`
    reach_levels: float
    lossy: bool
    # This is 1 with few swatches, where a blend that matches one is of that swatch, and 0 with so many that one always
    # matches.
    trust: float


def evidence_of(graph: Graph, tones: Array, calm_areas: Array, lossy: bool) -> Evidence:
    """Measures the traits up to RANK. `find_boldest` and `weigh_evidence` add the rest."""
    count = len(tones)
    traits, boldest = np.zeros((count, _TRAIT_COLUMNS), np.float32), np.zeros((count, _BOLDEST_COLUMNS), np.float32)
    boldest[:, :BOLDNESS] = tones
    evidence = Evidence(graph.regions, tones, traits, np.zeros((count, CONTACTS), np.int64), boldest)
    _sum_over_borders(graph.borders, evidence)
    _rank(evidence, calm_areas, lossy)
    return evidence


@inlined
def is_solid(traits: Array, region: int) -> bool:
    """Whether a region has an interior, which shows its swatch unmixed."""
    return traits[region, RANK] >= SOLID_RANK  # type: ignore[no-any-return]


@kernel
def _sum_over_borders(borders: Array, evidence: Evidence) -> None:
    """Leaves sums in place of the ground and its variance, of the steps to each neighbour and of their squares."""
    tones, traits = evidence.tones, evidence.traits
    for border in range(1, len(borders)):
        length = f32(borders[border, LENGTH])
        for end in range(2):
            region, neighbour = borders[border, end], borders[border, 1 - end]
            step = minus(tone_at(tones, neighbour), tone_at(tones, region))
            _, chroma = luma_and_chroma(step)
            put_tone(traits, region, plus_scaled(tone_at(traits, region), step, length))
            traits[region, PERIMETER] += length
            traits[region, GROUND_VARIANCE] += length * dot(step, step)
            traits[region, CONTRAST] = max(traits[region, CONTRAST], dot(step, step))
            traits[region, CHROMA_CONTRAST] = max(traits[region, CHROMA_CONTRAST], dot(chroma, chroma))
            note_contact(evidence.contacts, CONTACTS, region, neighbour, borders[border, LENGTH])


@kernel
def _rank(evidence: Evidence, calm_areas: Array, lossy: bool) -> None:
    """Turns those sums into means, and finds each region's width and rank."""
    traits, clear = evidence.traits, (f32(0), f32(0), f32(0), f32(0))
    for region in range(len(traits)):
        tone, area = tone_at(evidence.tones, region), evidence.regions[region, AREA]
        perimeter = traits[region, PERIMETER] + f32(1e-6)
        to_ground = plus_scaled(clear, tone_at(traits, region), f32(1) / perimeter)
        traits[region, GROUND_VARIANCE] = max(
            traits[region, GROUND_VARIANCE] / perimeter - dot(to_ground, to_ground), 0
        )
        width = WIDTH_PER_AREA_RATIO * area / perimeter
        solid = calm_areas[region] >= max(_LEAST_CALM_AREA_PX, area / _PIXELS_PER_CALM_ONE)
        solid &= width > _THIN_PX or not lossy
        traits[region, WIDTH] = width = max(width, 2 * _THIN_PX) if solid and not lossy else width
        if width <= _THIN_PX and tone[ALPHA] < OPAQUE:  # the page shows through it, even if it touches none
            to_ground = minus(clear, tone)
        put_tone(traits, region, plus_scaled(tone, to_ground, f32(1)))
        # Of thin regions the boldest come first, since the rest may be fainter strokes of theirs.
        boldness = dot(to_ground, to_ground) * min(area / _FULL_RANK_AREA_PX, 1.0) * clamp(width, 1.0, 2.0)
        traits[region, RANK] = SOLID_RANK * (1 + calm_areas[region]) if solid else boldness


@kernel
def count_soft_borders(borders: Array, evidence: Evidence, ramp_rows: Array) -> int:
    """Counts the borders that look like those between bands of shading, other than within one gradient."""
    count, tones, traits = 0, evidence.tones, evidence.traits
    for border in range(1, len(borders)):
        a, b = borders[border, FIRST], borders[border, SECOND]
        in_one_gradient = ramp_rows[a] != 0 and ramp_rows[a] == ramp_rows[b]
        if min(traits[a, WIDTH], traits[b, WIDTH]) > _LEAST_BAND_PX and not in_one_gradient:
            step = minus(tone_at(tones, a), tone_at(tones, b))
            luma, _ = luma_and_chroma(step)
            count += abs(luma) > _LEAST_BAND_STEP_LEVELS and dot(step, step) < _MOST_BAND_STEP_LEVELS**2
    return count


@inlined
def _doubts(traits: Array, region: int, area: float, leeway: Leeway) -> tuple[float, float]:
    """The squared errors in luma and in chroma that a region's tone may have, besides the reach that all have."""
    masking, reach, lossy, trust = leeway
    masked = traits[region, CONTRAST] * masking**2
    along_edges = 0.0
    if lossy or not is_solid(traits, region):
        along_edges = min(_ALL_EDGE_WIDTH_PX**2 / traits[region, WIDTH] ** 2, 1.0)
    hidden = masked * (_MASKED_SHARE + _SPECK_MASKED_AREA_PX / area)
    doubt = along_edges * (hidden + _GROUND_DOUBT * trust * traits[region, GROUND_VARIANCE])
    doubt *= 1.0 if lossy else clamp(_LONG_LINE_AREA_PX / area, _LONG_LINE_DOUBT, 1.0)
    doubt *= _UNTRUSTED_DOUBT + (1 - _UNTRUSTED_DOUBT) * trust
    if not lossy:
        return doubt, doubt
    luma_ripple = trust * (_LUMA_RIPPLE * reach) ** 2 / (1 + area / _LUMA_RIPPLE_AREA_PX)
    chroma_ripple = trust * ((_CHROMA_RIPPLE * reach) ** 2 + _CHROMA_RIPPLE_MASKING * masked)
    chroma_ripple /= 1 + area / _CHROMA_RIPPLE_AREA_PX
    colorful = min(_GREY_CHROMA_DOUBT + traits[region, CHROMA_CONTRAST] / _COLORFUL_LEVELS**2, 1.0)
    return doubt * _LOSSY_LUMA_DOUBT + luma_ripple, (_LOSSY_CHROMA_DOUBT * doubt + chroma_ripple) * colorful


@kernel
def weigh_evidence(evidence: Evidence, leeway: Leeway) -> None:
    """Sets what an error costs in each region, and how little of a swatch it may show."""
    traits, lossy, trust = evidence.traits, leeway.lossy, leeway.trust
    for region in range(len(traits)):
        area, width = evidence.regions[region, AREA], traits[region, WIDTH]
        luma_doubt, chroma_doubt = _doubts(traits, region, area, leeway)
        traits[region, LUMA_COST] = 3 / (leeway.reach_levels**2 + luma_doubt)  # luma is in all three channels
        traits[region, CHROMA_COST] = 1 / (leeway.reach_levels**2 + chroma_doubt)
        faintest = _TIP_COVER if area <= _TIP_AREA_PX else max(_COVER_PER_PX * width, _THIN_COVER)
        if lossy and area > _LONG_LINE_AREA_PX and width > _BLURRED_LINE_PX:
            faintest = _BLURRED_LINE_COVER
        traits[region, LEAST_COVER] = 1 - trust * (1 - faintest) * (width <= _THIN_PX)
        traits[region, LEAST_CHROMA] = 1 - lossy * trust * min(_CHROMA_BLUR_PX / width, _MOST_CHROMA_LOSS)


@kernel
def find_boldest(pixels: Array, runs: Runs, evidence: Evidence, lossy: bool) -> None:
    """For each region without an interior, finds its PEAK and the pixel that its swatch covers most."""
    traits, boldest = evidence.traits, evidence.boldest
    for y in range(len(pixels)):
        for run in range(runs.rows[y], runs.rows[y + 1]):
            region = runs.owners[run]
            if is_solid(traits, region):
                continue
            tone = tone_at(evidence.tones, region)
            stroke = minus(tone, tone_at(traits, region))
            per_stroke = f32(1) / (dot(stroke, stroke) + f32(1))
            start, end = start_of(runs, y, run), runs.ends[run]
            for x in range(start, end, 1 + (end - start) // _SAMPLES_PER_RUN):
                pixel = tone_of(pixels[y, u64(x)])
                further = dot(minus(pixel, tone), stroke) * per_stroke
                astray = np.sqrt(squared_distance(pixel, plus_scaled(tone, stroke, further)) * per_stroke)
                boldness = further - _STRAY_PENALTY * astray
                cover = clamp(1 + boldness, 0.0, _MOST_COVER)
                boldest[region, _CUBES] += cover**3
                boldest[region, _FOURTHS] += cover**4
                if boldness > boldest[region, BOLDNESS]:
                    put_tone(boldest, region, pixel)
                    boldest[region, BOLDNESS] = boldness
    for region in range(len(traits)):
        soft_maximum = boldest[region, _FOURTHS] / (boldest[region, _CUBES] + 1e-6)
        traits[region, PEAK] = (_LOSSY_PEAK_GAIN if lossy else _PEAK_GAIN) * max(soft_maximum - 1, 0.0)
