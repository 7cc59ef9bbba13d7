"""A video's packets as frames, by a decoder that is the container's own or is made from a description."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, cast

import av
from av.packet import Packet
from av.video.codeccontext import VideoCodecContext
from av.video.frame import VideoFrame

from inkreel.actors.lib.media.errors import damaged
from inkreel.actors.lib.media.reader import Check

# What a container tells a decoder. A codec whose own headers say less relies on it.
_PARAMETERS = (
    "width",
    "height",
    "pix_fmt",
    "bits_per_coded_sample",
    "codec_tag",
    "color_range",
    "color_primaries",
    "color_trc",
    "colorspace",
    "field_order",
    "reorder_depth",
)


class Codec(NamedTuple):
    name: str
    extradata: bytes | None
    parameters: dict[str, int | str]

    @classmethod
    def of(cls, unused: VideoCodecContext) -> "Codec":
        """Decoding changes a context's values, so it must not have begun."""
        parameters = {name: value for name in _PARAMETERS if (value := getattr(unused, name)) is not None}
        return cls(unused.name, unused.extradata, parameters)

    def decoder(self) -> VideoCodecContext:
        decoder = cast(VideoCodecContext, av.CodecContext.create(self.name, "r"))
        decoder.extradata = self.extradata
        for name, value in self.parameters.items():
            setattr(decoder, name, value)
        return decoder


class Leeway(NamedTuple):
    """Stamps at which less than a whole frame will do."""

    unwanted_before: int | None  # frames that no other needs may be left out
    closing: int | None  # the last frame of a broadcast, which may be incomplete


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


def _flushed(packets: Iterable["Packet[Any]"]) -> Iterator["Packet[Any]"]:
    """An empty packet makes a decoder give up the frames that it holds. In a file, it says that nothing changed."""
    for packet in packets:
        if packet.size:
            yield packet
    yield Packet()


def decoded(
    packets: Iterable["Packet[Any]"], decoder: VideoCodecContext, leeway: Leeway, check: Check
) -> Iterator[VideoFrame]:
    """Each frame's `pts` is the stamp that a player would go by."""
    clocks, has_begun, has_whole_frame = _Clocks(), False, False
    for packet in _flushed(packets):
        until = leeway.unwanted_before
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
            if frame.is_corrupt and has_whole_frame and frame.pts not in (None, leeway.closing):
                raise damaged("a frame is incomplete")
            has_whole_frame |= bool(frame.key_frame) and not frame.is_corrupt
            frame.pts = clocks.stamp_of(frame)
            yield frame
