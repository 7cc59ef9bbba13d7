"""Shapes that carry their own outline as `shape=stencil(...)`: freehand strokes and users' custom shapes."""

import math

from lxml import etree
from lxml.etree import _Element as Element

from inkreel.actors.lib.canvas import encoding
from inkreel.actors.lib.canvas.render.geometry import number
from inkreel.actors.lib.canvas.render.pen import Part
from inkreel.actors.lib.canvas.render.shapes.paths import oval, rectangle
from inkreel.actors.lib.canvas.render.style import Style
from inkreel.schemas.limits import MAX_STENCIL_BYTES

_SEGMENTS = {"move": ("M", [""]), "line": ("L", [""]), "quad": ("Q", "12"), "curve": ("C", "123"), "close": ("Z", "")}
_LINE_XS, _LINE_YS = (etree.XPath(f"line/@{axis}", smart_strings=False) for axis in "xy")
_PAINTS = {"fill": (True, False), "stroke": (False, True), "fillstroke": (True, True)}
_SETTERS = {
    "fillcolor": ("fillColor", "color"),
    "strokecolor": ("strokeColor", "color"),
    "dashed": ("dashed", "dashed"),
    "dashpattern": ("dashPattern", "pattern"),
    "linecap": ("linecap", "cap"),
    "linejoin": ("linejoin", "join"),
}
_ALPHAS = {"alpha": "opacity", "fillalpha": "fillOpacity", "strokealpha": "strokeOpacity"}


def stencil(w: float, h: float, style: Style) -> list[Part]:
    """Raises InkreelError when the outline is damaged."""
    packed = style.shape.removeprefix("stencil(").removesuffix(")")
    shape = encoding.parse_xml(encoding.unquote(encoding.inflate_page(packed, MAX_STENCIL_BYTES)))
    fit = _Fit(shape, w, h)
    if shape.get("strokewidth") != "inherit":
        style = style.but(strokeWidth=str(number(shape.get("strokewidth"), 1) * fit.least))
    parts, saved, path = [], [], ""
    for command in shape.iterfind("*/*"):
        tag = str(command.tag)
        if tag in _PAINTS:
            parts.append(Part(path, *_PAINTS[tag], style))
            path = ""
        elif tag == "save":
            saved.append(style)
        elif tag == "restore" and saved:
            style = saved.pop()
        elif tag in _SETTERS:
            key, attribute = _SETTERS[tag]
            style = style.but(**{key: command.get(attribute, "")})
        elif tag in _ALPHAS:
            style = style.but(**{_ALPHAS[tag]: str(number(command.get("alpha"), 1) * 100)})
        elif tag == "strokewidth":
            unit = 1 if command.get("fixed") == "1" else fit.least
            style = style.but(strokeWidth=str(number(command.get("width"), 1) * unit))
        elif tag in ("path", "rect", "roundrect", "ellipse"):
            path = fit.outline(command)
    return parts


class _Fit:
    """Maps the stencil's own units into the cell."""

    def __init__(self, shape: Element, w: float, h: float) -> None:
        own_w, own_h = (max(number(shape.get(side), 100), 1e-3) for side in "wh")
        self.sx, self.sy = w / own_w, h / own_h
        self.least = min(self.sx, self.sy)
        if shape.get("aspect") == "fixed":
            self.sx = self.sy = self.least
        self.x, self.y = (w - own_w * self.sx) / 2, (h - own_h * self.sy) / 2

    def outline(self, element: Element) -> str:
        if element.tag == "path":
            return self._polyline(element) or "".join(map(self._segment, element))
        x, y = self._point(element)
        w, h = number(element.get("w")) * self.sx, number(element.get("h")) * self.sy
        if element.tag == "ellipse":
            return oval(x, y, w, h)
        share = (number(element.get("arcsize")) or 15) / 100 if element.tag == "roundrect" else 0
        return rectangle(x, y, w, h, min(w, h) * share)

    def _polyline(self, path: Element) -> str:
        """One move and then only lines, read in bulk: a freehand drawing has tens of thousands of such points."""
        xs, ys = _LINE_XS(path), _LINE_YS(path)
        if not len(xs) == len(ys) == len(path) - 1 or path[0].tag != "move":
            return ""
        left, top, sx, sy = self.x, self.y, self.sx, self.sy
        try:
            flat = [v for x, y in zip(xs, ys, strict=True) for v in (left + float(x) * sx, top + float(y) * sy)]
        except ValueError:
            return ""
        return self._segment(path[0]) + "L%.2f %.2f" * len(xs) % tuple(flat) if math.isfinite(sum(flat)) else ""

    def _point(self, element: Element, suffix: str = "") -> tuple[float, float]:
        x, y = number(element.get("x" + suffix)), number(element.get("y" + suffix))
        return self.x + x * self.sx, self.y + y * self.sy

    def _segment(self, element: Element) -> str:
        tag = str(element.tag)
        if tag == "arc":
            rx, ry, tilt = (number(element.get(key)) for key in ("rx", "ry", "x-axis-rotation"))
            large, sweep = (int(element.get(key) == "1") for key in ("large-arc-flag", "sweep-flag"))
            x, y = self._point(element)
            return f"A{rx * self.sx} {ry * self.sy} {tilt} {large} {sweep} {x} {y}"
        letter, suffixes = _SEGMENTS.get(tag, ("", ""))
        return letter + " ".join("{:.2f} {:.2f}".format(*self._point(element, suffix)) for suffix in suffixes)
