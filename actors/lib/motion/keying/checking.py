"""Holds the keyframed figures against the source, frame by frame."""

import numpy as np

from inkreel.actors.lib.motion.figures import Stack
from inkreel.actors.lib.motion.picture.cells import Frame, cells_of
from inkreel.actors.lib.motion.picture.verdicts import Allowance, blame_of, reference_of


def misfits(frame: Frame, tracked: Stack, keyed: Stack, allowance: Allowance) -> list[int]:
    """The places in the stack at which the tracked figure must stand in for the keyframed one."""
    count = len(tracked)
    cells = cells_of(frame, tracked + keyed)
    reference, order = reference_of(cells, np.arange(count), allowance), np.arange(count) + count
    while True:
        harm, loss, _ = blame_of(cells, reference, order)
        guilt = np.where(order >= count, harm[count:] + loss[:count], 0)
        if guilt.max(initial=0) <= allowance.excess:
            return [int(place) for place in np.flatnonzero(order < count)]
        order[guilt > max(allowance.excess, guilt.max() / 2)] -= count
