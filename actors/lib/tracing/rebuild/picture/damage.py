"""Measures a picture's blur and noise from the profiles across its edges, and repairs JPEG's soft chroma."""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel
from inkreel.actors.lib.tracing.rebuild.picture.planes import blurred

LOSSY_CHROMA_WEIGHT = 0.45  # compression spoils chroma most, so it counts for less

_MOST_EDGES, _LEAST_EDGES, _SAMPLED_ROWS = 3000, 6, 160
_LEAST_STEP_LEVELS = 45.0  # a fainter edge's profile is mostly noise
_TAIL_SHARE = 0.06  # of the steepest rise; a gentler one is no longer part of the edge
_MOST_RIPPLE_SHARE = 0.2  # of the step; more is another edge
_PIXEL_VARIANCE = 0.19  # what anti-aliasing alone adds to a profile, as this estimate sees it
_LEAST_BLUR_VARIANCE = 0.2  # below this, the phase of a few long edges can feign a blur
_NOISE_QUANTILE = 0.7  # JPEG's ripples on white are clipped away half of the time
_CHROMA_WINDOW_VARIANCE, _CHROMA_DAMPING_LEVELS = 3.0, 10.0
_LOSSY_NOISE_LEVELS = 0.6
_LEAST_BLURRED_NOISE_LEVELS = 0.9  # blur hides the ripples of compression, but not its tints

_EDGE = np.dtype([("variance", np.float64), ("step", np.float64), ("ripple", np.float64)])


class Damage(NamedTuple):
    blur_variance: float  # in squared pixels, beyond anti-aliasing
    noise_levels: float  # of luma beside an edge

    @property
    def lossy(self) -> bool:
        return self.noise_levels > _LOSSY_NOISE_LEVELS


class SoftChroma(NamedTuple):
    planes: Array
    variance: float  # of its blur, beyond that of luma


def damage_of(planes: Array) -> Damage:
    edges = np.concatenate([_edges_of(planes[0]), _edges_of(planes[3])])
    if len(edges) < _LEAST_EDGES:
        return Damage(0.0, 0.0)
    variance = _median_variance(edges)
    # Under blur, the tails of nearby edges look like ripples too.
    noise = float(np.sort(edges["ripple"])[int(_NOISE_QUANTILE / (1 + 2 * max(variance, 0)) * len(edges))])
    if variance > _LEAST_BLUR_VARIANCE:
        return Damage(variance, max(noise, _LEAST_BLURRED_NOISE_LEVELS))
    return Damage(0.0, noise)


def sharpen_chroma(planes: Array, damage: Damage) -> SoftChroma:
    """Gives chroma the detail of luma, wherever the two go together, by a guided filter. Then weighs it down."""
    edges = np.concatenate([_edges_of(planes[1]), _edges_of(planes[2])])
    variance = _median_variance(edges) - damage.blur_variance if len(edges) >= _LEAST_EDGES else 1.5
    soft = SoftChroma(planes[1:3].copy(), max(variance, 0.0))
    planes[1:3] *= LOSSY_CHROMA_WEIGHT
    if variance < _LEAST_BLUR_VARIANCE:
        return soft
    guide, chroma = blurred(planes[:1], variance), planes[1:3]
    means = blurred(np.concatenate([guide, guide * guide, chroma, chroma * guide]), _CHROMA_WINDOW_VARIANCE + variance)
    spread = means[1] - means[0] * means[0] + _CHROMA_DAMPING_LEVELS**2
    chroma += (means[4:6] - means[2:4] * means[0]) / spread * (planes[0] - guide[0])
    return soft


def _edges_of(plane: Array) -> Array:
    edges = np.empty(_MOST_EDGES, _EDGE)
    return edges[: _measure_edges(plane, edges)]


def _median_variance(edges: Array) -> float:
    """Strong edges count most, because thin lines never reach their full step and seem sharper than they are."""
    order = np.argsort(edges["variance"], kind="stable")
    weights = np.cumsum(edges["step"][order] ** 4)
    return float(edges["variance"][order[np.searchsorted(weights, weights[-1] / 2)]])


@inlined
def _rise(row: Array, x: int) -> float:
    rise: float = row[x + 1] - row[x]
    return rise


@kernel
def _measure_edges(plane: Array, edges: Array) -> int:
    """Those that cross a sample of the rows steeply. The step's square over the rises' squares tells the blur."""
    height, width = plane.shape
    count = 0
    for y in range(1, height - 1, 1 + height // _SAMPLED_ROWS):
        row = plane[y]
        for x in range(4, width - 5):
            steepest = _rise(row, x)
            if abs(steepest) < 3 or abs(_rise(row, x - 1)) > abs(steepest) or abs(_rise(row, x + 1)) >= abs(steepest):
                continue
            low = high = x
            while low > 3 and _rise(row, low - 1) / steepest > _TAIL_SHARE:
                low -= 1
            while high < width - 5 and _rise(row, high + 1) / steepest > _TAIL_SHARE:
                high += 1
            step, squares, sideways = row[high + 1] - row[low], 0.0, 0.0
            for at in range(low, high + 2):
                squares += _rise(row, at) ** 2 * (at <= high)
                sideways += (plane[y + 1, at] - plane[y - 1, at]) / 2
            slope_squared = (sideways / step) ** 2
            if abs(step) < _LEAST_STEP_LEVELS or slope_squared > 0.6 or count == len(edges):
                continue
            edges[count].step = abs(step)
            edges[count].variance = (step * step / squares) ** 2 / (4 * math.pi * (1 + slope_squared)) - _PIXEL_VARIANCE
            # Another edge may be near on either side, so the calmer side counts.
            ripples = abs(_rise(row, low - 3) - _rise(row, low - 2)), abs(_rise(row, high + 3) - _rise(row, high + 2))
            calmer, rougher = min(ripples), max(ripples)
            is_alone = calmer > 0 and rougher < _MOST_RIPPLE_SHARE * abs(step)
            ripple = (calmer + rougher) / 2 if is_alone else calmer
            edges[count].ripple = ripple / 2 if ripple < _MOST_RIPPLE_SHARE * abs(step) else 0.0
            count += 1
    return count
