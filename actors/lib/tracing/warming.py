"""Loads the kernels that most pictures need, before the first picture comes."""

import msgspec
import numpy as np

from inkreel.actors.lib.jit.cache import writable_folder
from inkreel.actors.lib.tracing import version
from inkreel.actors.lib.tracing.emit.shapes import shapes_of
from inkreel.actors.lib.tracing.look import Look
from inkreel.actors.lib.tracing.paint.painting import segment
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.actors.lib.tracing.tones import premultiplied
from inkreel.actors.lib.tracing.tuning import style_of
from inkreel.eventlog.files import locked
from inkreel.schemas.settings import Tracing

_OPAQUE = np.array([0, 0, 0, 255], np.uint8)


def warm_up() -> None:
    """Loads every kernel, compiling those that are not on disk. One process compiles while the others wait."""
    with locked(writable_folder("warming"), shared=version.is_compiled()):
        sample = np.zeros((48, 48, 4), np.uint8)
        sample[4:44, 4:44] = 255
        sample[4:44, 4:44, 0] = np.arange(40) * 6
        sample[8:16, 8:16, 1] = 0
        sample[:, :2] = 160
        steadier = Steadier(Tracing(colors=2))
        for frame in (sample, sample[::-1].copy()):
            pixels, palette = steadier.step(frame)
            trace(pixels, Tracing(), palette)
        trace(sample, Tracing(), msgspec.msgpack.encode(Scene(Look(photographic=False, noisy=True))))
        speckled = premultiplied(np.random.default_rng(0).integers(0, 256, sample.shape, np.uint8) | _OPAQUE)
        style = style_of(Tracing(), Look(photographic=True, noisy=True), 1_000_000, clip=True)
        shapes_of(speckled, arrange(segment(speckled, style, lambda: None)), style, True, lambda: None)
        if not version.is_compiled():  # a full cache may be read-only
            version.compiled_mark().touch()
