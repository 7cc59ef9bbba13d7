"""Measures strokes in the ink's cover, between pixels: their middles, their widths and their ends."""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.tracing.outline.points import X, Y, at
from inkreel.actors.lib.tracing.outline.vectors import Point, between, moved, unit
from inkreel.actors.lib.tracing.presets.strokes.skeleton import Chains

RADIUS = 2  # column of a sample, after its X and Y
_STEP_PX = 0.5  # along a ray
_GROWTH_SHARE = 0.08  # a large disc grows by this share in each step, or wide strokes would take quadratic time
_FULL_COVER = 0.85  # more counts as whole, so that the texture inside a stroke doesn't narrow it
_RISE_COVER, _MOST_FADING_STEPS = 0.02, 4  # a fading ray ends where cover rises again, or after so many steps
_RAY_RADII, _RAY_PX = 3, 4  # the length of a ray across a stroke
_DISC_RATIO, _DISC_PX = 1.04, 0.5  # how much wider than the largest disc a stroke may measure
_RAYS = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(16) * math.pi / 8])


def samples_of(cover: Array, chains: Chains) -> Array:
    """For each pixel of the chains, the middle of the stroke there and half its width."""
    samples = np.empty((len(chains.pixels), 3))
    _centre(cover, chains.pixels + 0.5, chains.firsts, _RAYS, samples)
    return samples


@inlined
def _cover_at(cover: Array, place: Point) -> float:
    """Interpolated bilinearly, from 0 to 1."""
    left, top = math.floor(place[0] - 0.5), math.floor(place[1] - 0.5)
    total = 0.0
    for y in range(max(top, 0), min(top + 2, cover.shape[0])):
        for x in range(max(left, 0), min(left + 2, cover.shape[1])):
            total += cover[y, x] * (1 - abs(place[0] - 0.5 - x)) * (1 - abs(place[1] - 0.5 - y))
    return total / 255


@helper
def _reach(cover: Array, place: Point, way: Point, limit: float) -> float:
    """The amount of ink along a ray, until it has faded or another stroke begins."""
    total, before, fading = 0.0, 1.0, 0
    for step in range(int(limit / _STEP_PX) + 1):
        here = _cover_at(cover, moved(place, way, (step + 0.5) * _STEP_PX))
        if fading and step > 1 and (here > before + _RISE_COVER or fading > _MOST_FADING_STEPS):
            break
        total, before, fading = total + _STEP_PX * (1.0 if here > _FULL_COVER else here), here, fading + (here < 0.5)
    return total


@kernel
def reach(cover: Array, x: float, y: float, way_x: float, way_y: float, limit: float) -> float:
    """The amount of ink along a ray, for callers in Python."""
    return _reach(cover, (x, y), (way_x, way_y), limit)


@helper
def _clearance(cover: Array, place: Point, rays: Array) -> float:
    """The radius of the largest disc of ink around a place."""
    radius = 0.0
    while True:
        radius += max(_STEP_PX, _GROWTH_SHARE * radius)
        for ray in range(len(rays)):
            if _cover_at(cover, moved(place, at(rays, ray), radius)) < 0.5:
                return radius


@kernel
def _centre(cover: Array, places: Array, firsts: Array, rays: Array, samples: Array) -> None:
    for chain in range(len(firsts) - 1):
        first, last = firsts[chain], firsts[chain + 1] - 1
        for i in range(first, last + 1):
            place = at(places, i)
            radius = _clearance(cover, place, rays)
            span = 3 + int(radius)
            along = between(at(places, max(i - span, first)), at(places, min(i + span, last)))
            across = unit((-along[1], along[0]) if along != (0.0, 0.0) else (1.0, 0.0))
            right = _reach(cover, place, across, _RAY_RADII * radius + _RAY_PX)
            left = _reach(cover, place, (-across[0], -across[1]), _RAY_RADII * radius + _RAY_PX)
            middle, half = moved(place, across, (right - left) / 2), max((right + left) / 2, 0.1)
            # At a junction or a corner one ray runs off along another stroke, and no disc that wide would fit.
            if half < radius + 1 or half < _DISC_RATIO * _clearance(cover, middle, rays) + _DISC_PX:
                place, radius = middle, half
            samples[i, X], samples[i, Y], samples[i, RADIUS] = place[0], place[1], radius
