"""Prices the three ways to explain a region's tone without a new swatch: as a stroke, a seam or a fringe.

Each is a small least-squares fit of the tone as a blend. A cost of 1 is as much as is plausible.
"""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.paint.flat.evidence import (
    CHROMA_COST,
    CONTACTS,
    LEAST_CHROMA,
    LEAST_COVER,
    LUMA_COST,
    PEAK,
    PERIMETER,
    RANK,
    WIDTH,
    Evidence,
    Leeway,
)
from inkreel.actors.lib.tracing.segment.neighbours import NO_CONTACT, contact_across, length_of, neighbour_of
from inkreel.actors.lib.tracing.tones import ALPHA, OPAQUE, Tone, dot, luma_and_chroma, minus, plus_scaled, tone_at

NO_FIT = 1e9

# Ringing can make a thin region this much bolder than its swatch. That costs more than being fainter, or a dark stroke
# would take a paler swatch.
_MOST_EXCESS, _EXCESS_COST = 0.1, 8.0
# What it costs to have less than the usual share of a swatch's chroma, while the lack is within the region's doubt and
# beyond that, up to a bound. Without these, grey text would take any dark colour of the picture.
_FADED_COST, _PLAINLY_FADED_COST, _MOST_PLAINNESS = 0.4, 0.7, 5.0

_WIDEST_SEAM_PX = 1.8
_SEAM_COVER_PX = 0.55  # the most that shows through between two shapes; a bolder line was drawn
_SEAM_COST = 0.5  # seams are rarer than strokes and fringes

_WIDEST_FRINGE_PX, _LOSSY_WIDENING_PX = 2.2, 0.25  # a wider region is no blend, and one a pixel narrower may be any
_CHROMA_BLEED_PX, _WIDEST_BLEED_PX = 1.3, 8.0  # how far a neighbour's chroma bleeds in, and into how wide a region
_FULL_CONTACT_PARTS = 5  # a neighbour along less than a fifth of the perimeter has less than a full share in a blend
_LEAST_HOST_SHARE = 0.5
_FAR_HOST_COST = 0.5  # on the share that others have in a fringe, so that it goes to the side that covers most of it


@inlined
def _error_cost(traits: Array, region: int, luma: float, chroma: Tone) -> float:
    return traits[region, LUMA_COST] * luma * luma + traits[region, CHROMA_COST] * dot(chroma, chroma)  # type: ignore[no-any-return]


@inlined
def stroke_cost(tone: Tone, swatch: Tone, traits: Array, region: int) -> float:
    """The cost of taking a region for a stroke of `swatch` that covers only some of the ground beneath it."""
    if swatch[ALPHA] < OPAQUE <= tone[ALPHA]:  # it would open a hole in an opaque area
        return NO_FIT
    ground, luma_cost, chroma_cost = tone_at(traits, region), traits[region, LUMA_COST], traits[region, CHROMA_COST]
    least_cover, least_chroma, peak = (
        traits[region, LEAST_COVER],
        traits[region, LEAST_CHROMA],
        1 + traits[region, PEAK],
    )
    luma, chroma = luma_and_chroma(minus(tone, ground))
    full_luma, full_chroma = luma_and_chroma(minus(swatch, ground))
    along, size, usual_share = dot(chroma, full_chroma), dot(full_chroma, full_chroma) + 1e-3, (1 + least_chroma) / 2
    cover = luma_cost * luma * full_luma + chroma_cost * usual_share * along
    cover /= luma_cost * full_luma**2 + chroma_cost * usual_share**2 * size
    cover = clamp(cover, min(least_cover / peak, 1.0), 1 + clamp(1 - least_cover, 0.0, _MOST_EXCESS))
    chroma_cover = clamp(along / size, cover * least_chroma, cover)
    cost = _error_cost(traits, region, luma - cover * full_luma, plus_scaled(chroma, full_chroma, -chroma_cover))
    plainness = chroma_cost * size
    fading_cost = _FADED_COST * min(plainness, 1.0) + _PLAINLY_FADED_COST * clamp(plainness - 1, 0.0, _MOST_PLAINNESS)
    cost += fading_cost * max(usual_share - chroma_cover / cover, 0.0) ** 2
    excess = cover * peak - 1  # at its boldest, a stroke is likeliest to show its swatch whole
    return cost + (1.0 if excess < 0 else _EXCESS_COST) * excess * excess  # type: ignore[no-any-return]


@inlined
def _unmixed(offset: Tone, a: Tone, b: Tone, most_a: float, most_b: float) -> tuple[Tone, float]:
    """Takes bounded shares of `a` and `b` out of `offset`. Returns what is left, and the sum of the shares."""
    aa, ab, bb, on_a, on_b = dot(a, a) + 1.0, dot(a, b), dot(b, b) + 1.0, dot(offset, a), dot(offset, b)
    share_b = clamp((on_b * aa - on_a * ab) / (aa * bb - ab * ab + 1e-3), 0.0, most_b)
    share_a = clamp((on_a - share_b * ab) / aa, 0.0, most_a)
    share_b = clamp((on_b - share_a * ab) / bb, 0.0, min(most_b, 1 - share_a))
    return plus_scaled(plus_scaled(offset, a, -share_a), b, -share_b), share_a + share_b


@inlined
def seam_cost(evidence: Evidence, region: int, host: int, swatch: Tone) -> float:
    """The cost of taking a region for a hairline between `host` and another, through which `swatch` shows a little."""
    tones, traits, contacts = evidence.tones, evidence.traits, evidence.contacts
    width = traits[region, WIDTH]
    lies_between_two = length_of(contacts[region, 1]) * _FULL_CONTACT_PARTS >= traits[region, PERIMETER]
    if host == region or width > _WIDEST_SEAM_PX or not lies_between_two:
        return NO_FIT
    base = tone_at(tones, host)
    across = minus(tone_at(tones, neighbour_of(contact_across(contacts, region, host))), base)
    offset, beneath = minus(tone_at(tones, region), base), minus(swatch, base)
    error, _ = _unmixed(offset, across, beneath, 1.0, _SEAM_COVER_PX / max(width, 1.0))
    luma, chroma = luma_and_chroma(error)
    return _error_cost(traits, region, luma, chroma) + _SEAM_COST


@inlined
def _lossy_fringe_error(
    offset: Tone, a: Tone, b: Tone, most_a: float, most_b: float, blended: float, bled: float
) -> tuple[float, Tone, float]:
    """Like `_unmixed`, but luma and chroma each blend on their own, as far as `blended` and `bled` allow."""
    luma, chroma = luma_and_chroma(offset)
    (luma_a, chroma_a), (luma_b, chroma_b) = luma_and_chroma(a), luma_and_chroma(b)
    luma_a, luma_b = luma_a * most_a * blended, luma_b * most_b * blended
    luma -= clamp(luma, min(luma_a, luma_b, 0.0), max(luma_a, luma_b, 0.0))
    chroma, _ = _unmixed(chroma, chroma_a, chroma_b, most_a * bled, most_b * bled)
    return luma, chroma, min(dot(offset, offset) / (max(dot(a, a) * most_a, dot(b, b) * most_b) + 1), 1.0)


@helper
def fringe_cost(evidence: Evidence, region: int, leeway: Leeway) -> tuple[float, int]:
    """The cost of taking a region for the edge of a higher-ranking neighbour, blended with up to two others.

    Also returns that neighbour, the host. Without one, it returns the region itself.
    """
    tones, traits, contacts = evidence.tones, evidence.traits, evidence.contacts
    tone, width = tone_at(tones, region), traits[region, WIDTH]
    share_per_px = _FULL_CONTACT_PARTS / (traits[region, PERIMETER] + 1e-6)
    blended = leeway.trust * clamp(_WIDEST_FRINGE_PX + _LOSSY_WIDENING_PX * leeway.lossy - width, 0.0, 1.0)
    bled = leeway.trust * min(_CHROMA_BLEED_PX / width, 1.0) * (width < _WIDEST_BLEED_PX)
    least, best_host = NO_FIT, region
    for k in range(CONTACTS):
        contact, other_a, other_b = contacts[region, k], contacts[region, int(k == 0)], contacts[region, 2 - (k == 2)]
        host = neighbour_of(contact)
        base = tone_at(tones, host)
        if contact == NO_CONTACT or traits[host, RANK] <= traits[region, RANK] or base[ALPHA] < OPAQUE <= tone[ALPHA]:
            continue
        most = clamp(length_of(contact) * share_per_px, _LEAST_HOST_SHARE, 1.0)
        most_a, most_b = min(length_of(other_a) * share_per_px, most), min(length_of(other_b) * share_per_px, most)
        a, b = minus(tone_at(tones, neighbour_of(other_a)), base), minus(tone_at(tones, neighbour_of(other_b)), base)
        if leeway.lossy:
            luma, chroma, squared_share = _lossy_fringe_error(minus(tone, base), a, b, most_a, most_b, blended, bled)
        else:
            error, share = _unmixed(minus(tone, base), a, b, most_a * blended, most_b * blended)
            (luma, chroma), squared_share = luma_and_chroma(error), share * share
        cost = _error_cost(traits, region, luma, chroma) + _FAR_HOST_COST * squared_share
        if cost < least:
            least, best_host = cost, host
    return least, best_host
