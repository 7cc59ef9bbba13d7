"""One frame, from its buffer to its stored drawing."""

import numpy as np

from inkreel.actors.frames import FrameToTrace
from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.lib.tracing.trace import trace
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.schemas.errors import InkreelError


@built_in("trace-frame")
def trace_frame(work: Work, frame: FrameToTrace) -> str:
    if frame.algorithm != ALGORITHM:
        message = f"A tracer has algorithm {ALGORITHM}, and the decoder {frame.algorithm}."
        raise InkreelError("algorithm_mismatch", message, "Run `ops stop`, then retry.")
    if digest := work.store.recall(frame.key):
        return digest
    pixels = np.frombuffer(work.buffers.read(frame.pixels), np.uint8).reshape(frame.height, frame.width, 4)
    digest = work.store.put(pack(trace(pixels, frame.tracing, frame.palette, work.check)))
    work.store.remember(frame.key, digest)
    return digest
