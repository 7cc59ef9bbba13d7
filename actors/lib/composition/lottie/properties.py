"""Tracks as Lottie's animated properties. Their times must already be in Lottie's frames."""

import math
from collections.abc import Callable, Sequence

from inkreel.actors.lib.composition.cutting import in_turn, mapped, zipped
from inkreel.actors.lib.composition.model import Pose, Track, Value, constant
from inkreel.actors.lib.composition.numbers import floored, short
from inkreel.actors.lib.composition.tracks import is_animated
from inkreel.actors.lib.drawing.lottie_shapes import Json, fixed

_PIXEL_DECIMALS = _DEGREE_DECIMALS = _PERCENT_DECIMALS = 2
_EASING_DECIMALS = _FRAME_DECIMALS = 3


def frame_number(frame: float) -> float:
    """Never later than asked, so that a change that falls on a frame shows in it."""
    return floored(frame, _FRAME_DECIMALS)


def animated(track: Track, written: Callable[[Value], object]) -> Json:
    """`written` gives a value as Lottie has it."""
    if not is_animated(track):
        return fixed(written(track[0].value))
    keys = []
    for key, following in zip(track, [*track[1:], None], strict=True):
        value = written(key.value)
        entry: Json = {"t": frame_number(key.t), "s": value if isinstance(value, list) else [value]}
        if following and frame_number(following.t) == entry["t"]:
            continue
        if key.easing is None or (following and following.value == key.value):
            entry["h"] = 1
        elif following:
            x1, y1, x2, y2 = (short(control, _EASING_DECIMALS) for control in key.easing)
            entry |= {"o": {"x": x1, "y": y1}, "i": {"x": x2, "y": y2}}
        keys.append(entry)
    return {"a": 1, "k": keys}


def scalar(track: Track, decimals: int, factor: float = 1) -> Json:
    return animated(track, lambda value: short(value[0] * factor, decimals))


def percent(track: Track) -> Json:
    """Of shares from 0 to 1."""
    return animated(track, lambda value: short(100 * min(1, max(0, value[0])), _PERCENT_DECIMALS))


def transform_of(pose: Pose, units: int = 1, origin: Sequence[float] = (0, 0)) -> Json:
    """For content with `units` to a pixel, whose corner lies at the pixel `origin`. Defaults are left out."""
    anchor = [short(each, _PIXEL_DECIMALS) for each in pose.anchor]
    transform: Json = {}
    if any(inside := [short((a - b) * units, _PIXEL_DECIMALS) for a, b in zip(anchor, origin, strict=True)]):
        transform["a"] = fixed(inside)
    if pose.x or pose.y or any(anchor):
        transform["p"] = _position(pose.x or constant(0), pose.y or constant(0), anchor)
    if pose.scale or units != 1:
        decimals = _PERCENT_DECIMALS + math.ceil(math.log10(units))
        scale = pose.scale or constant(1, 1)
        transform["s"] = animated(scale, lambda factors: [short(100 * each / units, decimals) for each in factors])
    if pose.rotation:
        transform["r"] = scalar(pose.rotation, _DEGREE_DECIMALS)
    if pose.skew:
        transform |= {"sk": scalar(pose.skew, _DEGREE_DECIMALS, -1), "sa": fixed(0)}
    return transform


def opacity_of(opacity: Track, spans: Sequence[tuple[float, float]], last: float) -> Json:
    """Nothing between the spans. rlottie cuts in and out points to whole frames and draws at both, so none there."""
    hidden, first = constant(0), frame_number(spans[0][0])
    stretches = [(float(math.floor(first)), hidden)] * (first % 1 > 0)
    for start, end in spans:
        stretches += [(start, opacity or constant(1))] + [(end, hidden)] * (end < last)
    return percent(in_turn(stretches))


def _position(x: Track, y: Track, anchor: Sequence[float]) -> Json:
    x, y = mapped(x, lambda value: (value[0] + anchor[0],)), mapped(y, lambda value: (value[0] + anchor[1],))
    if both := zipped(x, y):
        return animated(both, lambda place: [short(each, _PIXEL_DECIMALS) for each in place])
    return {"s": True, "x": scalar(x, _PIXEL_DECIMALS), "y": scalar(y, _PIXEL_DECIMALS)}
