"""Gives the parts of flat artwork the few colours that it was drawn in.

Each part is a fringe of a neighbour, or a stroke of a known ink, whichever explains its tone better. A part founds a
new ink only if that explains enough: much of its own tone, as for a patch of a rare hue, or a little of many parts'
tones, as for the letters of a text.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, kernel
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.paint.flat.blends import NO_FIT, fringe_cost, seam_cost, stroke_cost
from inkreel.actors.lib.tracing.paint.flat.evidence import (
    CONTRAST,
    LEAST_COVER,
    LEAST_HUE,
    OPAQUE,
    PEAK,
    PEAK_SCORE,
    PER_HUE,
    PER_LIGHT,
    PERIMETER,
    RANK,
    SOLID_RANK,
    TRAIT_COUNT,
    WIDTH,
    Leeway,
    count_soft_borders,
    find_peaks,
    survey,
    weigh,
)
from inkreel.actors.lib.tracing.segment.graph import MASS, Graph
from inkreel.actors.lib.tracing.segment.runs import Runs
from inkreel.actors.lib.tracing.tones import (
    Tone,
    minus,
    plus_scaled,
    put_tone,
    squared_distance,
    tone_at,
)
from inkreel.actors.lib.tracing.tuning import Style

_MOST_INKS = 64
_FEW_INKS, _MANY_INKS, _INKS_PER_GRADIENT = 22, 40, 3
_FLAT_SOFT_BORDERS, _SHADED_SOFT_BORDERS = 0.22, 0.42  # to a part
# If this many inks are founded by parts so small, the picture's detail is finer than its pixels and blends are real.
_MANY_SMALL_FOUNDERS, _SMALL_FOUNDER_MASS, _UNRESOLVED_TRUST = 7, 60, 0.3
_NARROW_PX, _NARROW_INK_COST = 3.5, 4.0  # what a new ink must explain besides, if a narrow part founds it
_MOST_COST = 2 + _NARROW_INK_COST  # a part that nothing explains better founds an ink anyway
_SPECK_PERIMETER, _SPECK_INK_COST = 12.0, 30.0  # compression leaves little of a speck's colour
_CLEAR_MARK, _LONG_PERIMETER, _MARK_INK_COST = 60.0, 150.0, 2.0
_SHAPE_COST, _SHAPE_PERIMETER = 0.5, 60.0  # a stroke is one more shape and a fringe is none; less so for a longer part
_CHANCE_SAVING, _MOST_SAVING, _MOST_TRIALS = 0.3, 2.0, 40  # of one part, by another's ink

# Columns of `choices`: the best explanation so far, the neighbour whose fringe it would be, and the inks tried.
_INK, _HOST, _TRIED = 0, 1, 2
_FRINGE, _OWN = -1, -2  # in place of an ink

# The parts' tones, traits and sides (see `traits`), their choices, and what those cost.
Table = tuple[Array, Array, Array, Array, Array]


def inked(
    pixels: Array, runs: Runs, graph: Graph, tones: Array, insides: Array, ramp_rows: Array, style: Style
) -> tuple[Array, bool]:
    """Changes `tones` and `ramp_rows`. Returns which parts have an ink, and whether the picture is of few inks.

    `insides` are the parts' calm areas.
    """
    count, inks = len(tones), np.empty((_MOST_INKS, 4), np.float32)
    traits, sides = np.zeros((count, TRAIT_COUNT), np.float32), np.zeros((count, 3), np.int64)
    survey(*graph, tones, insides, style.lossy, traits, sides)
    order, shading = np.argsort(-traits[:, RANK], kind="stable"), _INKS_PER_GRADIENT * int(ramp_rows.max())
    trust = _trust_by_solids(order, tones, traits, ramp_rows, style.ink_reach, style.lossy, shading, inks)
    if style.lossy and trust:
        soft = count_soft_borders(graph.borders, tones, traits, ramp_rows) / (count + 20)
        trust *= min(max((_SHADED_SOFT_BORDERS - soft) / (_SHADED_SOFT_BORDERS - _FLAT_SOFT_BORDERS), 0.0), 1.0)
    peaks = np.zeros((count, 7), np.float32)
    peaks[:, :4] = tones
    if trust:
        find_peaks(pixels, *runs, tones, style.lossy, traits, peaks)
    table = tones, traits, sides, np.empty((count, 3), np.int64), np.empty(count)
    for tried in (trust, _UNRESOLVED_TRUST):
        leeway = Leeway(style.masking, style.ink_reach, style.lossy, tried)
        weigh(graph.parts, leeway, traits)
        found, small = _found_inks(order, table, graph.parts, peaks, ramp_rows, leeway, shading, inks)
        if style.lossy or small < _MANY_SMALL_FOUNDERS or trust <= _UNRESOLVED_TRUST:
            break
    _paint(order, table, inks[:found], ramp_rows)
    return table[3][:, _INK] >= 0, trust > 0


@inlined
def _trust(inks: int) -> float:
    return clamp((_MANY_INKS - inks) / (_MANY_INKS - _FEW_INKS), 0.0, 1.0)


@kernel
def _trust_by_solids(
    order: Array, tones: Array, traits: Array, ramp_rows: Array, reach: float, lossy: bool, shading: int, inks: Array
) -> float:
    count = 0
    for part in order:
        if traits[part, RANK] < SOLID_RANK * (1 + 40 * lossy) or count == _MANY_INKS:
            break
        known = ramp_rows[part] > 0
        for ink in range(count):
            known |= squared_distance(tone_at(tones, part), tone_at(inks, ink)) < (reach * (1 + lossy)) ** 2
        put_tone(inks, count, tone_at(tones, part))
        count += not known
    return _trust(count + shading)


@helper
def _cost_in(table: Table, part: int, ink: Tone) -> tuple[float, bool]:
    """And whether the part is only a seam that shows that ink."""
    tones, traits, sides, choices, _ = table
    tone = tone_at(tones, part)
    if squared_distance(tone, ink) < 2 and (ink[3] >= OPAQUE or tone[3] < OPAQUE):
        return 0.0, False
    cost = stroke_cost(tone, ink, traits, part) + _SHAPE_COST * (traits[part, RANK] < SOLID_RANK) * min(
        _SHAPE_PERIMETER / traits[part, PERIMETER], 1.0
    )
    seam = seam_cost(tones, traits, sides, part, choices[part, _HOST], ink) if traits[part, LEAST_COVER] < 1 else NO_FIT
    return min(cost, seam), seam < cost


@helper
def _catch_up(table: Table, part: int, inks: Array) -> None:
    """Tries the inks that the part has not met."""
    tones, traits, _, choices, costs = table
    whole = traits[part, LEAST_COVER] == 1 and traits[part, LEAST_HUE] == 1 and traits[part, PEAK] == 0
    per_distance = 0.7 * min(traits[part, PER_LIGHT] / 3, traits[part, PER_HUE]) * whole  # costs no less than this
    for ink in range(choices[part, _TRIED], len(inks)):
        if squared_distance(tone_at(tones, part), tone_at(inks, ink)) * per_distance < min(costs[part], _MOST_COST):
            cost, seam = _cost_in(table, part, tone_at(inks, ink))
            if cost < costs[part]:
                costs[part], choices[part, _INK] = cost, _FRINGE if seam else ink
    choices[part, _TRIED] = len(inks)


@helper
def _saving(table: Table, others: Array, ink: Tone, inks: Array) -> float:
    saving, traits, costs = 0.0, table[1], table[4]
    for part in others:
        if traits[part, RANK] < SOLID_RANK and costs[part] > _CHANCE_SAVING + _SHAPE_COST:
            _catch_up(table, part, inks)
            saving += clamp(costs[part] - _cost_in(table, part, ink)[0] - _CHANCE_SAVING, 0.0, _MOST_SAVING)
    return saving


@inlined
def _own_ink(table: Table, peaks: Array, part: int, trust: float, lossy: bool) -> tuple[Tone, float]:
    """The ink that a part would found, and how much cost that must save."""
    tone, traits, sides = tone_at(table[0], part), table[1], table[2]
    # A lone bold pixel is more likely ringing, or a touch of some darker neighbour, than this part's ink.
    likely = min((4 * traits[part, PEAK] + 0.1) / (peaks[part, PEAK_SCORE] + 1e-3), 0.5 if lossy else 1.0)
    # A clear mark on one ground holds no third colour, and is no ripple.
    mark = sides[part, 1] == 0 and traits[part, CONTRAST] * traits[part, PER_LIGHT] > _CLEAR_MARK
    long = traits[part, PERIMETER] > _LONG_PERIMETER and not lossy
    narrow = traits[part, RANK] < SOLID_RANK and traits[part, WIDTH] <= _NARROW_PX
    price = 1 + trust * (lossy if not narrow else _MARK_INK_COST if mark or long else _NARROW_INK_COST)
    price += trust * _SPECK_INK_COST * (lossy and traits[part, PERIMETER] < _SPECK_PERIMETER)
    return plus_scaled(tone, minus(tone_at(peaks, part), tone), f32(trust * likely)), price


@kernel
def _found_inks(
    order: Array, table: Table, parts: Array, peaks: Array, ramp_rows: Array, leeway: Leeway, shading: int, inks: Array
) -> tuple[int, int]:
    """Returns how many, and how many of them small parts founded."""
    tones, traits, sides, choices, costs = table
    for part in range(len(tones)):
        costs[part], choices[part, _HOST] = fringe_cost(tones, traits, sides, part, leeway)
        choices[part, _INK], choices[part, _TRIED] = _OWN if ramp_rows[part] else _FRINGE, 0
        costs[part] *= ramp_rows[part] == 0
    count = small = trials = 0
    for place, part in enumerate(order):
        if costs[part] > 1:
            _catch_up(table, part, inks[:count])
        if costs[part] <= 1:
            continue
        trust, loose = min(leeway.trust, _trust(count + shading)), traits[part, RANK] < SOLID_RANK
        ink, price = _own_ink(table, peaks, part, trust, leeway.lossy)
        saving = costs[part]
        if saving <= price and trials < _MOST_TRIALS:
            saving, trials = saving + _saving(table, order[place + 1 :], ink, inks[:count]), trials + 1
        if saving > price:
            costs[part], choices[part, _INK] = 0.0, count if count < len(inks) else _OWN
            if count < len(inks):
                put_tone(inks, count, ink)
                count, small = count + 1, small + (loose and parts[part, MASS] <= _SMALL_FOUNDER_MASS)
    return count, small


@kernel
def _paint(order: Array, table: Table, inks: Array, ramp_rows: Array) -> None:
    tones, _, _, choices, costs = table
    for part in order:
        if costs[part] > 0.1:
            _catch_up(table, part, inks)
    for part in order:
        if choices[part, _INK] >= 0:
            put_tone(tones, part, tone_at(inks, choices[part, _INK]))
        elif choices[part, _INK] == _FRINGE:
            host = choices[part, _HOST]
            put_tone(tones, part, tone_at(tones, host))
            ramp_rows[part], choices[part, _INK] = ramp_rows[host], choices[host, _INK]
