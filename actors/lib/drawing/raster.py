"""A drawing as pixels, for video. Exact area coverage, with no SVG or PNG on the way."""

import math

import numpy as np

from inkreel.actors.lib.drawing.coverage import cover_fill, cover_stroke
from inkreel.actors.lib.drawing.curves import read_curves
from inkreel.actors.lib.drawing.model import Drawing, Linear, Shape
from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel

FLAT, LINEAR, RADIAL = 0, 1, 2
RAMP = 512  # colours worked out along a gradient
EVEN_BYTES = 0x00FF00FF
KEEP = -1  # as a background: what is on the canvas, which counts as opaque


def render(drawing: Drawing, size: tuple[int, int], background: int = 0) -> Array:
    """Height × width × RGBA with straight alpha, over a `background` of 0xRRGGBBAA."""
    return _painted(drawing, np.empty(size[::-1], np.uint32), background)


def render_over(pixels: Array, drawing: Drawing) -> Array:
    """A copy of rendered `pixels` with opaque shapes painted over it."""
    return _painted(drawing, pixels.copy().view(np.uint32)[..., 0], KEEP)


def _painted(drawing: Drawing, canvas: Array, background: int) -> Array:
    height, width = canvas.shape
    curves = read_curves(drawing.shapes)
    zoom = (width / (drawing.width * drawing.scale), height / (drawing.height * drawing.scale))
    cells = np.zeros((height, width + 2), np.float32)
    reach = np.tile(np.array([width + 2, 0], np.int64), (height, 1))
    styles, stops = _styles(tuple(drawing.shapes))
    points = np.rint(curves.points * zoom) if drawing.crisp else curves.points * zoom
    geometry = (points, curves.marks, curves.first, curves.bounds * (zoom * 2))
    _paint_all(*geometry, styles, stops, *zoom, background, cells, reach, np.empty(RAMP, np.uint32), canvas)
    return canvas.view(np.uint8).reshape(height, width, 4)


def _styles(shapes: tuple[Shape, ...]) -> tuple[Array, Array]:
    """For each shape: its stroke, its kind, its colour or its range of stops, and a gradient's origin and direction."""
    rows: list[tuple[float, ...]] = []
    stops: list[tuple[float, int]] = []
    for shape in shapes:
        paint = shape.paint
        if isinstance(paint, int):
            rows.append((shape.stroke_width, FLAT, paint, 0, 0, 0, 0, 0))
            continue
        span = (len(stops), len(stops) + len(paint.stops))
        stops += [(stop.offset, stop.color) for stop in paint.stops]
        if isinstance(paint, Linear):
            rows.append(
                (shape.stroke_width, LINEAR, *span, paint.x1, paint.y1, paint.x2 - paint.x1, paint.y2 - paint.y1)
            )
        else:
            rows.append((shape.stroke_width, RADIAL, *span, paint.cx, paint.cy, paint.r, 0))
    return np.array(rows, np.float64).reshape(-1, 8), np.array(stops, np.float64).reshape(-1, 2)


@kernel
def _paint_all(
    points: Array, marks: Array, first: Array, bounds: Array, styles: Array, stops: Array,
    zoom_x: float, zoom_y: float, background: int, cells: Array, reach: Array, ramp: Array, canvas: Array,
) -> None:  # fmt: skip
    height, width = canvas.shape
    ground = _mixed(background, background, 0.0)
    for y in range(0 if background == KEEP else height):
        for x in range(width):
            canvas[y, x] = ground
    for shape in range(len(styles)):
        style = styles[shape]
        if style[0]:
            cover_stroke(points, marks, first[shape], first[shape + 1], style[0] * (zoom_x + zoom_y) / 4, cells, reach)
        else:
            cover_fill(points, marks, first[shape], first[shape + 1], cells, reach)
        _fill_ramp(style, stops, ramp)
        for y in range(int(max(0, bounds[shape, 1] - 2)), int(min(height, bounds[shape, 3] + 3))):
            _paint_row(style, ramp, zoom_x, (y + 0.5) / zoom_y, cells[y], reach[y, 0], reach[y, 1], canvas[y])
            reach[y, 0], reach[y, 1] = width + 2, 0
    if background & 255 < 255:
        _straighten(canvas)


@inlined
def _paint_row(
    style: Array, ramp: Array, zoom_x: float, grid_y: float, cells: Array, x: int, end: int, row: Array
) -> None:
    """Paints runs of equal coverage, and leaves `cells` cleared."""
    is_stroke, total = style[0] != 0, 0.0
    while x < end:
        total = cells[x] if is_stroke else total + cells[x]
        cells[x], start, x = 0, x, x + 1
        while x < end and cells[x] == 0 and not (is_stroke and total):
            x += 1
        cover = int(min(1.0, abs(total)) * 255 + 0.5)
        run = row[start:x]
        if cover and style[1] != FLAT:
            for at in range(len(run)):
                run[at] = _over(ramp[_ramp_index(style, (start + at + 0.5) / zoom_x, grid_y)], cover, run[at])
        elif cover == 255 and ramp[0] >> 24 == 255:
            color = ramp[0]
            for at in range(len(run)):
                run[at] = color
        elif cover:
            color = ramp[0]
            for at in range(len(run)):
                run[at] = _over(color, cover, run[at])


@inlined
def _ramp_index(style: Array, x: float, y: float) -> int:
    x, y, dx, dy = x - style[4], y - style[5], style[6], style[7]
    if style[1] == RADIAL:
        along = math.sqrt(x * x + y * y) / dx
    else:
        along = (x * dx + y * dy) / (dx * dx + dy * dy) if dx or dy else 1.0
    return int(min(1.0, max(0.0, along)) * (RAMP - 1) + 0.5)


@helper
def _fill_ramp(style: Array, stops: Array, ramp: Array) -> None:
    if style[1] == FLAT:
        ramp[0] = _mixed(int(style[2]), 0, 0.0)
        return
    stop, last = int(style[2]), int(style[3]) - 1
    for index in range(RAMP):
        along = index / (RAMP - 1)
        while stop + 1 < last and stops[stop + 1, 0] <= along:
            stop += 1
        share = (along - stops[stop, 0]) / max(1e-9, stops[stop + 1, 0] - stops[stop, 0])
        ramp[index] = _mixed(int(stops[stop, 1]), int(stops[stop + 1, 1]), min(1.0, max(0.0, share)))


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
def _over(color: int, cover: int, under: int) -> int:
    color = _faded(color, cover)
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
