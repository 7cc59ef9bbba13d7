"""Finding cuts: a large change of picture that the frames around it don't share, as they would in a pan or a fade."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from inkreel.actors.lib.media.geometry import Size, Window
from inkreel.actors.lib.media.reader import Decoded

THUMBNAIL = (48, 27)
LEAST_CHANGE = 8.0  # mean difference between thumbnails, in levels
STANDS_OUT = 2.5  # times the change in the frames around
NEIGHBOURS = 4  # on each side


def first_of_each_scene(frames: Iterable[Decoded], display: Size) -> Iterator[Decoded]:
    """Each lasts until the next cut."""
    scene = None
    for frame, is_cut in _cuts(_changes(frames, display)):
        if scene and is_cut:
            yield scene
        scene = frame if is_cut or not scene else replace(scene, end=frame.end)
    if scene:
        yield scene


def _changes(frames: Iterable[Decoded], display: Size) -> Iterator[tuple[Decoded, float]]:
    window = Window(display, (0, 0, *display), THUMBNAIL)
    previous = None
    for frame in frames:
        thumbnail = frame.pixels(window).astype(np.float32)
        thumbnail[..., :3] *= thumbnail[..., 3:] / 255
        yield frame, 0.0 if previous is None else float(np.abs(thumbnail - previous).sum(axis=2).mean()) / 3
        previous = thumbnail


def _cuts(changes: Iterable[tuple[Decoded, float]]) -> Iterator[tuple[Decoded, bool]]:
    around = deque([0.0] * (2 * NEIGHBOURS + 1), maxlen=2 * NEIGHBOURS + 1)
    waiting: deque[Decoded | None] = deque([None] * NEIGHBOURS)
    for newest, change in chain(changes, [(None, 0.0)] * NEIGHBOURS):
        around.append(change)
        waiting.append(newest)
        if frame := waiting.popleft():
            # The three largest may all be cuts: this one, and the far ends of two short scenes.
            usual = sorted(around)[-4]
            yield frame, around[NEIGHBOURS] >= max(LEAST_CHANGE, STANDS_OUT * usual)
