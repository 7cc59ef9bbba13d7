"""The pool's work that can be computed on any machine: a frame's trace and a frame's rendering.

A handler reads its input from the workspace and puts its output there. In between, `compute` needs no disk.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import TYPE_CHECKING

import msgspec

from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.pool.buffers import Buffer
from inkreel.actors.pool.frames import FrameToTrace
from inkreel.actors.pool.pictures import FrameToRender
from inkreel.actors.worker.handlers import Handler, built_in
from inkreel.actors.worker.work import Work
from inkreel.schemas.errors import InkreelError

if TYPE_CHECKING:
    from inkreel.actors.lib.composition.model import Composition

Data = bytes | memoryview


def handlers(computed: Callable[[Work, Data], Data]) -> list[Handler]:
    """`computed` gives what `compute` makes of a unit's input, wherever it has that run."""

    @built_in("trace-frame")
    def trace_frame(work: Work, frame: FrameToTrace) -> str:
        if frame.algorithm != ALGORITHM:
            message = f"A tracer has algorithm {ALGORITHM}, and the decoder {frame.algorithm}."
            raise InkreelError("algorithm_mismatch", message, "Run `ops stop`, then retry.")
        if digest := work.store.recall(frame.key):
            return digest
        digest = work.store.draft(bytes(computed(work, work.buffers.read(frame.pixels))))
        work.store.remember(frame.key, digest)
        return digest

    @built_in("render-frame")
    def render_frame(work: Work, frame: FrameToRender) -> Buffer:
        return work.buffers.write(frame.owner, computed(work, work.store.read(frame.drawing)))

    return [trace_frame, render_frame]


def computed_here(work: Work, data: Data) -> Data:
    return compute(work.job.kind, work.job.args, data, work.check)


def compute(kind: str, args: bytes, data: Data, check: Callable[[], None]) -> Data:
    """A stored drawing from RGBA rows, or RGBA rows from a stored drawing."""
    if kind == "trace-frame":
        return _traced(msgspec.msgpack.decode(args, type=FrameToTrace), data, check)
    return _rendered(msgspec.msgpack.decode(args, type=FrameToRender), data)


def _traced(frame: FrameToTrace, rows: Data, check: Callable[[], None]) -> Data:
    import numpy as np

    from inkreel.actors.lib.drawing.stored import pack
    from inkreel.actors.lib.tracing.pipeline import trace
    from inkreel.actors.lib.tracing.temporal.patch_tracing import trace_patch

    pixels = np.frombuffer(rows, np.uint8).reshape(frame.height, frame.width, 4)
    if place := frame.place:
        origin, size = (place.left, place.top), (place.width, place.height)
        return pack(trace_patch(pixels, origin, size, frame.tracing, frame.palette, check))
    return pack(trace(pixels, frame.tracing, frame.palette, check))


def _rendered(frame: FrameToRender, drawing: Data) -> Data:
    from inkreel.actors.lib.composition.playing import render_at
    from inkreel.actors.lib.drawing.raster import render
    from inkreel.actors.lib.drawing.stored import unpack

    if frame.tick is not None:
        return render_at(_composition(bytes(drawing)), frame.tick, (frame.width, frame.height), frame.background).data
    return render(unpack(bytes(drawing)), (frame.width, frame.height), frame.background).data


@lru_cache(1)
def _composition(stored: bytes) -> "Composition":
    """All the frames of a shot are rendered from one."""
    from inkreel.actors.lib.composition.stored import unpack

    return unpack(stored)
