"""A drawing as a still SVG, and the pieces from which the animated writers build theirs."""

from binascii import hexlify
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkreel.actors.lib.drawing.model import Drawing, Gradient, Linear, Paint, Shape, Stop
from inkreel.actors.lib.drawing.table import ShapeTable

_MOST_SEPARATE_SHAPES = 100  # more are too many to pick apart, so those of one paint share an element
_PATH_END = '"/>'


def write_svg(drawing: Drawing, width: str | None = None) -> bytes:
    """`width` is a length such as "80mm"; the height follows from it."""
    table = ShapeTable.of(drawing.shapes)
    ids = _numbered(table.gradients.values())
    markup = [*_between_paths(table, ids), f"{_PATH_END}</svg>\n".encode()]
    _add_groups(markup, table)
    markup[0] = (opening_tag(drawing, width) + definitions(ids)).encode() + markup[0][len(_PATH_END) :]
    return (table.paths.replace(b"M", b"%bM") + b"%b") % tuple(markup)


def _between_paths(table: ShapeTable, ids: Mapping[Gradient, str]) -> list[bytes]:
    """For each shape, the end of an element and the start of its own. Nothing if it joins the one before."""
    counts = np.array([run.count for run in table.runs], int)
    runs = np.repeat(np.arange(len(counts)), counts)
    stroked = np.array([run.stroke_width > 0 for run in table.runs], bool)[runs]
    may_join = np.array([not run.group and len(table) > _MOST_SEPARATE_SHAPES for run in table.runs], bool)[runs]
    paints = table.colors.astype(np.int64)
    numbers = {gradient: number for number, gradient in enumerate(ids, 1)}
    paints[list(table.gradients)] = [numbers[gradient] << 32 for gradient in table.gradients.values()]
    joins = may_join & (np.diff(paints, prepend=0) == 0) & (np.diff(runs, prepend=-1) == 0)
    starts = _opaque_fills(table.colors)
    starts[joins] = b""
    between: list[bytes] = starts.tolist()
    for index in np.flatnonzero(~joins & (stroked | (paints & 255 != 255) | _is_short(paints))).tolist():
        between[index] = (
            _PATH_END + _path_start(table.paint(index), table.runs[runs[index]].stroke_width, ids)
        ).encode()
    return between


def _opaque_fills(colors: NDArray[np.uint32]) -> NDArray[np.bytes_]:
    """Nearly all of a photograph: one such element's start, repeated with each colour's six digits."""
    sample = (_PATH_END + _path_start(0x123456FF, 0.0, {})).encode()
    starts = np.full(len(colors), sample)
    digits = np.frombuffer(hexlify(colors.astype(">u4").tobytes()), "S8")
    starts.getfield("S6", sample.index(b"123456"))[:] = digits
    return starts


def _add_groups(markup: list[bytes], table: ShapeTable) -> None:
    first, times_named = 0, Counter[str]()
    for name, runs in groupby(table.runs, attrgetter("group")):
        end = first + sum(run.count for run in runs)
        if name:
            times_named[name] += 1
            label = name if times_named[name] == 1 else f"{name}.{times_named[name]}"
            markup[first] = markup[first].replace(b"<path", f'<g id="{label}"><path'.encode())
            markup[end] = markup[end].replace(b"/>", b"/></g>")
        first = end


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
    return _numbered([shape.paint for shape in shapes if not isinstance(shape.paint, int)])


def _numbered(gradients: Iterable[Gradient]) -> dict[Gradient, str]:
    """An id for each distinct gradient. No group's name starts with an underscore."""
    return {gradient: f"_{index:x}" for index, gradient in enumerate(dict.fromkeys(gradients))}


def definitions(ids: Mapping[Gradient, str]) -> str:
    elements = "".join(_gradient_element(gradient, name) for gradient, name in ids.items())
    return f"<defs>{elements}</defs>" if elements else ""


def shape_element(shape: Shape, ids: Mapping[Gradient, str]) -> str:
    return _path_start(shape.paint, shape.stroke_width, ids) + shape.path + _PATH_END


def _path_start(paint: Paint, stroke_width: float, ids: Mapping[Gradient, str]) -> str:
    role = "stroke" if stroke_width else "fill"
    style = _color(role, role, paint) if isinstance(paint, int) else f'{role}="url(#{ids[paint]})"'
    if stroke_width:
        style += f' stroke-width="{stroke_width:g}" fill="none" stroke-linecap="round" stroke-linejoin="round"'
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
    if _is_short(color):
        digits = digits[::2]
    opacity = f' {opacity_prefix}-opacity="{_fraction(alpha / 255)}"' if alpha < 255 else ""
    return f'{attribute}="#{digits}"{opacity}'


def _is_short(color: Any) -> Any:
    """Whether three hex digits say it: for one colour, or for an array of them."""
    return (color ^ color >> 4) & 0x0F0F0F00 == 0


def _fraction(value: float) -> str:
    return f"{round(value, 3):g}".lstrip("0") or "0"
