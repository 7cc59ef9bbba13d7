"""A sprite's shapes as the items of a shape layer, with the tracks of those that change."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.composition.cutting import mapped
from inkreel.actors.lib.composition.lottie.properties import animated, percent, scalar
from inkreel.actors.lib.composition.model import Keyframe, ShapeTracks, Sprite, Track, constant
from inkreel.actors.lib.composition.tracks import packed_color
from inkreel.actors.lib.composition.trimming import as_path
from inkreel.actors.lib.drawing import lottie_shapes
from inkreel.actors.lib.drawing.curves import CLOSES, OPENS, curves_of
from inkreel.actors.lib.drawing.lottie_shapes import Item, Json, fixed
from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.drawing.paths import Path

_ALL_AT_ONCE = 1  # how a trim treats several subpaths


def items_of(sprite: Sprite, scale: int, has_gradient_strokes: bool = True) -> list[Item]:
    """The tracks' times must be in Lottie's frames."""
    own = {tracks.shape: _changing(sprite.shapes[tracks.shape], tracks) for tracks in sprite.shape_tracks}
    return lottie_shapes.items_of(sprite.shapes, scale, own, has_gradient_strokes)


def _changing(shape: Shape, tracks: ShapeTracks) -> Json:
    is_trimmed = bool(tracks.trim_start or tracks.trim_end)
    if tracks.nodes and isinstance(shape.geometry, Path):
        items: list[Item] = list(_moving_subpaths(shape.geometry, tracks.nodes))
    else:
        items = lottie_shapes.figures_of(as_path(shape) if is_trimmed else shape)
    if is_trimmed:
        start, end = percent(tracks.trim_start or constant(0)), percent(tracks.trim_end or constant(1))
        items.append({"ty": "tm", "s": start, "e": end, "o": fixed(0), "m": _ALL_AT_ONCE})
    style = lottie_shapes.style_of(0 if tracks.color else shape.paint, shape.stroke)
    if tracks.color:
        rgb = mapped(tracks.color, lambda rgba: rgba[:3])
        style["c"] = animated(rgb, lambda value: [*lottie_shapes.channels_of(packed_color((*value, 0))), 1])
        style["o"] = percent(mapped(tracks.color, lambda rgba: (rgba[3] / 255,)))
    if tracks.width:
        style["w"] = scalar(tracks.width, 1)
    return lottie_shapes.group_of([*items, style])


def _moving_subpaths(path: Path, nodes: Track) -> Iterator[Json]:
    """Every keyframe must have the same vertices, so a closed subpath's last is left out only if all can spare it."""
    curves = curves_of([Shape(Path.of(path.verbs, np.rint(key.value)), 0) for key in nodes])
    points = np.rint(curves.points).astype(np.int64).reshape(len(nodes), -1, 4, 2)
    marks = curves.marks[: points.shape[1]]
    for first, end in pairwise([*np.flatnonzero(marks & OPENS).tolist(), len(marks)]):
        starts, leaving, arriving, ends = points[:, first:end].transpose(2, 0, 1, 3)
        leaving, arriving, is_closed = leaving - starts, arriving - ends, bool(marks[end - 1] & CLOSES)
        if is_closed and (ends[:, -1] == starts[:, 0]).all():
            columns = starts, leaving, np.roll(arriving, 1, axis=1)
        else:
            none = np.zeros_like(starts[:, :1])
            columns = np.hstack([starts, ends[:, -1:]]), np.hstack([leaving, none]), np.hstack([none, arriving])
        yield _subpath(nodes, np.stack(columns, axis=1).reshape(len(nodes), -1).tolist(), is_closed)


def _subpath(nodes: Track, numbers: list[list[int]], is_closed: bool) -> Json:
    def outline(value: tuple[float, ...]) -> Json:
        return {"c": is_closed} | dict(zip("voi", np.reshape(value, (3, -1, 2)).tolist(), strict=True))

    keys: list[Keyframe] = [replace(key, value=tuple(row)) for key, row in zip(nodes, numbers, strict=True)]
    return {"ty": "sh", "ks": animated(tuple(keys), outline)}
