"""Gives the parts of flat artwork the few colours that it was drawn in.

A part with an inside shows its ink there. A thin one, such as a line or a letter, shows only a blend of its ink
and its ground, so it takes a known ink that explains the blend, and is drawn as narrow as that implies.
"""

import numpy as np

from inkreel.actors.lib.tracing.color import (
    ALPHA_WEIGHT,
    Tone,
    dot,
    light_and_hue,
    minus,
    plus_scaled,
    put_tone,
    tone_at,
)
from inkreel.actors.lib.tracing.compiled import Array, inlined, kernel
from inkreel.actors.lib.tracing.graph import AREA, Graph, widths_of
from inkreel.actors.lib.tracing.merging import rank_neighbours
from inkreel.actors.lib.tracing.points import clamp
from inkreel.actors.lib.tracing.style import Style

_MOST_INKS = 64
_SOLID_AREA = 6  # calm pixels
_THIN_PX = 2.6
_OPAQUE = 248 * ALPHA_WEIGHT
_LEAST_COVER, _MOST_COVER = 0.4, 1.2
# With few inks, a blend that matches one is that ink. With many, some ink matches anything, so less is inferred.
_FEW_INKS, _MANY_INKS, _INKS_PER_GRADIENT = 16, 36, 3


def inked(graph: Graph, tones: Array, insides: Array, ramp_rows: Array, style: Style) -> tuple[Array, Array]:
    """New tones for the parts without a gradient, and which parts have an ink. `insides` are the parts' calm areas."""
    count, areas = len(tones), graph.parts[:, AREA]
    longest = np.zeros((count, 2), np.int64)
    rank_neighbours(graph.borders, graph.parts, longest, np.zeros(count, np.float32))
    grounds, widths = longest[:, 0] & 0xFFFFFFFF, widths_of(graph)
    widths[insides >= np.maximum(_SOLID_AREA, areas / 12)] = np.inf
    # The largest insides found the inks. Of thin parts the boldest do, since the rest may be fainter strokes of theirs.
    boldness = np.square(tones - tones[grounds]).sum(axis=1) * np.minimum(areas, 8)
    order = np.argsort(-np.where(widths > _THIN_PX, (insides + 1) * 1e9 + areas, boldness), kind="stable")
    tones, inks = tones.copy(), np.empty((_MOST_INKS, 4), np.float32)
    shading = _INKS_PER_GRADIENT * int(ramp_rows.max())
    order, matched = order[ramp_rows[order] == 0], np.zeros(count, bool)
    _assign(order, grounds, insides, widths, style.masking, style.ink_reach, shading, inks, tones, matched)
    return tones, matched


@inlined
def _misfit(offset: Tone, chroma_weight: float) -> float:
    light, hue = light_and_hue(offset)
    return 3 * light * light + chroma_weight * dot(hue, hue)


@kernel
def _assign(
    order: Array,
    grounds: Array,
    insides: Array,
    widths: Array,
    masking: float,
    reach: float,
    shading: int,
    inks: Array,
    tones: Array,
    matched: Array,
) -> None:
    count, blur = 0, max(1 - 9 / (reach * reach), 0.0)  # lossy formats keep colour at a lower resolution than light
    for part in order:
        trust = clamp((_MANY_INKS - count - shading) / (_MANY_INKS - _FEW_INKS), 0.0, 1.0)
        ground = tone_at(tones, grounds[part])
        offset, thin = minus(tone_at(tones, part), ground), widths[part] <= _THIN_PX
        doubt = (masking * (0.35 + 0.65 * trust)) ** 2 * dot(offset, offset)
        allowed = reach * reach + doubt * (1.0 if thin else min(4 * blur / (insides[part] + 1), 1.0))
        least_cover = 1 - trust * (1 - max(_LEAST_COVER, 0.3 * widths[part])) if thin else 1.0
        chosen, least = -1, np.inf
        for ink in range(count):
            stroke = minus(tone_at(inks, ink), ground)
            cover = dot(offset, stroke) / (dot(stroke, stroke) + 1e-3)
            cover = clamp(cover, least_cover, 1 + thin * trust * (_MOST_COVER - 1))
            error = _misfit(plus_scaled(offset, stroke, -cover), 1.0 if insides[part] > 200 else 1 - blur * trust)
            cost = error + 2 * doubt * (1 - cover) ** 2
            # Taking a translucent ink would open a hole in an opaque area.
            if error < allowed and cost < least and (inks[ink, 3] >= _OPAQUE or tones[part, 3] < _OPAQUE):
                chosen, least = ink, cost
        matched[part] = chosen >= 0 or count < _MOST_INKS
        if chosen >= 0:
            put_tone(tones, part, tone_at(inks, chosen))
        elif count < _MOST_INKS:
            put_tone(inks, count, tone_at(tones, part))
            count += 1
