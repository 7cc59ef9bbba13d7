"""The form in which a composition is stored and sent: a mark, a version byte, then MessagePack."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from inkreel.actors.lib.composition.model import Composition, Index, Pose, Rig, ShapeTracks, Span, Sprite, Track
from inkreel.actors.lib.drawing import stored as drawings
from inkreel.actors.lib.drawing.model import Drawing, Extent, GroupName, Scale, Shape
from inkreel.actors.lib.drawing.paths import ARC, Path
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

MARK = b"IRC"
VERSION = 1
_HEADER = MARK + bytes([VERSION])


class _Sprite(Struct, frozen=True, array_like=True):
    name: GroupName | None
    drawing: Index
    spans: tuple[Span, ...]
    pose: Pose
    opacity: Track
    shape_tracks: tuple[ShapeTracks, ...]
    rig: Index | None


class _Composition(Struct, frozen=True, array_like=True):
    width: Extent
    height: Extent
    scale: Scale
    crisp: bool
    duration: Extent
    period: Annotated[int, Meta(ge=1)] | None
    drawings: tuple[bytes, ...]  # the sprites' shapes, each in a drawing's stored form. Copies share one.
    sprites: tuple[_Sprite, ...]
    rigs: tuple[Rig, ...]


def pack(composition: Composition) -> bytes:
    """Decoding gives each number its field's type, so 1 and 1.0 give the same bytes, and with them the same digest."""
    return _HEADER + msgspec.msgpack.encode(msgspec.msgpack.decode(body_of(composition), type=_Composition))


def body_of(composition: Composition) -> bytes:
    numbers: dict[bytes, int] = {}
    sprites = []
    for sprite in composition.sprites:
        drawing = numbers.setdefault(packed_shapes(sprite.shapes), len(numbers))
        motion = sprite.spans, sprite.pose, sprite.opacity, sprite.shape_tracks, sprite.rig
        sprites.append(_Sprite(sprite.name, drawing, *motion))
    page = composition.width, composition.height, composition.scale, composition.crisp
    body = _Composition(*page, composition.duration, composition.period, (*numbers,), (*sprites,), composition.rigs)
    return msgspec.msgpack.encode(body, enc_hook=lambda numpy_scalar: numpy_scalar.item())


def packed_shapes(shapes: Sequence[Shape]) -> bytes:
    return drawings.pack(Drawing(1, 1, 1, shapes))


def unpack(stored: bytes) -> Composition:
    """Every field is checked, because bundles come from elsewhere."""
    if len(stored) < len(_HEADER) or not stored.startswith(MARK):
        raise _damaged("it does not start like one")
    if (version := stored[len(MARK)]) != VERSION:
        message = f"The animation is stored in version {version}, and this Inkreel reads version {VERSION}."
        raise InkreelError("composition_version", message, "Upgrade Inkreel, or trace the source again.")
    try:
        return _checked(msgspec.msgpack.decode(memoryview(stored)[len(_HEADER) :], type=_Composition))
    except (msgspec.DecodeError, ValueError, IndexError, RecursionError) as error:
        raise _damaged(str(error)) from None


def _checked(found: _Composition) -> Composition:
    if found.period and not found.period <= found.duration <= found.period * limits.MAX_LOOP_REPEATS:
        raise ValueError("its loop does not fit its length")
    depths: list[int] = []
    for rig in found.rigs:
        _check_pose(rig.pose)
        depths.append(1 if rig.parent is None else depths[rig.parent] + 1)
    if max(depths, default=0) > limits.MAX_GROUP_DEPTH:
        raise ValueError("its rigs are nested too deeply")
    shapes = [drawings.unpack(drawing).shapes for drawing in found.drawings]
    sprites = tuple(
        Sprite(each.name, shapes[each.drawing], each.spans, each.pose, each.opacity, each.shape_tracks, each.rig)
        for each in found.sprites
    )
    for sprite in sprites:
        _check_sprite(sprite, len(found.rigs))
    return Composition(
        width=found.width,
        height=found.height,
        scale=found.scale,
        duration=found.duration,
        sprites=sprites,
        rigs=found.rigs,
        period=found.period,
        crisp=found.crisp,
    )


def _check_sprite(sprite: Sprite, rig_count: int) -> None:
    if any(a > b for a, b in pairwise(t for span in sprite.spans for t in (span.start, span.end))):
        raise ValueError("a sprite's spans overlap")
    if sprite.rig is not None and sprite.rig >= rig_count:
        raise ValueError("a sprite's rig is missing")
    _check_pose(sprite.pose)
    _check_tracks(1, sprite.opacity)
    for tracks in sprite.shape_tracks:
        shape = sprite.shapes[tracks.shape]
        _check_tracks(4, tracks.color)
        _check_tracks(1, tracks.width, tracks.trim_start, tracks.trim_end)
        if (tracks.width or tracks.trim_start or tracks.trim_end) and not shape.stroke:
            raise ValueError("a shape without a stroke is trimmed or widened")
        if tracks.nodes:
            if not isinstance(shape.geometry, Path) or ARC in shape.geometry.verbs:
                raise ValueError("nodes move on a shape that is not a path of lines and Béziers")
            _check_tracks(shape.geometry.coordinates.size, tracks.nodes)


def _check_pose(pose: Pose) -> None:
    _check_tracks(1, pose.x, pose.y, pose.rotation, pose.skew)
    _check_tracks(2, pose.scale)


def _check_tracks(length: int, *tracks: Track) -> None:
    if any(len(key.value) != length for track in tracks for key in track):
        raise ValueError(f"a keyframe does not have {length} numbers")
    if any(key.t >= following.t for track in tracks for key, following in pairwise(track)):
        raise ValueError("a track's times don't rise")


def _damaged(cause: str) -> InkreelError:
    return InkreelError("composition_damaged", f"The stored animation is damaged: {cause}.", "Trace the source again.")
