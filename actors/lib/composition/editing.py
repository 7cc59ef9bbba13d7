"""A composition in other colours, or in a smaller frame."""

from collections.abc import Callable

from msgspec.structs import replace

from inkreel.actors.lib.composition.cutting import mapped
from inkreel.actors.lib.composition.model import Composition, Pose, Rig, Sprite, Value, constant
from inkreel.actors.lib.composition.tracks import packed_color
from inkreel.actors.lib.drawing.model import Paint


def repainted(composition: Composition, paint: Callable[[Paint], Paint]) -> Composition:
    def color(channels: Value) -> Value:
        new = paint(packed_color(channels))
        assert isinstance(new, int)
        return tuple(new.to_bytes(4))

    def sprite(old: Sprite) -> Sprite:
        shapes = tuple(replace(shape, paint=paint(shape.paint)) for shape in old.shapes)
        tracks = tuple(replace(each, color=mapped(each.color, color)) for each in old.shape_tracks)
        return replace(old, shapes=shapes, shape_tracks=tracks)

    return replace(composition, sprites=tuple(map(sprite, composition.sprites)))


def cropped(composition: Composition, corner: tuple[int, int], size: tuple[int, int]) -> Composition:
    """One more rig moves everything, so that the pixel `corner` becomes the top left."""

    def renumbered(rig: int | None) -> int:
        return 0 if rig is None else rig + 1

    frame = Rig("frame", Pose(x=constant(-corner[0]), y=constant(-corner[1])))
    rigs = frame, *(replace(rig, parent=renumbered(rig.parent)) for rig in composition.rigs)
    sprites = tuple(replace(sprite, rig=renumbered(sprite.rig)) for sprite in composition.sprites)
    return replace(composition, width=size[0], height=size[1], sprites=sprites, rigs=rigs)
