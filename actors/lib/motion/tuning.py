"""How precise the animation must be, and what its bytes are worth. All figures were found by trial on real clips.

Errors are squared levels, summed over channels, pixels and frames.
"""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.motion.outlines import Outline

_LAYER_BYTES, _LINE_BYTES, _CURVE_BYTES = 40.0, 5.0, 11.0  # in a compressed Lottie file
COARSE_UNITS = 2  # the grid of moving nodes and of brief shapes, which are most of a file and whose rounding shows less
_CHECKING_LENIENCE = 1.3  # the check must leave room for keyframes, beyond what tracking has used
# Beyond these, parts come apart, and the shapes that stand in for them cost more than the keyframes that were saved.
_MOST_POSE_PX, _MOST_MORPH_PX, _MOST_OUTLINE_PX = 0.7, 1.0, 0.9


class Allowance(NamedTuple):
    """How wrong a stack may be. See `picture.verdicts`."""

    levels: float  # in any cell
    edge_px: float  # beside an edge, this share of its contrast besides
    excess_a_byte: float  # for one figure, by what it would cost to replace


class Precision(NamedTuple):
    byte_price: float  # the error that one byte is worth
    tracking: Allowance  # for a figure that replaces another
    checking: Allowance  # for the keyframed animation against the tracked figures
    pose_px: float  # the most that keyframes may move a figure's edges in any frame, as a root mean square
    morph_px: float  # the same for each segment of a changing outline
    outline_px: float  # a miss of this much along one pixel of an outline is always worth a number in its description


def precision_of(slack: float) -> Precision:
    """Distances grow in proportion to the slack. What decides whether a shape is there at all grows more slowly."""
    tracking = Allowance(levels=12 * math.sqrt(slack), edge_px=0.3 * math.sqrt(slack), excess_a_byte=200 * slack**2)
    return Precision(
        byte_price=20_000 * slack**2,
        tracking=tracking,
        checking=Allowance(*(_CHECKING_LENIENCE * each for each in tracking)),
        pose_px=min(0.12 * slack, _MOST_POSE_PX),
        morph_px=min(0.5 * slack, _MOST_MORPH_PX),
        outline_px=min(0.25 * slack, _MOST_OUTLINE_PX),
    )


def grid_of(drawing_scale: int, precision: Precision) -> int:
    """Grid units to a pixel: a whole multiple of the flipbook's, whose rounding would undo the fit."""
    return drawing_scale * max(1, round(1 / precision.pose_px / drawing_scale))


def bytes_of(outline: Outline) -> float:
    return _LAYER_BYTES + path_bytes(outline)


def path_bytes(outline: Outline) -> float:
    lines = int(np.count_nonzero(outline.straight))
    return _LINE_BYTES * lines + _CURVE_BYTES * (len(outline.straight) - lines)
