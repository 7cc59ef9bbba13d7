"""Frames and sound into MP4 or WebM."""

import heapq
from collections.abc import Iterable, Iterator
from fractions import Fraction
from pathlib import Path
from typing import Any, NamedTuple, cast

import av
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.reformatter import ColorPrimaries, ColorRange, Colorspace, ColorTrc, Interpolation, VideoReformatter
from av.video.stream import VideoStream

from inkreel.actors.lib.media.geometry import Pixels, Size
from inkreel.actors.lib.media.sound import Sound

CLOCK = 120_000  # ticks a second: whole for every usual frame rate
THREADS = 4  # fixed, because the encoders' output depends on it
BT709_MATRIX = 1
REPEATABLE = "cpu-independent=1"  # with AVX-512, x264's output otherwise depends on what was in memory before
# x264 keeps a dozen frames for its look-ahead and its threads, which above this size is over half of its memory.
LARGE_PIXELS = 4_000_000
FEW_FRAMES = {"x264-params": f"{REPEATABLE}:sliced-threads=1:sync-lookahead=0:rc-lookahead=3"}


class Shown(NamedTuple):
    pixels: Pixels  # the very same array again for a frame that repeats
    start: Fraction
    end: Fraction


class Codecs(NamedTuple):
    picture: str
    options: dict[str, str]
    sound: str
    container_options: dict[str, str]


CODECS = {
    # With B-frames, an MP4 whose frames are of unequal lengths declares the wrong duration.
    "mp4": Codecs(
        "libx264",
        {"preset": "veryfast", "crf": "18", "bf": "0", "x264-params": REPEATABLE},
        "aac",
        {"movflags": "faststart"},
    ),
    "webm": Codecs("libvpx-vp9", {"crf": "26", "b": "0", "cpu-used": "5", "row-mt": "1"}, "libopus", {}),
}


def write_video(
    path: Path,
    kind: str,
    frames: Iterable[Shown],
    *,
    size: Size,
    rate: Fraction,
    has_alpha: bool,
    sound: Sound | None,
) -> None:
    """`rate` is a hint to the encoder: each frame keeps its own time. MP4 needs an even `size`, and has no alpha."""
    codecs = CODECS[kind]
    options = codecs.container_options | {"fflags": "+bitexact"}
    with av.open(f"file:{path}", "w", format=kind, container_options=options) as output:
        tuning = codecs.options | (FEW_FRAMES if kind == "mp4" and size[0] * size[1] > LARGE_PIXELS else {})
        stream = cast(VideoStream, output.add_stream(codecs.picture, rate=rate, options=tuning))
        _configure(stream, size, "yuva420p" if has_alpha else "yuv420p")
        tracks = [_encoded(stream, frames), *([sound.add_to(output, codecs.sound)] if sound else [])]
        for packet in heapq.merge(*tracks, key=lambda packet: (packet.dts or 0) * packet.time_base):
            output.mux(packet)


def _configure(stream: VideoStream, size: Size, pixel_format: str) -> None:
    encoder = stream.codec_context
    encoder.width, encoder.height = size
    encoder.pix_fmt = pixel_format
    encoder.time_base = stream.time_base = Fraction(1, CLOCK)
    encoder.thread_count, encoder.thread_type = THREADS, "FRAME"
    encoder.colorspace, encoder.color_range = BT709_MATRIX, ColorRange.MPEG
    encoder.color_primaries, encoder.color_trc = ColorPrimaries.BT709, ColorTrc.BT709


def _encoded(stream: VideoStream, frames: Iterable[Shown]) -> "Iterator[Packet[Any]]":
    durations: dict[int | None, int] = {}  # the encoders forget them, and the last one ends the file

    def encode(frame: VideoFrame | None) -> "Iterator[Packet[Any]]":
        for packet in stream.encode(frame):
            packet.duration = durations.pop(packet.pts, 0)
            yield packet

    scaler, previous = VideoReformatter(), None
    for pixels, start, end in frames:
        if pixels is not previous:
            frame = scaler.reformat(
                VideoFrame.from_numpy_buffer(pixels, "rgba"),
                format=stream.codec_context.pix_fmt,
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                interpolation=Interpolation.BILINEAR | Interpolation.ACCURATE_RND,
                threads=1,
            )
            previous = pixels
        frame.pts, frame.time_base = round(start * CLOCK), Fraction(1, CLOCK)
        if ticks := round(end * CLOCK) - frame.pts:
            durations[frame.pts] = frame.duration = ticks
            yield from encode(frame)
    yield from encode(None)
