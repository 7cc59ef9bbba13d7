"""The sequential stage: each frame steadied, given its palette, and keyed by all that its trace depends on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial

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
    step = partial(_as_it_is, job.tracing) if still else _steadier(job.tracing)
    state, key, palette, palette_since = blake3(), "", b"", 0
    for index, frame in enumerate(frames):
        if not frame.repeat:
            pixels, chosen, key = step(frame)
            if chosen != palette:
                palette, palette_since = chosen, index
        t, duration = str(frame.t), str(frame.duration)
        state.update(f"{key} {t} {duration};".encode())
        yield Mark(t, duration, str(frame.source_t), key, palette, palette_since, state.hexdigest()), pixels


def key_of(pixels: Pixels, palette: bytes, tracing: Tracing) -> str:
    settings = msgspec.msgpack.encode((ALGORITHM, tracing, pixels.shape, palette))
    return blake3(settings).update(pixels.data.cast("B")).hexdigest()


def _as_it_is(tracing: Tracing, frame: Frame) -> tuple[Pixels, bytes, str]:
    return frame.pixels, b"", key_of(frame.pixels, b"", tracing)  # the tracer chooses a still's palette


def _steadier(tracing: Tracing) -> Callable[[Frame], tuple[Pixels, bytes, str]]:
    # These load Numba, which stills never need here.
    from inkreel.actors.lib.tracing.blocks import gathered
    from inkreel.actors.lib.tracing.steady import Steadier

    steadier, key = Steadier(tracing), ""

    def step(frame: Frame) -> tuple[Pixels, bytes, str]:
        nonlocal key
        pixels, palette = steadier.step(frame.pixels, frame.touched)
        renewed = steadier.renewed
        if renewed.all() or (steadier.changed and frame.touched is None):
            key = key_of(pixels, palette, tracing)
        elif steadier.changed:
            # Video doesn't come back to the very same pixels as a GIF may, so what changed is all that is hashed.
            hasher = blake3(msgspec.msgpack.encode((key, palette, renewed.tobytes())))
            key = hasher.update(gathered(pixels, renewed).data).hexdigest()
        return pixels, palette, key

    return step
