"""The last check: the finished composition, drawn as it will be played, against the flipbook that it would replace."""

import numpy as np

from inkreel.actors.lib.composition.model import Composition
from inkreel.actors.lib.composition.playing import render_at
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.motion.picture.cells import inner
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.tracing.tones import minus, premultiplied, tone_of

_TILE_PX = 16
# A frame is visibly worse if it has this many times the flipbook's squared error, and this much more for each pixel,
# either as a whole or in any tile. A tile's margin is an edge of full contrast that is half a pixel out of place.
_FRAME_RATIO, _FRAME_MARGIN = 1.4, 3.0
_TILE_RATIO, _TILE_MARGIN = 2.0, 2500.0


def worse_moments(source: Source, composition: Composition, tolerance: float) -> list[int]:
    """Each moment is judged at its first frame."""
    window, size, worse = source.window, (source.width, source.height), []
    slack = max(1.0, tolerance) ** 2
    for moment, (first, *_) in enumerate(source.timing.frames):
        source.check()
        pixels = premultiplied(window.frames[first])
        own = _tile_errors(pixels, render_at(composition, window.ticks[first], size))
        rival = _tile_errors(pixels, render(window.drawings[first], size))
        is_worse = own.sum() > slack * (_FRAME_RATIO * rival.sum() + _FRAME_MARGIN * pixels.size)
        if is_worse or (own > slack * (_TILE_RATIO * rival + _TILE_MARGIN * _TILE_PX**2)).any():
            worse.append(moment)
    return worse


def _tile_errors(pixels: Array, drawn: Array) -> Array:
    errors = np.zeros([-(-side // _TILE_PX) for side in pixels.shape])
    _add_errors(pixels, premultiplied(drawn), errors)
    return errors


@kernel
def _add_errors(first: Array, second: Array, errors: Array) -> None:
    for y in range(len(first)):
        a, b, tiles = first[y], second[y], errors[y // _TILE_PX]
        for tile in range(len(tiles)):
            total = 0.0
            for x in range(tile * _TILE_PX, min(len(a), (tile + 1) * _TILE_PX)):
                if a[x] != b[x]:
                    miss = minus(tone_of(a[x]), tone_of(b[x]))
                    total += inner(miss, miss)
            tiles[tile] += total
