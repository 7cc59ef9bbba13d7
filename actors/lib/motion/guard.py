"""The last checks: the finished composition, drawn as it will be played, against the flipbook that it would replace."""

from collections.abc import Sequence

import numpy as np

from inkreel.actors.lib.composition.model import Composition
from inkreel.actors.lib.composition.playing import render_at
from inkreel.actors.lib.composition.window import Window
from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.jit.compiled import Array, i32, kernel
from inkreel.actors.lib.motion.backgrounds import on_plain_ground
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.tracing.tones import premultiplied

_TILE_PX = 16
# A frame is visibly worse if it has this many times the flipbook's squared error, and this much more for each pixel,
# either as a whole or in any tile. A tile's margin is an edge of full contrast that is half a pixel out of place.
_FRAME_RATIO, _FRAME_MARGIN = 1.4, 3.0
_TILE_RATIO, _TILE_MARGIN = 2.0, 2500.0
# Clean frames are traced more exactly than a grid and keyframes can match, and nobody sees edges that are this far out.
_UNSEEN_PX = 0.1
_SHAPE_NUMBERS, _KEY_NUMBERS = 8, 4  # what each costs besides its own numbers
_FINER_GRID_COST = 1.1


def worse_moments(window: Window, source: Source, composition: Composition, tolerance: float) -> list[int]:
    """Each moment is judged at its first frame, as the window has it before any background is removed."""
    size, worse = (source.width, source.height), []
    slack = max(1.0, tolerance) ** 2
    for moment, (first, *_) in enumerate(source.timing.frames):
        source.check()
        source.meter.visit(moment)
        frame, ground = on_plain_ground(window, first)
        pixels = premultiplied(frame)
        own = _tile_errors(pixels, render_at(composition, window.ticks[first], size, ground))
        if own.sum() <= slack * _FRAME_MARGIN * pixels.size and own.max() <= slack * _TILE_MARGIN * _TILE_PX**2:
            continue
        rival = _tile_errors(pixels, render(window.drawings[first], size, ground))
        is_worse = own.sum() > slack * (_FRAME_RATIO * rival.sum() + _FRAME_MARGIN * pixels.size)
        is_worse = is_worse and own.sum() > _UNSEEN_PX**2 * _shifting_error(frame, pixels)
        if is_worse or (own > slack * (_TILE_RATIO * rival + _TILE_MARGIN * _TILE_PX**2)).any():
            worse.append(moment)
    return worse


def is_smaller(composition: Composition, drawings: Sequence[Drawing]) -> bool:
    """Whether it has fewer numbers than the flipbook, which also writes a shape once however long it stays."""
    own = sum(_numbers(shape) for sprite in composition.sprites for shape in sprite.shapes)
    poses = [sprite.pose for sprite in composition.sprites] + [rig.pose for rig in composition.rigs]
    tracks = [track for pose in poses for track in (pose.x, pose.y, pose.rotation, pose.scale, pose.skew)]
    tracks += [
        track for sprite in composition.sprites for each in sprite.shape_tracks for track in (each.color, each.nodes)
    ]
    own += sum(len(key.value) + _KEY_NUMBERS for track in tracks for key in track)
    seen: set[Shape] = set()
    rival = 0
    for drawing in drawings:
        fresh = set(drawing.shapes) - seen
        rival, seen = rival + sum(map(_numbers, fresh)), seen | fresh
        if rival > _FINER_GRID_COST * own:
            return True
    return False


def _numbers(shape: Shape) -> int:
    return _SHAPE_NUMBERS + (shape.geometry.coordinates.size if isinstance(shape.geometry, Path) else 0)


def _shifting_error(frame: Array, pixels: Array) -> float:
    """About the squared error of having every edge a pixel out of place."""
    return sum(float(_tile_errors(pixels, np.roll(frame, 1, axis)).sum()) for axis in range(2))


def _tile_errors(pixels: Array, drawn: Array) -> Array:
    errors = np.zeros([-(-side // _TILE_PX) for side in pixels.shape])
    _add_errors(pixels.view(np.uint8), premultiplied(drawn).view(np.uint8), errors)
    return errors


@kernel
def _add_errors(first: Array, second: Array, errors: Array) -> None:
    """The pictures are rows of bytes."""
    for y in range(len(first)):
        for tile in range(errors.shape[1]):
            a, b, total = first[y][4 * _TILE_PX * tile :][: 4 * _TILE_PX], second[y][4 * _TILE_PX * tile :], i32(0)
            for at in range(len(a)):
                miss = i32(i32(a[at]) - i32(b[at]))
                total = i32(total + i32(miss * miss))
            errors[y // _TILE_PX, tile] += total
