"""When each frame of an animation is on screen, from the delays that it states."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import accumulate, pairwise

SHORTEST_DELAY_MS, DEFAULT_DELAY_MS = 10, Fraction(100)  # browsers slow down anything this fast


class Delays:
    def __init__(self, delays_ms: Iterable[Fraction]) -> None:
        shown_s = ((delay if delay > SHORTEST_DELAY_MS else DEFAULT_DELAY_MS) / 1000 for delay in delays_ms)
        # An APNG may give each delay another denominator, and their sum must still be short enough to write down.
        self._times = [t.limit_denominator(10**9) for t in accumulate(shown_s, initial=Fraction(0))]
        self.duration = self._times[-1]

    @property
    def rate(self) -> Fraction:
        return (len(self._times) - 1) / self.duration

    def frames_before(self, t: Fraction, inclusive: bool) -> int:
        return (bisect_right if inclusive else bisect_left)(self._times, t, hi=len(self._times) - 1)

    def start_of(self, index: int) -> Fraction:
        return self._times[index]

    def spans(self) -> Iterator[tuple[Fraction, Fraction]]:
        return pairwise(self._times)
