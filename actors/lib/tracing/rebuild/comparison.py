"""Renders the shapes as the picture was made, and reads from the difference where each stretch of outline belongs.

Moving an edge outwards changes a pixel by the contrast across the edge, times the area that the edge sweeps in it. The
difference, blurred once more, therefore gives each side of each polygon its least-squares step. Where edges lie close
together they share that step, as in the simultaneous algebraic reconstruction technique, so that none overshoots.
"""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.coverage import cover
from inkreel.actors.lib.jit.compiled import Array, f32, inlined, kernel, u64
from inkreel.actors.lib.tracing.rebuild.curves.segments import length, scaled
from inkreel.actors.lib.tracing.rebuild.picture.planes import blurred

_HIDING_COVER = 0.4  # of a pixel, from which a shape hides the edges beneath it
_LEAST_CONTRAST_LEVELS = 4.0
_MOST_STEP_PX = 0.6
_OVERLAP_PX = 0.7  # the least by which a shape should reach under the one that hides its edge
_RIM_PX = 0.06  # a side this near to the picture's rim, and along it, is where the picture cut the shape off
_RIM_CONTRAST_LEVELS = 400.0
_PURE_STRIDE = 8
_PURE_SHARE = 0.45  # of the way to the nearest other swatch; a pixel further off says little about its swatch


class Polygons(NamedTuple):
    vertices: Array  # complex
    loop_starts: Array  # with the end of the last
    layer_starts: Array  # counted in loops
    swatches: Array  # by layer


class Sides(NamedTuple):
    """One row for the side that starts at each vertex."""

    targets: Array  # where its middle should be
    lengths: Array
    contrasts: Array  # in levels; 0 where it is hidden
    urgent: Array  # whether it is hidden, but only just


class Rendering(NamedTuple):
    canvas: Array  # planes, without blur
    shown: Array
    sides: Sides  # where they are now
    changes: Array  # for each side, its shape's tone less that of what lies beneath


class Comparison(NamedTuple):
    sides: Sides
    predicted: Array
    difference: Array  # the picture less the prediction
    shown: Array  # the layer that mostly shows at each pixel, or -1


def compare(planes: Array, polygons: Polygons, tones: Array, background: int, blur_variance: float) -> Comparison:
    """`tones` are the swatches', with a column for each of the planes."""
    height, width = planes.shape[1:]
    canvas, shown, sides, changes = rendered(polygons, tones, background, height, width)
    predicted = blurred(canvas, blur_variance)
    difference, density = planes - predicted, np.zeros((1, height, width), np.float32)
    _spread_sides(polygons, shown, sides, density[0])
    spread = max(blur_variance, 0.0)
    _step_sides(polygons, blurred(difference, spread), blurred(density, 2 * spread)[0], changes, sides)
    _deepen_overlaps(polygons, shown, sides)
    return Comparison(sides, predicted, difference, shown)


def rendered(polygons: Polygons, tones: Array, background: int, height: int, width: int) -> Rendering:
    count = len(polygons.vertices)
    canvas, shown = np.empty((tones.shape[1], height, width), np.float32), np.full((height, width), -1, np.int32)
    canvas[:] = tones[background, :, None, None]
    cells, reach = np.zeros((height, width + 2), np.float32), np.tile(np.array([width + 2, 0]), (height, 1))
    sides = Sides(np.empty(count, np.complex128), np.empty(count), np.empty(count), np.zeros(count, np.bool_))
    changes = np.empty((count, len(canvas)))
    corners = polygons.vertices.view(np.float64).reshape(-1, 2)
    _render(polygons, corners, tones, cells, reach, canvas, shown, sides, changes)
    return Rendering(canvas, shown, sides, changes)


def misfit_px(comparison: Comparison) -> float:
    """How far all the visible edges would have to be off to leave as much difference."""
    sides = comparison.sides
    return math.sqrt(_sum_of_squares(comparison.difference.ravel()) / ((sides.contrasts**2 * sides.lengths).sum() + 1))


def blur_correction(comparison: Comparison) -> float:
    """The change of the blur's variance that best explains the difference: blur spreads as heat does."""
    return _blur_step(comparison.predicted, comparison.difference)


def tone_corrections(comparison: Comparison, polygons: Polygons, tones: Array, background: int) -> Array:
    """For each swatch, the mean difference where it shows most purely."""
    apart = np.square(tones[:, None] - tones).sum(axis=2)
    limits = _PURE_SHARE**2 * np.where(np.arange(len(tones)) == background, apart.max(axis=1), apart[background])
    sums, swatches = np.zeros((len(tones), 5)), np.append(polygons.swatches, background)
    _sum_differences(comparison.predicted, comparison.difference, comparison.shown, swatches, tones, limits, sums)
    corrections: Array = sums[:, : tones.shape[1]] / (sums[:, 4:] + 0.5)
    return corrections


@inlined
def _side_at(polygons: Polygons, loop: int, vertex: int) -> tuple[complex, complex]:
    """Its middle, and the vector along it."""
    start = polygons.vertices[vertex]
    end = polygons.vertices[vertex + 1 if vertex + 1 < polygons.loop_starts[loop + 1] else polygons.loop_starts[loop]]
    return scaled(start + end, 0.5), end - start


@inlined
def _pixel_at(place: complex, plane: Array) -> tuple[int, int]:
    return u64(min(max(place.imag, 0.0), plane.shape[0] - 1)), u64(min(max(place.real, 0.0), plane.shape[1] - 1))


@kernel
def _render(
    polygons: Polygons,
    corners: Array,
    tones: Array,
    cells: Array,
    reach: Array,
    canvas: Array,
    shown: Array,
    sides: Sides,
    changes: Array,
) -> None:
    """Paints the layers in order. Before each, notes for its sides how it differs from what it is about to cover."""
    width = canvas.shape[2]
    for layer, swatch in enumerate(polygons.swatches):
        first, last = polygons.layer_starts[layer], polygons.layer_starts[layer + 1]
        for loop in range(first, last):
            for vertex in range(polygons.loop_starts[loop], polygons.loop_starts[loop + 1]):
                middle, along = _side_at(polygons, loop, vertex)
                y, x = _pixel_at(middle, shown)
                contrast = 0.0
                for plane in range(len(canvas)):
                    changes[vertex, plane] = tones[swatch, plane] - canvas[plane, y, x]
                    contrast += changes[vertex, plane] ** 2
                sides.targets[vertex], sides.lengths[vertex] = middle, length(along)
                sides.contrasts[vertex] = math.sqrt(contrast)
        top, bottom = cover(corners, polygons.loop_starts[first : last + 1], cells, reach)
        for row in range(top, bottom):
            left, right = reach[row, 0], reach[row, 1]
            covers, running = cells[row, left : min(right, width)], f32(0)
            for x in range(len(covers)):
                running -= covers[x]
                covers[x] = min(max(running, f32(0)), f32(1))
            for plane in range(len(canvas)):
                line, tone = canvas[plane, row, left:], tones[swatch, plane]
                for x in range(len(covers)):
                    line[x] += covers[x] * (tone - line[x])
            owners = shown[row, left:]
            for x in range(len(covers)):
                owners[x] = layer if covers[x] > _HIDING_COVER else owners[x]
            for x in range(left, right):
                cells[row, x] = 0
            reach[row, 0], reach[row, 1] = width + 2, 0


@inlined
def _neighbourhood(place: complex, plane: Array) -> tuple[int, int, float, float]:
    """The upper left of the four pixels whose middles surround a place, and the place's offsets from that."""
    x = min(max(place.real - 0.5, 0.0), plane.shape[1] - 1.001)
    y = min(max(place.imag - 0.5, 0.0), plane.shape[0] - 1.001)
    return int(y), int(x), y - int(y), x - int(x)


@inlined
def _interpolated(plane: Array, y: int, x: int, down: float, across: float) -> float:
    upper = plane[u64(y), u64(x)] * (1 - across) + plane[u64(y), u64(x + 1)] * across
    value: float = upper + down * (
        plane[u64(y + 1), u64(x)] * (1 - across) + plane[u64(y + 1), u64(x + 1)] * across - upper
    )
    return value


@kernel
def _spread_sides(polygons: Polygons, shown: Array, sides: Sides, density: Array) -> None:
    """Marks the hidden sides, and sums at each pixel the contrast of the visible ones near it."""
    for layer in range(len(polygons.swatches)):
        starts = polygons.loop_starts
        for vertex in range(starts[polygons.layer_starts[layer]], starts[polygons.layer_starts[layer + 1]]):
            middle = sides.targets[vertex]
            if shown[_pixel_at(middle, shown)] > layer or sides.contrasts[vertex] < _LEAST_CONTRAST_LEVELS:
                sides.contrasts[vertex] = 0.0
            y, x, down, across = _neighbourhood(middle, density)
            amount = sides.contrasts[vertex] * sides.lengths[vertex]
            for dy, share in ((0, 1 - down), (1, down)):
                density[y + dy, x] += amount * share * (1 - across)
                density[y + dy, x + 1] += amount * share * across


@kernel
def _step_sides(polygons: Polygons, difference: Array, density: Array, changes: Array, sides: Sides) -> None:
    height, width = density.shape
    for loop in range(len(polygons.loop_starts) - 1):
        for vertex in range(polygons.loop_starts[loop], polygons.loop_starts[loop + 1]):
            middle, along = _side_at(polygons, loop, vertex)
            outward = scaled(complex(along.imag, -along.real), 1 / (sides.lengths[vertex] + 1e-12))
            step = 0.0
            if sides.contrasts[vertex]:
                y, x, down, across = _neighbourhood(middle, density)
                for plane in range(len(difference)):
                    step += changes[vertex, plane] * _interpolated(difference[plane], y, x, down, across)
                step /= sides.contrasts[vertex] * _interpolated(density, y, x, down, across) + 1e-9
            sides.targets[vertex] = middle + scaled(outward, min(max(step, -_MOST_STEP_PX), _MOST_STEP_PX))
            beyond = sides.targets[vertex] + scaled(outward, _RIM_PX)
            if not (0 < beyond.real < width and 0 < beyond.imag < height) and abs((outward * outward).imag) < 0.5:
                sides.targets[vertex] = complex(min(max(beyond.real, 0.0), width), min(max(beyond.imag, 0.0), height))
                sides.contrasts[vertex] = _RIM_CONTRAST_LEVELS


@kernel
def _deepen_overlaps(polygons: Polygons, shown: Array, sides: Sides) -> None:
    """A hidden side that is about to come out of hiding, or to open a seam, is led further under its cover."""
    for layer in range(len(polygons.swatches)):
        for loop in range(polygons.layer_starts[layer], polygons.layer_starts[layer + 1]):
            for vertex in range(polygons.loop_starts[loop], polygons.loop_starts[loop + 1]):
                if sides.contrasts[vertex]:
                    continue
                middle, along = _side_at(polygons, loop, vertex)
                outward = scaled(complex(along.imag, -along.real), _OVERLAP_PX / (sides.lengths[vertex] + 1e-12))
                is_shallow = shown[_pixel_at(middle - outward, shown)] <= layer
                is_deep = shown[_pixel_at(middle + outward, shown)] > layer
                if is_shallow and is_deep and shown[_pixel_at(middle + outward + outward, shown)] > layer:
                    sides.targets[vertex], sides.urgent[vertex] = middle + scaled(outward, 0.5), True
                elif is_shallow or not is_deep:
                    sides.urgent[vertex] = True


@kernel
def _sum_of_squares(values: Array) -> float:
    """In four running sums, which the processor can work on at once."""
    a = b = c = d = 0.0
    for at in range(0, len(values) - 3, 4):
        a, b = a + values[u64(at)] ** 2, b + values[u64(at + 1)] ** 2
        c, d = c + values[u64(at + 2)] ** 2, d + values[u64(at + 3)] ** 2
    return a + b + c + d


@kernel
def _blur_step(predicted: Array, difference: Array) -> float:
    along, strength = 0.0, 1.0
    for plane in range(0, len(predicted), 3):  # luma and alpha; chroma may have a blur of its own
        for y in range(1, predicted.shape[1] - 1):
            above, row, below = predicted[plane, y - 1], predicted[plane, y], predicted[plane, y + 1]
            for x in range(1, len(row) - 1):
                change = (above[u64(x)] + below[u64(x)] + row[u64(x - 1)] + row[u64(x + 1)]) / 2 - 2 * row[u64(x)]
                if abs(change) > 0.01:
                    along, strength = along + change * difference[plane, y, x], strength + change * change
    return along / strength


@kernel
def _sum_differences(
    predicted: Array, difference: Array, shown: Array, swatches: Array, tones: Array, limits: Array, sums: Array
) -> None:
    for y in range(shown.shape[0]):
        for x in range(shown.shape[1]):
            swatch, distance = swatches[shown[y, u64(x)]], 0.0
            # Pure pixels are many, and a sample of them is enough.
            is_pure = abs(predicted[0, y, u64(x)] - tones[swatch, 0]) < 0.1
            if is_pure and (x + 3 * y) % _PURE_STRIDE:
                continue
            for plane in range(len(predicted)):
                distance += (predicted[plane, y, x] - tones[swatch, plane]) ** 2
            if distance < limits[swatch]:
                weight = (1 - math.sqrt(distance / limits[swatch])) ** 3 * (_PURE_STRIDE if is_pure else 1)
                sums[swatch, 4] += weight
                for plane in range(len(predicted)):
                    sums[swatch, plane] += weight * difference[plane, y, x]
