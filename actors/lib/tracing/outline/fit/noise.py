"""Keeps a path from following the noise in its points."""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, inlined
from inkreel.actors.lib.jit.instructions import clamp
from inkreel.actors.lib.tracing.outline.points import DENSE, EDGE, ROLE, WEIGHT, X, Y, at, flags_of
from inkreel.actors.lib.tracing.outline.vectors import between, cross

_PER_CHORD_PX = 0.28  # one over the usual distance from a point to the fourth after it
_LEAST_SAMPLES = 32  # with fewer, a real wiggle would pass for noise
_WILDEST_WAVER_SQUARED_PX = 0.1  # a sample counts for no more, since it may be a corner
_MISS_PER_WAVER = 2.1  # about two standard deviations, so that few points fall outside

# Smoothing moves a point by this share towards each neighbour. It is whole for an edge that may be missed by 0.75 px,
# and fades to nothing for one that must be followed to a third of a pixel, whose detail is real.
_SMOOTHING, _SMOOTHING_AT_NO_WEIGHT, _SMOOTHING_LOST_PER_WEIGHT = 0.33, 1.8, 0.6


@inlined
def _bulge_px(points: Array, i: int) -> float:
    """How far a point lies to one side of the chord between the second points before and after it."""
    before, after = at(points, i - 2), at(points, i + 2)
    return cross(between(before, after), between(before, at(points, i))) * _PER_CHORD_PX


@helper
def allow_for_noise(points: Array) -> None:
    """Loosens the fit of an edge that wavers. A real curve bulges the same way from point to point; noise doesn't."""
    wavering, samples, dense_in_a_row = 0.0, 0, 0
    for i in range(len(points)):
        dense_in_a_row = dense_in_a_row + 1 if points[i, ROLE] == EDGE and flags_of(points, i) & DENSE else 0
        if dense_in_a_row > 6:  # the two bulges take seven points
            wavering += min(max(-_bulge_px(points, i - 4) * _bulge_px(points, i - 2), 0.0), _WILDEST_WAVER_SQUARED_PX)
            samples += 1
    if samples >= _LEAST_SAMPLES:
        most = 1 / (_MISS_PER_WAVER * math.sqrt(wavering / samples) + 1e-9)
        for i in range(len(points)):
            points[i, WEIGHT] = min(points[i, WEIGHT], most) if points[i, ROLE] == EDGE else points[i, WEIGHT]


@helper
def smooth_faint_edges(points: Array) -> None:
    """Evens out the noise and stairs of faint edges, and leaves corners and the points beside them alone."""
    before = at(points, 0)
    for i in range(1, len(points) - 1):
        here, after = at(points, i), at(points, i + 1)
        is_plain = (points[i - 1, ROLE] == EDGE) & (points[i, ROLE] == EDGE) & (points[i + 1, ROLE] == EDGE)
        faintness = clamp(_SMOOTHING_AT_NO_WEIGHT - _SMOOTHING_LOST_PER_WEIGHT * points[i, WEIGHT], 0.0, 1.0)
        share = _SMOOTHING * faintness * (is_plain & (flags_of(points, i) & DENSE != 0))
        points[i, X] += share * (before[0] + after[0] - 2 * here[0])
        points[i, Y] += share * (before[1] + after[1] - 2 * here[1])
        before = here
