"""What a trace gives the pool to do: shares of windows, and frames that stand alone.

Each window is steadied by whoever traces it. So that they join without a flicker, the first frames of all windows are
steadied here, as if nothing lay between them. A window begins in that state, and heads for the next one's.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import msgspec
import numpy as np

from inkreel.actors.decoder.committed import Committed
from inkreel.actors.decoder.shares import OpenWindow, Share
from inkreel.actors.lib.media.excerpt import Excerpt
from inkreel.actors.lib.media.frames import Frame
from inkreel.actors.lib.media.geometry import Pixels
from inkreel.actors.lib.media.sampler import Span
from inkreel.actors.lib.media.source import Source
from inkreel.actors.lib.media.windows import Planned
from inkreel.actors.lib.tracing.temporal.layer import key_of
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.pool.frames import FrameToTrace
from inkreel.actors.pool.stretches import Stretch, WindowContent
from inkreel.actors.worker.work import Work
from inkreel.schemas.jobs import Trace
from inkreel.schemas.reels import Cel

if TYPE_CHECKING:
    from inkreel.actors.lib.tracing.temporal.steadying import Steadier

_LOSSY_CODECS = ("h264", "hevc", "vp8", "vp9", "av1", "mpeg1video", "mpeg2video", "mpeg4", "theora", "mjpeg")


class LoneFrame(NamedTuple):
    t: str
    duration: str
    order: FrameToTrace


Assignment = LoneFrame | list[Share]  # the shares are of one window, which has several after a resume


class _Unfinished(NamedTuple):
    """A window that waits to learn how the next one begins."""

    planned: Planned
    opening: bytes
    excerpt: Excerpt | None


class Assignments:
    def __init__(self, work: Work, source: Source, job: Trace, committed: Committed) -> None:
        self._work, self._source, self._job, self._committed = work, source, job, committed
        self._is_lossy = source.info.codec in _LOSSY_CODECS
        self._span = source.span(job.sampling)
        self.origin = self._span.start if self._span else None  # where the first cel lies in the source

    def __iter__(self) -> Iterator[Assignment]:
        """In the order of time, and without what is committed already."""
        frames = self._source.frames(self._job.sampling, self._work.check, reuse=True)
        if self._span:
            return self._windows(self._span)
        if self._source.info.kind == "clip":
            return self._steadied(frames, self._steadier())
        # The tracer chooses a still's palette. A large one must not stay in memory here while it is traced.
        return iter(self._alone(frame := next(frames), frame.pixels, b""))

    def stretch(self, share: Share, until: Fraction, hand: int) -> Stretch:
        times = str(share.since), str(until), str(self.origin)
        return Stretch(share.window.content, *times, self._job.tracing, self._is_lossy, ALGORITHM, hand)

    def _windows(self, span: Span) -> Iterator[Assignment]:
        windows = self._source.windows(span)
        first = next(windows)
        if first.span.end == span.end and len(first.times) > 1:  # most clips are one window, and need no decoding here
            yield from self._finished(self._begun(first, b""), b"")
            return
        openings, before = self._steadier(), None
        for planned in chain([first], windows):
            frame = next(self._source.frames_in(planned.span, self._job.sampling, self._work.check))
            # What `touched` compares with may be a frame that these openings have not seen.
            held, palette = openings.step(frame.pixels, None if frame.touched is None else np.ones_like(frame.touched))
            is_alone = frame.source_t + frame.duration >= planned.span.end
            alone = self._alone(frame, held, palette) if is_alone else []
            opening = openings.saved() if before or not is_alone else b""
            begun = None if is_alone else self._begun(planned, opening)
            yield from self._finished(before, opening)
            yield from alone
            before = begun
        yield from self._finished(before, b"")

    def _begun(self, planned: Planned, opening: bytes) -> _Unfinished | None:
        if not self._gaps(planned.span):
            return None
        return _Unfinished(planned, opening, self._source.excerpt(planned.span, self._job.sampling, self._work.check))

    def _finished(self, window: _Unfinished | None, closing: bytes) -> Iterator[Assignment]:
        if window is None:
            return
        work, (span, times) = self._work, window.planned
        if window.excerpt is None:
            frames = self._source.frames_in(span, self._job.sampling, work.check)
            yield from self._steadied(frames, self._steadier(window.opening, closing))
            return
        content = WindowContent(memoryview(window.excerpt.pack()), memoryview(window.opening), memoryview(closing))
        opened = OpenWindow(work.buffers.write(work.generation, msgspec.msgpack.encode(content)), times, not closing)
        yield [Share(opened, since, until) for since, until in self._gaps(span)]

    def _gaps(self, span: Span) -> list[tuple[Fraction, Fraction]]:
        origin = self.origin
        assert origin is not None
        gaps = self._committed.gaps(span.start - origin, span.end - origin)
        return [(since + origin, until + origin) for since, until in gaps]

    def _steadier(self, opening: bytes = b"", closing: bytes = b"") -> "Steadier":
        from inkreel.actors.lib.tracing.temporal.steadying import Steadier  # loads Numba

        return Steadier.between(self._job.tracing, self._is_lossy, opening, closing)

    def _steadied(self, frames: Iterable[Frame], steadier: "Steadier") -> Iterator[LoneFrame]:
        """For frames that are picked one by one, and for a window that can't be sent."""
        for frame in frames:
            if not frame.repeat:
                held, palette = steadier.step(frame.pixels, frame.touched)
            yield from self._alone(frame, held, palette)

    def _alone(self, frame: Frame, pixels: Pixels, palette: bytes) -> list[LoneFrame]:
        """Nothing, if the frame's drawing is known."""
        work, tracing = self._work, self._job.tracing
        if self.origin is None:
            self.origin = frame.source_t
        if self._committed.has(t := frame.source_t - self.origin):
            return []
        if drawing := work.store.recall(key := key_of(pixels, palette, tracing)):
            self._committed.add([Cel(drawing, str(t), str(frame.duration))])
            return []
        buffer, (height, width, _) = work.buffers.write(work.generation, pixels.data), pixels.shape
        order = FrameToTrace(buffer, width, height, palette, tracing, ALGORITHM, key)
        return [LoneFrame(str(t), str(frame.duration), order)]
