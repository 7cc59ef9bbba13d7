"""The model's transforms as 3 × 3 matrices, which act on columns of x, y and 1."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkreel.actors.lib.drawing.model import Gradient, Group, Linear, Transform

Matrix = NDArray[np.float64]

_FLATTEST = 1e-18  # a matrix that shrinks areas further than this has no usable inverse


def matrix_of(transform: Transform) -> Matrix:
    a, b, c, d, e, f = transform
    return np.array([[a, c, e], [b, d, f], [0, 0, 1]], np.float64)


def placement(groups: Iterable[Group]) -> Matrix:
    """From the coordinates inside the innermost group to the drawing's."""
    matrix = np.eye(3)
    for group in groups:
        if group.transform:
            matrix = matrix @ matrix_of(group.transform)
    return matrix


def frame(origin: tuple[float, float], degrees: float, across: float = 1, down: float = 1) -> Matrix:
    """Scales, then turns, then moves to `origin`."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return matrix_of((across * cos, across * sin, -down * sin, down * cos, *origin))


def applied(matrix: Matrix, places: ArrayLike) -> NDArray[np.float64]:
    """Written out, because a matrix product's last bits would depend on the processor."""
    places = np.asarray(places, np.float64)
    return np.asarray(places[..., :1] * matrix[:2, 0] + places[..., 1:] * matrix[:2, 1] + matrix[:2, 2])


def inverse(matrix: Matrix) -> Matrix:
    """A matrix that flattens the plane gives one that sends everything to the origin."""
    (a, c, e), (b, d, f) = matrix[:2].tolist()
    share = 1 / area if abs(area := a * d - b * c) > _FLATTEST else 0.0
    return matrix_of(
        (d * share, -b * share, -c * share, a * share, (c * f - d * e) * share, (b * e - a * f) * share),
    )


def turns_and_scales(matrix: Matrix) -> tuple[float, float, float, float]:
    """The singular value decomposition: degrees to turn first, the scales across and down, and degrees to turn last.

    The scale across is the larger. The one down is negative for a mirror image.
    """
    (a, c), (b, d) = matrix[:2, :2].tolist()
    turning, mirroring = complex(a + d, b - c) / 2, complex(a - d, b + c) / 2
    total, difference = (math.degrees(math.atan2(part.imag, part.real)) for part in (turning, mirroring))
    first = (total - difference) / 2 if mirroring else 0.0
    return first, abs(turning) + abs(mirroring), abs(turning) - abs(mirroring), total - first


def to_offsets(gradient: Gradient) -> Matrix:
    """Takes a place to where its offset in the gradient is x, if that is linear, or else its distance from zero."""
    if not isinstance(gradient, Linear):
        return inverse(frame((gradient.cx, gradient.cy), gradient.degrees, gradient.r, gradient.ry or gradient.r))
    dx, dy = gradient.x2 - gradient.x1, gradient.y2 - gradient.y1
    if not (squared := dx * dx + dy * dy):
        return matrix_of((0, 0, 0, 0, 1, 0))  # SVG paints it in its last colour
    return matrix_of((dx / squared, 0, dy / squared, 0, -(gradient.x1 * dx + gradient.y1 * dy) / squared, 0))


def offsets_at(gradient: Gradient, places: ArrayLike) -> NDArray[np.float64]:
    """How far along the gradient each place lies. Its stops run from 0 to 1."""
    x, y = applied(to_offsets(gradient), places).T
    return np.asarray(x if isinstance(gradient, Linear) else np.sqrt(x * x + y * y))
