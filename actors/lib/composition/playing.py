"""A composition's drawing at any time."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray
from PIL import Image

from inkreel.actors.lib.composition.model import Composition, Pose, Rig, ShapeTracks, Sprite
from inkreel.actors.lib.composition.tracks import packed_color, value_at
from inkreel.actors.lib.composition.trimming import trimmed
from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.model import Drawing, Group, Paint, Shape, Stop, in_group
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.drawing.raster import render

UNNAMED = "shapes"

Pixels = NDArray[np.uint8]


class Posed(NamedTuple):
    """A sprite at one moment."""

    shapes: Sequence[Shape]
    opacity: float


def drawing_at(composition: Composition, t: float) -> Drawing:
    """A drawing has no group opacity, so a faded sprite's shapes are faded one by one. `render_at` is exact."""
    return _drawing(composition, [_faded(*posed) for posed in posed_at(composition, t)])


def render_at(composition: Composition, t: float, size: tuple[int, int], background: int = 0) -> Pixels:
    """Rows × columns × RGBA with straight alpha, as players show it."""
    sheets = [Posed([], 1)]
    for is_apart, sprites in groupby(posed_at(composition, t), _fades_as_a_whole):
        if is_apart:
            sheets += [*sprites, Posed([], 1)]
        else:
            sheets[-1] = Posed([shape for posed in sprites for shape in _faded(*posed)], 1)
    pixels = render(_drawing(composition, [sheets[0].shapes]), size, background)
    for shapes, opacity in sheets[1:]:
        if shapes:
            over = render(_drawing(composition, [shapes]), size)
            over[..., 3] = _faded_alphas(opacity)[over[..., 3]]
            pixels = np.array(Image.alpha_composite(Image.fromarray(pixels), Image.fromarray(over)))
    return pixels


def posed_at(composition: Composition, t: float) -> list[Posed]:
    """The sprites that show, in paint order. Each that is named or has moved is a group."""
    t = t % composition.period if composition.period else t
    showing = sorted(
        (span.level, index)
        for index, sprite in enumerate(composition.sprites)
        for span in sprite.spans
        if span.start <= t < span.end
    )
    posed = (_posed(composition.sprites[index], composition, t) for _, index in showing)
    return [sprite for sprite in posed if sprite.opacity > 0]


def matrix_at(pose: Pose, t: float) -> affine.Matrix:
    """In pixels."""
    (x,), (y,), (rotation,), (skew,) = (value_at(each, t, (0,)) for each in (pose.x, pose.y, pose.rotation, pose.skew))
    across, down = value_at(pose.scale, t, (1, 1))
    cos, sin, slant = math.cos(math.radians(rotation)), math.sin(math.radians(rotation)), math.tan(math.radians(skew))
    a, b, c, d = across * cos, across * sin, down * (slant * cos - sin), down * (slant * sin + cos)
    left, top = pose.anchor
    return affine.matrix_of((a, b, c, d, left + x - a * left - c * top, top + y - b * left - d * top))


def placement_at(sprite: Sprite, rigs: Sequence[Rig], t: float) -> affine.Matrix:
    """From the sprite's own pixels to the picture's."""
    matrix = matrix_at(sprite.pose, t)
    for index in rigs_over(sprite, rigs):
        matrix = matrix_at(rigs[index].pose, t) @ matrix
    return matrix


def rigs_over(sprite: Sprite, rigs: Sequence[Rig]) -> Iterator[int]:
    """Its own rig first, and the outermost last."""
    index = sprite.rig
    while index is not None:
        yield index
        index = rigs[index].parent


def shapes_at(sprite: Sprite, t: float) -> list[Shape]:
    """In the sprite's own coordinates, less those that are trimmed or thinned to nothing."""
    shapes: list[Shape | None] = list(sprite.shapes)
    for tracks in sprite.shape_tracks:
        shapes[tracks.shape] = _changed(sprite.shapes[tracks.shape], tracks, t)
    return [shape for shape in shapes if shape]


def _drawing(composition: Composition, layers: Sequence[Sequence[Shape]]) -> Drawing:
    shapes = tuple(shape for layer in layers for shape in layer)
    return Drawing(composition.width, composition.height, composition.scale, shapes, composition.crisp)


def _posed(sprite: Sprite, composition: Composition, t: float) -> Posed:
    (a, c, e), (b, d, f) = placement_at(sprite, composition.rigs, t)[:2].tolist()
    transform = a, b, c, d, e * composition.scale, f * composition.scale
    group = Group(sprite.name or UNNAMED, None if transform == (1, 0, 0, 1, 0, 0) else transform)
    shapes = in_group(group, shapes_at(sprite, t)) if sprite.name or group.transform else shapes_at(sprite, t)
    return Posed(shapes, min(1.0, value_at(sprite.opacity, t, (1.0,))[0]))


def _fades_as_a_whole(posed: Posed) -> bool:
    return posed.opacity < 1 and len(posed.shapes) > 1


def _faded(shapes: Sequence[Shape], opacity: float) -> Sequence[Shape]:
    def color(rgba: int) -> int:
        return rgba & ~255 | round((rgba & 255) * opacity)

    def paint(original: Paint) -> Paint:
        if isinstance(original, int):
            return color(original)
        return replace(original, stops=tuple(Stop(stop.offset, color(stop.color)) for stop in original.stops))

    return shapes if opacity == 1 else [replace(shape, paint=paint(shape.paint)) for shape in shapes]


def _faded_alphas(opacity: float) -> Pixels:
    return np.asarray(np.rint(np.arange(256) * opacity), np.uint8)


def _changed(shape: Shape, tracks: ShapeTracks, t: float) -> Shape | None:
    if tracks.color:
        shape = replace(shape, paint=packed_color(value_at(tracks.color, t)))
    if tracks.nodes and isinstance(shape.geometry, Path):
        shape = replace(shape, geometry=Path.of(shape.geometry.verbs, np.rint(value_at(tracks.nodes, t))))
    if tracks.width and shape.stroke:
        if (width := value_at(tracks.width, t)[0]) <= 0:
            return None
        shape = replace(shape, stroke=replace(shape.stroke, width=width))
    return trimmed(shape, value_at(tracks.trim_start, t, (0,))[0], value_at(tracks.trim_end, t, (1,))[0])
