"""A video file's packets and frames, from the start or from a keyframe."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain, takewhile
from typing import Any, BinaryIO

import av
from av.packet import Packet
from av.video.frame import VideoFrame

from inkreel.actors.lib.media.container import decoding, open_container, picture_stream
from inkreel.actors.lib.media.reader import Check
from inkreel.actors.lib.media.timeline import Timeline
from inkreel.actors.lib.media.video_codec import Codec, Leeway, decoded

ALPHA_DECODERS = {"vp8": "libvpx", "vp9": "libvpx-vp9"}  # FFmpeg's own drop the alpha plane
INDEXED = ("mov", "matroska")  # they seek exactly, and store each frame's own time


class Stream:
    """A new run of `packets` or `frames` ends the one before."""

    def __init__(self, file: BinaryIO, threaded: bool) -> None:
        self._file, self._threaded, self.container = file, threaded, open_container(file)
        self.format = self.container.format.name.split(",")[0]

    def codec(self) -> Codec:
        """Ask before any frame is decoded."""
        stream = picture_stream(self.container)
        codec = Codec.of(stream.codec_context)
        tags = {name.lower(): value for name, value in stream.metadata.items()}
        has_alpha = tags.get("alpha_mode") == "1" and codec.name in ALPHA_DECODERS
        return codec._replace(name=ALPHA_DECODERS[codec.name]) if has_alpha else codec

    def leeway(self, codec: Codec, timeline: Timeline, since: Fraction) -> Leeway:
        """For a run that is wanted from `since`. Deinterlacing looks one frame back."""
        # In other codecs, frames that are marked as no reference may still be one for a higher layer.
        can_skip = self.format in INDEXED and codec.name == "h264"
        return Leeway(timeline.stamp_before(since) if can_skip else None, timeline.closing)

    def packets(self, stamp: int | None, timeline: Timeline) -> Iterator["Packet[Any]"]:
        """The intact ones from the keyframe at `stamp`, or else from the start."""
        packets = self._packets(stamp, timeline.opening)
        if (lost_from := timeline.lost_from) is None:
            return packets
        return takewhile(lambda packet: packet.pos is None or packet.pos < lost_from, packets)

    def frames(
        self, stamp: int | None, codec: Codec, timeline: Timeline, since: Fraction, check: Check
    ) -> Iterator[VideoFrame]:
        with decoding():
            packets = self.packets(stamp, timeline)
            # Only the container's own decoder marks its frames with their rotation.
            decoder = picture_stream(self.container).codec_context
            if decoder.name != codec.name:
                decoder = codec.decoder()
            if not decoder.is_open:
                decoder.thread_type, decoder.thread_count = "AUTO", 0 if self._threaded else 1
            yield from decoded(packets, decoder, self.leeway(codec, timeline, since), check)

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
