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
from inkreel.actors.lib.tracing.compiled import Array, f32, helper, kernel
from inkreel.actors.lib.tracing.fringes import rank_neighbours
from inkreel.actors.lib.tracing.graph import AREA, Graph, widths_of
from inkreel.actors.lib.tracing.points import clamp
from inkreel.actors.lib.tracing.style import Style

_MOST_INKS = 64
_SOLID_AREA = 6  # calm pixels
_THIN_PX = 2.6
_LONG_LINE_AREA = 150
_OPAQUE = 248 * ALPHA_WEIGHT
_TIP_COVER, _LEAST_COVER, _MOST_COVER = 0.2, 0.4, 1.2
# With few inks, a blend that matches one is that ink. With many, some ink matches anything, so less is inferred.
_FEW_INKS, _MANY_INKS, _INKS_PER_GRADIENT = 16, 36, 3
# After lossy compression: how much less hue counts, and how far off a part without an inside or a speck may be,
# in multiples of the reach.
_HUE_BLUR, _RIPPLE, _SPECK, _SPECK_AREA = 0.85, 2.5, 8.5, 6

_AREA, _INSIDE, _WIDTH = 0, 1, 2  # columns of `sizes`


def inked(graph: Graph, tones: Array, insides: Array, ramp_rows: Array, style: Style) -> tuple[Array, Array]:
    """New tones for the parts without a gradient, and which parts have an ink. `insides` are the parts' calm areas."""
    count, areas = len(tones), graph.parts[:, AREA]
    longest = np.zeros((count, 2), np.int64)
    rank_neighbours(graph.borders, graph.parts, longest, np.zeros(count, np.float32))
    widths = np.where(insides >= np.maximum(_SOLID_AREA, areas / 12), np.inf, widths_of(graph))
    # What shows through a thin, translucent part is the page, even where the frame hides that.
    grounds = np.where((widths <= _THIN_PX) & (tones[:, 3] < _OPAQUE), -1, longest[:, 0] & 0xFFFFFFFF)
    # The largest insides found the inks. Of thin parts the boldest do, since the rest may be fainter strokes of theirs.
    boldness = np.square(tones - tones[grounds] * (grounds >= 0)[:, None]).sum(axis=1) * np.minimum(areas, 8)
    order = np.argsort(-np.where(widths > _THIN_PX, (insides + 1) * 1e9 + areas, boldness), kind="stable")
    tones, inks, matched = tones.copy(), np.empty((_MOST_INKS, 4), np.float32), np.zeros(count, bool)
    leeway = style.masking, style.ink_reach, float(style.lossy), float(_INKS_PER_GRADIENT * ramp_rows.max())
    _assign(
        order[ramp_rows[order] == 0], grounds, np.stack([areas, insides, widths], axis=1), leeway, inks, tones, matched
    )
    return tones, matched


@helper
def _match(tone: Tone, ground: Tone, size: Array, leeway: tuple[float, float, float, float], inks: Array) -> int:
    """The ink that explains a part, or -1."""
    masking, reach, lossy, shading = leeway
    trust = clamp((_MANY_INKS - len(inks) - shading) / (_MANY_INKS - _FEW_INKS), 0.0, 1.0)
    offset, thin = minus(tone, ground), size[_WIDTH] <= _THIN_PX
    doubt = (masking * (0.35 + 0.65 * trust)) ** 2 * dot(offset, offset)
    certain = clamp(40 / size[_AREA], 0.15, 1.0) if thin else min(4 * lossy / (size[_INSIDE] + 1), 1.0)
    ripple = _SPECK if size[_AREA] <= _SPECK_AREA else _RIPPLE if 2 * size[_INSIDE] < size[_AREA] < 200 else 0
    allowed = reach * reach + doubt * certain + lossy * trust * (ripple * reach) ** 2
    faintest = _TIP_COVER if size[_AREA] <= 3 else clamp(0.42 * size[_WIDTH], _LEAST_COVER, 0.8)
    if (
        lossy and size[_AREA] > _LONG_LINE_AREA and size[_WIDTH] > 1.5
    ):  # blurred: no narrower, bolder line looks like it
        faintest = 0.9
    least_cover = 1 - thin * trust * (1 - faintest)
    hue_weight = 1.0 if size[_INSIDE] > 200 else 1 - _HUE_BLUR * lossy * trust
    chosen, least = -1, np.inf
    for ink in range(len(inks)):
        stroke = minus(tone_at(inks, ink), ground)
        cover = dot(offset, stroke) / (dot(stroke, stroke) + 1e-3)
        cover = clamp(cover, least_cover, 1 + thin * trust * (_MOST_COVER - 1))
        light, hue = light_and_hue(plus_scaled(offset, stroke, -cover))
        error = 3 * light * light + hue_weight * dot(hue, hue)
        cost = error + 2 * doubt * (1 - cover) ** 2
        # Taking a translucent ink would open a hole in an opaque area.
        if error < allowed and cost < least and (inks[ink, 3] >= _OPAQUE or tone[3] < _OPAQUE):
            chosen, least = ink, cost
    return chosen


@kernel
def _assign(
    order: Array,
    grounds: Array,
    sizes: Array,
    leeway: tuple[float, float, float, float],
    inks: Array,
    tones: Array,
    matched: Array,
) -> None:
    count, zero = 0, f32(0)
    for part in order:
        ground = tone_at(tones, grounds[part]) if grounds[part] >= 0 else (zero, zero, zero, zero)
        chosen = _match(tone_at(tones, part), ground, sizes[part], leeway, inks[:count])
        matched[part] = chosen >= 0 or count < _MOST_INKS
        if chosen >= 0:
            put_tone(tones, part, tone_at(inks, chosen))
        elif count < _MOST_INKS:
            put_tone(inks, count, tone_at(tones, part))
            count += 1
