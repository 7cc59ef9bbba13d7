"""The corners of the straight-sided shapes. Drawing and edge routing both use them."""

from inkreel.actors.lib.canvas.render.geometry import Point, clamp
from inkreel.actors.lib.canvas.render.style import Style


def slant(w: float, style: Style, share: float, most: float = 1.0) -> float:
    """`size` is a length when `fixedSize` is set, and otherwise a share of the width."""
    size = style.number("size", 20) if style.flag("fixedSize") else w * style.number("size", share)
    return clamp(size, 0, w * most)


def rhombus(w: float, h: float, style: Style) -> list[Point]:
    return [(w / 2, 0), (w, h / 2), (w / 2, h), (0, h / 2)]


def triangle(w: float, h: float, style: Style) -> list[Point]:
    return [(0, 0), (w, h / 2), (0, h)]


def hexagon(w: float, h: float, style: Style) -> list[Point]:
    s = slant(w, style, 0.25, 0.5)
    return [(s, 0), (w - s, 0), (w, h / 2), (w - s, h), (s, h), (0, h / 2)]


def parallelogram(w: float, h: float, style: Style) -> list[Point]:
    s = slant(w, style, 0.2)
    return [(0, h), (s, 0), (w, 0), (w - s, h)]


def trapezoid(w: float, h: float, style: Style) -> list[Point]:
    s = slant(w, style, 0.2, 0.5)
    return [(0, h), (s, 0), (w - s, 0), (w, h)]


def step(w: float, h: float, style: Style) -> list[Point]:
    s = slant(w, style, 0.2)
    return [(0, 0), (w - s, 0), (w, h / 2), (w - s, h), (0, h), (s, h / 2)]


def card(w: float, h: float, style: Style) -> list[Point]:
    s = clamp(style.number("size", 30), 0, min(w, h))
    return [(s, 0), (w, 0), (w, h), (0, h), (0, s)]


def manual_input(w: float, h: float, style: Style) -> list[Point]:
    return [(0, h), (0, min(h, style.number("size", 30))), (w, 0), (w, h)]


def loop_limit(w: float, h: float, style: Style) -> list[Point]:
    s = min(w / 2, h, style.number("size", 20))
    return [(s, 0), (w - s, 0), (w, s * 0.8), (w, h), (0, h), (0, s * 0.8)]


def off_page(w: float, h: float, style: Style) -> list[Point]:
    s = h * clamp(style.number("size", 3 / 8), 0, 1)
    return [(0, 0), (w, 0), (w, h - s), (w / 2, h), (0, h - s)]


def callout(w: float, h: float, style: Style) -> list[Point]:
    floor = h - clamp(style.number("size", 30), 0, h)
    root, tip = (w * clamp(style.number(key, 0.5), 0, 1) for key in ("position", "position2"))
    root_end = min(w, root + style.number("base", 20))
    return [(0, 0), (w, 0), (w, floor), (root_end, floor), (tip, h), (root, floor), (0, floor)]


def _arrow(w: float, h: float, style: Style) -> tuple[float, float, float]:
    shaft = h * clamp(style.number("arrowWidth", 0.3), 0, 1)
    return w * clamp(style.number("arrowSize", 0.2), 0, 1), (h - shaft) / 2, (h + shaft) / 2


def single_arrow(w: float, h: float, style: Style) -> list[Point]:
    head, top, low = _arrow(w, h, style)
    return [(0, top), (w - head, top), (w - head, 0), (w, h / 2), (w - head, h), (w - head, low), (0, low)]


def double_arrow(w: float, h: float, style: Style) -> list[Point]:
    head, top, low = _arrow(w, h, style)
    return [(0, h / 2), (head, 0), (head, top), *single_arrow(w, h, style)[1:-1], (head, low), (head, h)]


def cross(w: float, h: float, style: Style) -> list[Point]:
    half = min(w, h) * clamp(style.number("size", 0.2), 0, 1) / 2
    left, right, top, low = w / 2 - half, w / 2 + half, h / 2 - half, h / 2 + half
    upper = [(0, top), (left, top), (left, 0), (right, 0), (right, top), (w, top)]
    return [*upper, (w, low), (right, low), (right, h), (left, h), (left, low), (0, low)]


def corner(w: float, h: float, style: Style) -> list[Point]:
    dx, dy = min(w, style.number("dx", 20)), min(h, style.number("dy", 20))
    return [(0, 0), (w, 0), (w, dy), (dx, dy), (dx, h), (0, h)]


def tee(w: float, h: float, style: Style) -> list[Point]:
    dx, dy = min(w, style.number("dx", 20)), min(h, style.number("dy", 20))
    left, right = (w - dx) / 2, (w + dx) / 2
    return [(0, 0), (w, 0), (w, dy), (right, dy), (right, h), (left, h), (left, dy), (0, dy)]
