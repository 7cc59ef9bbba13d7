"""Holds the keyframed figures against the source, frame by frame."""

import numpy as np

from inkreel.actors.lib.motion.figures import Stack
from inkreel.actors.lib.motion.picture.cells import Frame, cells_of
from inkreel.actors.lib.motion.picture.verdicts import blame_of, reference_of
from inkreel.actors.lib.motion.tuning import Allowance


def misfits(frame: Frame, tracked: Stack, keyed: Stack, allowance: Allowance) -> list[int]:
    """The places in the stack at which the tracked figure must stand in for the keyframed one."""
    count = len(tracked)
    figures = tracked + keyed
    cells = cells_of(frame, figures)
    reference, order = reference_of(cells, figures, count, allowance), np.arange(count) + count
    while True:
        harm, loss, _ = blame_of(cells, reference, order)
        guilt = np.where(order >= count, (harm[count:] + loss[:count]) / reference.limits[:count], 0)
        if guilt.max(initial=0) <= 1:
            return [int(place) for place in np.flatnonzero(order < count)]
        order[guilt > max(1, guilt.max() / 2)] -= count
