"""Clears the background.

Segmentation lose their paint but keep their tone. Edges are therefore still placed by the blend of subject and
background in each pixel, and none of that blend is left as a halo.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.paint.halo import peeled, without_fringes
from inkreel.actors.lib.tracing.paint.palette import nearest
from inkreel.actors.lib.tracing.segment.graph import LENGTH, borders_of
from inkreel.actors.lib.tracing.segment.runs import Runs, label_map, rim_lengths
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation, split_connected
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT, tones_of

# Distances between tones
_SAME, _SAME_IF_NOISY = 8.0, 20.0
_WIDEST_BAND = 36.0  # between neighbouring bands of one smooth background
_WIDEST_DRIFT, _RIPPLE = 60.0, 11.0
_STEEPEST_SLOPE = 45.0

_DEEPEST_SHADOW = 0.25  # of the light
_CANDIDATES, _SAMPLED_RUNS = 64, 200_000
_SHORTEST_SEAM = 4  # pixels; a background must not leak into the subject through less
_LARGEST_RIPPLE = 200  # pixels


def without_background(parts: Segmentation, pixels: Array, enclosed: bool, noisy: bool, check: Check) -> Segmentation:
    """`pixels` are premultiplied. A picture whose border is mostly clear already is left as it is."""
    parts = split_connected(parts)
    same = _SAME_IF_NOISY if noisy else _SAME
    framed = rim_lengths(parts.runs, len(parts.areas))
    ground = _commonest(parts.tones, framed)
    if not parts.colors[ground]:
        return parts
    away = _distances(parts.tones, parts.tones[ground])
    first, second, length = borders_of(parts.runs, np.zeros((len(away), 6), np.float32))[1:, : LENGTH + 1].T
    check()
    steps = _steps(pixels, parts.runs, first, second)
    check()
    graded = (parts.ramp_rows[first] > 0) | (parts.ramp_rows[second] > 0)
    apart = _distances(parts.tones[first], parts.tones[second])
    shadow = _is_shadow(parts.tones, parts.tones[ground])
    soft = (
        (steps < same)
        & (length >= _SHORTEST_SEAM)
        & (graded | (apart < _WIDEST_BAND) | (shadow[first] & shadow[second]))
    )
    links = np.stack([first, second])[:, soft | ((away[first] < same) & (away[second] < same))]
    seeds = (away < same) & ((framed > 0) | enclosed)
    # A soft change leads anywhere in the end, so the background keeps to the tones that it has along the frame.
    rim = _reached(seeds, links) & (framed > 0)
    away = np.sqrt(nearest(parts.tones, parts.tones[_longest(framed * rim)])[1])
    near = (away < _WIDEST_DRIFT) | rim | shadow
    cleared = _reached(seeds, links[:, near[links].all(axis=0)])
    slight = (parts.areas < _LARGEST_RIPPLE) | (noisy & (away < _WIDEST_BAND))
    cleared |= _ripples(cleared, slight, first, second, length * (steps - same - _RIPPLE))
    parts = parts._replace(colors=np.where(cleared, 0, parts.colors), ramp_rows=np.where(cleared, 0, parts.ramp_rows))
    parts = without_fringes(parts, cleared, away, first, second, length)
    check()
    return peeled(parts, pixels, parts.tones[ground]) if noisy else parts


def _commonest(tones: Array, framed: Array) -> int:
    """The part with the most of the frame, among the family of tones that has the most of it."""
    candidates = _longest(framed)
    alike = _distances(tones[candidates, None], tones[candidates]) < _WIDEST_BAND
    return int(candidates[alike[(alike @ framed[candidates]).argmax()].argmax()])


def _longest(lengths: Array) -> Array:
    return np.argsort(-lengths, kind="stable")[: min(_CANDIDATES, np.count_nonzero(lengths))]


def _reached(seeds: Array, links: Array) -> Array:
    sets = connected_components(coo_array((np.ones(links.shape[1]), tuple(links)), (len(seeds),) * 2), False)[1]
    return np.isin(sets, sets[seeds])


def _ripples(cleared: Array, slight: Array, first: Array, second: Array, edginess: Array) -> Array:
    """The `slight` parts that have no real edge against the background, as JPEG leaves them."""
    facing = cleared[first] != cleared[second]
    sums = np.bincount(np.where(cleared[first], second, first)[facing], edginess[facing], len(slight))
    return np.asarray((sums < 0) & slight)


def _is_shadow(tones: Array, ground: Array) -> Array:
    """The ground's colour in less light."""
    channels, lit = (tone[..., :3] + tone[..., 3:] / (2 * ALPHA_WEIGHT) for tone in (tones, ground))
    light = channels @ lit / (lit @ lit + 1)
    return np.asarray(
        (light > _DEEPEST_SHADOW) & (light < 1) & (_distances(channels, light[:, None] * lit) < _SAME_IF_NOISY)
    )


def _distances(a: Array, b: Array | float) -> Array:
    return np.asarray(np.linalg.norm(a - b, axis=-1))


def _steps(pixels: Array, runs: Runs, first: Array, second: Array) -> Array:
    """How much the pixels really change across each border: little between the bands of a gradient or a shadow."""
    labels, keys = label_map(runs)[1:-1, 1:-1], first.astype(np.int64) << 32 | second
    order, sums, counts = np.argsort(keys), np.zeros((len(keys), 4)), np.zeros(len(keys))
    stride = len(runs.ends) // _SAMPLED_RUNS + 1
    for owners, values in ((labels[::stride], pixels[::stride]), (labels.T[::stride], pixels.T[::stride])):
        y, x = np.nonzero(owners[:, :-1] != owners[:, 1:])
        a, b = owners[y, x].astype(np.int64) - 1, owners[y, x + 1].astype(np.int64) - 1
        borders = order[np.searchsorted(keys[order], np.minimum(a, b) << 32 | np.maximum(a, b))]
        row = [tones_of(values[y, np.clip(x + offset, 0, values.shape[1] - 1)].byteswap()) for offset in range(-2, 4)]
        # The near pair sees a thin line, and the far pair an anti-aliased edge. With their signs, noise cancels.
        near, far = row[3] - row[2], 0.75 * (row[4] - row[1])
        change = np.where((_distances(near, 0) > _distances(far, 0))[:, None], near, far)
        kink = far - 1.125 * (row[1] - row[0] + row[5] - row[4])  # nothing on an even slope
        sloping = (_distances(change, 0) < _STEEPEST_SLOPE) & (_distances(kink, 0) < _distances(change, 0) / 2)
        change[sloping] = kink[sloping]
        sums += np.stack([np.bincount(borders, column * np.sign(b - a), len(keys)) for column in change.T], axis=1)
        counts += np.bincount(borders, minlength=len(keys))
    return np.where(counts, np.linalg.norm(sums, axis=1) / np.maximum(counts, 1), _STEEPEST_SLOPE)
