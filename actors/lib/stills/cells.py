"""A drawing as draw.io's own cells: ellipses, rectangles and stencils, each with its `fillColor`."""

import math

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.canvas import encoding
from inkreel.actors.lib.canvas.cells import StyleMap, format_number, format_style
from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import CLOSES, OPENS, Curves, bounds_of, curves_of
from inkreel.actors.lib.drawing.model import Ellipse, Linear, Paint, Primitive, Shape
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.colors import color_at, hex_of
from inkreel.actors.lib.finishing.page import Page
from inkreel.actors.lib.jit.compiled import Array
from inkreel.schemas import limits
from inkreel.schemas.delivery import NativeCell, NativeCells

GRADIENT_NOTICE = (
    "draw.io's gradients have two colours and run along a side or from the middle, so the nearest were used."
)
_SAME_SCALE = 1e-4


def cells_of(page: Page) -> NativeCells:
    """Their boxes are shares of the page."""
    table = ShapeTable.of(page.drawing.shapes)
    if len(table) > limits.MAX_NATIVE_CELLS or len(table.paths.verbs) > limits.MAX_NATIVE_NODES:
        return NativeCells(
            refusal=f"The result has {len(table):,} shapes with {len(table.paths.verbs):,} nodes, and draw.io stays "
            f"quick with at most {limits.MAX_NATIVE_CELLS:,} shapes and {limits.MAX_NATIVE_NODES:,} nodes. "
            "Place it as a picture, or trace it with fewer `colors` or less `detail`."
        )
    cells = []
    for shape in map(_as_fill, table):
        placement = affine.placement(shape.groups)
        figure, box = _primitive(shape.geometry, placement) or _stencil(shape, placement, page.drawing.scale)
        if (box[2:] > 0).all():
            style = figure | _fill(shape.paint, box, placement) | {"strokeColor": "none", "html": "1"}
            cells.append(NativeCell(format_style(style), *(box / np.tile(page.size, 2)).tolist()))
    return NativeCells(tuple(cells))


def _as_fill(shape: Shape) -> Shape:
    """draw.io would keep a stroke's width when the group is resized."""
    if not shape.stroke:
        return shape
    from inkreel.actors.lib.finishing.booleans import united

    return replace(united([shape]), stroke=None)


def _primitive(figure: Path | Primitive, placement: affine.Matrix) -> tuple[StyleMap, Array] | None:
    """Its style, and its x, y, width and height before it is turned. None if draw.io has no such shape."""
    first, across, down, last = affine.turns_and_scales(placement)
    if isinstance(figure, Path) or not math.isclose(across, down, rel_tol=_SAME_SCALE):
        return None
    style: StyleMap
    if isinstance(figure, Ellipse):
        style, size = {"ellipse": None}, 2 * np.array([figure.rx, figure.ry])
    else:
        size = np.array([figure.width, figure.height])
        share = format_number(100 * figure.corner_radius / size.min())
        style = {"rounded": "1", "arcSize": share} if figure.radius else {"rounded": "0"}
    if degrees := round(figure.degrees + first + last, 3) % 360:
        style["rotation"] = format_number(degrees)
    return style, np.append(affine.applied(placement, figure.centre) - across * size / 2, across * size)


def _stencil(shape: Shape, placement: affine.Matrix, scale: int) -> tuple[StyleMap, Array]:
    bounds, curves = bounds_of([shape])[0], curves_of([shape])
    corner, size = bounds[:2], bounds[2:] - bounds[:2]
    width, height = map(format_number, size / scale)
    if shape.geometry == Path.box(*bounds.astype(int).tolist()):
        return {"rounded": "0"}, np.append(corner, size)
    path = _path(curves._replace(points=(affine.applied(placement, curves.points) - corner) / scale))
    xml = (
        f'<shape w="{width}" h="{height}" aspect="variable" strokewidth="inherit">'
        f"<background><path>{path}</path></background><foreground><fillstroke/></foreground></shape>"
    )
    return {"shape": f"stencil({encoding.deflate_page(encoding.quote(xml.encode()))})"}, np.append(corner, size)


def _path(curves: Curves) -> str:
    elements = []
    for (start, one, two, end), mark in zip(curves.points.round(3).tolist(), curves.marks.tolist(), strict=True):
        if mark & OPENS:
            elements.append('<move x="{}" y="{}"/>'.format(*start))
        if (start, two) == (one, end):
            elements.append('<line x="{}" y="{}"/>'.format(*end))
        else:
            elements.append('<curve x1="{}" y1="{}" x2="{}" y2="{}" x3="{}" y3="{}"/>'.format(*one, *two, *end))
        if mark & CLOSES:
            elements.append("<close/>")
    return "".join(elements)


def _fill(paint: Paint, box: Array, placement: affine.Matrix) -> StyleMap:
    """draw.io's gradient spans the cell, so its two colours are those that ours has at the ends of that span."""
    colors, direction = [color_at(paint, 0)], "radial"
    if not isinstance(paint, int):
        places = box[:2] + box[2:] * np.array([(0.5, 0.5), (0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1)])
        middle, left, right, top, bottom = affine.offsets_at(paint, affine.applied(affine.inverse(placement), places))
        ends = middle, (left + right + top + bottom) / 4
        if isinstance(paint, Linear) or middle > min(left, right, top, bottom):
            direction, ends = (
                ("east", (left, right)) if abs(right - left) > abs(bottom - top) else ("south", (top, bottom))
            )
        colors = [color_at(paint, offset) for offset in ends]
    style: StyleMap = {"fillColor": hex_of(colors[0])}
    if colors[1:]:
        style |= {"gradientColor": hex_of(colors[1]), "gradientDirection": direction}
    if (opacity := round(100 * sum(color & 255 for color in colors) / len(colors) / 255)) < 100:
        style["fillOpacity"] = str(opacity)
    return style
