"""Builds the model from coordinates in pixels, given as tuples or NumPy arrays.

>>> grid = Grid(100)
>>> drop = grid.pen().move((20, 4)).line((28, 20)).arc((12, 20), 9, large=True).close().path()
>>> ring = Shape(grid.circle((20, 24), 14), 0x204080FF, grid.stroke(1.5))
>>> drawing = Drawing(40, 40, grid.scale, tuple(in_group(grid.group("mark"), [Shape(drop, 0x3399FFFF), ring])))
"""

from collections.abc import Iterable
from dataclasses import dataclass

import msgspec
import numpy as np
from numpy.typing import ArrayLike

from inkreel.actors.lib.drawing.model import Cap, Ellipse, Group, Join, Linear, Radial, Rectangle, Stop, Stroke
from inkreel.actors.lib.drawing.pen import Pen

_DEGREE_DECIMALS, _FACTOR_DECIMALS, _WIDTH_DECIMALS = 3, 6, 1


@dataclass(frozen=True)
class Grid:
    scale: int  # units to a pixel

    def pen(self) -> Pen:
        return Pen(self.scale)

    def circle(self, centre: ArrayLike, radius: float) -> Ellipse:
        return self.ellipse(centre, (radius, radius))

    def ellipse(self, centre: ArrayLike, radii: ArrayLike, degrees: float = 0) -> Ellipse:
        rx, ry, degrees = _least_turned(*self._extents(radii), degrees)
        return Ellipse(*self._place(centre), rx, ry, degrees if rx != ry else 0.0)

    def rectangle(self, centre: ArrayLike, size: ArrayLike, corner_radius: float = 0, degrees: float = 0) -> Rectangle:
        width, height, degrees = _least_turned(*self._extents(size), degrees)
        corner = self._place(np.subtract(centre, (width / 2 / self.scale, height / 2 / self.scale)))
        return Rectangle(*corner, width, height, max(0, round(float(corner_radius) * self.scale)), degrees)

    def stroke(self, width: float, cap: Cap = "round", join: Join = "round") -> Stroke:
        return Stroke(max(10**-_WIDTH_DECIMALS, round(float(width) * self.scale, _WIDTH_DECIMALS)), cap, join)

    def linear(self, start: ArrayLike, end: ArrayLike, stops: Iterable[Stop]) -> Linear:
        return Linear(*self._place(start), *self._place(end), _plain(stops))

    def radial(self, centre: ArrayLike, radii: ArrayLike, stops: Iterable[Stop], degrees: float = 0) -> Radial:
        rx, ry, degrees = _least_turned(*self._extents(radii), degrees)
        circular = Radial(*self._place(centre), rx, _plain(stops))
        return circular if rx == ry else msgspec.structs.replace(circular, ry=ry, degrees=degrees)

    def group(self, name: str, matrix: ArrayLike | None = None) -> Group:
        """`name` is a word of letters, digits, - and _. The first two rows of `matrix` act on columns of x, y and 1."""
        (a, c, e), (b, d, f) = np.asarray(np.eye(3) if matrix is None else matrix, float)[:2].tolist()
        transform = [round(number, _FACTOR_DECIMALS) + 0.0 for number in (a, b, c, d)] + [*self._place((e, f))]
        return msgspec.convert([name, None if transform == [1, 0, 0, 1, 0, 0] else transform], Group)

    def _place(self, pixels: ArrayLike) -> tuple[int, int]:
        x, y = np.asarray(pixels, float).tolist()
        return round(x * self.scale), round(y * self.scale)

    def _extents(self, pixels: ArrayLike) -> tuple[int, int]:
        across, down = self._place(pixels)
        return max(1, across), max(1, down)


def _least_turned(across: int, down: int, degrees: float) -> tuple[int, int, float]:
    """The same figure, turned by at most 45 degrees. One that is upright or lies on its side is then not turned."""
    quarters = round(float(degrees) / 90)
    left_over = round(float(degrees) - 90 * quarters, _DEGREE_DECIMALS) + 0.0
    return (down, across, left_over) if quarters % 2 else (across, down, left_over)


def _plain(stops: Iterable[Stop]) -> tuple[Stop, ...]:
    """NumPy's scalars can't be stored."""
    return tuple(Stop(float(stop.offset), int(stop.color)) for stop in stops)
