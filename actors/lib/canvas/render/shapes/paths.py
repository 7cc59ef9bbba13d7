"""Path data for the figures that shapes are made of."""

import math
import re

from inkreel.actors.lib.canvas.render.geometry import Point, heading, step
from inkreel.actors.lib.canvas.render.style import Style

_PAIR = re.compile(r"(-?[\d.]+),(-?[\d.]+)")


def rectangle(x: float, y: float, w: float, h: float, radius: float = 0) -> str:
    if radius <= 0:
        return f"M{x} {y}h{w}v{h}h{-w}Z"
    r = min(radius, w / 2, h / 2)
    arc = f"A{r} {r} 0 0 1"
    return (
        f"M{x + r} {y}H{x + w - r}{arc} {x + w} {y + r}V{y + h - r}{arc} {x + w - r} {y + h}"
        f"H{x + r}{arc} {x} {y + h - r}V{y + r}{arc} {x + r} {y}Z"
    )


def oval(x: float, y: float, w: float, h: float) -> str:
    arc = f"A{w / 2} {h / 2} 0 0 1"
    return f"M{x} {y + h / 2}{arc} {x + w} {y + h / 2}{arc} {x} {y + h / 2}Z"


def stretched(template: str, w: float, h: float) -> str:
    """Scales each "x,y" pair of a path that is written for the unit square. Arc radii are such pairs too."""
    return _PAIR.sub(lambda pair: f"{float(pair[1]) * w} {float(pair[2]) * h}", template)


def corner_radius(w: float, h: float, style: Style) -> float:
    if not style.flag("rounded"):
        return 0
    if style.flag("absoluteArcSize"):
        return style.number("arcSize", 20) / 2
    return min(w, h) * style.number("arcSize", 15) / 100


def bend_radius(style: Style) -> float:
    return style.number("arcSize", 20) / 2 if style.flag("rounded") else 0


def rounded_bend(before: Point, corner: Point, after: Point, radius: float) -> tuple[Point, Point]:
    """Where the curve that replaces a corner starts and ends."""
    start, end = (step(corner, heading(corner, p), min(radius, math.dist(corner, p) / 2)) for p in (before, after))
    return start, end


def polyline(points: list[Point]) -> str:
    return "M" + "L".join(f"{x} {y}" for x, y in points)


def polygon(points: list[Point], radius: float = 0) -> str:
    if radius <= 0:
        return polyline(points) + "Z"
    curves = []
    for before, corner, after in zip(points[-1:] + points[:-1], points, points[1:] + points[:1], strict=True):
        start, end = rounded_bend(before, corner, after, radius)
        curves.append(f"{start[0]} {start[1]}Q{corner[0]} {corner[1]} {end[0]} {end[1]}")
    return "M" + "L".join(curves) + "Z"
