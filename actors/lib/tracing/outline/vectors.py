"""Plane geometry for kernels. Places and directions are pairs of floats, in pixels, with y pointing down."""

import math

from inkreel.actors.lib.jit.compiled import inlined

Point = tuple[float, float]
Vector = tuple[float, float]

ZERO = (0.0, 0.0)


@inlined
def between(start: Point, end: Point) -> Vector:
    return end[0] - start[0], end[1] - start[1]


@inlined
def moved(place: Point, direction: Vector, times: float) -> Point:
    return place[0] + direction[0] * times, place[1] + direction[1] * times


@inlined
def inner(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1]


@inlined
def cross(a: Vector, b: Vector) -> float:
    """Positive when `b` turns right from `a`. For unit vectors it is the sine of the turn."""
    return a[0] * b[1] - a[1] * b[0]


@inlined
def to_right(direction: Vector) -> Vector:
    """A quarter turn. Along a loop, this points into the region."""
    return -direction[1], direction[0]


@inlined
def to_left(direction: Vector) -> Vector:
    return direction[1], -direction[0]


@inlined
def norm(vector: Vector) -> float:
    return math.sqrt(inner(vector, vector))


@inlined
def distance(a: Point, b: Point) -> float:
    return norm(between(a, b))


@inlined
def unit(vector: Vector) -> Vector:
    """The direction of a vector. That of a zero vector is zero."""
    scale = 1 / (norm(vector) + 1e-12)
    return vector[0] * scale, vector[1] * scale


@inlined
def intersection(a: Point, direction_a: Vector, b: Point, direction_b: Vector) -> Point:
    """Where two lines that are not parallel cross."""
    return moved(a, direction_a, cross(between(a, b), direction_b) / cross(direction_a, direction_b))
