"""An edge's points, from source to target."""

import math
from collections.abc import Callable
from itertools import pairwise

from inkreel.actors.lib.canvas.render.geometry import Point, heading, midpoint, step
from inkreel.actors.lib.canvas.render.routing import guided
from inkreel.actors.lib.canvas.render.routing.ends import End, end_of, meet
from inkreel.actors.lib.canvas.render.routing.orthogonal import orthogonal
from inkreel.actors.lib.canvas.render.scene import Cell, Geometry
from inkreel.actors.lib.canvas.render.style import Style

Router = Callable[[End, End, list[Point], Style], list[Point]]

ROUTERS: dict[str, Router] = {
    "orthogonalEdgeStyle": orthogonal,
    "segmentEdgeStyle": guided.through_waypoints,
    "elbowEdgeStyle": guided.elbow,
    "sideToSideEdgeStyle": guided.side_to_side,
    "topToBottomEdgeStyle": guided.top_to_bottom,
    "entityRelationEdgeStyle": guided.entity_relation,
}


def route(edge: Cell, origin: Point) -> list[Point]:
    style = edge.style
    source, target = end_of(edge, 0, origin), end_of(edge, 1, origin)
    waypoints = [(x + origin[0], y + origin[1]) for x, y in edge.geometry.waypoints]
    router = None if style.flag("noEdgeStyle") else ROUTERS.get(style.get("edgeStyle", ""))
    square = style.flag("orthogonal", router is not None)
    pinned = style.flag("orthogonalLoop") and (source.fixed or target.fixed)
    if source.cell and source.cell is target.cell and len(waypoints) < 2 and not pinned:
        router, square = guided.loop, True
    bends = _distinct(router(source, target, waypoints, style)) if router else waypoints

    def attach(end: End, name: str, toward: Point) -> Point:
        if end.fixed or end.cell is None:
            return end.point
        return meet(
            end.cell, toward, square, style.number("perimeterSpacing") + style.number(f"{name}PerimeterSpacing")
        )

    last = attach(target, "target", bends[-1] if bends else source.point)
    first = attach(source, "source", bends[0] if bends else last)
    points = _distinct([first, *bends, last])
    return points if len(points) > 1 else [first, last]


def _distinct(points: list[Point]) -> list[Point]:
    return points[:1] + [b for a, b in pairwise(points) if math.dist(a, b) >= 0.1]


def point_along(points: list[Point], geometry: Geometry) -> Point:
    """Where a label sits: x runs from -1 at the source to 1 at the target, and y is its distance from the line."""
    if not geometry.relative:
        x, y = midpoint(points[0], points[-1])
    else:
        left = (geometry.box.x + 1) / 2 * sum(math.dist(a, b) for a, b in pairwise(points))
        index = 0
        while index < len(points) - 2 and left > (length := math.dist(points[index], points[index + 1])):
            left, index = left - length, index + 1
        x, y = step(points[index], heading(points[index], points[index + 1]), left, -geometry.box.y)
    return x + geometry.offset[0], y + geometry.offset[1]
