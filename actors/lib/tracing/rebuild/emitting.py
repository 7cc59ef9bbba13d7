"""Writes figures as the shapes of a drawing, at the size of the picture that was given."""

import math

import numpy as np

from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Drawing, Geometry, Shape, in_group
from inkreel.actors.lib.drawing.pen import Pen
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.curves.segments import ARC, CUBIC, GAP, controls_of
from inkreel.actors.lib.tracing.rebuild.figures import Figure
from inkreel.actors.lib.tracing.rebuild.fitting import Fit
from inkreel.actors.lib.tracing.rebuild.forms.primitives import Primitive
from inkreel.actors.lib.tracing.rebuild.grouping import groups_of
from inkreel.actors.lib.tracing.rebuild.picture.planes import rgba_of

_GRIDS = (10, 20, 50, 100)
_GRID_UNITS_PER_PRECISION = 1.5  # rounding then misses by a fifth of the precision
_PURE_LEVELS_PER_NOISE_LEVEL = 1.5  # clipped noise keeps white and black from measuring as quite that
_LEAST_ARC_ANGLE = 0.02  # radians from the chord; a flatter arc's radius is too large to write
_LEVEL_SINE = 2e-3  # a line or handle this nearly level or upright was meant to be, and must not round otherwise


def drawing_of(
    fit: Fit, figures: list[Figure], colors: list[int], size: tuple[int, int], zoom: complex, has_background: bool
) -> Drawing:
    needed = _GRID_UNITS_PER_PRECISION / (fit.precision_px * zoom.real)
    grid = Grid(next((scale for scale in _GRIDS if scale >= needed), _GRIDS[-1]))
    kept = [index for index, layer in enumerate(fit.layers) if layer]
    shapes = [_shape(figures[index], colors[fit.swatches[index]], grid, zoom) for index in kept]
    grouped = []
    if has_background and colors[fit.background]:
        grouped.append(Shape(grid.rectangle((size[0] / 2, size[1] / 2), size), colors[fit.background]))
    polygons = [np.concatenate([outline.polygon for outline in layer]) for layer in fit.layers if layer]
    boxes = np.array([(one.real.min(), one.imag.min(), one.real.max(), one.imag.max()) for one in polygons])
    for name, members in groups_of(boxes):
        chosen = [shapes[member] for member in members]
        grouped += in_group(grid.group(name), chosen) if name else chosen
    return Drawing(*size, grid.scale, tuple(grouped))


def colors_of(fit: Fit) -> list[int]:
    """Of the swatches, as 0xRRGGBBAA. Each is opaque, or clear and then 0."""
    levels = rgba_of(np.pad(fit.tones.astype(np.float64), ((0, 0), (0, 4 - fit.tones.shape[1]))))
    straight, pure = levels[:, :3] * 255 / levels[:, 3:].clip(1), _PURE_LEVELS_PER_NOISE_LEVEL * fit.noise_levels
    straight[(straight > 255 - pure).all(axis=1)], straight[(straight < pure).all(axis=1)] = 255, 0
    colors = (np.rint(straight).clip(0, 255).astype(np.int64) << (24, 16, 8)).sum(axis=1) | 255
    return list(np.where(levels[:, 3] < 128, 0, colors).tolist())


def _shape(figure: Figure, color: int, grid: Grid, zoom: complex) -> Shape:
    mean_zoom, pen = (zoom.real + zoom.imag) / 2, figure.pen
    stroke = grid.stroke(pen.width * mean_zoom, pen.cap, pen.join) if pen else None
    if isinstance(figure.geometry, Primitive):
        return Shape(_primitive(figure.geometry, grid, zoom), color, stroke)
    drawn = grid.pen()
    for path in figure.geometry:
        _draw(path, drawn, zoom)
    return Shape(drawn.path(), color, stroke)


def _primitive(primitive: Primitive, grid: Grid, zoom: complex) -> Geometry:
    mean_zoom = (zoom.real + zoom.imag) / 2
    centre, degrees = (
        (primitive.centre.real * zoom.real, primitive.centre.imag * zoom.imag),
        math.degrees(primitive.angle),
    )
    halves = np.array([primitive.half_width, primitive.half_height]) * mean_zoom
    if primitive.is_ellipse:
        return grid.ellipse(centre, halves, degrees)
    return grid.rectangle(centre, 2 * halves, primitive.radius * mean_zoom, degrees)


def _draw(path: Array, pen: Pen, zoom: complex) -> None:
    controls = _levelled(path).view(np.float64).reshape(-1, 4, 2) * (zoom.real, zoom.imag)
    pen.move(controls[0, 0])
    for kind, angle, (start, *rest) in zip(
        path["kind"].tolist(), path["leave"].tolist(), controls.tolist(), strict=True
    ):
        if kind == GAP:
            return
        if kind == ARC and abs(angle) > _LEAST_ARC_ANGLE:
            pen.arc(rest[2], math.dist(start, rest[2]) / 2 / abs(math.sin(angle)), clockwise=angle < 0)
        elif kind in (ARC, CUBIC):
            pen.cubic(*rest)
        else:
            pen.line(rest[2])
    pen.close()


def _levelled(path: Array) -> Array:
    """The control points, with what the fit's springs held level or upright made exactly so."""
    path = path.copy()
    starts = path["start"]
    for index in np.flatnonzero(path["kind"] < ARC).tolist():
        after = (index + 1) % len(path)
        starts[after] = _in_line(complex(starts[after]), complex(starts[index])) if after else starts[after]
        starts[index] = starts[index] if after else _in_line(complex(starts[index]), complex(starts[after]))
    controls = controls_of(path)
    for handle, node in ((1, 0), (2, 3)):
        offsets = controls[:, handle] - controls[:, node]
        least = _LEVEL_SINE * np.abs(offsets)
        offsets.real[np.abs(offsets.real) < least], offsets.imag[np.abs(offsets.imag) < least] = 0, 0
        controls[:, handle] = controls[:, node] + offsets
    return controls


def _in_line(place: complex, anchor: complex) -> complex:
    offset, least = place - anchor, min(_LEVEL_SINE * abs(place - anchor), 0.01)
    return complex(
        anchor.real if abs(offset.real) < least else place.real, anchor.imag if abs(offset.imag) < least else place.imag
    )
