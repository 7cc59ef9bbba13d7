"""Smooths a photograph's grain before its pixels are linked.

Grain frays the boundaries between cells of the colour lattice, which makes many specks to merge and many vertices to
write. This is a sigma filter, down the columns and then along the rows. It leaves edges and clear texture as they are.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, kernel

_GRAIN_LEVELS = 8  # a channel that differs more from either neighbour's is detail
_THIRD = 21846  # in 65,536ths; exact for the sum of three bytes


def without_grain(pixels: Array) -> Array:
    """Takes and returns read-only H×W pixels."""
    smooth = np.empty_like(pixels)
    _smooth(pixels.view(np.uint8), np.empty(4 * pixels.shape[1], np.uint8), smooth.view(np.uint8))
    smooth.flags.writeable = False
    return smooth


@kernel
def _smooth(channels: Array, between: Array, out: Array) -> None:
    for y in range(len(channels)):
        _average(channels[max(y - 1, 0)], channels[y], channels[min(y + 1, len(channels) - 1)], between)
        _average(between, between[4:], between[8:], out[y][4:])
        for channel in range(4):
            out[y, channel], out[y, channel - 4] = between[channel], between[channel - 4]


@helper
def _average(before: Array, here: Array, after: Array, out: Array) -> None:
    """The narrow types let a vector hold many channels."""
    for i in range(len(after)):
        a, b, c = before[i], here[i], after[i]
        step = max(np.uint8(max(a, b) - min(a, b)), np.uint8(max(b, c) - min(b, c)))
        mean = np.uint8(np.uint16(a + b + c + np.uint8(1)) * np.uint32(_THIRD) >> np.uint32(16))
        out[i] = mean if step <= np.uint8(_GRAIN_LEVELS) else b
