"""A drawing: shapes in paint order. Everything is frozen and hashable, so equal shapes can be stored once.

Coordinates are in grid units, `Drawing.scale` to a pixel, with y pointing down. Degrees turn clockwise on the screen.
`grid.Grid` makes all of these from coordinates in pixels.
"""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.actors.lib.drawing.paths import Path
from inkreel.schemas import limits

MITER_LIMIT = 4  # SVG's default: a miter longer than this many stroke widths is cut off

Color = Annotated[int, Meta(ge=0, le=0xFFFFFFFF)]  # 0xRRGGBBAA: sRGB, straight alpha
Coordinate = Annotated[int, Meta(ge=-(2**40), le=2**40)]
Extent = Annotated[int, Meta(ge=1, le=2**40)]
Scale = Annotated[int, Meta(ge=1, le=1000)]
Degrees = Annotated[float, Meta(ge=-360, le=360)]
Factor = Annotated[float, Meta(ge=-(2**31), le=2**31)]
Transform = tuple[Factor, Factor, Factor, Factor, Factor, Factor]  # as in SVG's matrix(a b c d e f)
GroupName = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,63}\Z")]
Cap = Literal["round", "butt", "square"]
Join = Literal["round", "miter"]


class Stop(Struct, frozen=True, array_like=True, gc=False):
    """Colour and alpha are blended apart, so a fade to transparent should keep its colour in the clear stop."""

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
    """Runs from the centre out to a circle, and keeps its last colour beyond that.

    Given `ry`, it runs out to an ellipse that is `r` across and `ry` down before it is turned by `degrees`.
    """

    cx: Coordinate
    cy: Coordinate
    r: Extent
    stops: Stops
    ry: Extent | None = None
    degrees: Degrees = 0.0

    @property
    def is_elliptical(self) -> bool:
        return self.ry not in (None, self.r)


Gradient = Linear | Radial
Paint = Color | Linear | Radial


class Ellipse(Struct, frozen=True, array_like=True, gc=False, tag=0):
    """Turned about its centre. With equal radii it is a circle."""

    cx: Coordinate
    cy: Coordinate
    rx: Extent
    ry: Extent
    degrees: Degrees = 0.0

    @property
    def centre(self) -> tuple[float, float]:
        return self.cx, self.cy


class Rectangle(Struct, frozen=True, array_like=True, gc=False, tag=1):
    """`x` and `y` are its top left corner before it is turned about its centre."""

    x: Coordinate
    y: Coordinate
    width: Extent
    height: Extent
    radius: Annotated[int, Meta(ge=0, le=2**40)] = 0
    degrees: Degrees = 0.0

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def corner_radius(self) -> float:
        """As much of `radius` as fits."""
        return min(self.radius, self.width / 2, self.height / 2)


Primitive = Ellipse | Rectangle
Geometry = Path | Ellipse | Rectangle


class Stroke(Struct, frozen=True, array_like=True, gc=False):
    width: Annotated[float, Meta(gt=0, le=2**40)]
    cap: Cap = "round"
    join: Join = "round"


class Group(Struct, frozen=True, array_like=True, gc=False):
    """Its transform applies to the geometry, strokes and gradients of everything in it."""

    name: GroupName
    transform: Transform | None = None
    by_color: bool = False  # it only sorts shapes for a cutter or a plotter, so animations leave it out


Groups = Annotated[tuple[Group, ...], Meta(max_length=limits.MAX_GROUP_DEPTH)]


class Shape(Struct, frozen=True, gc=False):
    """Geometry that is filled by the nonzero rule or, given a `stroke`, stroked. A gradient does not turn with it.

    A writer may merge paths of one paint that are in no group. So a filled path runs clockwise and its holes the
    other way, and loose neighbours of one translucent paint do not overlap.
    """

    geometry: Geometry
    paint: Paint
    stroke: Stroke | None = None
    groups: tuple[Group, ...] = ()  # the outermost first. Consecutive shapes in equal groups are in the same one.


class Drawing(Struct, frozen=True):
    """`width` and `height` are in pixels. All frames of a clip have one `scale`."""

    width: int
    height: int
    scale: int
    shapes: Sequence[Shape]  # a tuple or a `ShapeTable`
    crisp: bool = False  # pixel art: anti-aliasing would show seams between its squares


def in_group(group: Group, shapes: Iterable[Shape]) -> list[Shape]:
    """The shapes, with any groups that they are in, inside `group`."""
    return [Shape(shape.geometry, shape.paint, shape.stroke, (group, *shape.groups)) for shape in shapes]
