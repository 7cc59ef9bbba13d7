"""One pass over a video's packets, which stops where they can no longer be trusted."""

from collections import deque
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import av
from av.audio.stream import AudioStream
from av.container import InputContainer
from av.packet import Packet
from av.video.stream import VideoStream

from inkreel.actors.lib.media.container import fraction_of
from inkreel.actors.lib.media.flaws import Flaw
from inkreel.actors.lib.media.reader import Check

BROADCAST = ("mpegts", "mpeg")  # may begin and end anywhere, and their clocks may jump
LONGEST_BROADCAST_GAP_S = 10
# No frame of these begins with zeros. They are all that tells a hole in an MP4, whose frames have no headers.
NEVER_BLANK = ("h264", "hevc", "vp8", "vp9", "av1", "mpeg4", "mjpeg", "prores")
FEWEST_BLANK_BYTES, MOST_BLANK_BYTES = 4, 16


class Packets:
    """Gives the picture's intact packets. Afterwards the attributes say what else it met."""

    def __init__(
        self, container: InputContainer, stream: VideoStream, sound: AudioStream | None, flaw: Flaw | None, check: Check
    ) -> None:
        self._container, self._stream, self._sound, self._check = container, stream, sound, check
        self._is_never_blank = stream.codec_context.codec.canonical_name in NEVER_BLANK
        self.is_broadcast = container.format.name in BROADCAST
        self.flaw = flaw
        self.first_lost: Packet[Any] | None = None  # with a flaw: the first packet that is not given
        self._sound_end: int | None = None  # in the sound's ticks
        self._sound_tick = fraction_of((sound and sound.time_base) or 0)  # a closed file no longer tells

    @property
    def sound_end_s(self) -> Fraction | None:
        """On the container's clock."""
        return None if self._sound_end is None else self._sound_end * self._sound_tick

    def __iter__(self) -> Iterator["Packet[Any]"]:
        """A flaw shows at the first header that it hits, so the packet before is held back as well.

        Packets that were split off one stored packet have no position of their own, and share its fate.
        """
        held: list[Packet[Any]] = []
        recent: deque[Packet[Any]] = deque(maxlen=2)  # A parser marks the packet before the one that is incomplete.
        for packet in self._pictures():
            if packet.pos is not None:
                if self._is_past_flaw(packet, recent):
                    break
                yield from held
                held.clear()
            held.append(packet)
            recent.append(packet)
        if not self.flaw and held and held[-1].is_corrupt and not self.is_broadcast:
            self.flaw = Flaw(held[0].pos or 0, is_cut=True)
        if self.flaw:
            self.first_lost = held[0] if held else None
        else:
            yield from held

    def _pictures(self) -> Iterator["Packet[Any]"]:
        try:
            for packet in self._container.demux(*filter(None, (self._stream, self._sound))):
                self._check()
                if packet.stream_index != self._stream.index:
                    self._hear(packet)
                elif packet.size:
                    yield packet
        except av.FFmpegError:
            self.flaw = self.flaw or Flaw(0, is_cut=False)

    def _is_past_flaw(self, packet: "Packet[Any]", before: "Sequence[Packet[Any]]") -> bool:
        position = packet.pos or 0
        if self.flaw and position >= self.flaw.position:
            return True
        start = bytes(memoryview(packet)[:MOST_BLANK_BYTES]) if self._is_never_blank else b""
        if (len(start) >= FEWEST_BLANK_BYTES and not any(start)) or self._follows_a_loss(packet, before):
            self.flaw = Flaw(position, is_cut=False)
            return True
        return False

    def _follows_a_loss(self, packet: "Packet[Any]", before: "Sequence[Packet[Any]]") -> bool:
        """MPEG-TS numbers its packets. The numbers also jump where recordings were joined, but no time is missing."""
        if not (self.is_broadcast and any(each.is_corrupt for each in before)):
            return False
        if packet.dts is None or (last := before[-1]).dts is None or not last.duration:
            return False
        return 2 * last.duration <= packet.dts - last.dts <= LONGEST_BROADCAST_GAP_S / packet.time_base

    def _hear(self, packet: "Packet[Any]") -> None:
        if packet.pts is None or packet.is_discard or not packet.size:
            return
        end = packet.pts + (packet.duration or 0)
        latest = end if self._sound_end is None else self._sound_end
        if not self.is_broadcast or (end - latest) * self._sound_tick <= LONGEST_BROADCAST_GAP_S:
            self._sound_end = max(latest, end)
