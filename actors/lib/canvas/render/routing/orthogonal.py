"""Right-angled routes without waypoints: choose a side of each shape, then the fewest bends that avoid both."""

import math
from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

from inkreel.actors.lib.canvas.render.geometry import Box, Point
from inkreel.actors.lib.canvas.render.routing.ends import End
from inkreel.actors.lib.canvas.render.routing.guided import through_waypoints
from inkreel.actors.lib.canvas.render.style import Style

Side = tuple[int, int]  # the direction that points out of the shape
SIDES: dict[str, Side] = {"west": (-1, 0), "north": (0, -1), "east": (1, 0), "south": (0, 1)}
STUB = 10.0


class Port(NamedTuple):
    box: Box
    point: Point
    side: Side
    stub: float  # how far the edge runs straight before its first bend

    def transposed(self) -> "Port":
        x, y, w, h = self.box
        return Port(Box(y, x, h, w), self.point[::-1], self.side[::-1], self.stub)

    def clear_of(self, axis: int) -> float:
        """The coordinate at which the stub ends."""
        room = self.box.grown(self.stub)
        return room[axis] + (room[axis + 2] if self.side[axis] > 0 else 0)


def orthogonal(source: End, target: End, waypoints: list[Point], style: Style) -> list[Point]:
    stubs = _stub(style, "source", "start"), _stub(style, "target", "end")
    cramped = source.fixed and target.fixed and math.dist(source.fixed, target.fixed) < sum(stubs)
    if waypoints or cramped or any(end.cell and end.cell.is_edge for end in (source, target)):
        return through_waypoints(source, target, waypoints, style)
    boxes = [end.box.turned(end.cell.rotation if end.cell else 0) for end in (source, target)]
    allowed = _allowed_sides(source, style, "source"), _allowed_sides(target, style, "target")
    sides = _facing_sides(boxes[0], boxes[1], allowed)
    first, last = (
        Port(box, end.point, _side_of_point(end, box) or side, stub)
        for end, box, side, stub in zip((source, target), boxes, sides, stubs, strict=True)
    )
    if first.side[0]:
        return _bends(first, last)
    return [(y, x) for x, y in _bends(first.transposed(), last.transposed())]


def _stub(style: Style, end: str, arrow: str) -> float:
    key = f"{end}JettySize" if f"{end}JettySize" in style else "jettySize"
    if style.get(key) != "auto":
        return style.number(key, STUB)
    head = style.number(f"{arrow}Size", 6) if f"{arrow}Arrow" in style else 0
    return max(2, math.ceil(head / STUB) + 1) * STUB


def _allowed_sides(end: End, edge: Style, name: str) -> list[Side]:
    constraint = (end.cell.style.get("portConstraint") if end.cell else None) or edge.get(f"{name}PortConstraint", "")
    return [side for word, side in SIDES.items() if word in constraint] or list(SIDES.values())


def _side_of_point(end: End, box: Box) -> Side | None:
    if end.cell is None or end.fixed is None:
        return None
    x, y = end.fixed
    gaps = {"north": y - box.y, "south": y - box.bottom, "west": x - box.x, "east": x - box.right}
    return next((SIDES[name] for name, gap in gaps.items() if abs(gap) <= 1), None)


def _facing_sides(a: Box, b: Box, allowed: tuple[list[Side], list[Side]]) -> list[Side]:
    """Shapes that lie diagonally get one bend, leaving sideways. Others face each other across their gap."""
    west, east, north, south = a.x - b.right, b.x - a.right, a.y - b.bottom, b.y - a.bottom
    dx, dy = -1 if west >= east else 1, -1 if north >= south else 1
    level: list[Side] = [(dx, 0), (-dx, 0)]
    plumb: list[Side] = [(0, dy), (0, -dy)]
    for wishes in (level, plumb):
        for i, side in enumerate(wishes):
            wishes[i] = side if side in allowed[i] else (-side[0], -side[1])
    apart_x, apart_y = max(west, east) > 0, max(north, south) > 0
    pairs = [(level[0], plumb[1]), (plumb[0], level[1])] if apart_x and apart_y else []
    for pair in pairs:
        if pair[0] in allowed[0] and pair[1] in allowed[1]:
            return list(pair)
    order = (level, plumb) if apart_x and not apart_y else (plumb, level)
    return [next(wishes[i] for wishes in order if wishes[i] in allowed[i]) for i in (0, 1)]


def _bends(a: Port, b: Port) -> list[Point]:
    """The first candidate that avoids both shapes, for a source that is left sideways."""
    gaps = _between(a, b, 0), _between(a, b, 1)
    for bends in _candidates(a, b, *gaps):
        if _leaves(a, bends[0], gaps) and _leaves(b, bends[-1], gaps):
            inner = list(pairwise(bends))
            if not (_cuts(b.box, [(a.point, bends[0]), *inner]) or _cuts(a.box, [*inner, (bends[-1], b.point)])):
                return bends
    return next(_candidates(a, b, *gaps))


def _candidates(a: Port, b: Port, gap_x: list[float], gap_y: list[float]) -> Iterator[list[Point]]:
    ay, (bx, by) = a.point[1], b.point
    around = Box.around([*a.box.grown(a.stub).corners(), *b.box.grown(b.stub).corners()])
    lanes = _lanes(a, 0, gap_x, around)
    if b.side[0]:
        yield from ([(x, ay), (x, by)] for x in lanes)
        detours = sorted((around.y, around.bottom), key=lambda y: abs(y - a.box.center[1]) + abs(y - b.box.center[1]))
        for y, x1, x2 in product((*gap_y, *detours), lanes, _lanes(b, 0, gap_x, around)):
            yield [(x1, ay), (x1, y), (x2, y), (x2, by)]
    else:
        yield [(bx, ay)]
        for y, x in product(_lanes(b, 1, gap_y, around), lanes):
            yield [(x, ay), (x, y), (bx, y)]


def _lanes(port: Port, axis: int, gap: list[float], around: Box) -> list[float]:
    """Where an edge may turn after it has left a port: between the shapes, right after the stub, or beyond both."""
    return [*gap, port.clear_of(axis), around[axis] + (around[axis + 2] if port.side[axis] > 0 else 0)]


def _between(a: Port, b: Port, axis: int) -> list[float]:
    """The lane in the gap between the shapes: its middle, or in a narrow gap a stub's length from the source."""
    ahead = a.box[axis] <= b.box[axis]
    near, far = (a, b) if ahead else (b, a)
    start, end = near.box[axis] + near.box[axis + 2], far.box[axis]
    if end - start >= a.stub + b.stub:
        return [(start + near.stub + end - far.stub) / 2]
    if end - start > a.stub:
        return [start + a.stub if ahead else end - a.stub]
    return [(start + end) / 2] if end > start else []


def _leaves(port: Port, bend: Point, gaps: tuple[list[float], list[float]]) -> bool:
    """Whether a bend lies out on the port's side: past the stub, or in the gap where there is no room for one."""
    axis = 0 if port.side[0] else 1
    start = port.point[axis] if port.point != port.box.center else port._replace(stub=0).clear_of(axis)
    distance = (bend[axis] - start) * port.side[axis]
    return distance >= port.stub - 1e-6 or (distance > 0 and bend[axis] in gaps[axis])


def _cuts(box: Box, segments: list[tuple[Point, Point]]) -> bool:
    return any(
        min(x1, x2) < box.right and max(x1, x2) > box.x and min(y1, y2) < box.bottom and max(y1, y2) > box.y
        for (x1, y1), (x2, y2) in segments
    )
