"""Draws one routed edge: its line, its arrowheads, or the outline of a wide arrow."""

import math
from itertools import pairwise

from inkreel.actors.lib.canvas.render import arrowheads
from inkreel.actors.lib.canvas.render.colors import INK_FILL
from inkreel.actors.lib.canvas.render.geometry import Box, Point, heading, midpoint, step
from inkreel.actors.lib.canvas.render.jumps import Crossings
from inkreel.actors.lib.canvas.render.pen import Part, Pen, line
from inkreel.actors.lib.canvas.render.scene import Cell
from inkreel.actors.lib.canvas.render.shapes import paths
from inkreel.actors.lib.canvas.render.style import Style


def draw_edge(cell: Cell, pen: Pen, crossings: Crossings | None) -> str:
    style = cell.style
    if style.shape in ("flexArrow", "arrow"):
        outline = _wide_arrow(cell.route, style)
        parts = [Part(paths.polygon(outline))]
        pen.cover(Box.around(outline).grown(style.stroke_width))
    elif style.shape == "link":
        half = style.number("width", 4) / 2 + style.stroke_width / 2
        parts = [line(paths.polyline(_beside(cell.route, side))) for side in (half, -half)]
        pen.cover(cell.box.grown(half + style.stroke_width))
    else:
        if style.shape not in ("connector", "filledEdge", "label"):
            pen.unknown_shapes.add(style.shape)
        parts = _connector(cell, pen, crossings)
    return pen.shadow(parts, style) + pen.draw(parts, style)


def _connector(cell: Cell, pen: Pen, crossings: Crossings | None) -> list[Part]:
    style, points, heads = cell.style, list(cell.route), []
    color = style.get("strokeColor", "")
    for name, tip, neighbour in (("start", 0, 1), ("end", -1, -2)):
        if not (kind := style.get(f"{name}Arrow")):
            continue
        if kind not in arrowheads.KNOWN:
            pen.unknown_shapes.add(f"arrowhead {kind}")
            kind = "classic"
        back, size = heading(cell.route[tip], cell.route[neighbour]), style.number(f"{name}Size", 6)
        filled = style.flag(f"{name}Fill", True)
        parts, shortening = arrowheads.arrowhead(kind, points[tip], back, size, style.stroke_width, filled)
        fill = style.get(f"{name}FillColor", color).replace("default", INK_FILL)
        solid = style.but(fillColor=fill, dashed="0", gradientColor="")
        heads += [part._replace(style=solid) for part in parts]
        reach = (size + style.stroke_width) * (1 if "ircle" in kind else 0.5) + style.stroke_width
        pen.cover(Box(*step(points[tip], back, size / 2 if kind != "oval" else 0), 0, 0).grown(reach))
        points[tip] = step(points[tip], back, shortening)
    if style.flag("curved"):
        pen.cover(Box.around(_curve_samples(cell.route)).grown(style.stroke_width / 2))
        return [line(_curved(points)), *heads]
    pen.cover(cell.box.grown(style.stroke_width / 2))
    return [line(_cornered(points, style, crossings if "jumpStyle" in style else None)), *heads]


def _spans(points: list[Point]) -> list[tuple[Point, Point, Point]]:
    """A curve passes through the middle of each inner segment, with the bends as its control points."""
    stops = [points[0], *(midpoint(a, b) for a, b in pairwise(points[1:-1])), points[-1]]
    return list(zip(stops, points[1:-1] or points[:1], stops[1:], strict=False))


def _curved(points: list[Point]) -> str:
    return paths.polyline(points[:1]) + "".join(f"Q{cx} {cy} {x} {y}" for _, (cx, cy), (x, y) in _spans(points))


def _curve_samples(points: list[Point]) -> list[Point]:
    return [
        ((1 - t) ** 2 * ax + 2 * t * (1 - t) * cx + t * t * bx, (1 - t) ** 2 * ay + 2 * t * (1 - t) * cy + t * t * by)
        for (ax, ay), (cx, cy), (bx, by) in _spans(points)
        for t in (k / 16 for k in range(17))
    ]


def _cornered(points: list[Point], style: Style, crossings: Crossings | None) -> str:
    radius, at = paths.bend_radius(style), points[0]
    path = paths.polyline([at])
    for index, corner in enumerate(points[1:], 1):
        stop = resume = corner
        if radius > 0 and index < len(points) - 1:
            stop, resume = paths.rounded_bend(points[index - 1], corner, points[index + 1], radius)
        path += (_hops(at, stop, style, crossings) if crossings else "") + f"L{stop[0]} {stop[1]}"
        if resume != stop:
            path += f"Q{corner[0]} {corner[1]} {resume[0]} {resume[1]}"
        at = resume
    return path


def _hops(start: Point, end: Point, style: Style, crossings: Crossings) -> str:
    half = (style.number("jumpSize", 6) - 2) / 2 + style.stroke_width
    ahead, path, clear = heading(start, end), "", 0.0
    rise = -half if ahead > (0, 0) else half  # always upwards, or to the right of a plumb line
    for distance in crossings.along(start, end):
        if distance - half < clear or distance + half > math.dist(start, end):
            continue
        clear = distance + half
        lift = rise * (1.3 if style["jumpStyle"] == "arc" else 1)
        corners = (distance - half, 0), (distance - half, lift), (clear, lift), (clear, 0)
        a, b, c, d = ("{} {}".format(*step(start, ahead, *corner)) for corner in corners)
        path += f"L{a}" + {"arc": f"C{b} {c} {d}", "sharp": f"L{b}L{c}L{d}"}.get(style["jumpStyle"], f"M{d}")
    return path


def _beside(points: list[Point], distance: float) -> list[Point]:
    """The parallel line at a distance to the right, with mitred corners."""
    headings = [heading(a, b) for a, b in pairwise(points)]
    moved = []
    for point, (ax, ay), (bx, by) in zip(points, headings[:1] + headings, headings + headings[-1:], strict=True):
        stretch = distance / max(1 + ax * bx + ay * by, 0.25)
        moved.append(step(point, (ax + bx, ay + by), 0, stretch))
    return moved


def _wide_arrow(route: list[Point], style: Style) -> list[Point]:
    half = (style.number("width", 10) + max(0, style.stroke_width - 1)) / 2
    points: list[Point] = list(route)
    heads: list[list[Point]] = []
    for name, tip, neighbour in (("end", -1, -2), ("start", 0, 1)):
        if f"{name}Arrow" not in style:
            heads.append([])
            continue
        back = heading(route[tip], route[neighbour])
        length = 30 if style.shape == "arrow" else style.number(f"{name}Size", 6) * 3 + style.stroke_width
        barb = half + style.number(f"{name}Width", 20) / 2
        points[tip] = step(route[tip], back, length)
        heads.append([step(points[tip], back, 0, -barb), route[tip], step(points[tip], back, 0, barb)])
    return [*_beside(points, half), *heads[0], *_beside(points, -half)[::-1], *heads[1]]
