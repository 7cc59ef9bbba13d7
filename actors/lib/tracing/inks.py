"""Gives the parts of flat artwork the few colours that it was drawn in.

A part with an inside shows its ink there. A thin one, such as a line or a letter, shows only a blend of its ink
and its ground, so it takes a known ink that explains the blend, and is drawn as narrow as that implies.
"""

import numpy as np

from inkreel.actors.lib.tracing.color import Tone, dot, minus, plus_scaled, put_tone, tone_at
from inkreel.actors.lib.tracing.compiled import Array, inlined, kernel
from inkreel.actors.lib.tracing.graph import AREA, Graph
from inkreel.actors.lib.tracing.merging import rank_neighbours
from inkreel.actors.lib.tracing.points import clamp

_MOST_INKS = 256
_SOLID_AREA = 6  # calm pixels
_LEAST_COVER, _MOST_COVER = 0.4, 1.25


def inked(graph: Graph, tones: Array, insides: Array, flat: Array, masking: float, reach: float) -> Array:
    """New tones for the `flat` parts. `insides` are the parts' calm areas."""
    longest = np.zeros((len(tones), 2), np.int64)
    rank_neighbours(graph.borders, graph.parts, longest, np.zeros(len(tones), np.float32))
    grounds = longest[:, 0] & 0xFFFFFFFF
    contrasts = np.square(tones - tones[grounds]).sum(axis=1)
    # The largest insides found the inks. Of thin parts the boldest do, since the rest may be fainter strokes of theirs.
    merits = np.where(insides >= _SOLID_AREA, insides * 1e9, contrasts * np.minimum(graph.parts[:, AREA], 8))
    order = np.argsort(-merits, kind="stable")
    tones = tones.copy()
    _assign(order[flat[order]], grounds, insides, masking, reach, np.empty((_MOST_INKS, 4), np.float32), tones)
    return tones


@inlined
def _misfit(offset: Tone, chroma_weight: float) -> float:
    light = 0.3 * offset[0] + 0.59 * offset[1] + 0.11 * offset[2]
    lit = 3 * light * light + offset[3] * offset[3]
    hue = (offset[0] - light) ** 2 + (offset[1] - light) ** 2 + (offset[2] - light) ** 2
    return lit + chroma_weight * hue


@kernel
def _assign(
    order: Array, grounds: Array, insides: Array, masking: float, reach: float, inks: Array, tones: Array
) -> None:
    count = 0
    chroma_weight = min(1.0, 9 / (reach * reach))  # lossy formats keep colour at a lower resolution than light
    for part in order:
        ground = tone_at(tones, grounds[part])
        offset = minus(tone_at(tones, part), ground)
        doubt = masking * masking * dot(offset, offset)
        solid = insides[part] >= _SOLID_AREA
        allowed = reach * reach + doubt * (min(4 * (1 - chroma_weight) / insides[part], 1.0) if solid else 1.0)
        chosen, least = -1, np.inf
        for ink in range(count):
            stroke = minus(tone_at(inks, ink), ground)
            cover = dot(offset, stroke) / (dot(stroke, stroke) + 1e-3)
            cover = 1.0 if solid else clamp(cover, _LEAST_COVER, _MOST_COVER)
            error = _misfit(plus_scaled(offset, stroke, -cover), 1.0 if insides[part] > 200 else chroma_weight)
            cost = error + 2 * doubt * (1 - cover) ** 2
            if error < allowed and cost < least:
                chosen, least = ink, cost
        if chosen >= 0:
            put_tone(tones, part, tone_at(inks, chosen))
        elif count < _MOST_INKS:
            put_tone(inks, count, tone_at(tones, part))
            count += 1
