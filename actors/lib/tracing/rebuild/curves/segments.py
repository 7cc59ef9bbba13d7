"""A closed path as an array of records, one for each segment, and the geometry of one segment.

A segment runs from its own `start` to the next record's. Its shape is held relative to that chord, so a line, an arc
and a free cubic are one kind of curve with 0, 1 and 4 free numbers. An open path is closed by a segment of kind GAP.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.tracing.outline import vectors

LINE, ARC, CUBIC, GAP = 0, 1, 2, 3

SEGMENT = np.dtype(
    [
        ("start", np.complex128),
        ("leave", np.float64),  # radians from the chord to the tangent at the start
        ("arrive", np.float64),  # and at the end
        ("leave_handle", np.float64),  # a handle's length, as a share of the chord's
        ("arrive_handle", np.float64),
        ("heading", np.float64),  # the direction in which it must leave, or NaN
        ("pin_x", np.float64),  # where its start must lie, or NaN
        ("pin_y", np.float64),
        ("error", np.float64),  # the weighted squared misses of its points, as last measured
        ("first", np.int64),  # the first of its points
        ("kind", np.int32),
        ("smooth", np.bool_),  # whether it leaves in the direction in which the segment before it arrives
        ("settled", np.bool_),  # whether no edit here lowered the price
    ],
    align=True,
)
Segment = Any  # one record


class Points(NamedTuple):
    """Places on an outline, in order around it, with the shape on their right."""

    places: Array  # complex
    weights: Array  # a miss of one pixel at this point costs as much as so many numbers


@inlined
def pair_of(vector: complex) -> vectors.Vector:
    """Places are complex here, so that a product turns them. This is the form that the outliner's geometry takes."""
    return vector.real, vector.imag


@inlined
def squared(vector: complex) -> float:
    return dot(vector, vector)


@inlined
def length(vector: complex) -> float:
    return vectors.norm(pair_of(vector))


@inlined
def dot(a: complex, b: complex) -> float:
    return vectors.inner(pair_of(a), pair_of(b))


@inlined
def cross(a: complex, b: complex) -> float:
    return vectors.cross(pair_of(a), pair_of(b))


@inlined
def scaled(vector: complex, factor: float) -> complex:
    """Half the work of `*`, which first makes the factor complex."""
    return complex(vector.real * factor, vector.imag * factor)


@inlined
def unit(angle: float) -> complex:
    return complex(math.cos(angle), math.sin(angle))


@inlined
def angle_of(vector: complex) -> float:
    return math.atan2(vector.imag, vector.real)


@inlined
def wrapped(angle: float) -> float:
    """Into -π to π."""
    return angle - 2 * math.pi * math.floor(angle / (2 * math.pi) + 0.5)


@inlined
def around(index: int, count: int) -> int:
    """An index that is at most one lap out of range, brought into it."""
    return index - count if index >= count else index + count if index < 0 else index


@inlined
def circular_handle(angle: float) -> float:
    """The handle with which a cubic that leaves its chord at this angle follows a circle."""
    return 2 / (3 + 3 * math.cos(angle))


@inlined
def chord_of(path: Array, index: int) -> complex:
    chord: complex = path[around(index + 1, len(path))].start - path[index].start
    return chord


@helper
def leaving(path: Array, index: int) -> float:
    direction: float = angle_of(chord_of(path, index)) + path[index].leave
    return direction


@helper
def arriving(path: Array, index: int) -> float:
    direction: float = angle_of(chord_of(path, index)) + path[index].arrive
    return direction


# A cubic as a polynomial: its start, and the coefficients of t, t² and t³.
Polynomial = tuple[complex, complex, complex, complex]


@helper
def polynomial_of(path: Array, index: int) -> Polynomial:
    segment, chord = path[index], chord_of(path, index)
    if segment.kind == LINE or segment.kind == GAP:
        return segment.start, chord, 0j, 0j
    out = chord * scaled(unit(segment.leave), 3 * segment.leave_handle)
    back = chord * scaled(unit(segment.arrive), 3 * segment.arrive_handle)
    return segment.start, out, scaled(chord, 3.0) - out - out - back, out + back - chord - chord


@inlined
def place_at(curve: Polynomial, t: float) -> complex:
    return curve[0] + scaled(curve[1] + scaled(curve[2] + scaled(curve[3], t), t), t)


@inlined
def velocity_at(curve: Polynomial, t: float) -> complex:
    return curve[1] + scaled(curve[2] + scaled(curve[3], 1.5 * t), 2 * t)


@helper
def bend(path: Array, index: int, kind: int, leave: float, arrive: float) -> None:
    """Makes a segment of this kind that leaves and arrives as nearly in these directions as it can."""
    segment, chord = path[index], angle_of(chord_of(path, index))
    leave, arrive = wrapped(leave - chord), wrapped(arrive - chord)
    if kind in (LINE, GAP):
        leave = arrive = 0.0
    elif kind == ARC:
        leave, arrive = (leave - arrive) / 2, (arrive - leave) / 2
    segment.kind, segment.leave, segment.arrive = kind, leave, arrive
    # The end that turns more from the chord takes the shorter handle, as on a parabola.
    total = abs(leave) + abs(arrive) + 0.2
    handle = circular_handle(min(total - 0.2, 3.0) / 2)
    segment.leave_handle = handle * (0.5 + (abs(arrive) + 0.1) / total)
    segment.arrive_handle = handle * (0.5 + (abs(leave) + 0.1) / total)


@helper
def release(segment: Segment) -> None:
    """Frees a node of everything that holds it in place."""
    segment.heading = segment.pin_x = segment.pin_y = math.nan
    segment.settled = False


def flattened(path: Array, spacing_px: float) -> Array:
    """A polygon whose sides are about so long. Each segment's `first` becomes the index of its first side."""
    vertices = np.empty(_count_sides(path, spacing_px), np.complex128)
    _place_vertices(path, vertices)
    return vertices


@kernel
def _count_sides(path: Array, spacing_px: float) -> int:
    count = 0
    for index in range(len(path)):
        path[index].first = count
        if path[index].kind != GAP:
            curve = polynomial_of(path, index)
            speeds = length(velocity_at(curve, 0.2)) + length(velocity_at(curve, 0.8))
            count += max(math.ceil(speeds / 2 / spacing_px), 1 if path[index].kind == LINE else 3)
    return count


@kernel
def _place_vertices(path: Array, vertices: Array) -> None:
    for index in range(len(path)):
        first = path[index].first
        sides = (path[index + 1].first if index + 1 < len(path) else len(vertices)) - first
        curve = polynomial_of(path, index)
        for side in range(sides):
            vertices[first + side] = place_at(curve, side / sides)


def controls_of(path: Array) -> Array:
    """The four Bézier control points of each segment."""
    starts = path["start"]
    ends = np.roll(starts, -1)
    out = (ends - starts) * path["leave_handle"] * np.exp(1j * path["leave"])
    back = (ends - starts) * path["arrive_handle"] * np.exp(1j * path["arrive"])
    return np.stack([starts, starts + out, ends - back, ends], axis=1)
