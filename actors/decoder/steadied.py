"""The sequential stage: each frame steadied, given its palette, and keyed by all that its trace depends on."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from blake3 import blake3

from inkreel.actors.decoder.layer import Layer, Probes, key_of
from inkreel.actors.lib.media.geometry import Blocks, Pixels
from inkreel.actors.lib.media.source import Frame
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.settings import Tracing

_LOSSY_CODECS = ("h264", "hevc", "vp8", "vp9", "av1", "mpeg1video", "mpeg2video", "mpeg4", "theora", "mjpeg")


@dataclass(frozen=True, slots=True)
class Mark:
    """What is kept of a frame once its pixels have been handed over."""

    t: str
    duration: str
    source_t: str
    keys: tuple[str, ...]  # of its layers
    probes: tuple[Probes | None, ...]
    state: str  # a digest of this frame's keys and times, and of all before it


def steadied(frames: Iterable[Frame], tracing: Tracing, media: MediaInfo) -> Iterator[tuple[Mark, list[Layer]]]:
    """The layers' pixels are valid until the next frame is drawn."""
    step = _step(tracing, media)
    state = blake3()
    for frame in frames:
        if not frame.repeat:
            layers = step(frame.pixels, frame.touched)
            keys, probes = tuple(layer.key for layer in layers), tuple(layer.probes for layer in layers)
        t, duration = str(frame.t), str(frame.duration)
        state.update(f"{' '.join(keys)} {t} {duration};".encode())
        yield Mark(t, duration, str(frame.source_t), keys, probes, state.hexdigest()), layers


def _step(tracing: Tracing, media: MediaInfo) -> Callable[[Pixels, Blocks | None], list[Layer]]:
    if media.kind == "still":  # the tracer chooses its palette
        return lambda pixels, _: [Layer(key_of(pixels, b"", tracing), pixels, b"")]
    from inkreel.actors.decoder.sequence import Sequence  # loads Numba
    from inkreel.actors.decoder.warming import warm_up

    warm_up()
    return Sequence(tracing, media.codec in _LOSSY_CODECS).step
