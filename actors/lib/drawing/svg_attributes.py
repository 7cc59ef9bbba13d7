"""The SVG text for each of the model's small parts: colours, strokes, gradients, primitives and transforms."""

from functools import lru_cache
from typing import Any

from inkreel.actors.lib.drawing.model import Ellipse, Gradient, Linear, Primitive, Rectangle, Stop, Stroke, Transform

Turn = tuple[float, float, float]  # degrees, and the x and y of the centre


def turn_of(primitive: Primitive | None) -> Turn | None:
    return (primitive.degrees, *primitive.centre) if primitive and primitive.degrees else None


def primitive_element(primitive: Primitive) -> tuple[str, str]:
    """Its tag and its attributes."""
    if isinstance(primitive, Rectangle):
        tag, place = "rect", {"x": primitive.x, "y": primitive.y, "rx": primitive.corner_radius}
        size = {"width": primitive.width, "height": primitive.height}
    else:
        assert isinstance(primitive, Ellipse)
        place = {"cx": primitive.cx, "cy": primitive.cy}
        is_circle = primitive.rx == primitive.ry
        tag, size = (
            ("circle", {"r": primitive.rx}) if is_circle else ("ellipse", {"rx": primitive.rx, "ry": primitive.ry})
        )
    text = " ".join(f'{name}="{_numbers(value)}"' for name, value in (place | size).items() if value)
    turn = turn_of(primitive)
    return tag, f'{text} transform="rotate({_numbers(*turn)})"' if turn else text


def transform_attribute(transform: Transform) -> str:
    if transform[:4] == (1, 0, 0, 1):
        return f' transform="translate({_numbers(*transform[4:])})"'
    return f' transform="matrix({_numbers(*transform)})"'


def layer_attributes(number: int, name: str) -> str:
    """Inkscape's layers. vpype and the AxiDraw take the first digits of the label for the pen's number."""
    namespace = 'xmlns:inkscape="http://www.inkscape.org/namespaces/inkscape"'
    return f' {namespace} inkscape:groupmode="layer" inkscape:label="{number} {name}"'


def stroke_attributes(stroke: Stroke) -> str:
    """Butt caps and miter joins are SVG's defaults."""
    cap = f' stroke-linecap="{stroke.cap}"' if stroke.cap != "butt" else ""
    join = f' stroke-linejoin="{stroke.join}"' if stroke.join != "miter" else ""
    return f' stroke-width="{stroke.width:g}" fill="none"{cap}{join}'


def gradient_element(gradient: Gradient, name: str, turn: Turn | None) -> str:
    """A primitive's `turn` would take its gradient along, so it is undone here."""
    transform = f"rotate({_numbers(-turn[0], *turn[1:])})" if turn else ""
    if isinstance(gradient, Linear):
        tag, place = "linearGradient", f'x1="{gradient.x1}" y1="{gradient.y1}" x2="{gradient.x2}" y2="{gradient.y2}"'
    elif gradient.ry and gradient.is_elliptical:
        tag, place = "radialGradient", f'cx="0" cy="0" r="{gradient.r}"'
        rotation = f" rotate({_numbers(gradient.degrees)})" if gradient.degrees else ""
        transform += f" translate({gradient.cx} {gradient.cy}){rotation} scale(1 {gradient.ry / gradient.r:.6g})"
    else:
        tag, place = "radialGradient", f'cx="{gradient.cx}" cy="{gradient.cy}" r="{gradient.r}"'
    if transform:
        place += f' gradientTransform="{transform.strip()}"'
    stops = "".join(map(_stop_element, gradient.stops))
    return f'<{tag} id="{name}" gradientUnits="userSpaceOnUse" {place}>{stops}</{tag}>'


def _stop_element(stop: Stop) -> str:
    return f'<stop offset="{_fraction(stop.offset, 4)}" {color_attributes("stop-color", "stop", stop.color)}/>'


@lru_cache(maxsize=1 << 14)
def color_attributes(attribute: str, opacity_prefix: str, color: int) -> str:
    digits, alpha = f"{color >> 8:06x}", color & 255
    if is_short(color):
        digits = digits[::2]
    opacity = f' {opacity_prefix}-opacity="{_fraction(alpha / 255, 3)}"' if alpha < 255 else ""
    return f'{attribute}="#{digits}"{opacity}'


def is_short(color: Any) -> Any:
    """Whether three hex digits say it: for one colour, or for an array of them."""
    return (color ^ color >> 4) & 0x0F0F0F00 == 0


def _fraction(value: float, decimals: int) -> str:
    return f"{round(value, decimals):g}".lstrip("0") or "0"


def _numbers(*values: float) -> str:
    return " ".join(f"{value:.12g}" for value in values)
