"""A drawing as pixels, for video. Exact area coverage, with no SVG or PNG on the way."""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.coverage import cover
from inkreel.actors.lib.drawing.model import Drawing, Radial
from inkreel.actors.lib.drawing.polygons import Polygons, polygons_of
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.jit.instructions import clamp

FLATNESS_PX = 0.04
RAMP = 512  # colours worked out along a gradient
EVEN_BYTES = 0x00FF00FF
KEEP = -1  # as a background: what is on the canvas, which counts as opaque
FLAT = -1  # in place of a gradient's number


class Paints(NamedTuple):
    colors: Array  # by shape
    gradients: Array  # by shape: a number for the columns below
    is_radial: Array
    matrices: Array  # from a place on the canvas, as `affine.to_offsets` has it
    first_stops: Array  # gradient i has the stops first_stops[i]:first_stops[i + 1]
    offsets: Array  # by stop
    stop_colors: Array


def render(drawing: Drawing, size: tuple[int, int], background: int = 0) -> Array:
    """Height × width × RGBA with straight alpha, over a `background` of 0xRRGGBBAA."""
    return _painted(drawing, np.empty(size[::-1], np.uint32), background)


def render_over(pixels: Array, drawing: Drawing) -> Array:
    """A copy of rendered `pixels` with opaque shapes painted over it."""
    return _painted(drawing, pixels.copy().view(np.uint32)[..., 0], KEEP)


def _painted(drawing: Drawing, canvas: Array, background: int) -> Array:
    height, width = canvas.shape
    table = ShapeTable.of(drawing.shapes)
    zoom = (width / (drawing.width * drawing.scale), height / (drawing.height * drawing.scale))
    polygons = polygons_of(table, FLATNESS_PX / max(zoom))
    for axis in range(2):
        polygons.points[:, axis] *= zoom[axis]
    if drawing.crisp:
        np.rint(polygons.points, out=polygons.points)
    cells = np.zeros((height, width + 2), np.float32)
    reach = np.tile(np.array([width + 2, 0], np.int64), (height, 1))
    _paint_all(polygons, _paints(table, zoom), background, cells, reach, np.empty(RAMP, np.uint32), canvas)
    return canvas.view(np.uint8).reshape(height, width, 4)


def _paints(table: ShapeTable, zoom: tuple[float, float]) -> Paints:
    gradients, numbers = table.gradients.values(), np.full(len(table), FLAT, np.int64)
    numbers[list(table.gradients)] = range(len(gradients))
    to_groups = [affine.inverse(affine.placement(run.groups)) / (*zoom, 1) for run in table.runs]
    runs = table.for_each_shape(range(len(table.runs)), int)
    matrices = [affine.to_offsets(gradient) @ to_groups[runs[shape]] for shape, gradient in table.gradients.items()]
    return Paints(
        colors=table.colors,
        gradients=numbers,
        is_radial=np.array([isinstance(gradient, Radial) for gradient in gradients], bool),
        matrices=np.array(matrices, np.float64).reshape(-1, 3, 3),
        first_stops=np.cumsum([0, *(len(gradient.stops) for gradient in gradients)]),
        offsets=np.array([stop.offset for gradient in gradients for stop in gradient.stops], np.float64),
        stop_colors=np.array([stop.color for gradient in gradients for stop in gradient.stops], np.int64),
    )


@kernel
def _paint_all(
    polygons: Polygons, paints: Paints, background: int, cells: Array, reach: Array, ramp: Array, canvas: Array
) -> None:
    height, width = canvas.shape
    ground = _mixed(background, background, 0.0)
    for y in range(0 if background == KEEP else height):
        for x in range(width):
            canvas[y, x] = ground
    for shape in range(len(paints.colors)):
        starts = polygons.starts[polygons.first[shape] : polygons.first[shape + 1] + 1]
        top, bottom = cover(polygons.points, starts, cells, reach)
        gradient = paints.gradients[shape]
        if gradient == FLAT:
            ramp[0] = _mixed(int(paints.colors[shape]), 0, 0.0)
        else:
            _fill_ramp(paints, gradient, ramp)
        for y in range(top, bottom):
            _paint_row(paints, gradient, ramp, y + 0.5, cells[y], reach[y, 0], reach[y, 1], canvas[y])
            reach[y, 0], reach[y, 1] = width + 2, 0
    if background & 255 < 255:
        _straighten(canvas)


@inlined
def _paint_row(
    paints: Paints, gradient: int, ramp: Array, y: float, cells: Array, x: int, end: int, row: Array
) -> None:
    """Paints runs of equal coverage, and leaves `cells` cleared."""
    total = 0.0
    while x < end:
        total += cells[x]
        cells[x], start, x = 0, x, x + 1
        while x < end and cells[x] == 0:
            x += 1
        share = int(min(1.0, abs(total)) * 255 + 0.5)
        run = row[start:x]
        if share and gradient != FLAT:
            _paint_gradient(paints.matrices[gradient], paints.is_radial[gradient], ramp, start + 0.5, y, share, run)
        elif share == 255 and ramp[0] >> 24 == 255:
            color = ramp[0]
            for at in range(len(run)):
                run[at] = color
        elif share:
            color = ramp[0]
            for at in range(len(run)):
                run[at] = _over(color, share, run[at])


@inlined
def _paint_gradient(matrix: Array, is_radial: bool, ramp: Array, x: float, y: float, share: int, run: Array) -> None:
    u, v = matrix[0, 0] * x + matrix[0, 1] * y + matrix[0, 2], matrix[1, 0] * x + matrix[1, 1] * y + matrix[1, 2]
    step_u, step_v = matrix[0, 0], matrix[1, 0]
    for at in range(len(run)):
        offset = math.sqrt((u + at * step_u) ** 2 + (v + at * step_v) ** 2) if is_radial else u + at * step_u
        run[at] = _over(ramp[int(clamp(offset, 0.0, 1.0) * (RAMP - 1) + 0.5)], share, run[at])


@helper
def _fill_ramp(paints: Paints, gradient: int, ramp: Array) -> None:
    offsets, colors = paints.offsets, paints.stop_colors
    stop, last = paints.first_stops[gradient], paints.first_stops[gradient + 1] - 1
    for index in range(RAMP):
        along = index / (RAMP - 1)
        while stop + 1 < last and offsets[stop + 1] <= along:
            stop += 1
        share = (along - offsets[stop]) / max(1e-9, offsets[stop + 1] - offsets[stop])
        ramp[index] = _mixed(colors[stop], colors[stop + 1], clamp(share, 0.0, 1.0))


@helper
def _mixed(a: int, b: int, share: float) -> int:
    """From two of 0xRRGGBBAA to one canvas pixel: premultiplied, with red in the lowest byte."""
    alpha = (a & 255) + ((b & 255) - (a & 255)) * share
    pixel = int(alpha + 0.5) << 24
    for channel in range(3):
        low, high = a >> 24 - 8 * channel & 255, b >> 24 - 8 * channel & 255
        pixel |= int((low + (high - low) * share) * alpha / 255 + 0.5) << 8 * channel
    return pixel


@inlined
def _over(color: int, share: int, under: int) -> int:
    color = _faded(color, share)
    return color + _faded(under, 255 - (color >> 24))


@inlined
def _faded(pixel: int, share: int) -> int:
    """Each byte times share / 255, rounded; two bytes at a time."""
    even = (pixel & EVEN_BYTES) * share + 0x00800080
    odd = (pixel >> 8 & EVEN_BYTES) * share + 0x00800080
    return (even + (even >> 8 & EVEN_BYTES)) >> 8 & EVEN_BYTES | (odd + (odd >> 8 & EVEN_BYTES)) & EVEN_BYTES << 8


@helper
def _straighten(canvas: Array) -> None:
    for y in range(canvas.shape[0]):
        for x in range(canvas.shape[1]):
            pixel = np.int64(canvas[y, x])
            alpha = pixel >> 24
            if 0 < alpha < 255:
                straight = alpha << 24
                for shift in range(0, 24, 8):
                    straight |= min(255, int(((pixel >> shift & 255) * 255 + alpha // 2) // alpha)) << shift
                canvas[y, x] = straight
