"""How the frames of a window are shared out, when there are more tracers than windows.

This only decides who traces which frame. No drawing depends on it.
"""

from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction

from inkreel.actors.pool.buffers import Buffer
from inkreel.actors.pool.stretches import Costs

_USUAL_PASSING_SHARE = 0.25  # until it has been measured
_LEAST_SAVING_S = 0.02  # less than this is lost again in the messages, and in opening the window


@dataclass(eq=False)
class OpenWindow:
    content: Buffer
    times: list[Fraction]  # of its frames, as far as the container tells
    is_last: bool

    def index_at(self, t: Fraction) -> int:
        return bisect_left(self.times, t)


@dataclass(eq=False)
class Share:
    """Frames that are still to be traced, by their times in the source."""

    window: OpenWindow
    since: Fraction
    until: Fraction
    claimed: Fraction | None = None  # where the stretch that is under way ends

    @property
    def indices(self) -> range:
        return range(self.window.index_at(self.since), self.window.index_at(self.until))

    def split(self, index: int) -> "Share":
        """Gives up the frames from that one on."""
        later = Share(self.window, self.window.times[index], self.until)
        self.until = later.since
        return later


class Pace:
    """What this clip's frames have cost so far."""

    def __init__(self) -> None:
        self._total = Costs()

    def add(self, costs: Costs) -> None:
        self._total.steadied += costs.steadied
        self._total.steadying_s += costs.steadying_s
        self._total.traced += costs.traced
        self._total.tracing_s += costs.tracing_s

    def first_half_of(self, share: Share) -> Fraction:
        """Where a stretch should end so that an idle tracer can take some of the rest, if that could be worth it."""
        indices = share.indices
        middle = (indices.start + indices.stop + 1) // 2
        is_worth_it = middle < indices.stop and self._is_noticeable((indices.stop - middle) / 2)
        return share.window.times[middle] if is_worth_it else share.until

    def best_split(self, share: Share, passed: int) -> tuple[float, int]:
        """How many frames' time a second tracer would save, and the frame from which it should take over.

        It has to pass the frames before that one, of which it has `passed` some already. Both should finish together.
        """
        first, end, passing = share.indices.start, share.indices.stop, self._passing_share
        passed = passed if passed <= first else 0
        unclaimed = max(first + 1, share.window.index_at(share.claimed or share.since))
        index = max(unclaimed, round((first + end - passed * passing) / (2 - passing)))
        saving = end - first - max(index - first, (index - passed) * passing + end - index)
        return (saving if index < end and saving > 0 and self._is_noticeable(saving) else 0), index

    @property
    def _passing_share(self) -> float:
        """The time that it takes to pass a frame, over the time that it takes to trace it too."""
        return self._total.steadying_s / self._total.steadied / self._frame_s if self._frame_s else _USUAL_PASSING_SHARE

    @property
    def _frame_s(self) -> float:
        total = self._total
        return total.traced and total.steadying_s / total.steadied + total.tracing_s / total.traced

    def _is_noticeable(self, frames: float) -> bool:
        return not self._frame_s or frames * self._frame_s >= _LEAST_SAVING_S
