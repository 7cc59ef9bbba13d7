"""From a video's stamps, which are in ticks of its own clock, to seconds from its first frame."""

from fractions import Fraction
from typing import NamedTuple

_MILLISECONDS = 1000  # in a second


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
        # Every packet comes here, and whole numbers are several times as quick as fractions.
        (tick, per_tick), (period, per_period) = self.tick.as_integer_ratio(), self.period.as_integer_ratio()
        is_rounded = tick * _MILLISECONDS >= per_tick and 8 * tick * per_period < period * per_tick
        tick, period, per_second = tick * per_period, period * per_tick, per_tick * per_period
        t = (stamp - self.origin) * tick
        if is_rounded and abs((meant := (2 * t + period) // (2 * period) * period) - t) < slack * tick:
            t = meant
        return Fraction(t, per_second)
