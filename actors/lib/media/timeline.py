"""When each frame of a video is on screen, from one pass over its packets. Headers often lack this, or are wrong."""

import math
from array import array
from bisect import bisect_left, bisect_right
from fractions import Fraction

import numpy as np
from av.video.stream import VideoStream

from inkreel.actors.lib.media.clock import Clock
from inkreel.actors.lib.media.container import fraction_of
from inkreel.actors.lib.media.errors import damaged, damaged_from, truncated_at
from inkreel.actors.lib.media.packets import LONGEST_BROADCAST_GAP_S, Packets
from inkreel.schemas.errors import InkreelError

DEFAULT_RATE = Fraction(25)  # for a stream that gives no usable times or rate, as in FFmpeg
HIGHEST_RATE = 480  # a "rate" above this is the container's clock
SOUND_PADDING_S = Fraction(1, 10)  # codecs fill up their last packet, so sound often runs this much longer


class Timeline:
    """Stamps are in ticks of the stream's clock; times are seconds from the first frame."""

    def __init__(self, stream: VideoStream, packets: Packets) -> None:
        self._tick = fraction_of(stream.time_base or 1)
        rates = (stream.guessed_rate, stream.average_rate)
        self._period = 1 / next((fraction_of(rate) for rate in rates if rate and rate <= HIGHEST_RATE), DEFAULT_RATE)
        self._stamps = array("q")
        self._keys: list[tuple[int, int]] = []  # each keyframe's stamp, and the stamp to seek to for it
        self._origin = self._end = self.count = 0
        self.opening: tuple[int, int] | None = None  # the first packet's stamp and position, if it is a keyframe
        self.is_stamped = True  # otherwise frames are counted off at the nominal rate
        self.closing: int | None = None  # the stamp of a broadcast's last packet, which may be incomplete
        self._packets = packets
        self._reordering = stream.codec_context.reorder_depth  # frames that may be stored ahead of their turn
        self._scan(packets)
        self.clock = Clock(self._tick, self._period, 0, self.is_stamped)

    def _scan(self, packets: Packets) -> None:
        is_broadcast = packets.is_broadcast
        longest_gap = LONGEST_BROADCAST_GAP_S / self._tick if is_broadcast else math.inf
        last, previous = (-math.inf, 0), None
        for index, packet in enumerate(packets):
            if not index and packet.is_keyframe and packet.pts is not None and packet.pos is not None:
                self.opening = packet.pts, packet.pos
            if packet.is_discard:
                continue
            self.count += 1
            stamp = packet.dts if packet.pts is None else packet.pts
            if packet.dts is not None:
                self.is_stamped &= previous is None or 0 <= packet.dts - previous <= longest_gap
                previous = packet.dts
            if stamp is None:  # as for the second field of an interlaced frame
                continue
            self._stamps.append(stamp)
            self.closing = stamp if is_broadcast else None
            last = max(last, (stamp, packet.duration or 0))
            if packet.is_keyframe:
                self._keys.append((stamp, packet.dts if is_broadcast and packet.dts is not None else stamp))
        if not self.count:
            raise self._damage_at(Fraction(0)) or damaged("it has no frames")
        distinct = array("q", np.unique(self._stamps).tobytes())
        # Where a broadcast leaves stamps out FFmpeg guesses them, and a wrong guess shows as a double.
        self.is_stamped &= 2 * len(distinct) >= self.count and not (is_broadcast and len(distinct) < len(self._stamps))
        if is_broadcast and 0 < len(distinct) < self.count:
            # Small frames share a packet and its one stamp. Unlike second fields, they fill the gaps at the usual rate.
            periods = (distinct[-1] - distinct[0]) * self._tick / self._period
            self.is_stamped &= not (periods < self.count < 1.5 * periods + 1 and 2 * len(distinct) > self.count + 1)
        self._stamps = distinct
        self._keys.sort()
        if self.is_stamped:
            self._end = self._stamps[-1] + (last[1] or max(1, round(self._period / self._tick)))
        if packets.first_lost is not None:
            self._end_before(packets.first_lost.dts)

    def _end_before(self, lost: int | None) -> None:
        """No frame is shown before it is decoded, so those shown before the first lost one is decoded are all here."""
        if self.is_stamped:
            self._end = self._stamps[0] if lost is None else min(self._end, lost)
            del self._stamps[bisect_left(self._stamps, self._end) :]
        else:
            self.count -= self._reordering
        if self.count <= 0 or (self.is_stamped and not self._stamps):
            raise self._damage_at(Fraction(0)) or damaged("it has no frames")

    @property
    def damage(self) -> InkreelError | None:
        return self._damage_at(self.duration)

    @property
    def lost_from(self) -> int | None:
        """The position in the file of the first packet that must not be decoded."""
        return None if self._packets.first_lost is None else self._packets.first_lost.pos

    def _damage_at(self, t: Fraction) -> InkreelError | None:
        flaw = self._packets.flaw
        return None if flaw is None else truncated_at(t) if flaw.is_cut else damaged_from(t)

    def begin_at(self, stamp: int | None) -> None:
        """Count from the first frame that decodes, which need not be the first packet."""
        if stamp is not None and self.is_stamped and stamp >= self._end and (error := self._damage_at(Fraction(0))):
            raise error
        self.is_stamped &= stamp is not None and stamp < self._end
        self._origin = stamp or 0
        self.clock = Clock(self._tick, self._period, self._origin, self.is_stamped)
        if self.is_stamped:
            del self._stamps[: bisect_left(self._stamps, self._origin)]
            self.count = max(1, len(self._stamps))

    @property
    def origin_s(self) -> Fraction:
        """The first frame's time on the container's clock, which the sound shares."""
        return self._origin * self._tick

    @property
    def duration(self) -> Fraction:
        """The last frame stays on screen for as long as there is sound."""
        if self.is_stamped and not self._packets.flaw and (sound_end_s := self._packets.sound_end_s) is not None:
            heard = (sound_end_s - self.origin_s).limit_denominator(10**6)
            if heard > self._picture_duration + SOUND_PADDING_S:
                return heard
        return self._picture_duration

    @property
    def rate(self) -> Fraction:
        return (self.count / self._picture_duration).limit_denominator(10**6)

    @property
    def _picture_duration(self) -> Fraction:
        if not self.is_stamped:
            return self.count * self._period
        # The last frame's stamp and its length were each rounded.
        return self.clock.time(self._end, slack=2)

    def frames_before(self, t: Fraction, inclusive: bool) -> int:
        bisect = bisect_right if inclusive else bisect_left
        if self.is_stamped:
            return bisect(self._stamps, t, key=self.clock.time)
        return bisect(range(self.count), t / self._period)

    def start_of(self, index: int) -> Fraction:
        return self.clock.time(self._stamps[index]) if self.is_stamped else index * self._period

    def stamp_before(self, t: Fraction) -> int | None:
        """Of the frame before the one on screen at `t`."""
        index = self.frames_before(t, inclusive=True) - 2
        return self._stamps[index] if self.is_stamped and index >= 0 else None

    def keyframes(self) -> list[tuple[Fraction, int]]:
        """The time of each but the first frame, and the stamp to seek to for it."""
        usable = self._keys if self.is_stamped else []
        return [(self.clock.time(stamp), target) for stamp, target in usable if stamp > self._origin]
