"""Chooses the swatches, and what each region is to them.

A region is a fringe of a neighbour or a stroke of a known swatch, whichever explains its tone better. It founds a new
swatch only if that saves enough: much of its own cost, as for a spot of a rare colour, or a little of many regions'
costs, as for the letters of a text. Costs are those of `blends`, where 1 is as much as is plausible.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, kernel
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.paint.flat.blends import NO_FIT, fringe_cost, seam_cost, stroke_cost
from inkreel.actors.lib.tracing.paint.flat.evidence import (
    BOLDNESS,
    CHROMA_COST,
    CONTRAST,
    LEAST_CHROMA,
    LEAST_COVER,
    LUMA_COST,
    PEAK,
    PERIMETER,
    RANK,
    SOLID_RANK,
    WIDTH,
    Evidence,
    Leeway,
    is_solid,
)
from inkreel.actors.lib.tracing.segment.graph import AREA, MASS
from inkreel.actors.lib.tracing.segment.neighbours import NO_CONTACT
from inkreel.actors.lib.tracing.tones import (
    ALPHA,
    OPAQUE,
    Tone,
    minus,
    plus_scaled,
    put_tone,
    squared_distance,
    tone_at,
)

# Columns of `Choices.best`: the region's swatch, the neighbour whose fringe it would be, how many it has tried, and how
# many fringes in a row its paint has passed through.
SWATCH, _HOST, _TRIED, _CHAIN = range(4)
_FRINGE, _OWN_PAINT = -1, -2  # in place of a swatch

# Narrow bands of shading each look like a fringe of the next, and the end of that chain may be any colour. So past this
# many fringes, one keeps its paint if its squared distance from that colour is so many times that from any neighbour.
_LONGEST_CHAIN, _LONGEST_LOSSY_CHAIN = 1, 2
_MOST_CHAIN_CONTRAST, _LEAST_BAND_AREA_PX = 1.5, 4

# Trust is whole up to the first count of swatches, and gone at the second, where any blend matches one by chance.
_FEW_SWATCHES, _MANY_SWATCHES = 22, 40
_LEAST_LOSSY_CALM_AREA_PX = 40  # in a lossy picture, a smaller calm area may be a block of ringing
_SAME_TONE_SQUARED = 2  # no more than rounding
_SMALL_FOUNDER_MASS_PX = 60

# What a new swatch must save beyond 1. Narrow regions are mostly blends, and would each add a colour of their own.
_NARROW_PX, _NARROW_PRICE = 3.5, 4.0
# A clear mark on one ground holds no third colour, and a long clean line is no accident, so these pay less.
_CLEAR_MARK_COST, _LONG_PERIMETER_PX, _MARK_PRICE = 60.0, 150.0, 2.0
_SPECK_PERIMETER_PX, _SPECK_PRICE = 12.0, 30.0  # compression leaves little of a speck's colour
_HOPELESS_COST = 2 + _NARROW_PRICE  # a region that nothing explains better founds a swatch anyway

# A stroke is one more shape and a fringe is none. That matters less for a region with a longer perimeter than this.
_SHAPE_COST, _SHAPE_PERIMETER_PX = 0.5, 60.0
# Any new swatch saves another region a little by chance, and no one region may pay for it alone.
_CHANCE_SAVING, _MOST_SAVING = 0.3, 2.0
_MOST_TRIALS = 40  # each goes through all later regions, so without a bound the time would be quadratic
_SETTLED_COST = 0.1  # a region that is explained this well needn't try the swatches that were founded after it
_COST_BOUND_SHARE = 0.7  # leaves room for the split into luma and chroma, which is not orthogonal

# A new swatch lies towards the region's boldest pixel, as far as its PEAK bears that out. A lone bold pixel is more
# likely ringing, or a touch of some darker neighbour.
_BOLDNESS_PER_PEAK, _BOLDNESS_WITHOUT_PEAK, _MOST_LOSSY_PULL = 4, 0.1, 0.5


class Choices(NamedTuple):
    """The best explanation of each region so far."""

    best: Array
    costs: Array


def new_choices(count: int) -> Choices:
    return Choices(np.empty((count, 4), np.int64), np.empty(count))


@inlined
def _trust_among(swatch_count: int) -> float:
    return clamp((_MANY_SWATCHES - swatch_count) / (_MANY_SWATCHES - _FEW_SWATCHES), 0.0, 1.0)


@kernel
def trust_by_solids(
    order: Array, evidence: Evidence, ramp_rows: Array, reach: float, lossy: bool, extra: int, scratch: Array
) -> float:
    """Judges `Leeway.trust` by how many distinct tones the regions with an interior have, plus `extra`."""
    count = 0
    for region in order:
        if evidence.traits[region, RANK] < SOLID_RANK * (1 + _LEAST_LOSSY_CALM_AREA_PX * lossy):
            break
        tone, known = tone_at(evidence.tones, region), ramp_rows[region] > 0
        for other in range(count):
            known |= squared_distance(tone, tone_at(scratch, other)) < (reach * (1 + lossy)) ** 2
        put_tone(scratch, count, tone)
        count += not known
        if count == _MANY_SWATCHES:
            break
    return _trust_among(count + extra)


@helper
def _cost_with(evidence: Evidence, region: int, host: int, swatch: Tone) -> tuple[float, bool]:
    """The cost of explaining a region by a swatch, and whether it is then only a seam that shows that swatch."""
    tone, traits = tone_at(evidence.tones, region), evidence.traits
    if squared_distance(tone, swatch) < _SAME_TONE_SQUARED and (swatch[ALPHA] >= OPAQUE or tone[ALPHA] < OPAQUE):
        return 0.0, False
    stroke = stroke_cost(tone, swatch, traits, region)
    if not is_solid(traits, region):
        stroke += _SHAPE_COST * min(_SHAPE_PERIMETER_PX / traits[region, PERIMETER], 1.0)
    seam = seam_cost(evidence, region, host, swatch) if traits[region, LEAST_COVER] < 1 else NO_FIT
    return min(stroke, seam), seam < stroke


@helper
def _try_new_swatches(evidence: Evidence, choices: Choices, region: int, swatches: Array) -> None:
    """Updates a region's choice with the swatches that it has not tried yet."""
    tone, traits, (best, costs) = tone_at(evidence.tones, region), evidence.traits, choices
    # For a region that shows its swatch whole, the distance gives a lower bound on the cost, which skips most.
    whole = traits[region, LEAST_COVER] == 1 and traits[region, LEAST_CHROMA] == 1 and traits[region, PEAK] == 0
    least_cost = _COST_BOUND_SHARE * min(traits[region, LUMA_COST] / 3, traits[region, CHROMA_COST]) * whole
    for swatch in range(best[region, _TRIED], len(swatches)):
        if squared_distance(tone, tone_at(swatches, swatch)) * least_cost < min(costs[region], _HOPELESS_COST):
            cost, is_seam = _cost_with(evidence, region, best[region, _HOST], tone_at(swatches, swatch))
            if cost < costs[region]:
                costs[region], best[region, SWATCH] = cost, _FRINGE if is_seam else swatch
    best[region, _TRIED] = len(swatches)


@helper
def _saving_of_others(evidence: Evidence, choices: Choices, others: Array, candidate: Tone, swatches: Array) -> float:
    """How much better the thin ones among `others` would be explained if `candidate` joined the swatches."""
    saving, (best, costs) = 0.0, choices
    for region in others:
        if not is_solid(evidence.traits, region) and costs[region] > _CHANCE_SAVING + _SHAPE_COST:
            _try_new_swatches(evidence, choices, region, swatches)
            cost, _ = _cost_with(evidence, region, best[region, _HOST], candidate)
            saving += clamp(costs[region] - cost - _CHANCE_SAVING, 0.0, _MOST_SAVING)
    return saving


@inlined
def _candidate_of(evidence: Evidence, region: int, trust: float, lossy: bool) -> Tone:
    """The swatch that a region would found."""
    tone, boldest = tone_at(evidence.tones, region), evidence.boldest
    borne_out = _BOLDNESS_PER_PEAK * evidence.traits[region, PEAK] + _BOLDNESS_WITHOUT_PEAK
    pull = min(borne_out / (boldest[region, BOLDNESS] + 1e-3), _MOST_LOSSY_PULL if lossy else 1.0)
    return plus_scaled(tone, minus(tone_at(boldest, region), tone), f32(trust * pull))


@inlined
def _founding_price(evidence: Evidence, region: int, trust: float, lossy: bool) -> float:
    """How much cost a swatch that this region founds must save."""
    traits, on_one_ground = evidence.traits, evidence.contacts[region, 1] == NO_CONTACT
    mark = on_one_ground and traits[region, CONTRAST] * traits[region, LUMA_COST] > _CLEAR_MARK_COST
    long = traits[region, PERIMETER] > _LONG_PERIMETER_PX and not lossy
    narrow = not is_solid(traits, region) and traits[region, WIDTH] <= _NARROW_PX
    price = 1 + trust * (lossy if not narrow else _MARK_PRICE if mark or long else _NARROW_PRICE)
    return price + trust * _SPECK_PRICE * (lossy and traits[region, PERIMETER] < _SPECK_PERIMETER_PX)


@kernel
def found_swatches(
    order: Array, evidence: Evidence, choices: Choices, ramp_rows: Array, leeway: Leeway, extra: int, swatches: Array
) -> tuple[int, int]:
    """Fills `swatches` and `choices`. Returns how many swatches there are, and how many small regions founded."""
    best, costs = choices
    for region in range(len(costs)):
        costs[region], best[region, _HOST] = fringe_cost(evidence, region, leeway)
        best[region, SWATCH], best[region, _TRIED] = _FRINGE, 0
        if ramp_rows[region]:
            costs[region], best[region, SWATCH] = 0.0, _OWN_PAINT
    count = small_founders = trials = 0
    for place, region in enumerate(order):
        if costs[region] > 1:
            _try_new_swatches(evidence, choices, region, swatches[:count])
        if costs[region] <= 1:
            continue
        trust = min(leeway.trust, _trust_among(count + extra))
        candidate = _candidate_of(evidence, region, trust, leeway.lossy)
        saving, price = costs[region], _founding_price(evidence, region, trust, leeway.lossy)
        if saving <= price and trials < _MOST_TRIALS:
            saving += _saving_of_others(evidence, choices, order[place + 1 :], candidate, swatches[:count])
            trials += 1
        if saving > price:
            costs[region], best[region, SWATCH] = 0.0, count if count < len(swatches) else _OWN_PAINT
            if count < len(swatches):
                put_tone(swatches, count, candidate)
                is_small = evidence.regions[region, MASS] <= _SMALL_FOUNDER_MASS_PX
                count, small_founders = count + 1, small_founders + (is_small and not is_solid(evidence.traits, region))
    return count, small_founders


@inlined
def _is_band(evidence: Evidence, region: int, host: int, graded: bool) -> bool:
    """Whether a fringe of a fringe is really shading. A gradient that had its tone would have taken it before now."""
    moved = squared_distance(tone_at(evidence.tones, host), tone_at(evidence.tones, region))
    is_far = graded or moved > _MOST_CHAIN_CONTRAST * evidence.traits[region, CONTRAST]
    return bool(is_far and evidence.regions[region, AREA] > _LEAST_BAND_AREA_PX)


@kernel
def apply_choices(
    order: Array, evidence: Evidence, choices: Choices, swatches: Array, ramp_rows: Array, lossy: bool
) -> None:
    """Writes each region's paint to the tones and `ramp_rows`. A host outranks its fringes, so it is painted first."""
    tones, (best, costs) = evidence.tones, choices
    for region in order:
        if costs[region] > _SETTLED_COST:
            _try_new_swatches(evidence, choices, region, swatches)
    for region in order:
        best[region, _CHAIN] = 0
        if best[region, SWATCH] >= 0:
            put_tone(tones, region, tone_at(swatches, best[region, SWATCH]))
        elif best[region, SWATCH] == _FRINGE:
            host = best[region, _HOST]
            is_long = best[host, _CHAIN] >= (_LONGEST_LOSSY_CHAIN if lossy else _LONGEST_CHAIN)
            if is_long and _is_band(evidence, region, host, ramp_rows[host] > 0):
                best[region, SWATCH] = _OWN_PAINT
                continue
            best[region, _CHAIN] = best[host, _CHAIN] + 1
            put_tone(tones, region, tone_at(tones, host))
            ramp_rows[region], best[region, SWATCH] = ramp_rows[host], best[host, SWATCH]
