"""Gives an object that goes on from one shot to the next the same shapes in both, which writers then store once.

Each window is analysed by itself, so the two outlines differ by noise. An object that has turned or grown between
the frames from which they were taken is not recognised, and is stored again.
"""

from collections.abc import Callable, Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from inkreel.actors.lib.composition.cutting import mapped
from inkreel.actors.lib.composition.model import Composition, Sprite, constant
from inkreel.actors.lib.composition.playing import placement_at
from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.model import Drawing, Group, Shape, in_group
from inkreel.actors.lib.drawing.raster import render

_SIZE_SLACK_PX = 0.6
_WORST_LEVELS = 96  # at full contrast, an edge that is out by over a third of a pixel
_MEAN_LEVELS = 4  # over the object, which keeps two colours apart
_MOST_CANDIDATES = 3
_LARGEST = 4  # times the picture's area. A larger object is not worth rendering.
_MOMENTS = 9  # at which an object's size on the screen is looked at

Box = NDArray[np.float64]


def continued(earlier: Composition, later: Composition, check: Callable[[], object]) -> Composition:
    if earlier.scale != later.scale:
        return later
    ending = [sprite for sprite in earlier.sprites if _is_rigid_at(sprite, (earlier.period or earlier.duration) - 1)]
    boxes = np.array([_box(sprite, earlier.scale) for sprite in ending]).reshape(-1, 4)

    def carried_on(sprite: Sprite) -> Sprite:
        if not _is_rigid_at(sprite, 0):
            return sprite
        check()
        box = _box(sprite, later.scale)
        misfits = np.abs(boxes[:, 2:] - boxes[:, :2] - (box[2:] - box[:2])).max(axis=1)
        for index in np.argsort(misfits, kind="stable")[:_MOST_CANDIDATES].tolist():
            shift = (boxes[index] - box).reshape(2, 2).mean(axis=0)
            if misfits[index] <= _SIZE_SLACK_PX and _look_alike(sprite, box, ending[index].shapes, shift, later):
                return _with_shapes_of(sprite, ending[index], *shift.tolist())
        return sprite

    return replace(later, sprites=tuple(map(carried_on, later.sprites)))


def _is_rigid_at(sprite: Sprite, t: float) -> bool:
    return bool(sprite.shapes) and not sprite.shape_tracks and any(each.start <= t < each.end for each in sprite.spans)


def _box(sprite: Sprite, scale: int) -> Box:
    bounds = bounds_of(sprite.shapes) / scale
    return np.concatenate([bounds[:, :2].min(axis=0), bounds[:, 2:].max(axis=0)])


def _look_alike(sprite: Sprite, box: Box, others: Sequence[Shape], shift: Box, composition: Composition) -> bool:
    """At the largest that the sprite gets. The `others` lie further on by `shift` pixels."""
    times = np.linspace(0, composition.period or composition.duration, _MOMENTS).tolist()
    zoom = max(1, *(affine.turns_and_scales(placement_at(sprite, composition.rigs, t))[1] for t in times))
    corner = np.floor(box[:2]) - 1
    width, height = (np.ceil(box[2:]) + 1 - corner).astype(int).tolist()
    if width * height * zoom**2 > _LARGEST * composition.width * composition.height:
        return False

    def picture(shapes: Sequence[Shape], origin: Box) -> NDArray[np.int32]:
        x, y = (-origin * composition.scale).tolist()
        drawing = Drawing(width, height, composition.scale, in_group(Group("moved", (1, 0, 0, 1, x, y)), shapes))
        pixels = render(drawing, (round(width * zoom), round(height * zoom))).astype(np.int32)
        return np.dstack([pixels[..., :3] * pixels[..., 3:] // 255, pixels[..., 3]])

    own = picture(sprite.shapes, corner)
    levels = np.abs(own - picture(others, corner + shift)).max(axis=2)
    return bool(levels.max() <= _WORST_LEVELS and levels.sum() <= _MEAN_LEVELS * np.count_nonzero(own[..., 3]))


def _with_shapes_of(sprite: Sprite, other: Sprite, across: float, down: float) -> Sprite:
    """Its pose takes back the shift between the two."""
    pose = sprite.pose
    if across or down:
        x = mapped(pose.x or constant(0), lambda value: (value[0] - across,))
        y = mapped(pose.y or constant(0), lambda value: (value[0] - down,))
        pose = replace(pose, anchor=(pose.anchor[0] + across, pose.anchor[1] + down), x=x, y=y)
    return replace(sprite, name=other.name or sprite.name, shapes=other.shapes, pose=pose)
