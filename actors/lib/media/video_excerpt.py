"""The packets that a stretch of a video needs, with all else that decoding them takes."""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any, NamedTuple

from av.packet import Packet, PacketSideData, packet_sidedata_type_from_literal
from msgspec import Struct

from inkreel.actors.lib.media.clock import Clock
from inkreel.actors.lib.media.container import decoding
from inkreel.actors.lib.media.reader import Check, Decoded
from inkreel.actors.lib.media.video_codec import Codec, Leeway, decoded
from inkreel.actors.lib.media.video_display import Display, Showing, timed
from inkreel.schemas import limits

_FRAMES_AHEAD = 3  # the next frame tells when one ends, and deinterlacing that one looks at another


class Coded(NamedTuple):
    """One packet."""

    content: memoryview
    pts: int | None
    dts: int | None
    is_keyframe: bool
    is_hidden: bool  # by an edit list, so that it is only a reference for others
    side_data: dict[str, bytes]  # such as an alpha plane or a palette

    @classmethod
    def of(cls, packet: "Packet[Any]") -> "Coded":
        side_data = {side.data_type: bytes(side) for side in packet.iter_sidedata()}
        return cls(memoryview(packet), packet.pts, packet.dts, packet.is_keyframe, packet.is_discard, side_data)

    def packet(self) -> "Packet[Any]":
        packet: Packet[Any] = Packet(len(self.content))  # this way it gets the padding that decoders read into
        packet.update(bytes(self.content))
        packet.pts, packet.dts, packet.is_keyframe = self.pts, self.dts, self.is_keyframe
        for name, content in self.side_data.items():
            side = PacketSideData(packet_sidedata_type_from_literal(name), len(content))  # type: ignore[call-arg, arg-type]
            side.update(content)
            packet.set_sidedata(side)
        return packet


class VideoExcerpt(Struct, frozen=True):
    codec: Codec
    packets: list[Coded]
    leeway: Leeway
    clock: Clock
    showing: Showing

    def decode(self, check: Check) -> Iterator[Decoded]:
        decoder = self.codec.decoder()
        decoder.thread_count = 1  # the other cores have frames of their own
        hidden = {packet.pts for packet in self.packets if packet.is_hidden}  # PyAV can't mark a packet as that
        with decoding():
            frames = decoded((packet.packet() for packet in self.packets), decoder, self.leeway, check)
            shown = (frame for frame in frames if frame.pts not in hidden)
            yield from Display(self.showing).shown(timed(shown, self.clock), check)


def packets_until(
    until: Fraction, packets: Iterable["Packet[Any]"], clock: Clock, codec: Codec, check: Check
) -> list[Coded] | None:
    """Enough for every frame before `until`. None if they are too many bytes to send."""
    taken: list[Coded] = []
    size_bytes = later_in_a_row = 0
    for packet in packets:
        check()
        if not packet.size:
            continue
        if (size_bytes := size_bytes + packet.size) > limits.MAX_EXCERPT_BYTES:
            return None
        taken.append(Coded.of(packet))
        if clock.is_stamped and (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
            later_in_a_row = later_in_a_row + 1 if clock.time(stamp) >= until else 0
            if later_in_a_row >= int(codec.parameters["reorder_depth"]) + _FRAMES_AHEAD:
                break
    return taken
