"""From a video's stamps, which are in ticks of its own clock, to seconds from its first frame."""

from fractions import Fraction
from typing import NamedTuple

_MILLISECOND = Fraction(1, 1000)


class Clock(NamedTuple):
    tick: Fraction
    period: Fraction  # of a frame, at the nominal rate
    origin: int  # the first frame's stamp
    is_stamped: bool  # otherwise frames are counted off at the nominal rate

    def time_after(self, previous: Fraction | None, stamp: int | None) -> Fraction:
        """Of the frame that follows the one at `previous`."""
        if self.is_stamped and stamp is not None:
            return self.time(stamp)
        return Fraction(0) if previous is None else previous + self.period

    def time(self, stamp: int, slack: int = 1) -> Fraction:
        """Matroska rounds to milliseconds. Undoing that keeps `--fps 30` from doubling frames of a 30 fps clip."""
        t = (stamp - self.origin) * self.tick
        is_rounded = self.tick >= _MILLISECOND and 8 * self.tick < self.period
        if is_rounded and abs((meant := round(t / self.period) * self.period) - t) < slack * self.tick:
            return meant
        return t
