"""A ground and the glows over it as layers, and first guesses at them from samples of a picture.

A glow is an ellipse of one colour whose opacity depends only on how far out a place lies. A shadow is a dark glow.
Each layer is a vector of parameters, with the function that makes ramps of such vectors.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.paint.ramps import FLAT, LINEAR, MOST_STOPS, RADIAL, new_ramps
from inkreel.actors.lib.tracing.tones import ALPHA_WEIGHT

OPAQUE_TONE = 255 * ALPHA_WEIGHT
_MID_LEVEL = 127.5  # an opaque tone's channels lie within this of zero

_MOST_GROUND_STOPS = 6
_GROUND_STRIPS = 32  # a graded ground is first measured in so many
_GROUND_MISS_LEVELS = 2.0  # a strip that lies further from the ramp so far gets a stop

_PEAK_SHARE = 0.9  # samples with this share of the greatest strength give a glow's colour
_RINGS = np.arange(0.2, 8, 0.2)  # in which its opacity is first measured, in standard deviations of its core
_FAINTEST_SHARE = 0.02  # of its peak: where it is first taken to end
_NEAR_RADII = 1.4  # it is fitted to the samples this far out, so that it has room to grow
_WIDEST_HOLE = 0.9  # of its radius: its stops begin where it first shows, but no further out
_FREE_OPACITIES = 0.002, 0.99  # a first guess lies inside the limits, where the fit can still feel a slope
_HALF_STRETCH = 0.12  # how unlike two glows are at first, when they take the place of one
_STIFFNESS_LEVELS = 150.0  # weighs the third differences of its opacities, whose wiggles would show as rings

# A glow's parameters: a shift of its first ellipse along that one's axes, and a symmetric matrix that is added to the
# identity and applied to it; then its colour, and its opacity at each stop but the last.
_SHIFT, _STRETCH_U, _SHEAR, _STRETCH_V, _COLOR, _OPACITIES = slice(0, 2), 2, 3, 4, slice(5, 8), slice(8, None)


class Samples(NamedTuple):
    places: Array  # rows of x and y
    tones: Array

    def where(self, chosen: Array | slice) -> "Samples":
        return Samples(np.ascontiguousarray(self.places[chosen]), np.ascontiguousarray(self.tones[chosen]))


class Layer(NamedTuple):
    parameters: Array  # each of about the size of 1
    ramps_of: Callable[[Array], Array]  # gives a row of `ramps` for each row of parameters
    penalties: Array  # rows that are multiplied with the parameters, and should give zero


def flat_ground(tone: Array, adjustable: bool) -> Layer:
    def ramps_of(changes: Array) -> Array:
        tones = _opaque(tone[:3] + _MID_LEVEL * changes) if adjustable else np.tile(tone, (len(changes), 1))
        return new_ramps(FLAT, 0, 0, 0, tones[:, None])

    return Layer(np.zeros(3 * adjustable), ramps_of, np.zeros((0, 3 * adjustable)))


def graded_ground(samples: Samples, sizes: Array, direction: Array) -> Layer:
    """An opaque linear gradient. In each strip it follows the samples of the paint with the largest of `sizes`.

    Its parameters are a slight turn, the positions of the inner stops, and the colours of all.
    """
    way, middle = direction / math.hypot(*direction), samples.places.mean(axis=0)
    along = ((samples.places - middle) * way).sum(axis=1)
    start, length = along.min(), np.ptp(along) + 1
    positions = (along - start) / length
    strips, largest = (positions * _GROUND_STRIPS).astype(np.int64), np.zeros(_GROUND_STRIPS)
    np.maximum.at(largest, strips, sizes)
    weights = sizes == largest[strips]
    counts, *sums = (np.bincount(strips, weights * column) for column in (1.0, positions, *samples.tones.T[:3]))
    means = np.stack(sums, axis=1)[counts > 0] / counts[counts > 0, None]
    stops = means[_turning_points(means)]

    def ramps_of(parameters: Array) -> Array:
        turns, inner, colors = np.hsplit(parameters, [1, len(stops) - 1])
        ways = (way + turns * (-way[1], way[0])) / np.sqrt(1 + turns**2)
        zeros = np.zeros_like(turns)
        positions = np.hstack([zeros, np.sort(inner.clip(0, 1)), zeros + 1])
        tones = _opaque(_MID_LEVEL * colors.reshape(len(colors), -1, 3))
        return new_ramps(LINEAR, middle + start * ways, np.hstack([ways / length, zeros, zeros]), positions, tones)

    parameters = np.concatenate([[0], stops[1:-1, 0], stops[:, 1:].ravel() / _MID_LEVEL])
    return Layer(parameters, ramps_of, np.zeros((0, len(parameters))))


def _turning_points(curve: Array) -> list[int]:
    """The rows that Douglas-Peucker simplification keeps of a curve, whose rows are a position and a colour."""
    kept = [0, len(curve) - 1]
    while len(kept) < _MOST_GROUND_STOPS:
        misses = sum(np.square(np.interp(curve[:, 0], curve[kept, 0], level[kept]) - level) for level in curve.T[1:])
        if np.max(misses) < _GROUND_MISS_LEVELS**2:
            break
        kept = sorted([*kept, int(np.argmax(misses))])
    return kept


def guessed_glow(samples: Samples, residuals: Array, core: Array) -> tuple[Layer, Array]:
    """The glow whose strongest samples are `core`: their moments give its ellipse, and rings around that its stops.

    Also returns which samples lie in it or near it.
    """
    strengths = np.sqrt(np.square(residuals[core]).sum(axis=1))
    centre, axes = _ellipse_of(samples.places[core], strengths)
    distances = np.sqrt(np.square(((samples.places - centre)[:, None] * axes).sum(axis=2)).sum(axis=1))
    peak = np.flatnonzero(core)[strengths >= _PEAK_SHARE * strengths.max()]
    color = _glow_color(samples.tones[peak].mean(axis=0), residuals[peak].mean(axis=0))
    towards = _opaque(color) - (samples.tones - residuals)
    opacities = (towards * residuals).sum(axis=1) / (np.square(towards).sum(axis=1) + 1)

    # It ends with the first faint ring beyond its peak. Medians see past other glows nearby.
    order = np.argsort(distances, kind="stable")
    rings = [ring for ring in np.split(order, np.searchsorted(distances[order], _RINGS))[:-1] if len(ring)]
    radii, profile = np.array([(distances[ring].mean(), np.sort(opacities[ring])[len(ring) // 2]) for ring in rings]).T
    faint = radii[(profile < _FAINTEST_SHARE * opacities[peak].mean()) & (radii > radii[profile.argmax()])]
    radius = faint[0] if len(faint) else radii[-1]
    positions = np.linspace(min(distances.min() / radius, _WIDEST_HOLE), 1, MOST_STOPS)
    first = np.interp(positions[:-1], radii / radius, profile).clip(*_FREE_OPACITIES)
    return _glow(centre, axes / radius, positions, color, first), core | (distances < _NEAR_RADII * radius)


def _ellipse_of(places: Array, weights: Array) -> tuple[Array, Array]:
    """The places' centre, and the two axes along which their standard deviation is 1. The first is the long one."""
    centre = np.average(places, axis=0, weights=weights)
    offsets = places - centre
    (xx, xy), (_, yy) = np.average(offsets[:, :, None] * offsets[:, None], axis=0, weights=weights) + np.eye(2)
    turn, spread = math.atan2(2 * xy, xx - yy) / 2, math.hypot((xx - yy) / 2, xy)
    directions = np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])
    return centre, directions / np.sqrt((xx + yy) / 2 + np.array([[spread], [-spread]]))


def _glow_color(seen: Array, change: Array) -> Array:
    """Over one ground, a faint strong colour looks like a bold pale one. This is the strongest that fits."""
    if seen[3] < OPAQUE_TONE - 1:
        return np.asarray(seen[:3] * OPAQUE_TONE / max(seen[3], 1)).clip(-_MID_LEVEL, _MID_LEVEL)
    room = (_MID_LEVEL - np.sign(change[:3]) * seen[:3]) / (np.abs(change[:3]) + 1e-6)
    return np.asarray(seen[:3] + room.min() * change[:3])


def _glow(centre: Array, axes: Array, positions: Array, color: Array, opacities: Array) -> Layer:
    radii = axes / np.square(axes).sum(axis=1, keepdims=True)  # from the centre to the ends of the axes

    def ramps_of(parameters: Array) -> Array:
        origins = centre + (parameters[:, _SHIFT, None] * radii).sum(axis=1)
        stretches = np.eye(2) + parameters[:, [[_STRETCH_U, _SHEAR], [_SHEAR, _STRETCH_V]]]
        tones = np.zeros((len(parameters), MOST_STOPS, 4))
        tones[:, :-1] = _opaque(_MID_LEVEL * parameters[:, None, _COLOR]) * parameters[:, _OPACITIES, None].clip(0, 1)
        return new_ramps(RADIAL, origins, (stretches[..., None] * axes).sum(axis=2).reshape(-1, 4), positions, tones)

    parameters = np.concatenate([np.zeros(_COLOR.start), _FREE_OPACITIES[1] * color / _MID_LEVEL, opacities])
    # Two zeros follow the opacities, so that the glow flattens out as it ends.
    bends = np.diff(np.eye(len(parameters) + 2, len(parameters))[_OPACITIES], 3, axis=0)
    return Layer(parameters, ramps_of, _STIFFNESS_LEVELS * bends)


def halves_of(glow: Layer) -> list[Layer]:
    """A rounder glow and a slimmer one, which together look like it. A blurred ellipse grows rounder outwards."""
    halves = []
    for stretch in (_HALF_STRETCH, -_HALF_STRETCH):
        parameters = glow.parameters.copy()
        parameters[[_STRETCH_U, _STRETCH_V]] += stretch, -stretch
        parameters[_OPACITIES] = 1 - np.sqrt(1 - parameters[_OPACITIES].clip(*_FREE_OPACITIES))
        halves.append(glow._replace(parameters=parameters))
    return halves


def _opaque(channels: Array) -> Array:
    tones = np.full((*channels.shape[:-1], 4), OPAQUE_TONE)
    tones[..., :3] = channels.clip(-_MID_LEVEL, _MID_LEVEL)
    return tones
