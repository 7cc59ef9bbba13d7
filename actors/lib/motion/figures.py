"""One filled outline in one frame."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.model import Drawing, Gradient
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.algebra import IDENTITY, inverted, product
from inkreel.actors.lib.motion.outlines import Moments, Outline, Polygon, moments_of, outlines_of, polygon_of
from inkreel.actors.lib.motion.strokes import Stretch
from inkreel.actors.lib.motion.tuning import bytes_of
from inkreel.actors.lib.tracing.tones import tones_of

# The moment at which it was traced and its place in that drawing, and then a mark for each trail that it was made from.
Trail = tuple[int, ...]
PUNCHED, STROKED, MORPHING = range(3)
_STRETCH_BYTES = 120.0


class Shading(NamedTuple):
    gradient: Gradient
    placement: Array  # from the gradient's grid units to the outline's pixels

    def moved(self, matrix: Array) -> "Shading":
        return Shading(self.gradient, product(matrix, self.placement))

    def tones_at(self, pose: Array, places: Array) -> Array:
        offsets = affine.offsets_at(self.gradient, affine.applied(inverted(product(pose, self.placement)), places))
        stops = self.gradient.stops
        known, tones = [stop.offset for stop in stops], tones_of(np.array([stop.color for stop in stops]))
        return np.stack([np.interp(offsets, known, channel) for channel in tones.T], axis=1)


@dataclass(eq=False)
class Figure:
    """Never changed once made, so frames in which nothing moves share one, along with its raster."""

    trail: Trail
    outline: Outline
    pose: Array  # from the outline's pixels to the frame's
    tone: Array  # see `tracing.tones`; of a gradient, its mean
    shading: Shading | None = None
    stretch: Stretch | None = None  # if it is a stroke, of which `outline` is then only a picture
    spans: Array | None = field(default=None, init=False, repr=False)  # kept here by `picture.spans`

    @cached_property
    def placed(self) -> Outline:
        return self.outline if self.pose is IDENTITY else self.outline.moved(self.pose)

    @cached_property
    def polygon(self) -> Polygon:
        return polygon_of(self.placed)

    @cached_property
    def moments(self) -> Moments:
        return moments_of(self.polygon.sides)

    @cached_property
    def size_bytes(self) -> float:
        return _STRETCH_BYTES if self.stretch else bytes_of(self.outline)

    def moved(self, motion: Array) -> "Figure":
        return replace(self, pose=product(motion, self.pose))

    def reshaped(self, placed: Outline) -> "Figure":
        return replace(self, outline=placed if self.pose is IDENTITY else placed.moved(inverted(self.pose)))

    def repainted(self, tone: Array) -> "Figure":
        figure = replace(self, tone=tone)
        figure.spans, figure.polygon = self.spans, self.polygon
        return figure

    def forget(self) -> None:
        """Frees the raster, which is far larger than the figure and can be made again."""
        self.spans = None
        vars(self).pop("polygon", None)


Stack = list[Figure]  # in paint order


def figures_of(drawing: Drawing, frame: int) -> Stack:
    table = ShapeTable.of(drawing.shapes)
    tones, to_pixels = tones_of(table.colors), np.diag([1 / drawing.scale, 1 / drawing.scale, 1])
    figures = []
    for index, outline in enumerate(outlines_of(drawing)):
        shading, tone = None, tones[index]
        if gradient := table.gradients.get(index):
            shading = Shading(gradient, to_pixels)
            tone = tones_of(np.array([stop.color for stop in gradient.stops])).mean(axis=0)
        if len(outline.ends):
            figures.append(Figure((frame, index), outline, IDENTITY, tone, shading))
    return figures


def stroked(figure: Figure, stretch: Stretch) -> Figure:
    return replace(figure, outline=stretch.outline(), stretch=stretch)


def overlap(a: Figure, b: Figure, margin_px: float = 0.0) -> bool:
    """Whether their boxes come within the margin of each other."""
    first, second = a.moments.box, b.moments.box
    return max(first[0] - second[2], second[0] - first[2], first[1] - second[3], second[1] - first[3]) <= margin_px
