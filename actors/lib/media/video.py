"""Video, decoded with PyAV."""

from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, closing
from fractions import Fraction
from itertools import chain
from operator import itemgetter
from typing import BinaryIO

from av.video.frame import VideoFrame

from inkreel.actors.lib.media.container import decoding, fraction_of, picture_stream, sound_stream_of
from inkreel.actors.lib.media.errors import check_size, damaged
from inkreel.actors.lib.media.flaws import find_flaw
from inkreel.actors.lib.media.packets import Packets
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.actors.lib.media.timeline import Timeline
from inkreel.actors.lib.media.video_display import Display, Showing, Timed, orientation_of, timed
from inkreel.actors.lib.media.video_excerpt import VideoExcerpt, packets_until
from inkreel.actors.lib.media.video_stream import Stream
from inkreel.schemas.media import MediaInfo

KEYFRAMES_TRIED = 3


class Video:
    def __init__(self, file: BinaryIO, check: Check, threaded: bool = False) -> None:
        with decoding(), ExitStack() as opened:
            self._stream = opened.enter_context(closing(Stream(file, threaded)))
            container = self._stream.container
            stream = picture_stream(container)
            check_size(stream.codec_context.width, stream.codec_context.height)
            sound, flaw = sound_stream_of(container), find_flaw(file, self._stream.format, check)
            self._codec = self._stream.codec()
            self.timeline = Timeline(stream, Packets(container, stream, sound, flaw, check))
            names = self._stream.format.replace("mov", "mp4"), stream.codec_context.codec.canonical_name
            pixel_aspect = fraction_of(stream.sample_aspect_ratio or 1)
            # Only a decoded frame tells the first time, the rotation and the alpha.
            frames = self._stream.frames(None, self._codec, self.timeline, Fraction(0), check)
            if (first := next(frames, None)) is None:
                raise damaged("none of its frames can be decoded")
            self.timeline.begin_at(first.pts)
            opened.pop_all()
        self._unread: Iterator[VideoFrame] | None = chain([first], frames)  # a run from the start carries on from here
        self._keyframes, self.damage = self.timeline.keyframes(), self.timeline.damage
        has_alpha = any(component.is_alpha for component in first.format.components)
        duration = self.timeline.duration
        self._showing = Showing(orientation_of(first), pixel_aspect, has_alpha, duration, self.damage is not None)
        self._display = Display(self._showing)
        width, height = self._display.upright_size(first)
        check_size(width, height)
        self.info = MediaInfo(
            kind="clip",
            format=names[0],
            codec=names[1],
            width=width,
            height=height,
            duration=str(duration),
            rate=str(self.timeline.rate),
            frames=self.timeline.count,
            has_audio=sound is not None,
            has_alpha=has_alpha,
        )

    def frames_before(self, t: Fraction, inclusive: bool) -> int:
        return self.timeline.frames_before(t, inclusive)

    def start_of(self, index: int) -> Fraction:
        return self.timeline.start_of(index)

    def entry_point(self, t: Fraction) -> Fraction:
        count = self._keyframes_until(t)
        return self._keyframes[count - 1][0] if count else Fraction(0)

    def decode(self, since: Fraction, check: Check) -> Iterator[Decoded]:
        yield from self._display.shown(self._entered(since, check)[1], check)

    def excerpt(self, since: Fraction, until: Fraction, check: Check) -> VideoExcerpt | None:
        stamp = self._entered(since, check)[0] if self._keyframes_until(since) > 1 else None
        self._unread, clock = None, self.timeline.clock
        with decoding():
            packets = packets_until(until, self._stream.packets(stamp, self.timeline), clock, self._codec, check)
        if packets is None:
            return None
        return VideoExcerpt(
            self._codec, packets, self._stream.leeway(self._codec, self.timeline, since), clock, self._showing
        )

    def close(self) -> None:
        self._stream.close()

    def _keyframes_until(self, t: Fraction) -> int:
        return bisect_right(self._keyframes, t, key=itemgetter(0))

    def _entered(self, since: Fraction, check: Check) -> tuple[int | None, Iterator[Timed]]:
        """The stamp of the keyframe that leads to `since`, or None for the start, and the frames from there on."""
        check()
        unread, self._unread = self._unread, None
        count = self._keyframes_until(since)
        # A seek may land late, and a keyframe may need frames before it.
        for _, stamp in reversed(self._keyframes[max(0, count - KEYFRAMES_TRIED) : count]):
            unread, frames = None, timed(self._frames(stamp, since, check), self.timeline.clock)
            if (first := next(frames, None)) and first[1].pts is not None and first[0] <= since:
                return stamp, chain([first], frames)
        return None, timed(unread if unread and not since else self._frames(None, since, check), self.timeline.clock)

    def _frames(self, stamp: int | None, since: Fraction, check: Check) -> Iterator[VideoFrame]:
        return self._stream.frames(stamp, self._codec, self.timeline, since, check)
