"""Clears a plain background: the regions that soft borders connect to the picture's rim.

Regions lose their colour but keep their tones. Edges are therefore still placed by the blend of subject and background
in each pixel, and none of that blend is left as a halo.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.paint.halo import peeled, without_halo
from inkreel.actors.lib.tracing.paint.palette import nearest
from inkreel.actors.lib.tracing.paint.ramps import ABOVE
from inkreel.actors.lib.tracing.paint.steps import are_soft, linked_sets, steps_across
from inkreel.actors.lib.tracing.segment.graph import LENGTH, REGION_COLUMNS, borders_of
from inkreel.actors.lib.tracing.segment.runs import rim_lengths
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, split_connected
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, tones_of

LEAST_RIM_SHARE = 0.4  # what has less of the rim is one thing in the picture among others, and no background

# A background is plain if this share of the rim lies within so many levels of the mean of its surroundings. The rim is
# averaged into stretches first, which takes out grain, and surroundings are this many stretches away on either side.
_LEAST_PLAIN_SHARE, _PLAIN_LEVELS, _RIM_STRETCHES, _SURROUNDING_STRETCHES = 0.5, 4.0, 400, 3

_SAME_LEVELS, _SAME_IF_NOISY_LEVELS = 8.0, 20.0  # tones this close are one, and a step this small is no edge
_WIDEST_BAND_LEVELS = 36.0  # between neighbouring bands of one smooth background
_WIDEST_DRIFT_LEVELS = 60.0  # from its tones on the rim, or soft changes would lead it to any colour in the end
_DEEPEST_SHADOW = 0.25  # of the light; anything darker is the subject
_LEAST_SOFT_SHARE = 0.3  # of its perimeter; a region with real edges nearly all round is a thing, whatever its tone
_CANDIDATES = 64  # the regions with the most of the rim stand for all of it
# JPEG leaves ripples of up to this area beside the subject, whose steps are up to so much larger than usual.
_LARGEST_RIPPLE_PX, _RIPPLE_LEVELS = 200, 11.0
_LEAST_RIPPLE_CONTACT = (
    0.25  # of its perimeter; what only touches the background with one end is a pale piece of subject
)


def without_background(regions: Segmentation, pixels: Array, enclosed: bool, noisy: bool, check: Check) -> Segmentation:
    """`pixels` are premultiplied. Nothing changes if the rim is mostly clear already, or shows no plain background.

    With `enclosed`, areas of the background's tone go too where they don't reach the rim.
    """
    if plain_share(pixels) < _LEAST_PLAIN_SHARE:
        return regions
    whole, regions = regions, split_connected(regions)
    tones, rims = regions.tones, rim_lengths(regions.runs, len(regions.areas))
    ground = _commonest(tones, rims)
    if not regions.colors[ground]:
        return regions
    borders = borders_of(regions.runs, np.zeros((len(tones), REGION_COLUMNS), np.float32))
    check()
    steps, same = steps_across(pixels, regions.runs, borders), _SAME_IF_NOISY_LEVELS if noisy else _SAME_LEVELS
    check()

    pairs, shadow = borders[1:, :LENGTH], _is_shadow(tones, tones[ground])
    alike = _distances(tones, tones[ground]) < same
    may_be_bands = (regions.ramp_rows[pairs] > 0).any(axis=1) | shadow[pairs].all(axis=1)
    may_be_bands |= _distances(tones[pairs[:, 0]], tones[pairs[:, 1]]) < _WIDEST_BAND_LEVELS
    soft = are_soft(borders, steps, same) & may_be_bands
    # The bands of a glow over the ground go with the ground, whatever their tones.
    ramp_row = regions.ramp_rows[ground]
    alike |= (glowing := (regions.ramp_rows == ramp_row) & (regions.ramps[ramp_row, ABOVE] > 0))
    is_open = alike | (rims > 0) | (_border_shares(borders, soft, len(tones)) >= _LEAST_SOFT_SHARE)
    links = pairs[(soft & is_open[pairs].all(axis=1)) | alike[pairs].all(axis=1)]
    seeds = alike & ((rims > 0) | enclosed)
    on_rim = _reached(seeds, links) & (rims > 0)
    if rims[on_rim].sum() < LEAST_RIM_SHARE * rims.sum():
        return whole

    away = np.sqrt(nearest(tones, tones[_longest(rims * on_rim)])[1])
    near = (away < _WIDEST_DRIFT_LEVELS) | on_rim | shadow | glowing
    cleared = _reached(seeds, links[near[links].all(axis=1)])
    slight = (regions.areas < _LARGEST_RIPPLE_PX) | (noisy & (away < _WIDEST_BAND_LEVELS))
    cleared |= slight & _lack_edges(cleared, borders, steps - same - _RIPPLE_LEVELS)
    regions = without_halo(regions._replace(colors=np.where(cleared, 0, regions.colors)), cleared, away, borders)
    check()
    return peeled(regions, pixels, tones[ground]) if noisy else regions


def plain_share(pixels: Array) -> float:
    """The share of the rim along which the picture is flat or slopes evenly."""
    rim = np.concatenate([pixels[0], pixels[:, -1], pixels[-1, ::-1], pixels[::-1, 0]])
    starts = np.unique(np.arange(_RIM_STRETCHES) * len(rim) // _RIM_STRETCHES)
    stretches = np.add.reduceat(tones_of(rim.byteswap()), starts) / np.diff(starts, append=len(rim))[:, None]
    before, after = (np.roll(stretches, way * _SURROUNDING_STRETCHES, axis=0) for way in (1, -1))
    # Beside a sharp edge between two plain areas, one side still agrees.
    misses = [_distances(stretches, tones) for tones in ((before + after) / 2, before, after)]
    return float(np.mean((misses[0] < _PLAIN_LEVELS) | (np.minimum(*misses[1:]) < 1)))


def _commonest(tones: Array, rims: Array) -> int:
    """The region with the most of the rim, among the family of tones that has the most of it."""
    candidates = _longest(rims)
    alike = _distances(tones[candidates, None], tones[candidates]) < _WIDEST_BAND_LEVELS
    return int(candidates[alike[(alike @ rims[candidates]).argmax()].argmax()])


def _longest(lengths: Array) -> Array:
    return np.argsort(-lengths, kind="stable")[: min(_CANDIDATES, np.count_nonzero(lengths))]


def _reached(seeds: Array, links: Array) -> Array:
    sets = linked_sets(links, len(seeds))
    return np.isin(sets, sets[seeds])


def _border_shares(borders: Array, chosen: Array, count: int) -> Array:
    """The share of each region's perimeter that the chosen borders have."""
    ends, lengths = borders[1:, :LENGTH].ravel(), borders[1:, LENGTH].repeat(2)
    perimeters = np.bincount(ends, lengths, count).clip(1)
    return np.asarray(np.bincount(ends, lengths * chosen.repeat(2), count) / perimeters)


def _lack_edges(cleared: Array, borders: Array, excess_steps: Array) -> Array:
    """The regions that lie along the background, and whose steps against it are on average no edge."""
    first, second, length = borders[1:, : LENGTH + 1].T
    facing = cleared[first] != cleared[second]
    excesses = np.bincount(
        np.where(cleared[first], second, first)[facing], (length * excess_steps)[facing], len(cleared)
    )
    return np.asarray((excesses < 0) & (_border_shares(borders, facing, len(cleared)) >= _LEAST_RIPPLE_CONTACT))


def _is_shadow(tones: Array, ground: Array) -> Array:
    """Which tones are the ground's colour in less light."""
    channels, lit = (tone[..., :3] + tone[..., 3:] / (2 * ALPHA_WEIGHT) for tone in (tones, ground))
    light = (channels * lit).sum(axis=1) / (np.square(lit).sum() + 1)
    has_its_hue = _distances(channels, light[:, None] * lit) < _SAME_IF_NOISY_LEVELS
    return np.asarray((light > _DEEPEST_SHADOW) & (light < 1) & has_its_hue)


def _distances(a: Array, b: Array) -> Array:
    return np.asarray(np.linalg.norm(a - b, axis=-1))
