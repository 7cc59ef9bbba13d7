"""Finds the artwork's bounds, and gives a drawing another page."""

import math
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.model import Drawing, Ellipse, Gradient, Group, Linear, Primitive, Rectangle, Shape
from inkreel.actors.lib.drawing.paths import ARC, POINT_COUNTS, Path
from inkreel.actors.lib.drawing.polygons import polygons_of
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.shares import is_ground

_FLATNESS_PX = 0.005


class Box(NamedTuple):
    """In grid units."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def page_of(cls, drawing: Drawing) -> "Box":
        return cls(0, 0, drawing.width * drawing.scale, drawing.height * drawing.scale)

    @property
    def size(self) -> tuple[int, int]:
        return self.right - self.left, self.bottom - self.top

    def joined(self, other: "Box") -> "Box":
        return Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def on_pixels(self, scale: int) -> "Box":
        return Box(*(side // scale * scale for side in self[:2]), *(-(-side // scale) * scale for side in self[2:]))


def artwork_bounds(drawing: Drawing, ground: int | None) -> Box | None:
    """Of all that is on the page and not of the ground's colour. None if there is nothing else."""
    table = ShapeTable.of(drawing.shapes)
    polygons = polygons_of(table, _FLATNESS_PX * drawing.scale)
    points = polygons.points[np.repeat(~is_ground(table, ground), np.diff(polygons.starts[polygons.first]))]
    if not len(points):
        return None
    corners = np.rint([points.min(axis=0), points.max(axis=0)]).clip(0, Box.page_of(drawing).size)
    box = Box(*corners.astype(int).ravel().tolist())
    return box if min(box.size) > 0 else None


def reframed(drawing: Drawing, box: Box, ground: int | None) -> Drawing:
    """The box becomes the page, rounded up to whole pixels, and the ground shrinks or grows to fill the box."""
    table = ShapeTable.of(drawing.shapes)
    if (grounds := np.flatnonzero(is_ground(table, ground))).size:
        shapes: list[Shape | None] = [*table]
        for index, bounds in zip(grounds.tolist(), bounds_of(table)[grounds], strict=True):
            is_outside = (bounds[:2] >= box[2:]).any() or (bounds[2:] <= box[:2]).any()
            shapes[index] = None if is_outside else _refitted(table[index], Box.page_of(drawing), box)
        table = ShapeTable.of(list(filter(None, shapes)))
    width, height = (math.ceil(side / drawing.scale) for side in box.size)
    return replace(drawing, width=width, height=height, shapes=moved(table, -box.left, -box.top))


def moved(table: ShapeTable, x: int, y: int) -> ShapeTable:
    return ShapeTable(
        table.paths.moved(x, y),
        table.colors,
        {index: _moved_gradient(gradient, x, y) for index, gradient in table.gradients.items()},
        [replace(run, groups=tuple(_moved_group(group, x, y) for group in run.groups)) for run in table.runs],
        {index: _moved_primitive(primitive, x, y) for index, primitive in table.primitives.items()},
    )


def _refitted(shape: Shape, page: Box, box: Box) -> Shape:
    """Its points on the page's rim go to the rim of the box. Left outside, a cutter would still cut them."""
    geometry = shape.geometry
    if shape.stroke or any(group.transform for group in shape.groups):
        return shape
    if geometry == Rectangle(0, 0, *page.size):
        return replace(shape, geometry=Rectangle(box.left, box.top, *box.size))
    if not isinstance(geometry, Path):
        return shape
    points = geometry.coordinates.copy()
    is_low, is_high = points <= 0, points >= page.size
    on_rim = np.asarray((is_low | is_high).any(axis=1))
    verbs = np.frombuffer(geometry.verbs, np.uint8)
    on_rim[np.cumsum(POINT_COUNTS[verbs])[verbs == ARC] - 2] = False  # an arc's radius and flags are no place
    points[on_rim] = np.where(is_low, box[:2], np.where(is_high, box[2:], points.clip(box[:2], box[2:])))[on_rim]
    return replace(shape, geometry=Path.of(geometry.verbs, points))


def _moved_primitive(primitive: Primitive, x: int, y: int) -> Primitive:
    if isinstance(primitive, Ellipse):
        return replace(primitive, cx=primitive.cx + x, cy=primitive.cy + y)
    return replace(primitive, x=primitive.x + x, y=primitive.y + y)


def _moved_gradient(gradient: Gradient, x: int, y: int) -> Gradient:
    if isinstance(gradient, Linear):
        return replace(gradient, x1=gradient.x1 + x, y1=gradient.y1 + y, x2=gradient.x2 + x, y2=gradient.y2 + y)
    return replace(gradient, cx=gradient.cx + x, cy=gradient.cy + y)


def _moved_group(group: Group, x: int, y: int) -> Group:
    """What is in the group has moved too, so its transform first takes that back."""
    if not group.transform:
        return group
    across, down = affine.applied(affine.matrix_of(group.transform), (-x, -y)).tolist()
    return replace(group, transform=(*group.transform[:4], round(across + x, 2), round(down + y, 2)))
