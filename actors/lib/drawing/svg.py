"""A drawing as a still SVG, and the pieces from which the animated writers build theirs."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from inkreel.actors.lib.drawing.model import Drawing, Gradient, Linear, Shape, Stop

_MOST_SEPARATE_SHAPES = 100  # more are too many to pick apart, so those of one paint share an element
_PATH_END = '"/>'


def write_svg(drawing: Drawing, width: str | None = None) -> bytes:
    """`width` is a length such as "80mm"; the height follows from it."""
    ids = gradient_ids(drawing.shapes)
    parts = [opening_tag(drawing, width), definitions(ids)]
    times_named: dict[str, int] = {}
    for name, run in groupby(drawing.shapes, attrgetter("group")):
        shapes = list(run)
        crowded = not name and len(drawing.shapes) > _MOST_SEPARATE_SHAPES
        elements = _joined(shapes, ids) if crowded else "".join([shape_element(shape, ids) for shape in shapes])
        if name:
            times_named[name] = count = times_named.get(name, 0) + 1
            elements = f'<g id="{name}{f".{count}" if count > 1 else ""}">{elements}</g>'
        parts.append(elements)
    parts.append("</svg>\n")
    return "".join(parts).encode()


def _joined(shapes: Iterable[Shape], ids: Mapping[Gradient, str]) -> str:
    """One element for each run of shapes that look alike."""
    parts = []
    paint, stroke_width = None, 0.0
    for shape in shapes:
        if shape.paint != paint or shape.stroke_width != stroke_width:
            paint, stroke_width = shape.paint, shape.stroke_width
            if isinstance(paint, int) and paint & 255 == 255 and not stroke_width:  # nearly all of a photograph
                parts.append(f'{_PATH_END}<path fill="#{(paint >> 8).to_bytes(3).hex()}" d="')
            else:
                parts.append(_PATH_END + _path_start(shape, ids))
        parts.append(shape.path)
    return "".join(parts).removeprefix(_PATH_END) + _PATH_END


def opening_tag(drawing: Drawing, width: str | None = None) -> str:
    if width is None:
        size = f'width="{drawing.width}" height="{drawing.height}"'
    else:
        number, unit = float(width[:-2]), width[-2:]
        height = f"{number * drawing.height / drawing.width:.6f}".rstrip("0").rstrip(".")
        size = f'width="{width}" height="{height}{unit}"'
    box = f"0 0 {drawing.width * drawing.scale} {drawing.height * drawing.scale}"
    crisp = ' shape-rendering="crispEdges"' if drawing.crisp else ""
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="{box}"{crisp}>'


def gradient_ids(shapes: Iterable[Shape]) -> dict[Gradient, str]:
    """An id for each distinct gradient. No group's name starts with an underscore."""
    gradients = dict.fromkeys([shape.paint for shape in shapes if not isinstance(shape.paint, int)])
    return {gradient: f"_{index:x}" for index, gradient in enumerate(gradients)}


def definitions(ids: Mapping[Gradient, str]) -> str:
    elements = "".join(_gradient_element(gradient, name) for gradient, name in ids.items())
    return f"<defs>{elements}</defs>" if elements else ""


def shape_element(shape: Shape, ids: Mapping[Gradient, str]) -> str:
    return _path_start(shape, ids) + shape.path + _PATH_END


def _path_start(shape: Shape, ids: Mapping[Gradient, str]) -> str:
    paint = shape.paint
    role = "stroke" if shape.stroke_width else "fill"
    style = _color(role, role, paint) if isinstance(paint, int) else f'{role}="url(#{ids[paint]})"'
    if shape.stroke_width:
        style += f' stroke-width="{shape.stroke_width:g}" fill="none" stroke-linecap="round" stroke-linejoin="round"'
    return f'<path {style} d="'


def _gradient_element(gradient: Gradient, name: str) -> str:
    if isinstance(gradient, Linear):
        tag, place = "linearGradient", f'x1="{gradient.x1}" y1="{gradient.y1}" x2="{gradient.x2}" y2="{gradient.y2}"'
    else:
        tag, place = "radialGradient", f'cx="{gradient.cx}" cy="{gradient.cy}" r="{gradient.r}"'
    stops = "".join(map(_stop_element, gradient.stops))
    return f'<{tag} id="{name}" gradientUnits="userSpaceOnUse" {place}>{stops}</{tag}>'


def _stop_element(stop: Stop) -> str:
    offset = f'offset="{_fraction(stop.offset)}"'
    return f"<stop {offset} {_color('stop-color', 'stop', stop.color)}/>"


@lru_cache(maxsize=1 << 14)
def _color(attribute: str, opacity_prefix: str, color: int) -> str:
    digits, alpha = f"{color >> 8:06x}", color & 255
    if digits[::2] == digits[1::2]:
        digits = digits[::2]
    opacity = f' {opacity_prefix}-opacity="{_fraction(alpha / 255)}"' if alpha < 255 else ""
    return f'{attribute}="#{digits}"{opacity}'


def _fraction(value: float) -> str:
    return f"{round(value, 3):g}".lstrip("0") or "0"
