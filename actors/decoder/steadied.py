"""The sequential stage: each frame steadied, given its palette, and keyed by all that its trace depends on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import msgspec
from blake3 import blake3

from inkreel.actors.lib.media.geometry import Pixels
from inkreel.actors.lib.media.source import Frame
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.schemas.jobs import Trace
from inkreel.schemas.settings import Tracing


@dataclass(frozen=True, slots=True)
class Mark:
    """What is kept of a frame once its pixels have been handed over."""

    t: str
    duration: str
    source_t: str
    key: str
    palette: bytes
    palette_since: int
    state: str  # a digest of this frame's key and times, and of all before it


def steadied(frames: Iterable[Frame], job: Trace, still: bool) -> Iterator[tuple[Mark, Pixels]]:
    """The pixels are valid until the next frame is drawn."""
    step = _as_it_is if still else _steadier(job)
    state, key, palette, palette_since = blake3(), "", b"", 0
    for index, frame in enumerate(frames):
        if not frame.repeat:
            pixels, chosen, changed = step(frame)
            if chosen != palette:
                palette, palette_since = chosen, index
            if changed or not key:
                key = key_of(pixels, palette, job.tracing)
        t, duration = str(frame.t), str(frame.duration)
        state.update(f"{key} {t} {duration};".encode())
        yield Mark(t, duration, str(frame.source_t), key, palette, palette_since, state.hexdigest()), pixels


def key_of(pixels: Pixels, palette: bytes, tracing: Tracing) -> str:
    settings = msgspec.msgpack.encode((ALGORITHM, tracing, pixels.shape, palette))
    return blake3(settings).update(pixels.data.cast("B")).hexdigest()


def _as_it_is(frame: Frame) -> tuple[Pixels, bytes, bool]:
    return frame.pixels, b"", True  # the tracer chooses a still's palette


def _steadier(job: Trace) -> Callable[[Frame], tuple[Pixels, bytes, bool]]:
    from inkreel.actors.lib.tracing.steady import Steadier  # loads Numba, which stills never need here

    steadier = Steadier(job.tracing)
    return lambda frame: (*steadier.step(frame.pixels), steadier.changed)
