"""Points and boxes in page units. The y axis points down, and angles are clockwise degrees."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from inkreel.schemas.limits import MAX_CANVAS_COORDINATE

Point = tuple[float, float]
Insets = tuple[float, float, float, float]  # left, top, right, bottom


class Box(NamedTuple):
    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, points: Iterable[Point]) -> "Box":
        xs, ys = zip(*points, strict=True)
        return cls(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))

    @property
    def right(self) -> float:
        return self.x + self.w

    @property
    def bottom(self) -> float:
        return self.y + self.h

    @property
    def center(self) -> Point:
        return self.x + self.w / 2, self.y + self.h / 2

    def at(self, across: float, down: float) -> Point:
        return self.x + across * self.w, self.y + down * self.h

    def holds(self, point: Point) -> bool:
        return self.x <= point[0] <= self.right and self.y <= point[1] <= self.bottom

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(self.x + dx, self.y + dy, self.w, self.h)

    def grown(self, by: float) -> "Box":
        return Box(self.x - by, self.y - by, self.w + 2 * by, self.h + 2 * by)

    def inset(self, left: float, top: float, right: float, bottom: float) -> "Box":
        return Box(self.x + left, self.y + top, self.w - left - right, self.h - top - bottom)

    def quarter_turned(self) -> "Box":
        return Box(self.x + (self.w - self.h) / 2, self.y + (self.h - self.w) / 2, self.h, self.w)

    def corners(self) -> list[Point]:
        return [(self.x, self.y), (self.right, self.y), (self.right, self.bottom), (self.x, self.bottom)]

    def turned(self, degrees: float, about: Point | None = None) -> "Box":
        """The upright box that holds this one after a rotation."""
        if not degrees:
            return self
        return Box.around(turn(corner, degrees, about or self.center) for corner in self.corners())


def turn(point: Point, degrees: float, about: Point) -> Point:
    if not degrees:
        return point
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    dx, dy = point[0] - about[0], point[1] - about[1]
    # Rounding keeps quarter turns exact, so that aligned points still compare equal.
    return round(about[0] + dx * cos - dy * sin, 6), round(about[1] + dx * sin + dy * cos, 6)


def heading(start: Point, end: Point) -> Point:
    """The unit vector from one point to another."""
    length = math.dist(start, end)
    return ((end[0] - start[0]) / length, (end[1] - start[1]) / length) if length else (1.0, 0.0)


def step(point: Point, direction: Point, forward: float, right: float = 0.0) -> Point:
    dx, dy = direction
    return point[0] + dx * forward - dy * right, point[1] + dy * forward + dx * right


def midpoint(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def clamp(value: float, low: float, high: float) -> float:
    return max(low, min(high, value))


def number(text: str | None, default: float = 0.0) -> float:
    """A finite number from a canvas, where "NaN", "null" and "12px" all occur."""
    if text is None:
        return default
    try:
        value = float(text.removesuffix("px"))
    except ValueError:
        return default
    if abs(value) <= MAX_CANVAS_COORDINATE:
        return value
    return math.copysign(MAX_CANVAS_COORDINATE, value) if math.isfinite(value) else default
