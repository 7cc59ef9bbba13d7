"""Makes nearly equal numbers equal: the directions of lines, the widths of stems, and where edges and centres lie.

Each number has a weight, which is the error that a change of one would add. Neighbouring values are pooled for as long
as that adds less than a number is worth.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.curves.segments import LINE
from inkreel.actors.lib.tracing.rebuild.forms.primitives import Primitive
from inkreel.actors.lib.tracing.rebuild.outline import Outline

_NUMBER_PRICE = 4.0  # above a path's, since the errors along a level edge are all alike and don't average out
_MOST_SHIFT_PX, _MOST_TURN = 0.2, 0.03  # however uncertain a number is, it moves no further
_LEAST_ALIGNED_PX = 2.0  # a shorter line is a detail, not an edge that a designer lined up
_ON_PIXEL_PX = 0.025
_MOST_STEM_EDGES = 60  # in one outline


class _Edge(NamedTuple):
    """A level or upright line."""

    outline: Outline
    segment: int
    start: complex
    end: complex
    weight: float


def pooled(values: Array, weights: Array, most_change: float) -> tuple[Array, Array]:
    """Each value's pool's mean, and whether it shares that pool."""
    means, is_shared = values.astype(np.float64), np.zeros(len(values), bool)
    pools = list[tuple[list[int], float, float]]()
    for index in np.argsort(values, kind="stable").tolist():
        members, mean, weight = [index], float(values[index]), float(weights[index]) + 1e-9
        while pools:
            others, other_mean, other_weight = pools[-1]
            total, spread = weight + other_weight, values[index] - values[others[0]]
            if (mean - other_mean) ** 2 * weight * other_weight / total > _NUMBER_PRICE or spread > most_change:
                break
            members, mean, weight = others + members, (mean * weight + other_mean * other_weight) / total, total
            pools.pop()
        pools.append((members, mean, weight))
    for members, mean, _ in pools:
        if len(members) > 1:
            means[members], is_shared[members] = mean, True
    return means, is_shared


def align_lines(outlines: list[Outline], size: complex) -> None:
    """Sets headings and pins, to which the paths must then be fitted again. `size` is the picture's."""
    slanted, level, upright = list[_Edge](), list[_Edge](), list[_Edge]()
    for outline in outlines:
        path, sums = outline.path, np.append(0, np.cumsum(outline.points.weights * outline.is_visible))
        starts, firsts, headings = path["start"].tolist(), path["first"].tolist(), path["heading"].tolist()
        for index in np.flatnonzero(path["kind"] == LINE).tolist():
            after = (index + 1) % len(path)
            weight = float(sums[firsts[after]] - sums[firsts[index]]) % (float(sums[-1]) + 1e-9)
            edge = _Edge(outline, index, starts[index], starts[after], weight)
            if _pin_to_rim(edge, size) or abs(edge.end - edge.start) < _LEAST_ALIGNED_PX or not weight:
                continue
            heading = headings[index]
            (slanted if math.isnan(heading) else level if abs(math.sin(heading)) < 0.5 else upright).append(edge)
    _make_parallel(slanted)
    _line_up(level, "pin_y")
    _line_up(_even_stems(upright), "pin_x")


def _pin_to_rim(edge: _Edge, size: complex) -> bool:
    for pin, ends, side in (
        ("pin_x", (edge.start.real, edge.end.real), size.real),
        ("pin_y", (edge.start.imag, edge.end.imag), size.imag),
    ):
        for rim in (0.0, side):
            if max(abs(ends[0] - rim), abs(ends[1] - rim)) < _MOST_SHIFT_PX:
                _pin(edge, pin, rim)
                return True
    return False


def _pin(edge: _Edge, pin: str, value: float) -> None:
    edge.outline.path[pin][[edge.segment, (edge.segment + 1) % len(edge.outline.path)]] = value


def _make_parallel(edges: list[_Edge]) -> None:
    angles = np.array([cmath.phase(edge.end - edge.start) for edge in edges])
    weights = np.array([edge.weight * abs(edge.end - edge.start) ** 2 / 12 for edge in edges])
    # Slants that mirror each other, as in an A or a V, are pooled too.
    folded = (angles + math.pi / 2) % math.pi - math.pi / 2
    means, is_shared = pooled(np.abs(folded), weights, _MOST_TURN)
    for index in np.flatnonzero(is_shared).tolist():
        heading = angles[index] - folded[index] + math.copysign(means[index], folded[index])
        edges[index].outline.path["heading"][edges[index].segment] = heading


def _line_up(edges: list[_Edge], pin: str) -> None:
    middles = np.array([(edge.start + edge.end) / 2 for edge in edges], np.complex128)
    values = middles.imag if pin == "pin_y" else middles.real
    means, is_shared = pooled(values, np.array([edge.weight for edge in edges]), _MOST_SHIFT_PX)
    snapped = _on_pixels(means)
    for index in np.flatnonzero(is_shared | (snapped != means)).tolist():
        _pin(edges[index], pin, snapped[index])


def _on_pixels(values: Array) -> Array:
    """Artwork for screens has its edges between pixels."""
    snapped: Array = np.where(np.abs(values - np.rint(values)) < _ON_PIXEL_PX, np.rint(values), values)
    return snapped


def _even_stems(edges: list[_Edge]) -> list[_Edge]:
    """Pins the two sides of stems that are about as wide as others. Returns the edges that are left."""
    by_outline, stems = dict[Outline, list[_Edge]](), list[tuple[_Edge, _Edge]]()
    for edge in edges:
        by_outline.setdefault(edge.outline, []).append(edge)
    for group in by_outline.values():
        rights = [edge for edge in group[:_MOST_STEM_EDGES] if edge.end.imag > edge.start.imag]
        for left in (edge for edge in group[:_MOST_STEM_EDGES] if edge.end.imag < edge.start.imag):
            facing = [
                right
                for right in rights
                if 0
                < right.start.real - left.start.real
                < min(left.start.imag, right.end.imag) - max(left.end.imag, right.start.imag)
            ]
            if facing:
                stems.append((left, min(facing, key=lambda right: right.start.real)))
                rights = [right for right in rights if right is not stems[-1][1]]
    widths = np.array([right.start.real - left.start.real for left, right in stems])
    means, is_shared = pooled(
        widths, np.array([1 / (1 / left.weight + 1 / right.weight) for left, right in stems]), _MOST_SHIFT_PX
    )
    pinned = set[int]()
    for index in np.flatnonzero(is_shared).tolist():
        left, right = stems[index]
        x = left.start.real - (means[index] - widths[index]) * right.weight / (left.weight + right.weight)
        _pin(left, "pin_x", x)
        _pin(right, "pin_x", x + means[index])
        pinned |= {id(left), id(right)}
    return [edge for edge in edges if id(edge) not in pinned]


def aligned_primitives(primitives: list[Primitive], weights: Array) -> list[Primitive]:
    """With equal sizes, corners and centres. `weights` are the sums over their visible targets."""
    numbers = np.array(
        [(one.centre.real, one.centre.imag, one.half_width, one.half_height, one.radius) for one in primitives]
    )
    numbers = numbers.reshape(-1, 5)
    x, y = (pooled(numbers[:, axis], weights / 2, _MOST_SHIFT_PX)[0] for axis in (0, 1))
    halves = pooled(numbers[:, 2:4].ravel(), np.repeat(weights / 2, 2), _MOST_SHIFT_PX)[0].reshape(-1, 2)
    radii = pooled(numbers[:, 4], weights / 200, _MOST_SHIFT_PX)[0]
    found = []
    for index, one in enumerate(primitives):
        half_width, half_height = halves[index].tolist()
        if one.half_width == one.half_height:
            half_height = half_width
        has_round_ends = one.radius == min(one.half_width, one.half_height)
        radius = min(half_width, half_height, math.inf if has_round_ends else radii[index] * (one.radius > 0))
        centre = complex(x[index], y[index])
        if not (one.is_ellipse or one.angle or radius):
            low, high = (_on_pixels(np.array([x[index], y[index]]) + sign * halves[index]) for sign in (-1, 1))
            centre, (half_width, half_height) = complex(*(low + high) / 2), ((high - low) / 2).tolist()
        found.append(Primitive(one.is_ellipse, centre, half_width, half_height, one.angle, radius))
    return found
