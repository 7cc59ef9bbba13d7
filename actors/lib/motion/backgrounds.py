"""Clips whose background is removed. Only the flipbook shows what is left, and only the source shows it exactly."""

import dataclasses
from collections.abc import Callable

import msgspec
import numpy as np

from inkreel.actors.lib.composition.tracks import packed_color
from inkreel.actors.lib.composition.window import Window
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.jit.compiled import Array

_MOST_SAMPLES = 500


def cut_out(window: Window, check: Callable[[], object]) -> Window:
    """The window in which to search: it has the flipbook's pictures as its frames."""
    if window.tracing.remove_background == "none":
        return window
    frames = []
    for drawing in window.drawings:
        check()
        frames.append(_picture_of(drawing))
    tracing = msgspec.structs.replace(window.tracing, remove_background="none")
    return dataclasses.replace(window, frames=frames, tracing=tracing)


def on_plain_ground(window: Window, index: int) -> tuple[Array, int]:
    """A frame with what was removed from it in one colour, and that colour, over which a result should look like it."""
    frame = window.frames[index]
    if window.tracing.remove_background == "none":
        return frame, 0
    is_cleared = _picture_of(window.drawings[index])[..., 3] == 0
    if not len(cleared := frame[is_cleared]):
        return frame, 0
    ground = np.median(cleared[:: len(cleared) // _MOST_SAMPLES + 1], axis=0).astype(np.uint8)
    return np.where(is_cleared[..., None], ground, frame), packed_color(tuple(ground.tolist()))


def _picture_of(drawing: Drawing) -> Array:
    return render(drawing, (drawing.width, drawing.height))
