"""A track's value at any time."""

from bisect import bisect_right
from operator import attrgetter

from inkreel.actors.lib.composition.model import Easing, Track, Value

_HALVINGS = 30


def value_at(track: Track, t: float, default: Value = ()) -> Value:
    if not track:
        return default
    following = bisect_right(track, t, key=attrgetter("t"))
    key = track[max(0, following - 1)]
    if following in (0, len(track)) or key.easing is None or t == key.t:
        return key.value
    target = track[following]
    progress = eased(key.easing, (t - key.t) / (target.t - key.t))
    return tuple(a + (b - a) * progress for a, b in zip(key.value, target.value, strict=True))


def eased(easing: Easing, share: float) -> float:
    """How much of the way has been gone when this share of the time has passed."""
    x1, y1, x2, y2 = easing
    if x1 == y1 and x2 == y2:
        return share
    return bezier(y1, y2, parameter_at(easing, share))


def parameter_at(easing: Easing, share: float) -> float:
    """Where on its curve the easing reaches this share of the time."""
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if bezier(easing[0], easing[2], middle) < share else (low, middle)
    return (low + high) / 2


def bezier(first: float, second: float, u: float) -> float:
    """A cubic from 0 to 1 with these two controls."""
    return 3 * (1 - u) * u * ((1 - u) * first + u * second) + u * u * u


def is_animated(track: Track) -> bool:
    return any(key.value != track[0].value for key in track)


def packed_color(channels: Value) -> int:
    return int.from_bytes(bytes(min(255, max(0, round(channel))) for channel in channels))
