"""A window's moments: its frames without repeats, and without the laps of a loop after the first."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check, i64, kernel, u64
from inkreel.actors.lib.tracing.tones import premultiplied

_BLOCK_PX = 4  # frames are compared by the means of blocks, in which most of a codec's noise cancels
# Frames are the same if no block differs by more than these levels, and few differ by more than a level.
_REPEAT_LEVELS, _REPEAT_SHARE = 5.0, 0.02
_LAP_LEVELS, _LAP_SHARE = 14.0, 0.08  # a codec treats each lap of a loop differently
_LEAST_LAPS = 1.5
_CUT_LEVELS, _CUT_SHARE, _CUT_RATIO = 24.0, 0.3, 4.0  # at a cut this share changes, and so many times more than nearby


class Timing(NamedTuple):
    """Keyframes are fitted to samples, of which a moment has one, or two if it lasts."""

    frames: list[range]  # by moment: the frames that show it
    ticks: Array  # when each moment begins, and then when the last ends
    cuts: frozenset[int]  # the moments that begin a shot
    period: int | None  # in ticks
    times: Array  # by sample
    moments: Array
    weights: Array  # how many frames it stands for

    def samples_of(self, moments: Array) -> tuple[Array, Array]:
        """The samples of these moments, and for each, its moment's place among them."""
        samples = np.flatnonzero(np.isin(self.moments, moments))
        if self.period and moments[0] == 0 and moments[-1] != len(self.frames) - 1:
            samples = samples[:-1]  # it is gone before the loop closes
        return samples, np.searchsorted(moments, self.moments[samples])


def timing_of(frames: Sequence[Array], ticks: Sequence[int], check: Check) -> Timing:
    thumbnails = []
    for frame in frames:
        check()
        thumbnails.append(thumbnail_of(frame))
    firsts = [0]
    for index in range(1, len(frames)):
        if not _is_same(thumbnails[firsts[-1]], thumbnails[index], _REPEAT_LEVELS, _REPEAT_SHARE):
            firsts.append(index)
    lap = _lap(thumbnails, ticks, firsts, check)
    bounds = [first for first in firsts if first < lap] + [lap]
    starts = np.array([ticks[bound] for bound in bounds])
    period = ticks[lap] if lap < len(frames) else None
    samples = _samples(starts, int(np.median(np.diff(ticks))), period)
    cuts = cuts_of([thumbnails[first] for first in bounds[:-1]])
    return Timing([range(*pair) for pair in pairwise(bounds)], starts, cuts, period, *samples)


def _samples(starts: Array, frame_ticks: int, period: int | None) -> list[Array]:
    samples: list[tuple[float, int, float]] = []
    for moment, (start, end) in enumerate(pairwise(starts.tolist())):
        frames = (end - start) / frame_ticks
        times = [start, end - frame_ticks] if frames > 1.75 else [start]
        samples += [(float(time), moment, frames / len(times)) for time in times]
    if period:
        samples.append((float(period), 0, 1.0))
    return [np.array(column) for column in zip(*samples, strict=True)]


def _lap(thumbnails: Sequence[Array], ticks: Sequence[int], changes: Sequence[int], check: Check) -> int:
    """The fewest frames that the rest repeat. They must repeat some movement, and not only a pause."""
    count = len(thumbnails)
    for lap in range(2, int(count / _LEAST_LAPS) + 1):
        check()
        repeated = [change for change in changes[1:] if change >= lap]
        if len(repeated) >= 2 and all(
            ticks[index] - ticks[index - lap] == ticks[lap]
            and _is_same(thumbnails[index % lap], thumbnails[index], _LAP_LEVELS, _LAP_SHARE)
            for index in (*reversed(repeated), *range(lap, count))
        ):
            return lap
    return count


def cuts_of(thumbnails: Sequence[Array]) -> frozenset[int]:
    """The places of those that begin a shot."""
    shares = [0.0, 0.0, *(_compare(a, b, _CUT_LEVELS)[1] for a, b in pairwise(thumbnails)), 0.0]
    return frozenset(
        moment
        for moment in range(1, len(thumbnails))
        if shares[moment + 1] > max(_CUT_SHARE, _CUT_RATIO * min(shares[moment], shares[moment + 2]))
    )


def _is_same(a: Array, b: Array, levels: float, share: float) -> bool:
    largest, changed = _compare(a, b, 1.0)
    return largest <= levels and changed <= share


def thumbnail_of(frame: Array) -> Array:
    height, width = (-(-side // _BLOCK_PX) for side in frame.shape[:2])
    sums = np.zeros((height, width), np.uint64)
    _sum_blocks(premultiplied(frame), sums)
    return sums.view(np.uint16).ravel()


@kernel
def _sum_blocks(pixels: Array, sums: Array) -> None:
    """Each sum holds the four channels side by side."""
    for y in range(len(pixels)):
        row, out = pixels[y], sums[y // _BLOCK_PX]
        for x in range(len(row)):
            pixel = u64(row[x])
            out[u64(x) // u64(_BLOCK_PX)] += pixel & u64(0xFF00FF) | (pixel & u64(0xFF00FF00)) << u64(24)


@kernel
def _compare(a: Array, b: Array, levels: float) -> tuple[float, float]:
    """The largest difference between two thumbnails, and the share of their channels that differ by over `levels`."""
    largest, changed, limit = 0, 0, int(levels * _BLOCK_PX**2)
    for at in range(len(a)):
        difference = abs(i64(a[at]) - i64(b[at]))
        largest, changed = max(largest, difference), changed + (difference > limit)
    return largest / _BLOCK_PX**2, changed / (0.75 * len(a))
