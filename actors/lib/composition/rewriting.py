"""The same motion in other terms: for formats that lack loops or skew, or in shorter numbers."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.composition.cutting import in_turn, mapped, sampled
from inkreel.actors.lib.composition.model import Composition, Keyframe, Pose, Rig, ShapeTracks, Span, Sprite, Track
from inkreel.actors.lib.composition.tracks import is_animated, value_at
from inkreel.actors.lib.drawing.paths import ARC, Path

_TURN_TOLERANCE_DEGREES, _STRETCH_TOLERANCE = 0.03, 0.0005


def tracks_of(composition: Composition) -> Iterator[Track]:
    for rig in composition.rigs:
        yield from own_tracks(rig)
    for sprite in composition.sprites:
        yield from own_tracks(sprite)


def own_tracks(owner: Rig | Sprite) -> Iterator[Track]:
    yield from (owner.pose.x, owner.pose.y, owner.pose.rotation, owner.pose.scale, owner.pose.skew)
    if isinstance(owner, Sprite):
        yield owner.opacity
        for tracks in owner.shape_tracks:
            yield from (tracks.color, tracks.nodes, tracks.width, tracks.trim_start, tracks.trim_end)


def pose_with_tracks(pose: Pose, change: Callable[[Track], Track]) -> Pose:
    return Pose(pose.anchor, *map(change, (pose.x, pose.y, pose.rotation, pose.scale, pose.skew)))


def sprite_with_tracks(sprite: Sprite, change: Callable[[Track], Track]) -> Sprite:
    pose, tracks = (
        pose_with_tracks(sprite.pose, change),
        (_with_shape_tracks(each, change) for each in sprite.shape_tracks),
    )
    return replace(sprite, pose=pose, opacity=change(sprite.opacity), shape_tracks=tuple(tracks))


def on_coarsest_grid(sprite: Sprite, scale: int) -> tuple[Sprite, int]:
    """With its grid units to a pixel. Only plainly filled paths are moved to another grid."""
    paths = [
        shape.geometry
        for shape in sprite.shapes
        if isinstance(shape.geometry, Path) and ARC not in shape.geometry.verbs and isinstance(shape.paint, int)
    ]
    if len(paths) < len(sprite.shapes) or any(shape.stroke or shape.groups for shape in sprite.shapes):
        return sprite, scale
    numbers = [path.coordinates.ravel() for path in paths]
    numbers += [np.rint(key.value).astype(np.int64) for tracks in sprite.shape_tracks for key in tracks.nodes]
    if (step := int(np.gcd.reduce(np.concatenate([[scale], *numbers])))) == 1:
        return sprite, scale
    shapes = tuple(
        replace(shape, geometry=Path.of(path.verbs, path.coordinates // step))
        for shape, path in zip(sprite.shapes, paths, strict=True)
    )
    tracks = tuple(
        replace(each, nodes=mapped(each.nodes, lambda nodes: tuple(number / step for number in nodes)))
        for each in sprite.shape_tracks
    )
    return replace(sprite, shapes=shapes, shape_tracks=tracks), scale // step


def unrolled(composition: Composition) -> Composition:
    """With its loop's keyframes repeated to the end. Shapes are still there once."""
    if not (period := composition.period):
        return composition
    starts = range(0, composition.duration, period)

    def repeated(track: Track) -> Track:
        if not is_animated(track):
            return track
        return in_turn((start, tuple(replace(key, t=key.t + start) for key in track)) for start in starts)

    def sprite(once: Sprite) -> Sprite:
        spans = tuple(
            Span(start + max(0, span.start), start + min(period, span.end), span.level)
            for start in starts
            for span in once.spans
        )
        return replace(sprite_with_tracks(once, repeated), spans=spans)

    rigs = tuple(replace(rig, pose=pose_with_tracks(rig.pose, repeated)) for rig in composition.rigs)
    return replace(composition, sprites=tuple(map(sprite, composition.sprites)), rigs=rigs, period=None)


def unskewed(composition: Composition) -> Composition:
    """A skew is a turn, a stretch and a turn back, which further rigs can do."""
    rigs: list[Rig] = []
    new_indices: dict[int | None, int | None] = {None: None}

    def inside_rigs(pose: Pose, old_parent: int | None) -> tuple[Pose, int | None]:
        parent = new_indices[old_parent]
        *outer_poses, innermost = _without_skew(pose)
        for outer in outer_poses:
            rigs.append(Rig("skew", outer, parent))
            parent = len(rigs) - 1
        return innermost, parent

    for index, rig in enumerate(composition.rigs):
        rigs.append(Rig(rig.name, *inside_rigs(rig.pose, rig.parent)))
        new_indices[index] = len(rigs) - 1
    placed = [(sprite, *inside_rigs(sprite.pose, sprite.rig)) for sprite in composition.sprites]
    sprites = tuple(replace(sprite, pose=pose, rig=rig) for sprite, pose, rig in placed)
    return replace(composition, sprites=sprites, rigs=tuple(rigs))


def _without_skew(pose: Pose) -> list[Pose]:
    """The outermost first. This is the singular value decomposition of a shear."""
    if not any(key.value[0] for key in pose.skew):
        return [pose]

    def stretch(t: float) -> float:
        half_slant = math.tan(math.radians(value_at(pose.skew, t)[0])) / 2
        return math.hypot(1, half_slant) + half_slant

    scale = sampled(lambda t: (stretch(t), 1 / stretch(t)), [pose.skew], _STRETCH_TOLERANCE)
    first = sampled(lambda t: (-math.degrees(math.atan(stretch(t))),), [pose.skew], _TURN_TOLERANCE_DEGREES)
    last = tuple(Keyframe(key.t, (90 + key.value[0],), key.easing) for key in first)
    return [
        Pose(pose.anchor, pose.x, pose.y, pose.rotation),
        Pose(pose.anchor, rotation=last, scale=scale),
        Pose(pose.anchor, rotation=first, scale=pose.scale),
    ]


def _with_shape_tracks(tracks: ShapeTracks, change: Callable[[Track], Track]) -> ShapeTracks:
    every = tracks.color, tracks.nodes, tracks.width, tracks.trim_start, tracks.trim_end
    return ShapeTracks(tracks.shape, *map(change, every))
