"""Video, decoded with PyAV."""

import struct
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from fractions import Fraction
from functools import partial
from itertools import chain, groupby
from typing import BinaryIO

import av
from av.video.frame import VideoFrame

from inkreel.actors.lib.media.container import decoding, picture_stream, sound_stream_of
from inkreel.actors.lib.media.errors import check_size, damaged, damaged_from
from inkreel.actors.lib.media.flaws import find_flaw
from inkreel.actors.lib.media.geometry import Blocks, Orientation, Pixels, Size, Window, blank
from inkreel.actors.lib.media.packets import Packets
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.actors.lib.media.timeline import Timeline
from inkreel.actors.lib.media.video_color import Converter
from inkreel.actors.lib.media.video_stream import Stream
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.media import MediaInfo

SAME_SHAPE = 0.02  # aspects this close differ only by rounding

Timed = tuple[Fraction, VideoFrame]


class Video:
    def __init__(self, file: BinaryIO, check: Check, threaded: bool = False) -> None:
        self._convert = Converter()
        with decoding(), ExitStack() as opened:
            self._stream = opened.enter_context(closing(Stream(file, threaded)))
            container = self._stream.container
            stream = picture_stream(container)
            check_size(stream.codec_context.width, stream.codec_context.height)
            sound, flaw = sound_stream_of(container), find_flaw(file, self._stream.format, check)
            self.timeline = Timeline(stream, Packets(container, stream, sound, flaw, check))
            names = self._stream.format.replace("mov", "mp4"), stream.codec_context.codec.canonical_name
            self._pixel_aspect = Fraction(stream.sample_aspect_ratio or 1)
            # Only a decoded frame tells the first time, the rotation and the alpha. The first `decode` carries on.
            frames = self._decode_from(None, check)
            if (first := next(frames, None)) is None:
                raise damaged("none of its frames can be decoded")
            self.timeline.begin_at(first.pts)
            opened.pop_all()
        self._unread: Iterator[VideoFrame] | None = chain([first], frames)
        self.damage = self.timeline.damage
        self._orientation = _orientation(first)
        width, height = self._orientation.turn(self._square_size(first))
        check_size(width, height)
        self.info = MediaInfo(
            kind="clip",
            format=names[0],
            codec=names[1],
            width=width,
            height=height,
            duration=str(self.timeline.duration),
            rate=str(self.timeline.rate),
            frames=self.timeline.count,
            has_audio=sound is not None,
            has_alpha=any(component.is_alpha for component in first.format.components),
        )

    def frames_before(self, t: Fraction, inclusive: bool) -> int:
        return self.timeline.frames_before(t, inclusive)

    def entry_point(self, t: Fraction) -> Fraction:
        return key[0] if (key := self.timeline.keyframe(t)) else Fraction(0)

    def decode(self, since: Fraction, check: Check) -> Iterator[Decoded]:
        frames = self._timed_from(since, check)
        (start, shown), duration = next(frames), self.timeline.duration
        try:
            for t, frame in frames:
                check()
                if t >= duration and self.damage:
                    break
                if t > start:
                    yield self._decoded(start, t, shown)
                    start = t
                shown = frame
        except InkreelError as error:
            # With this time as its end, a run stops before it asks for the frame that failed.
            raise (damaged_from(start) if error.code == "media_damaged" else error) from None
        if start < duration:
            yield self._decoded(start, duration, shown)

    def close(self) -> None:
        self._stream.close()

    def _timed_from(self, since: Fraction, check: Check) -> Iterator[Timed]:
        check()
        unread, self._unread = self._unread, None
        self._stream.unwanted_before = self.timeline.stamp_before(since)  # deinterlacing looks one frame back
        if key := self.timeline.keyframe(since):
            frames = self._timed(self._decode_from(key[1], check))
            # A seek may land late, and a keyframe may need frames before it. Then only the start will do.
            if (first := next(frames, None)) and first[1].pts is not None and first[0] <= since:
                return chain([first], frames)
            unread = None
        return self._timed(unread or self._decode_from(None, check))

    def _timed(self, frames: Iterable[VideoFrame]) -> Iterator[Timed]:
        t = None
        for frame in _deinterlaced(frames):
            yield (t := self.timeline.time(frame.pts, t)), frame

    def _decode_from(self, stamp: int | None, check: Check) -> Iterator[VideoFrame]:
        return self._stream.frames(stamp, self.timeline, check)

    def _decoded(self, start: Fraction, end: Fraction, frame: VideoFrame) -> Decoded:
        return Decoded(start, end, partial(self._pixels, frame), partial(self._following, frame))

    def _square_size(self, frame: VideoFrame) -> Size:
        return max(1, round(frame.width * self._pixel_aspect)), frame.height

    def _following(self, frame: VideoFrame, window: Window) -> tuple[Pixels, Blocks | None]:
        is_as_stored = self._orientation == Orientation() and not window.is_cropped
        if (
            is_as_stored
            and window.display == self._square_size(frame)
            and (planar := self._convert.planar(frame, window.size))
        ):
            return planar.following(frame)
        return self._pixels(frame, window), None

    def _pixels(self, frame: VideoFrame, window: Window) -> Pixels:
        # Scaling while converting is fastest, but would blend in the colour hidden under transparent pixels.
        is_direct = not (window.is_cropped or self.info.has_alpha)
        size = self._orientation.turn(window.size if is_direct else window.display)
        (width, height), display = self._square_size(frame), self._orientation.turn(window.display)
        stretch = width * display[1] / (height * display[0])
        with decoding():
            if abs(stretch - 1) <= SAME_SHAPE:
                stored = self._convert(frame, size)
            else:
                stored = self._letterboxed(frame, size, stretch)
        upright = self._orientation.apply(stored)
        return upright if is_direct else window.cut(upright)

    def _letterboxed(self, frame: VideoFrame, size: Size, stretch: float) -> Pixels:
        """A frame whose shape differs from the first one's."""
        width, height = max(1, round(size[0] * min(1, stretch))), max(1, round(size[1] / max(1, stretch)))
        left, top = (size[0] - width) // 2, (size[1] - height) // 2
        pixels = blank(size)
        pixels[..., 3] = 0 if self.info.has_alpha else 255
        pixels[top : top + height, left : left + width] = self._convert(frame, (width, height))
        return pixels


def _orientation(frame: VideoFrame) -> Orientation:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return Orientation()
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    return Orientation.of_matrix(a, b, c, d)


def _deinterlaced(frames: Iterable[VideoFrame]) -> Iterator[VideoFrame]:
    """One frame out for each frame in."""
    for (is_interlaced, *_), run in groupby(frames, lambda f: (f.interlaced_frame, f.width, f.height, f.format.name)):
        if not is_interlaced:
            yield from run
            continue
        with decoding():
            first = next(run)
            graph = av.filter.Graph()
            source = graph.add(
                "buffer",
                video_size=f"{first.width}x{first.height}",
                pix_fmt=first.format.name,
                time_base="1/1000",
                colorspace=str(first.colorspace),
                range=str(first.color_range),
            )
            graph.link_nodes(source, graph.add("bwdif", mode="send_frame"), graph.add("buffersink")).configure()
            stamps = []
            for frame in chain([first], run, [None]):
                stamps.append(frame.pts if frame else None)
                graph.vpush(frame)
                if len(stamps) > 1:  # the filter looks one frame ahead
                    whole = graph.vpull()
                    whole.pts = stamps.pop(0)
                    yield whole
