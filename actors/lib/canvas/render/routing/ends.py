"""Where an edge meets a shape: at a fixed connection point, or wherever it crosses the outline."""

import math
from dataclasses import dataclass
from itertools import pairwise

from inkreel.actors.lib.canvas.render.geometry import Box, Point, clamp, turn
from inkreel.actors.lib.canvas.render.scene import Cell
from inkreel.actors.lib.canvas.render.shapes import polygons
from inkreel.actors.lib.canvas.render.style import Style

_POLYGONS = {
    "rhombusPerimeter": polygons.rhombus,
    "trianglePerimeter": polygons.triangle,
    "hexagonPerimeter": polygons.hexagon,
    "hexagonPerimeter2": polygons.hexagon,
    "parallelogramPerimeter": polygons.parallelogram,
    "trapezoidPerimeter": polygons.trapezoid,
    "stepPerimeter": polygons.step,
}


@dataclass(frozen=True, slots=True)
class End:
    cell: Cell | None
    fixed: Point | None  # None while the end is free to slide along the outline
    box: Box  # the shape, or the bare point of a loose end

    @property
    def point(self) -> Point:
        return self.fixed or self.box.center


def end_of(edge: Cell, index: int, origin: Point) -> End:
    cell, style = edge.terminals[index], edge.style
    if cell is None:
        x, y = edge.geometry.ends[index] or origin
        point = x + origin[0], y + origin[1]
        return End(None, point, Box(*point, 0, 0))
    prefix = ("exit", "entry")[index]
    if f"{prefix}X" in style and f"{prefix}Y" in style:
        return End(cell, _connection_point(cell, style, prefix), cell.box)
    return End(cell, None, cell.box)


def _connection_point(cell: Cell, edge: Style, prefix: str) -> Point:
    degrees = cell.style.direction_degrees if cell.style.flag("anchorPointDirection", True) else 0
    box = cell.box.grown(cell.style.number("perimeterSpacing"))
    upright = box.quarter_turned() if degrees % 180 else box
    x, y = upright.at(edge.number(f"{prefix}X"), edge.number(f"{prefix}Y"))
    point = turn((x + edge.number(f"{prefix}Dx"), y + edge.number(f"{prefix}Dy")), degrees, box.center)
    point = _mirrored(point, box, cell.style)
    if edge.flag(f"{prefix}Perimeter", True):
        point = _on_outline(box, cell.style, point, square=False)
    return turn(point, cell.rotation, box.center)


def meet(cell: Cell, toward: Point, square: bool, gap: float) -> Point:
    """The point of a cell's outline that faces `toward`. With `square`, level or plumb with it where possible."""
    box = cell.box.grown(gap + cell.style.number("perimeterSpacing"))
    if cell.is_edge:
        return box.center
    point = _on_outline(box, cell.style, turn(toward, -cell.rotation, box.center), square and not cell.rotation)
    return turn(point, cell.rotation, box.center)


def _mirrored(point: Point, box: Box, style: Style) -> Point:
    (x, y), (cx, cy) = point, box.center
    return 2 * cx - x if style.flag("flipH") else x, 2 * cy - y if style.flag("flipV") else y


def _on_outline(box: Box, style: Style, toward: Point, square: bool) -> Point:
    kind = style.get("perimeter", "")
    (cx, cy), (x, y) = box.center, toward
    if kind == "centerPerimeter" or box.w <= 0 or box.h <= 0:
        return cx, cy
    if kind == "lifelinePerimeter":
        return cx, clamp(y, box.y + style.number("size", 40), box.bottom)
    inside = cx, cy
    if square and box.y <= y <= box.bottom and not box.x < x < box.right:
        inside = cx, y
    elif square and box.x <= x <= box.right:
        inside = x, cy
    direction = x - inside[0], y - inside[1]
    if direction == (0, 0):
        direction = 1, 0
    if kind == "ellipsePerimeter":
        reach = _reach_ellipse(box, inside, direction)
    else:
        reach = _reach_polygon(_corners(box, style, kind), inside, direction)
    return inside[0] + direction[0] * reach, inside[1] + direction[1] * reach


def _corners(box: Box, style: Style, kind: str) -> list[Point]:
    if kind not in _POLYGONS:
        return box.corners()
    degrees = style.direction_degrees
    upright = box.quarter_turned() if degrees % 180 else box
    return [
        _mirrored(turn((upright.x + x, upright.y + y), degrees, box.center), box, style)
        for x, y in _POLYGONS[kind](upright.w, upright.h, style)
    ]


def _reach_ellipse(box: Box, start: Point, direction: Point) -> float:
    """How many times `direction` leads from `start` to where that line leaves the ellipse."""
    x, y = (start[0] - box.center[0]) * 2 / box.w, (start[1] - box.center[1]) * 2 / box.h
    dx, dy = direction[0] * 2 / box.w, direction[1] * 2 / box.h
    a, b, c = dx * dx + dy * dy, x * dx + y * dy, x * x + y * y - 1
    return (math.sqrt(max(b * b - a * c, 0)) - b) / a if a else 0


def _reach_polygon(corners: list[Point], start: Point, direction: Point) -> float:
    (x, y), (dx, dy) = start, direction
    crossings = []
    for (ax, ay), (bx, by) in pairwise([*corners, corners[0]]):
        slant = dx * (by - ay) - dy * (bx - ax)
        if slant and -1e-6 <= ((ax - x) * dy - (ay - y) * dx) / slant <= 1 + 1e-6:
            crossings.append(((ax - x) * (by - ay) - (ay - y) * (bx - ax)) / slant)
    return max(crossings, default=0)
