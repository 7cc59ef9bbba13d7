"""New tracks from old: a stretch of one, several joined, or a quantity worked out from others."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from inkreel.actors.lib.composition.model import HOLD, LINEAR, Easing, Keyframe, Track, Value
from inkreel.actors.lib.composition.tracks import bezier, is_animated, parameter_at, value_at

INSTANT = 0.004  # ticks: a track that runs into a jump stops this long before it
_MOST_HALVINGS = 4
_SLACK = 0.004  # by which an easing's control may be moved into range without showing
_FLAT = 1e-6
_SAMPLES_A_SEGMENT = 16


def between(track: Track, start: float, end: float) -> Track:
    """The same values from `start` to `end`, with no keyframe outside them."""
    keys = [
        piece
        for key, following in pairwise(track)
        if key.t < end and following.t > start
        for piece in _stretch(key, following, max(start, key.t), min(end, following.t))
    ]
    if not keys:
        return track and (Keyframe(start, value_at(track, start)),)
    last = min(end, track[-1].t)
    return *keys, Keyframe(last, value_at(track, last))


def in_turn(stretches: Iterable[tuple[float, Track]]) -> Track:
    """Each track from its time until the next one's, where the value jumps."""
    keys: list[Keyframe] = []
    for (start, track), (end, _) in pairwise([*stretches, (math.inf, ())]):
        *running, last = between(track, start, max(start, end - INSTANT))
        opening = [Keyframe(start, running[0].value, HOLD)] if running and running[0].t > start else []
        keys += [*opening, *running, Keyframe(last.t, last.value, HOLD)]
    return tuple(keys)


def without_overshoot(track: Track) -> Track:
    """The same motion, with every easing's controls from 0 to 1 as SMIL requires."""
    keys = []
    for key, following in pairwise(track):
        if key.easing is None or _is_within_range(key.easing):
            keys.append(key)
            continue
        for low, high in pairwise([0.0, *_turning_points(key.easing), 1.0]):
            keys += _pieces(key, following, low, high, may_overshoot=False)
    return *keys, *track[-1:]


def mapped(track: Track, change: Callable[[Value], Value]) -> Track:
    """Exact if `change` is linear."""
    return tuple(Keyframe(key.t, change(key.value), key.easing) for key in track)


def zipped(first: Track, second: Track) -> Track | None:
    """One track with the values of both, if one is constant or their keyframes have the same times and easings."""
    if not is_animated(second):
        return mapped(first, lambda value: value + second[0].value)
    if not is_animated(first):
        return mapped(second, lambda value: first[0].value + value)
    if _timing(first) != _timing(second):
        return None
    return tuple(Keyframe(a.t, a.value + b.value, a.easing) for a, b in zip(first, second, strict=True))


def sampled(value: Callable[[float], Value], sources: Sequence[Track], tolerance: float) -> Track:
    """Straight keyframes that follow a function of the `sources` to within `tolerance`."""
    times = sorted({key.t for track in sources for key in track}) or [0.0]
    jumps = {following.t for track in sources for key, following in pairwise(track) if key.easing is None}
    keys: list[Keyframe] = []
    for start, end in pairwise(times):
        moments = np.linspace(
            start, max(start, end - INSTANT) if end in jumps else end, _SAMPLES_A_SEGMENT + 1
        ).tolist()
        values = [value(t) for t in moments]
        keys += [Keyframe(moments[index], values[index]) for index in _corners(values, tolerance)]
        if end in jumps and moments[-1] > start:
            keys.append(Keyframe(moments[-1], values[-1], HOLD))
    return *keys, Keyframe(times[-1], value(times[-1]))


def _timing(track: Track) -> object:
    return [key.t for key in track], [key.easing for key in track[:-1]]


def _corners(values: Sequence[Value], tolerance: float, first: int = 0) -> list[int]:
    """Where the straight pieces begin, by Douglas and Peucker's method."""
    misses = np.abs(np.linspace(values[0], values[-1], len(values)) - values).max(axis=1)
    if misses[worst := int(misses.argmax())] <= tolerance:
        return [first]
    return _corners(values[: worst + 1], tolerance, first) + _corners(values[worst:], tolerance, first + worst)


def _stretch(key: Keyframe, following: Keyframe, start: float, end: float) -> Iterable[Keyframe]:
    if (start, end) == (key.t, following.t):
        return [key]
    if key.easing is None or key.easing == LINEAR or start == end:
        return [Keyframe(start, value_at((key, following), start), key.easing)] * (start < end)
    low, high = (parameter_at(key.easing, (t - key.t) / (following.t - key.t)) for t in (start, end))
    turns = [u for u in _turning_points(key.easing) if low < u < high]
    first, *rest = (piece for pair in pairwise([low, *turns, high]) for piece in _pieces(key, following, *pair))
    return [Keyframe(start, first.value, first.easing), *rest]


def _pieces(
    key: Keyframe, following: Keyframe, low: float, high: float, may_overshoot: bool = True, halvings: int = 0
) -> Iterator[Keyframe]:
    """Keyframes for the easing's curve between two parameters, halved until their own controls are in range."""
    x1, y1, x2, y2 = key.easing or LINEAR
    (x1_part, x2_part), (y1_part, y2_part) = _controls(x1, x2, low, high), _controls(y1, y2, low, high)
    bounded = (x1_part, x2_part) if may_overshoot else (x1_part, x2_part, y1_part, y2_part)
    if halvings < _MOST_HALVINGS and not _is_within_range(bounded, _SLACK):
        for pair in pairwise([low, (low + high) / 2, high]):
            yield from _pieces(key, following, *pair, may_overshoot, halvings + 1)
        return
    if not may_overshoot:
        y1_part, y2_part = _clamped(y1_part), _clamped(y2_part)
    progress = bezier(y1, y2, low)
    value = tuple(a + (b - a) * progress for a, b in zip(key.value, following.value, strict=True))
    easing = _clamped(x1_part), y1_part, _clamped(x2_part), y2_part
    yield Keyframe(key.t + (following.t - key.t) * bezier(x1, x2, low), value, easing)


def _controls(first: float, second: float, low: float, high: float) -> tuple[float, float]:
    """Of a stretch of a cubic from 0 to 1, once that stretch has been scaled to run from 0 to 1 itself."""

    def slope(u: float) -> float:
        return (1 - u) ** 2 * first + 2 * (1 - u) * u * (second - first) + u * u * (1 - second)

    if abs(rise := bezier(first, second, high) - bezier(first, second, low)) < _FLAT:
        return 0.0, 1.0
    return slope(low) * (high - low) / rise, 1 - slope(high) * (high - low) / rise


def _turning_points(easing: Easing) -> list[float]:
    _, first, _, second = easing
    a, b = 3 * (first - second) + 1, second - 2 * first
    if (discriminant := b * b - a * first) <= 0:
        return []
    q = -b - math.copysign(math.sqrt(discriminant), b)
    return sorted(u for u in (q / a if a else 0, first / q) if _SLACK < u < 1 - _SLACK)


def _is_within_range(controls: Iterable[float], slack: float = 0) -> bool:
    return all(-slack <= control <= 1 + slack for control in controls)


def _clamped(control: float) -> float:
    return min(1.0, max(0.0, control))
