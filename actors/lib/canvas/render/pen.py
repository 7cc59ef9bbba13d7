"""Writes SVG elements. Nothing from a canvas reaches the output except as a number, a parsed colour or escaped text."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from inkreel.actors.lib.canvas.render import colors
from inkreel.actors.lib.canvas.render.colors import Color
from inkreel.actors.lib.canvas.render.geometry import Box, Point, clamp, number
from inkreel.actors.lib.canvas.render.style import Style
from inkreel.schemas.render import Theme

_LONG_NUMBER = re.compile(r"\d++\.(?:\d{3,}(?:e-\d+)?|\d*e-\d+|0\b)")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_GRADIENT_ENDS = {
    "south": 'x1="0" y1="0" x2="0" y2="1"',
    "north": 'x1="0" y1="1" x2="0" y2="0"',
    "east": 'x1="0" y1="0" x2="1" y2="0"',
    "west": 'x1="1" y1="0" x2="0" y2="0"',
}


class Part(NamedTuple):
    """One path of a shape."""

    path: str
    fill: bool = True
    stroke: bool = True
    style: Style | None = None  # in place of the cell's


def line(path: str, style: Style | None = None) -> Part:
    return Part(path, fill=False, style=style)


def num(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


def escape(text: str) -> str:
    return html.escape(_NOT_XML.sub("", text))


def frame(box: Box) -> str:
    return f'x="{num(box.x)}" y="{num(box.y)}" width="{num(max(box.w, 0))}" height="{num(max(box.h, 0))}"'


def rotation(degrees: float, about: Point) -> str:
    return f"rotate({num(degrees)} {num(about[0])} {num(about[1])})" if degrees else ""


def transformed(content: str, transform: str) -> str:
    return f'<g transform="{transform}">{content}</g>' if transform and content else content


def paint(name: str, color: Color | None, opacity: float = 1.0) -> str:
    if color is None:
        return f'{name}="none"'
    opacity *= color.alpha
    return f'{name}="{color.hex}"' + (f' {name}-opacity="{num(opacity)}"' if opacity < 1 else "")


def fraction(style: Style, key: str) -> float:
    return clamp(style.number(key, 100) / 100, 0, 1)


@dataclass
class Pen:
    """What one picture gathers while its cells are drawn."""

    theme: Theme
    check: Callable[[], None]  # raises to cancel
    definitions: dict[str, str] = field(default_factory=dict)
    corners: list[Point] = field(default_factory=list)
    unknown_shapes: set[str] = field(default_factory=set)
    missing_fonts: set[str] = field(default_factory=set)
    skipped_images: set[str] = field(default_factory=set)

    def cover(self, box: Box) -> None:
        """Makes the picture large enough to hold the box."""
        self.corners += (box.x, box.y), (box.right, box.bottom)

    def paper(self, text: str | None) -> Color | None:
        return colors.resolve(text, self.theme, colors.PAPER[self.theme])

    def ink(self, text: str | None) -> Color | None:
        return colors.resolve(text, self.theme, colors.INK[self.theme])

    def draw(self, parts: list[Part], style: Style) -> str:
        return "".join(self._path(part, part.style or style) for part in parts)

    def shadow(self, parts: list[Part], style: Style, transform: str = "") -> str:
        if not style.flag("shadow"):
            return ""
        color = style.get("shadowColor", "#000000")
        silhouette = []
        for part in parts:
            own = part.style or style
            dark = own.but(gradientColor="", **{k: color for k in ("fillColor", "strokeColor") if self.ink(own.get(k))})
            silhouette.append(self._path(part, dark))
        offset = f"translate({num(style.number('shadowOffsetX', 2))} {num(style.number('shadowOffsetY', 3))})"
        opacity = num(clamp(style.number("shadowOpacity", 25) / 100, 0, 1))
        return f'<g opacity="{opacity}" transform="{offset}{transform}">{"".join(silhouette)}</g>'

    def clipped(self, content: str, box: Box) -> str:
        # Ids follow from content, so pictures that share a web page never disagree about one.
        name = "clip_" + "_".join(map(num, box))
        self.definitions[name] = f'<clipPath id="{name}"><rect {frame(box)}/></clipPath>'
        return f'<g clip-path="url(#{name})">{content}</g>'

    def _path(self, part: Part, style: Style) -> str:
        path = _LONG_NUMBER.sub(lambda match: num(float(match[0])), part.path)
        fill = self._fill(style) if part.fill else 'fill="none"'
        return f'<path d="{path}" {fill}{self._stroke(style) if part.stroke else ""}/>'

    def _fill(self, style: Style) -> str:
        opacity = fraction(style, "opacity") * fraction(style, "fillOpacity")
        start, end = self.paper(style.get("fillColor")), self.paper(style.get("gradientColor"))
        if start and end:
            start = Color(f"url(#{self._gradient(start, end, style.get('gradientDirection', 'south'))})")
        return paint("fill", start, opacity)

    def _gradient(self, start: Color, end: Color, direction: str) -> str:
        direction = direction if direction in (*_GRADIENT_ENDS, "radial") else "south"
        name = "_".join(["fade", direction, *(f"{color.hex[1:]}_{num(color.alpha)}" for color in (start, end))])
        tag = "radialGradient" if direction == "radial" else "linearGradient"
        stops = "".join(
            f'<stop offset="{offset}" stop-color="{color.hex}" stop-opacity="{num(color.alpha)}"/>'
            for offset, color in enumerate((start, end))
        )
        self.definitions[name] = f'<{tag} id="{name}" {_GRADIENT_ENDS.get(direction, "")}>{stops}</{tag}>'
        return name

    def _stroke(self, style: Style) -> str:
        color = self.ink(style.get("strokeColor"))
        if color is None:
            return ""
        width = style.stroke_width or 1  # draw.io never draws a line thinner than it can show
        attributes = " " + paint("stroke", color, fraction(style, "opacity") * fraction(style, "strokeOpacity"))
        if width != 1:
            attributes += f' stroke-width="{num(width)}"'
        if style.flag("dashed"):
            unit = 1 if style.flag("fixDash") else width
            dashes = [max(number(dash), 0) * unit for dash in style.get("dashPattern", "").split()] or [3 * unit]
            attributes += f' stroke-dasharray="{" ".join(map(num, dashes))}"'
        for key in ("linecap", "linejoin"):
            if style.get(key) in ("round", "square", "bevel"):
                attributes += f' stroke-{key}="{style[key]}"'
        return attributes
