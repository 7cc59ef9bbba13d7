"""How precise the animation must be, and what its bytes are worth. All figures were found by trial on real clips."""

from typing import NamedTuple

from inkreel.actors.lib.motion.outlines import Outline
from inkreel.actors.lib.motion.picture.verdicts import Allowance

K = {
    "worth": 0.5,
    "life": 16,
    "levels": 12.0,
    "edge": 0.3,
    "excess": 2500.0,
    "price": 20000.0,
    "cap": 0.12,
    "mcap": 0.22,
    "grid": 1.0,
    "check": 1.3,
    "node": 1.0,
    "apart": 16,
    "slide": 0.002,
    "hidden": 0.02,
}

_LAYER_BYTES, _LINE_BYTES, _CURVE_BYTES = 25.0, 4.0, 9.0  # in a compressed Lottie file


class Precision(NamedTuple):
    byte_price: float  # the squared error, summed over pixels and frames, that one byte is worth
    tracking: Allowance  # for a figure that replaces another
    checking: Allowance  # for the keyframed animation against the tracked figures
    pose_px: float  # the most that keyframes may move a figure's edges in any frame, as a root mean square
    morph_px: float  # the same for each segment of a changing outline


def precision_of(slack: float) -> Precision:
    tracking = Allowance(K["levels"] * slack**0.5, K["edge"] * slack**0.5, K["excess"] * slack**2)
    checking = Allowance(*(K["check"] * each for each in tracking))
    return Precision(K["price"] * slack**2, tracking, checking, K["cap"] * slack, K["mcap"] * slack)


def grid_of(drawing_scale: int, precision: Precision) -> int:
    """Grid units to a pixel: a whole multiple of the flipbook's, whose rounding would undo the fit."""
    return drawing_scale * max(1, round(K["grid"] / precision.pose_px / drawing_scale))


def bytes_of(outline: Outline) -> float:
    return _LAYER_BYTES + path_bytes(outline)


def path_bytes(outline: Outline) -> float:
    lines = int(outline.straight.sum())
    return _LINE_BYTES * lines + _CURVE_BYTES * (len(outline.straight) - lines)
