"""A drawing: shapes in paint order. Everything is frozen and hashable, so equal shapes can be stored once.

Coordinates are in grid units, `Drawing.scale` to a pixel, with y pointing down.
"""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

Color = Annotated[int, Meta(ge=0, le=0xFFFFFFFF)]  # 0xRRGGBBAA: sRGB, straight alpha
Coordinate = Annotated[int, Meta(ge=-(2**40), le=2**40)]
Extent = Annotated[int, Meta(ge=1, le=2**40)]
Scale = Annotated[int, Meta(ge=1, le=1000)]
StrokeWidth = Annotated[float, Meta(ge=0, le=2**40)]


class Stop(Struct, frozen=True, array_like=True, gc=False):
    offset: Annotated[float, Meta(ge=0, le=1)]
    color: Color


Stops = Annotated[tuple[Stop, ...], Meta(min_length=2, max_length=64)]


class Linear(Struct, frozen=True, array_like=True, gc=False, tag=0):
    """Runs from (x1, y1) to (x2, y2), and keeps its end colours beyond them."""

    x1: Coordinate
    y1: Coordinate
    x2: Coordinate
    y2: Coordinate
    stops: Stops


class Radial(Struct, frozen=True, array_like=True, gc=False, tag=1):
    """Runs from the centre out to a circle, and keeps its last colour beyond that."""

    cx: Coordinate
    cy: Coordinate
    r: Extent
    stops: Stops


Gradient = Linear | Radial
Paint = Color | Linear | Radial


class Shape(Struct, frozen=True, array_like=True, gc=False):
    """A path filled by the nonzero rule or, given a `stroke_width`, stroked with round caps and joins."""

    path: str  # SVG path data in whole grid units. After the opening M every command is relative.
    paint: Paint
    stroke_width: StrokeWidth = 0.0
    group: str = ""  # consecutive shapes with one name form a group


class Drawing(Struct, frozen=True, array_like=True):
    """`width` and `height` are in pixels. All frames of a clip have one `scale`."""

    width: Extent
    height: Extent
    scale: Scale
    shapes: Sequence[Shape]  # a tuple or a `ShapeTable`
    crisp: bool = False  # pixel art: anti-aliasing would show seams between its squares
