"""Fits circles, ellipses and rectangles, rounded or turned, to the visible targets of an outline."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel
from inkreel.actors.lib.tracing.rebuild.curves.banded import BAND, add_entry, solve
from inkreel.actors.lib.tracing.rebuild.curves.paths import moments_of, path_through
from inkreel.actors.lib.tracing.rebuild.curves.segments import Points, length, scaled, unit

_X, _Y, _HALF_WIDTH, _HALF_HEIGHT, _ANGLE, _RADIUS = range(6)
# What a simpler variant holds fixed.
_EQUAL_SIDES, _UPRIGHT, _SHARP, _ROUND_ENDS = 1, 2, 4, 8
_NUMBER_PRICE = 3.0  # above that of a path's numbers, since a circle is so much likelier than any one ellipse
_MOST_FIRST_MISS_SHARE = 0.25  # of the smaller half side; a first guess that misses by more is not refined
_MOST_ROUNDED_SHARE = 0.85
_STEPS = 8


class Primitive(NamedTuple):
    is_ellipse: bool
    centre: complex
    half_width: float
    half_height: float
    angle: float  # radians
    radius: float  # of a rectangle's corners

    def path(self) -> Array:
        """Clockwise, with nodes at the ends of its axes or sides."""
        half, radius = complex(self.half_width, self.half_height), self.radius
        turn = cmath.rect(1, self.angle)
        nodes = list[tuple[complex, complex | None]]()
        for way, corner in zip((1, 1j, -1, -1j), (half.conjugate(), half, -half.conjugate(), -half), strict=True):
            before, after = ((corner / way).real, -(corner / way).imag) if self.is_ellipse else (radius, radius)
            if radius or self.is_ellipse:
                nodes.append((self.centre + turn * (corner - way * before), self.centre + turn * corner))
            nodes.append((self.centre + turn * (corner + 1j * way * after), None))
        return path_through(nodes)


def best_primitive(points: Points, polygon: Array, budget: float) -> Primitive | None:
    """The one with the lowest error plus price, if that is within the budget. `polygon` is a guess at the whole."""
    best = None
    for is_ellipse, numbers in _first_guesses(points, polygon):
        held, error = 0, _fit(numbers, is_ellipse, 0, points, budget)
        if error > budget:
            continue
        price = error + _NUMBER_PRICE * (6 - is_ellipse)
        for constraint in (_EQUAL_SIDES, _UPRIGHT) if is_ellipse else (_SHARP, _UPRIGHT, _EQUAL_SIDES, _ROUND_ENDS):
            is_circle = is_ellipse and constraint == _EQUAL_SIDES
            if held & constraint or (held & _SHARP and constraint == _ROUND_ENDS):
                continue
            trial, tried = numbers.copy(), held | constraint | _UPRIGHT * is_circle
            trial_price = _fit(trial, is_ellipse, tried, points, price) + _NUMBER_PRICE * (
                6 - is_ellipse - tried.bit_count()
            )
            if trial_price < price:
                numbers, held, price = trial, tried, trial_price
        # With next to no straight side, a rounded rectangle is an ellipse that has fitted the noise.
        is_oval = max(numbers[_HALF_WIDTH], numbers[_HALF_HEIGHT]) * _MOST_ROUNDED_SHARE < numbers[_RADIUS]
        if price < budget and not is_oval:
            x, y, half_width, half_height, angle, radius = numbers.tolist()
            best, budget = Primitive(is_ellipse, complex(x, y), half_width, half_height, angle, radius), price
    return best


def block_of_pixels(border: Array) -> Primitive | None:
    """The rectangle, if a border runs exactly round whole pixels. The fit would round the corners of a tiny one."""
    if (2 * border[0].real) % 1 or (2 * border.view(np.float64) % 1).any():
        return None
    low, high = complex(border.real.min(), border.imag.min()), complex(border.real.max(), border.imag.max())
    half = (high - low) / 2
    is_on_box = np.isin(border.real, (low.real, high.real)) | np.isin(border.imag, (low.imag, high.imag))
    is_block = is_on_box.all() and len(border) == 4 * (half.real + half.imag)
    return Primitive(False, low + half, half.real, half.imag, 0.0, 0.0) if is_block else None


def _first_guesses(points: Points, polygon: Array) -> list[tuple[bool, Array]]:
    area, centre, spread, skew, perimeter = moments_of(polygon)
    major, minor = (math.sqrt(2 * max(spread + sign * abs(skew), 1e-6)) for sign in (1, -1))
    # Either figure has about the area and the perimeter that its second moments suggest.
    if abs(area) < 2.7 * major * minor or perimeter > 4 * (major + minor) + 2:
        return []
    sides = np.diff(points.places)
    angle = cmath.phase((np.square(np.square(sides / (np.abs(sides) + 1e-9))) * points.weights[1:]).sum()) / 4
    if abs(skew) > 0.8 * spread:  # a thin bar's ends say little
        angle = (cmath.phase(skew) / 2 + math.pi / 4) % (math.pi / 2) - math.pi / 4
    upright = (polygon - centre) * cmath.rect(1, -angle)
    low, high = complex(upright.real.min(), upright.imag.min()), complex(upright.real.max(), upright.imag.max())
    middle, half = centre + (low + high) / 2 * cmath.rect(1, angle), (high - low) / 2
    lacking = max(4 * half.real * half.imag - abs(area), 0.0)
    radius = min(math.sqrt(lacking / (4 - math.pi)) + 0.2, 0.9 * min(half.real, half.imag))
    return [
        (True, np.array([centre.real, centre.imag, major, minor, cmath.phase(skew) / 2, 0.0])),
        (False, np.array([middle.real, middle.imag, half.real, half.imag, angle, radius])),
    ]


def _fit(numbers: Array, is_ellipse: bool, held: int, points: Points, budget: float) -> float:
    return _gauss_newton(numbers, is_ellipse, held, *points, budget, np.empty((8, BAND)), np.empty(6, np.int64))


@kernel
def _gauss_newton(
    numbers: Array,
    is_ellipse: bool,
    held: int,
    places: Array,
    weights: Array,
    budget: float,
    work: Array,
    reaches: Array,
) -> float:
    vector, row, error = work[6], work[7], math.inf
    for step in range(_STEPS + 1):
        _constrain(numbers, held)
        for a in range(7):
            for b in range(6):
                work[a, b] = reaches[b] = 0
        turn, error, total = unit(numbers[_ANGLE]), 0.0, 0.0
        for index, weight in enumerate(weights):
            local = (places[index] - complex(numbers[_X], numbers[_Y])) * turn.conjugate()
            miss, normal = _ellipse_miss(numbers, local, row) if is_ellipse else _rectangle_miss(numbers, local, row)
            row[_X], row[_Y] = (normal * turn).real, (normal * turn).imag
            row[_ANGLE] = 0.0 if held & _UPRIGHT else (normal * local.conjugate()).imag
            if held & _ROUND_ENDS:
                row[_HALF_WIDTH if numbers[_HALF_WIDTH] < numbers[_HALF_HEIGHT] else _HALF_HEIGHT] += row[_RADIUS]
            if held & (_SHARP | _ROUND_ENDS):
                row[_RADIUS] = 0.0
            if held & _EQUAL_SIDES:
                row[_HALF_WIDTH], row[_HALF_HEIGHT] = row[_HALF_WIDTH] + row[_HALF_HEIGHT], 0.0
            error, total = error + weight * miss * miss, total + weight
            for a in range(6):
                vector[a] += weight * miss * row[a]
                for b in range(a + 1):
                    work[a, a - b] += weight * row[a] * row[b]
        smaller = min(numbers[_HALF_WIDTH], numbers[_HALF_HEIGHT])
        if step == _STEPS or error > total * (_MOST_FIRST_MISS_SHARE * smaller + 0.3) ** 2:
            break
        for a in range(6):
            add_entry(work, reaches, a, 0, 0.0)
            work[a, 0] += 1e-7 * total
        gain = solve(work, reaches, vector, 6)
        if gain < 0.05 or (step > 1 and error - 2 * gain > budget):
            break
        for a in range(6):
            numbers[a] += vector[a]
        if held & _EQUAL_SIDES:
            numbers[_HALF_HEIGHT] = numbers[_HALF_WIDTH]
    return error


@inlined
def _constrain(numbers: Array, held: int) -> None:
    if held & _EQUAL_SIDES:
        numbers[_HALF_WIDTH] = numbers[_HALF_HEIGHT] = (numbers[_HALF_WIDTH] + numbers[_HALF_HEIGHT]) / 2
    if held & _UPRIGHT:
        numbers[_ANGLE] = round(numbers[_ANGLE] / (math.pi / 2)) * (math.pi / 2)
    numbers[_HALF_WIDTH], numbers[_HALF_HEIGHT] = max(numbers[_HALF_WIDTH], 0.05), max(numbers[_HALF_HEIGHT], 0.05)
    smaller = min(numbers[_HALF_WIDTH], numbers[_HALF_HEIGHT])
    numbers[_RADIUS] = (
        0.0 if held & _SHARP else smaller if held & _ROUND_ENDS else min(max(numbers[_RADIUS], 0.0), smaller)
    )


@inlined
def _ellipse_miss(numbers: Array, local: complex, row: Array) -> tuple[float, complex]:
    """How far outside a place lies, to first order, and the normal there. Fills in the row for the figure's size."""
    x, y = local.real / numbers[_HALF_WIDTH], local.imag / numbers[_HALF_HEIGHT]
    size = math.sqrt(x * x + y * y) + 1e-9
    gradient = complex(x / numbers[_HALF_WIDTH], y / numbers[_HALF_HEIGHT])
    normal = scaled(gradient, 1 / (length(gradient) + 1e-12))
    row[_HALF_WIDTH], row[_HALF_HEIGHT], row[_RADIUS] = normal.real * x / size, normal.imag * y / size, 0.0
    return (size - 1) * size / (length(gradient) + 1e-12), normal


@inlined
def _rectangle_miss(numbers: Array, local: complex, row: Array) -> tuple[float, complex]:
    radius = numbers[_RADIUS]
    x, y = abs(local.real) - numbers[_HALF_WIDTH] + radius, abs(local.imag) - numbers[_HALF_HEIGHT] + radius
    if x > 0 and y > 0:
        distance = math.sqrt(x * x + y * y)
        across, down = x / distance, y / distance
    else:
        distance, across, down = (x, 1.0, 0.0) if x > y else (y, 0.0, 1.0)
    row[_HALF_WIDTH], row[_HALF_HEIGHT], row[_RADIUS] = across, down, 1 - across - down
    return distance - radius, complex(math.copysign(across, local.real), math.copysign(down, local.imag))
