"""Finds the few colours that flat artwork was drawn in.

Flat areas give most of them. The rest belong to lines too thin to have a flat middle: they show as crests whose tone
no blend of the known swatches explains, and the boldest of those crests is nearest to the truth.
"""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel
from inkreel.actors.lib.jit.lanes import LANES, Lanes, Quads, clamped, everywhere, lesser, put_lanes, quads_at, root
from inkreel.actors.lib.tracing.rebuild.picture.damage import Damage
from inkreel.actors.lib.tracing.rebuild.picture.planes import CLEAR, rgba_of, tone_in
from inkreel.actors.lib.tracing.tones import Tone, dot, minus, tone_at

SLOPE, CREST, FLAT = 0, 1, 2  # a pixel lies between its neighbours in some direction, in none, or equals them all
MOST_SWATCHES = 32

_MOST_NOISE_LEVELS = 8.0  # a higher estimate comes from fine detail, and would swallow real colours
_MOST_CLUSTERS = 250
_LEAST_LOSSY_FLAT_PIXELS = 4
_SURE_FLAT_PIXELS = 100  # so many flat pixels are a swatch of their own, even if two others blend to their tone
# The misses beyond noise that a new swatch must explain, and the most that one pixel may add to them.
_LEAST_EVIDENCE, _LEAST_LOSSY_EVIDENCE, _MOST_EVIDENCE = 6.0, 18.0, 3.0
# Flat pixels that touch another swatch's show a gradient. Compression feigns that in a small share of them.
_MOST_SOFT_PIXELS, _MOST_SOFT_SHARE = 2, 0.0005
_HALO_HOST_FACTOR = 10  # a halo is so many times smaller than its ground
_HALO_SHARE, _THIN_HALO_SHARE = 0.12, 0.2  # of the strongest contrast, for a flat patch and for a crest
_WEIGHED_PIXELS = 400
_SAMPLED_PIXELS, _TRIED_CRESTS, _TRIED_GROUNDS = 20_000, 12, 4
_SAME_HUE, _LEAST_HUED_LEVELS = 0.3, 10.0  # radians, and the chroma from which a colour has a hue
_LEAST_LINE_OPACITY = 0.3
_OVERSHOOT = 0.12  # of an edge's contrast, as ringing leaves it
_HUE_LEEWAY, _LOSSY_HUE_LEEWAY = 0.05, 0.08  # of a crest's contrast


class Swatches(NamedTuple):
    tones: Array  # a row each, the commonest first
    exact_count: int  # so many of the first were read from undamaged pixels


def tolerance_of(damage: Damage) -> float:
    """How many levels two pixels of one colour may differ by."""
    return 3.5 + 2.5 * min(damage.noise_levels, _MOST_NOISE_LEVELS)


def reach_of(damage: Damage) -> int:
    """How many pixels from an edge its blur has died away."""
    return 1 + round(1.1 * math.sqrt(max(damage.blur_variance, 0.0)))


def relief_of(planes: Array, damage: Damage) -> Array:
    """SLOPE, CREST or FLAT for each pixel."""
    relief = np.empty(planes.shape[1:], np.uint8)
    _classify(planes, reach_of(damage), tolerance_of(damage) ** 2, relief)
    return relief


def find_swatches(planes: Array, relief: Array, damage: Damage) -> Swatches | None:
    """None if the picture is not of a few flat colours."""
    if (flat := _flat_swatches(planes, relief, damage)) is None:
        return None
    tones, counts = flat
    rows, columns = np.nonzero(relief != FLAT if damage.lossy or damage.blur_variance else relief == CREST)
    stride = 1 + len(rows) // _SAMPLED_PIXELS
    rows, columns = rows[::stride], columns[::stride]
    pixels, is_crest = np.ascontiguousarray(planes[:, rows, columns].T, np.float64), relief[rows, columns] == CREST
    if damage.lossy:
        is_credible = ~_may_be_ringing(pixels, tones)
        pixels, is_crest = pixels[is_credible], is_crest[is_credible]
    while len(tones) <= MOST_SWATCHES:
        misses = _misses(pixels, tones, damage)
        pixels, is_crest, misses = pixels[misses > 1], is_crest[misses > 1], misses[misses > 1]
        if (found := _thin_swatch(pixels, is_crest, misses, tones[: len(counts)], damage)) is None:
            break
        # A thin line on a clear ground never shows its full opacity.
        opacity = rgba_of(found[None])[0, 3] / 255
        opaque = CLEAR + (found - CLEAR) / max(opacity, _LEAST_LINE_OPACITY)
        is_new = opacity > _LEAST_LINE_OPACITY and _misses(opaque[None], tones, damage)[0] > 1
        is_left = _misses(pixels, np.vstack([tones, found]), damage) > 1
        if is_left.all():
            break
        pixels, is_crest = pixels[is_left], is_crest[is_left]
        tones = np.vstack([tones, opaque]) if is_new else tones
    else:
        return None
    if damage.lossy or damage.blur_variance:
        return Swatches(_without_blends(tones, counts, damage), 0)
    return Swatches(tones, len(counts))


def _may_be_ringing(pixels: Array, swatches: Array) -> Array:
    """Compression tints the ground beside a shape, and makes the shape's own colour stronger or weaker."""
    halo = _THIN_HALO_SHARE**2 * np.square(swatches - swatches[0]).sum(axis=1).max()
    is_ringing: Array = np.square(pixels - swatches[0]).sum(axis=1) < halo
    for swatch in swatches[np.hypot(swatches[:, 1], swatches[:, 2]) > _LEAST_HUED_LEVELS]:
        hues = (pixels[:, 1] + 1j * pixels[:, 2]) * complex(swatch[1], -swatch[2])
        is_ringing |= (np.abs(hues.imag) < _SAME_HUE * hues.real) & (np.square(pixels - swatch).sum(axis=1) < 2 * halo)
    return is_ringing


def _misses(tones: Array, swatches: Array, damage: Damage) -> Array:
    """How far each tone is from every blend of two swatches. Up to 1, noise may be the cause."""
    padded = np.zeros((-(-len(tones) // LANES) * LANES, 4), np.float32)
    padded[: len(tones)], misses = tones, np.empty(len(padded), np.float32)
    _blend_misses(padded, swatches, _LOSSY_HUE_LEEWAY if damage.lossy else _HUE_LEEWAY, misses)
    # Most of the noise is in luma, and only moves a tone along its blend.
    return misses[: len(tones)] / tolerance_of(damage._replace(noise_levels=damage.noise_levels / 2))


def _flat_swatches(planes: Array, relief: Array, damage: Damage) -> tuple[Array, Array] | None:
    tolerance = tolerance_of(damage)
    sums, touches = np.zeros((_MOST_CLUSTERS, 5)), np.zeros((_MOST_CLUSTERS, _MOST_CLUSTERS), np.int32)
    found = _cluster(planes, relief, tolerance**2, np.full(relief.shape[1], -1), sums, touches)
    if not 0 < found < _MOST_CLUSTERS:
        return None
    counts = sums[:found, 4]
    means, hosts, kept = sums[:found, :4] / counts[:, None], np.full(found, -1), list[int]()
    contrast = math.sqrt(np.square(means - means[counts.argmax()]).sum(axis=1).max())
    edge_count = np.count_nonzero(relief == SLOPE)
    for cluster in np.argsort(-counts, kind="stable").tolist():
        distances = np.sqrt(np.square(means[kept] - means[cluster]).sum(axis=1))
        # Beside a strong edge, compression tints the ground in patches that are flat too.
        is_ground = (counts[kept] > _HALO_HOST_FACTOR * counts[cluster]) | (counts[kept] == counts.max())
        may_be_halo = damage.lossy * is_ground * (counts[cluster] < edge_count)
        if (distances < np.maximum(1.5 * tolerance, may_be_halo * _HALO_SHARE * contrast)).any():
            hosts[cluster] = kept[int(distances.argmin())]
        elif not damage.lossy or counts[cluster] >= _LEAST_LOSSY_FLAT_PIXELS:
            hosts[cluster] = cluster
            kept.append(cluster)
    soft = touches[:found, :found][(hosts[:, None] != hosts) & (hosts[:, None] >= 0) & (hosts >= 0)].sum()
    if not 0 < len(kept) <= MOST_SWATCHES or soft > _MOST_SOFT_PIXELS + damage.lossy * (
        6 + _MOST_SOFT_SHARE * counts.sum()
    ):
        return None
    return means[kept], counts[kept]


def _thin_swatch(pixels: Array, is_crest: Array, misses: Array, grounds: Array, damage: Damage) -> Array | None:
    """The tone of a crest that best explains these pixels, as blends of it with one of the grounds."""
    evidence = np.minimum(misses - 1, _MOST_EVIDENCE)
    best, most = None, _LEAST_LOSSY_EVIDENCE if damage.lossy else _LEAST_EVIDENCE
    crests, stride = pixels[is_crest], 1 + len(pixels) // _WEIGHED_PIXELS
    pixels, is_crest, evidence = pixels[::stride].copy(), is_crest[::stride], stride * evidence[::stride]
    for ground in grounds[:_TRIED_GROUNDS] if evidence.sum() > most else ():
        boldest = np.argsort(-np.square(crests - ground).sum(axis=1), kind="stable")
        for crest in crests[boldest[:: 1 + len(crests) // (2 * _TRIED_CRESTS)][:_TRIED_CRESTS]]:
            explained = _misses(pixels, np.array([ground, crest]), damage) <= 1
            if (support := float(evidence[explained].sum())) > most:
                best, most = (ground, np.vstack([crest, pixels[explained & is_crest]]) - ground), support
    if best is None:
        return None
    ground, offsets = best
    direction = offsets.sum(axis=0) / math.sqrt(np.square(offsets.sum(axis=0)).sum())
    depths = np.sort((offsets * direction).sum(axis=1))
    swatch: Array = ground + direction * depths[int((0.85 if damage.lossy else 0.95) * len(depths))]
    return swatch


def _without_blends(swatches: Array, counts: Array, damage: Damage) -> Array:
    """Under blur or noise, the middle of a narrow stroke can pass for flat before it has reached its colour."""
    for index in np.flatnonzero(counts < _SURE_FLAT_PIXELS)[::-1].tolist():
        others = np.delete(swatches, index, axis=0)
        if len(others) and _misses(swatches[index : index + 1], others, damage)[0] <= 1:
            swatches = others
    return swatches


@kernel
def _classify(planes: Array, reach: int, tolerance_squared: float, relief: Array) -> None:
    height, width = relief.shape
    for y in range(height):
        above, below = max(y - reach, 0), min(y + reach, height - 1)
        for x in range(width):
            # Most pixels equal their neighbours to the bit, which one plane shows at a glance.
            left, right, luma = max(x - reach, 0), min(x + reach, width - 1), planes[0, y, x]
            relief[y, x] = FLAT
            if (
                (luma == planes[0, above, left]) & (luma == planes[0, above, right]) & (luma == planes[0, y, left])
                & (luma == planes[0, below, left]) & (luma == planes[0, below, right]) & (luma == planes[0, above, x])
            ):  # fmt: skip
                continue
            tone = tone_in(planes, y, x)
            for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1)):
                one = minus(tone_in(planes, y + dy * reach, x + dx * reach), tone)
                other = minus(tone_in(planes, y - dy * reach, x - dx * reach), tone)
                if max(dot(one, one), dot(other, other)) > tolerance_squared:
                    relief[y, x] = CREST
                    if min(dot(one, one), dot(other, other)) > tolerance_squared and dot(one, other) < 0:
                        relief[y, x] = SLOPE
                        break


@kernel
def _cluster(planes: Array, relief: Array, tolerance_squared: float, above: Array, sums: Array, touches: Array) -> int:
    """Each flat pixel joins the first cluster near enough, or founds one. `touches` counts neighbours by cluster."""
    found, cluster = 0, 0
    last = tone_in(planes, 0, 0)
    for y in range(relief.shape[0]):
        left = -1
        for x in range(relief.shape[1]):
            if relief[y, x] != FLAT:
                left = above[x] = -1
                continue
            tone = tone_in(planes, y, x)
            if tone != last or found == 0:
                cluster, last = _nearest_cluster(sums, found, tone, tolerance_squared), tone
                if cluster == len(sums):
                    return cluster
                found = max(found, cluster + 1)
            for plane in range(4):
                sums[cluster, plane] += tone[plane]
            sums[cluster, 4] += 1
            for neighbour in (left, above[x]):
                if neighbour >= 0 and neighbour != cluster:
                    touches[cluster, neighbour] += 1
            left = above[x] = cluster
    return found


@inlined
def _nearest_cluster(sums: Array, found: int, tone: tuple[float, float, float, float], limit: float) -> int:
    for cluster in range(found):
        distance = 0.0
        for plane in range(4):
            distance += (sums[cluster, plane] - tone[plane] * sums[cluster, 4]) ** 2
        if distance < limit * sums[cluster, 4] ** 2:
            return cluster
    return found


@kernel
def _blend_misses(tones: Array, swatches: Array, leeway: float, misses: Array) -> None:
    """How far each tone is from the nearest blend of two swatches, less the leeway for its contrast."""
    for first in range(0, len(tones), LANES):
        offset = _offsets(quads_at(tones, first), tone_at(swatches, 0), everywhere(1.0))
        least = root(_products(offset, offset))
        for one in range(len(swatches)):
            offset = _offsets(quads_at(tones, first), tone_at(swatches, one), everywhere(1.0))
            for other in range(one):
                span = minus(tone_at(swatches, other), tone_at(swatches, one))
                span_squared = dot(span, span) + 1e-9
                share = clamped(_products(offset, span) * (1 / span_squared), -_OVERSHOOT, 1 + _OVERSHOOT)
                miss, allowed = _offsets(offset, span, share), 1 - share if other == 0 else everywhere(0.5)
                least = lesser(least, root(_products(miss, miss)) - leeway * math.sqrt(span_squared) * allowed)
        put_lanes(misses, first, least)


@inlined
def _offsets(tones: Quads, tone: Tone, times: Lanes) -> Quads:
    """Each lane's tone, less a multiple of one for all."""
    red, green, blue, alpha = tones
    return red - tone[0] * times, green - tone[1] * times, blue - tone[2] * times, alpha - tone[3] * times


@inlined
def _products(a: Quads, b: Quads) -> Lanes:
    return (a[0] * b[0] + a[1] * b[1]) + (a[2] * b[2] + a[3] * b[3])
