"""A stretch of a clip, as the motion analysis is given it."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.schemas.settings import Tracing


@dataclass(frozen=True)
class Window:
    """Its composition has the size and the grid of its drawings, and lasts for `ticks[-1]`."""

    frames: Sequence[NDArray[np.uint8]]  # rows × columns × RGBA with straight alpha, as decoded and not steadied
    drawings: Sequence[Drawing]  # each frame as the flipbook has it, read when it is asked for
    ticks: Sequence[int]  # when each frame begins, from 0, and then when the last one ends
    rate: Fraction  # ticks a second
    tracing: Tracing
