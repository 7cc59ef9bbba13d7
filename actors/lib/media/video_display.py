"""A video's decoded frames as a player shows them: deinterlaced, timed, upright, and in square pixels."""

import struct
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from av.filter import Graph
from av.video.frame import VideoFrame

from inkreel.actors.lib.media.clock import Clock
from inkreel.actors.lib.media.container import decoding
from inkreel.actors.lib.media.errors import damaged_from
from inkreel.actors.lib.media.geometry import Blocks, Orientation, Pixels, Size, Window, blank
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.actors.lib.media.video_color import Converter
from inkreel.schemas.errors import InkreelError

SAME_SHAPE = 0.02  # aspects this close differ only by rounding

Timed = tuple[Fraction, VideoFrame]


class Showing(NamedTuple):
    """What the file as a whole says of how its frames are shown."""

    orientation: Orientation
    pixel_aspect: Fraction
    has_alpha: bool
    duration: Fraction
    is_damaged: bool  # from `duration` on


class Display:
    def __init__(self, showing: Showing) -> None:
        self._showing, self._orientation, self._convert = showing, showing.orientation, Converter()

    def shown(self, frames: Iterator[Timed], check: Check) -> Iterator[Decoded]:
        """Each frame lasts until the next, and the last until the clip's end."""
        (start, shown), duration = next(frames), self._showing.duration
        try:
            for t, frame in frames:
                check()
                if t >= duration and self._showing.is_damaged:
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

    def upright_size(self, frame: VideoFrame) -> Size:
        return self._orientation.turn(self._square_size(frame))

    def _decoded(self, start: Fraction, end: Fraction, frame: VideoFrame) -> Decoded:
        return Decoded(start, end, partial(self._pixels, frame), partial(self._following, frame))

    def _square_size(self, frame: VideoFrame) -> Size:
        return max(1, round(frame.width * self._showing.pixel_aspect)), frame.height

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
        is_direct = not (window.is_cropped or self._showing.has_alpha)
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
        pixels[..., 3] = 0 if self._showing.has_alpha else 255
        pixels[top : top + height, left : left + width] = self._convert(frame, (width, height))
        return pixels


def orientation_of(frame: VideoFrame) -> Orientation:
    if (matrix := frame.side_data.get("DISPLAYMATRIX")) is None:
        return Orientation()
    a, b, _, c, d = struct.unpack_from("=5i", bytes(matrix))
    return Orientation.of_matrix(a, b, c, d)


def timed(frames: Iterable[VideoFrame], clock: Clock) -> Iterator[Timed]:
    t = None
    for frame in _deinterlaced(frames):
        yield (t := clock.time_after(t, frame.pts)), frame


def _deinterlaced(frames: Iterable[VideoFrame]) -> Iterator[VideoFrame]:
    """One frame out for each frame in."""
    for (is_interlaced, *_), run in groupby(frames, lambda f: (f.interlaced_frame, f.width, f.height, f.format.name)):
        if not is_interlaced:
            yield from run
            continue
        with decoding():
            first = next(run)
            graph = Graph()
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
