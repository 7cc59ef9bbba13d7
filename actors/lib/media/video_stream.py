"""A video's frames as its codec gives them, from the start or from a keyframe."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, takewhile
from typing import Any, BinaryIO, cast

import av
from av.packet import Packet
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from inkreel.actors.lib.media.container import decoding, open_container, picture_stream
from inkreel.actors.lib.media.errors import damaged
from inkreel.actors.lib.media.reader import Check
from inkreel.actors.lib.media.timeline import Timeline

ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop the alpha plane
INDEXED = ("mov", "matroska")  # they seek exactly, and store each frame's own time


class _Clocks:
    """A frame has a presentation stamp and a decoding stamp. Players follow the one that has run backwards less often.

    AVI, for one, stores no presentation stamps, and those that FFmpeg makes up are out of order. FFmpeg's own choice
    is `best_effort_timestamp`, which several releases of PyAV don't expose.
    """

    def __init__(self) -> None:
        self._latest: dict[str, int] = {}
        self._reversals = {"pts": 0, "dts": 0}

    def stamp_of(self, frame: VideoFrame) -> int | None:
        stamps = {clock: stamp for clock, stamp in (("pts", frame.pts), ("dts", frame.dts)) if stamp is not None}
        for clock, stamp in stamps.items():
            self._reversals[clock] += clock in self._latest and stamp <= self._latest[clock]
        self._latest |= stamps
        return stamps[min(stamps, key=self._reversals.__getitem__)] if stamps else None


def _flushed(packets: Iterator["Packet[Any]"]) -> Iterator["Packet[Any]"]:
    """An empty packet makes a decoder give up the frames that it holds. A demuxer ends with one of its own."""
    for packet in packets:
        if packet.size:
            yield packet
    yield Packet()


class Stream:
    """A new run of `frames` ends the one before."""

    def __init__(self, file: BinaryIO, threaded: bool) -> None:
        self._file, self._threaded, self.container = file, threaded, open_container(file)
        self.format = self.container.format.name.split(",")[0]
        self.unwanted_before: int | None = None  # frames with an earlier stamp may be left out

    def frames(self, stamp: int | None, timeline: Timeline, check: Check) -> Iterator[VideoFrame]:
        """From the keyframe at `stamp`, or else from the start."""
        with decoding():
            packets = self._packets(stamp, timeline.opening)
            if (lost_from := timeline.lost_from) is not None:
                intact = takewhile(lambda packet: packet.pos is None or packet.pos < lost_from, packets)
                packets = _flushed(intact)
            has_whole_frame = False
            decoder, clocks, has_begun = self._decoder(), _Clocks(), False
            # In other codecs, frames that are marked as no reference may still be one for a higher layer.
            can_skip = self.format in INDEXED and decoder.name == "h264"
            for packet in packets:
                if not packet.size and packet.dts is not None:  # "nothing changed", which would flush the decoder
                    continue
                if can_skip:
                    until = self.unwanted_before
                    is_unwanted = until is not None and packet.pts is not None and packet.pts < until
                    decoder.skip_frame = "NONREF" if is_unwanted else "DEFAULT"
                try:
                    frames = decoder.decode(packet)
                except av.InvalidDataError:
                    if has_begun:
                        raise
                    check()  # a recording may begin between keyframes
                    continue
                for frame in frames:
                    has_begun = True
                    # A codec paints over what it can't decode. That is no damage at either end of a recording.
                    if frame.is_corrupt and has_whole_frame and frame.pts not in (None, timeline.closing):
                        raise damaged("a frame is incomplete")
                    has_whole_frame |= bool(frame.key_frame) and not frame.is_corrupt
                    frame.pts = clocks.stamp_of(frame)
                    yield frame

    def close(self) -> None:
        self.container.close()

    def _packets(self, stamp: int | None, opening: tuple[int, int] | None) -> Iterator["Packet[Any]"]:
        """Opening a file costs a frame's decoding, but not every format can seek back to its start.

        `opening` is the first packet's stamp and position.
        """
        if self.format in INDEXED and opening:
            with suppress(av.FFmpegError):
                packets = self._from(opening[0] if stamp is None else stamp)
                first = next(packets)
                if stamp is not None or first.pos == opening[1]:
                    return chain([first], packets)
        self.container.close()
        self.container = open_container(self._file)
        return self._from(stamp)

    def _from(self, stamp: int | None) -> Iterator["Packet[Any]"]:
        stream = picture_stream(self.container)
        if stamp is not None:
            self.container.seek(stamp, stream=stream)
        return self.container.demux(stream)

    def _decoder(self) -> VideoCodecContext:
        stream = picture_stream(self.container)
        decoder = stream.codec_context
        tags = {name.lower(): value for name, value in stream.metadata.items()}
        if tags.get("alpha_mode") == "1" and decoder.name in ALPHA_DECODERS:
            decoder = cast(VideoCodecContext, av.CodecContext.create(ALPHA_DECODERS[decoder.name], "r"))
        if not decoder.is_open:
            decoder.thread_type, decoder.thread_count = "AUTO", 0 if self._threaded else 1
        return decoder
