"""Ways to explain a part's tone without a new ink. Each has a cost, and 1 is as much as is plausible."""

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.paint.flat.evidence import (
    LEAST_COVER,
    LEAST_HUE,
    OPAQUE,
    PEAK,
    PER_HUE,
    PER_LIGHT,
    PERIMETER,
    RANK,
    WIDTH,
    Leeway,
)
from inkreel.actors.lib.tracing.tones import Tone, dot, light_and_hue, minus, plus_scaled, tone_at

NO_FIT = 1e9

_MOST_EXCESS, _EXCESS_COST = 0.1, 8.0  # of a thin part over its ink
_WIDEST_FRINGE_PX, _WIDEST_BLEED_PX = 2.2, 8.0
_WIDEST_SEAM_PX, _SEAM_COVER, _SEAM_COST = 1.8, 0.55, 0.5


@inlined
def stroke_cost(tone: Tone, ink: Tone, traits: Array, part: int) -> float:
    """As an ink that covers some of the ground."""
    if ink[3] < OPAQUE <= tone[3]:  # it would open a hole in an opaque area
        return NO_FIT
    ground, per_light, per_hue = tone_at(traits, part), traits[part, PER_LIGHT], traits[part, PER_HUE]
    (light, hue), (ink_light, ink_hue) = light_and_hue(minus(tone, ground)), light_and_hue(minus(ink, ground))
    along, size, kept = dot(hue, ink_hue), dot(ink_hue, ink_hue) + 1e-3, (1 + traits[part, LEAST_HUE]) / 2
    cover = (per_light * light * ink_light + per_hue * kept * along) / (
        per_light * ink_light**2 + per_hue * kept**2 * size
    )
    peak = 1 + traits[part, PEAK]
    cover = clamp(
        cover, min(traits[part, LEAST_COVER] / peak, 1.0), 1 + clamp(1 - traits[part, LEAST_COVER], 0.0, _MOST_EXCESS)
    )
    left = clamp(along / size, cover * traits[part, LEAST_HUE], cover)
    hue = plus_scaled(hue, ink_hue, -left)
    error = per_light * (light - cover * ink_light) ** 2 + per_hue * dot(hue, hue)
    # The usual share of hue is likelier than the least, and much likelier where its lack is plain, as in a grey.
    plainness = per_hue * size
    error += (0.4 * min(plainness, 1.0) + 0.7 * clamp(plainness - 1, 0.0, 5.0)) * max(kept - left / cover, 0.0) ** 2
    over = cover * peak - 1
    return error + (1.0 if over < 0 else _EXCESS_COST) * over * over  # type: ignore[no-any-return]


@inlined
def _unmixed(offset: Tone, a: Tone, b: Tone, most_a: float, most_b: float) -> tuple[Tone, float]:
    """What is left of `offset` after taking out shares of `a` and `b`, and the sum of the shares."""
    aa, ab, bb, on_a, on_b = dot(a, a) + 1.0, dot(a, b), dot(b, b) + 1.0, dot(offset, a), dot(offset, b)
    share_b = clamp((on_b * aa - on_a * ab) / (aa * bb - ab * ab + 1e-3), 0.0, most_b)
    share_a = clamp((on_a - share_b * ab) / aa, 0.0, most_a)
    share_b = clamp((on_b - share_a * ab) / bb, 0.0, min(most_b, 1 - share_a))
    return plus_scaled(plus_scaled(offset, a, -share_a), b, -share_b), share_a + share_b


@inlined
def seam_cost(tones: Array, traits: Array, sides: Array, part: int, host: int, ink: Tone) -> float:
    """As a hairline between `host` and another part, where a little of an ink beneath them shows through."""
    width, other = traits[part, WIDTH], sides[part, 1] if sides[part, 0] & 0xFFFFFFFF == host else sides[part, 0]
    if host == part or width > _WIDEST_SEAM_PX or (sides[part, 1] >> 32) * 5 < traits[part, PERIMETER]:
        return NO_FIT
    base = tone_at(tones, host)
    across, beneath = minus(tone_at(tones, other & 0xFFFFFFFF), base), minus(ink, base)
    light, hue = light_and_hue(
        _unmixed(minus(tone_at(tones, part), base), across, beneath, 1.0, _SEAM_COVER / max(width, 1.0))[0]
    )
    return traits[part, PER_LIGHT] * light * light + traits[part, PER_HUE] * dot(hue, hue) + _SEAM_COST  # type: ignore[no-any-return]


@helper
def fringe_cost(tones: Array, traits: Array, sides: Array, part: int, leeway: Leeway) -> tuple[float, int]:
    """As the edge of a neighbour of higher rank, blended with up to two others. Also returns that neighbour."""
    tone, width, per_contact = tone_at(tones, part), traits[part, WIDTH], 5.0 / (traits[part, PERIMETER] + 1e-6)
    soft = leeway.trust * clamp(_WIDEST_FRINGE_PX + 0.25 * leeway.lossy - width, 0.0, 1.0)
    bled = leeway.trust * min(1.3 / width, 1.0) * (width < _WIDEST_BLEED_PX)
    least, chosen = NO_FIT, part
    for k in range(3):
        host, first, second = sides[part, k] & 0xFFFFFFFF, sides[part, int(k == 0)], sides[part, 2 - (k == 2)]
        base = tone_at(tones, host)
        if sides[part, k] == 0 or traits[host, RANK] <= traits[part, RANK] or base[3] < OPAQUE <= tone[3]:
            continue
        # A neighbour that the part hardly touches has little share in it.
        most = clamp((sides[part, k] >> 32) * per_contact, 0.5, 1.0)
        most_a, most_b = min((first >> 32) * per_contact, most), min((second >> 32) * per_contact, most)
        offset = minus(tone, base)
        a, b = minus(tone_at(tones, first & 0xFFFFFFFF), base), minus(tone_at(tones, second & 0xFFFFFFFF), base)
        if leeway.lossy:
            (light, hue), (light_a, hue_a), (light_b, hue_b) = light_and_hue(offset), light_and_hue(a), light_and_hue(b)
            light_a, light_b = light_a * most_a * soft, light_b * most_b * soft
            blended = clamp(light, min(light_a, light_b, 0.0), max(light_a, light_b, 0.0))
            hue = _unmixed(hue, hue_a, hue_b, most_a * bled, most_b * bled)[0]
            light, share = (
                light - blended,
                min(dot(offset, offset) / (max(dot(a, a) * most_a, dot(b, b) * most_b) + 1), 1.0),
            )
        else:
            left, share = _unmixed(offset, a, b, most_a * soft, most_b * soft)
            (light, hue), share = light_and_hue(left), share * share
        cost = traits[part, PER_LIGHT] * light * light + traits[part, PER_HUE] * dot(hue, hue) + 0.5 * share
        if cost < least:
            least, chosen = cost, host
    return least, chosen
