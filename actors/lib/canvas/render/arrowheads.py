"""The marks at an edge's ends."""

import math

from inkreel.actors.lib.canvas.render.geometry import Point, step
from inkreel.actors.lib.canvas.render.pen import Part, line
from inkreel.actors.lib.canvas.render.shapes.paths import oval, polygon, polyline

# Outlines as (back from the tip, to the side) in head lengths, and how far back the edge's line stops.
_POINTED: dict[str, tuple[list[Point], float]] = {
    "classic": ([(0, 0), (1, 0.5), (0.75, 0), (1, -0.5)], 0.75),
    "classicThin": ([(0, 0), (1, 1 / 3), (0.75, 0), (1, -1 / 3)], 0.75),
    "block": ([(0, 0), (1, 0.5), (1, -0.5)], 1),
    "blockThin": ([(0, 0), (1, 1 / 3), (1, -1 / 3)], 1),
    "doubleBlock": ([(0, 0), (1, 0.5), (1, 0), (2, 0.5), (2, -0.5), (1, 0), (1, -0.5)], 2),
    "async": ([(0, 0), (1, 0.5), (1, 0)], 1),
    "diamond": ([(0, 0), (0.5, 0.5), (1, 0), (0.5, -0.5)], 1),
    "diamondThin": ([(0, 0), (0.5, 0.294), (1, 0), (0.5, -0.294)], 1),
    "box": ([(0, 0.5), (1, 0.5), (1, -0.5), (0, -0.5)], 1),
}
_BAR_NEAR: list[Point] = [(0.5, 0.5), (0.5, -0.5)]
_BAR_FAR: list[Point] = [(1, 0.5), (1, -0.5)]
_CROWS_FOOT: list[Point] = [(0, 0.5), (1, 0), (0, -0.5)]
_STROKED: dict[str, list[list[Point]]] = {
    "open": [[(1, 0.5), (0, 0), (1, -0.5)]],
    "openThin": [[(1, 1 / 3), (0, 0), (1, -1 / 3)]],
    "openAsync": [[(0, 0), (1, 0.5)]],
    "dash": [[(0.5, 0.5), (1.5, -0.5)]],
    "baseDash": [[(0, 0.5), (0, -0.5)]],
    "cross": [[(0.5, 0.5), (1.5, -0.5)], [(0.5, -0.5), (1.5, 0.5)]],
    "halfCircle": [[(-1 + math.cos(k * math.pi / 12), math.sin(k * math.pi / 12)) for k in range(-6, 7)]],
    "ERone": [_BAR_NEAR],
    "ERmandOne": [_BAR_NEAR, _BAR_FAR],
    "ERmany": [_CROWS_FOOT],
    "ERoneToMany": [_CROWS_FOOT, _BAR_FAR],
    "ERzeroToOne": [_BAR_NEAR],
    "ERzeroToMany": [_CROWS_FOOT],
}
KNOWN = {*_POINTED, *_STROKED, "oval", "circle", "circlePlus"}
_MITRE = math.sqrt(5) / 2  # how far, in stroke widths, the stroke reaches past the tip of a standard head


def arrowhead(kind: str, tip: Point, back: Point, size: float, width: float, filled: bool) -> tuple[list[Part], float]:
    """The parts of a head whose edge lies in the direction `back`, and by how much that edge is shortened."""
    length = size + width

    def placed(points: list[Point], inset: float = 0) -> list[Point]:
        return [step(tip, back, inset + along * length, aside * length) for along, aside in points]

    def ring(distance: float, radius: float) -> str:
        x, y = step(tip, back, distance)
        return oval(x - radius, y - radius, 2 * radius, 2 * radius)

    if kind == "oval":
        return [Part(ring(0, size / 2), filled)], size / 2
    if kind in ("circle", "circlePlus"):
        bars = polyline(placed([(0, 0), (2, 0)], width)) + polyline(placed([(1, 1), (1, -1)], width))
        disc = Part(ring(length + width, length), filled and kind == "circle")
        return [disc, line(bars)] if kind == "circlePlus" else [disc], 2 * length + width
    if kind in _POINTED:
        outline, stop = _POINTED[kind]
        inset = width * {"diamond": math.sqrt(0.5), "diamondThin": 0.986, "box": 0.5}.get(kind, _MITRE)
        return [Part(polygon(placed(outline, inset)), filled)], inset + stop * length
    inset = width * _MITRE if kind in ("open", "openThin") else 0
    strokes = "".join(polyline(placed(points, inset)) for points in _STROKED[kind])
    if kind.startswith("ERzero"):
        shaft = polyline(placed([(0, 0), (1, 0)]))
        return [line(strokes + shaft + ring(length + size / 2, size / 2))], length + size
    return [line(strokes)], 2 * inset
