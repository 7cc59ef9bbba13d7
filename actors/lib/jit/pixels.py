"""Pictures in the form that kernels take them."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array


def packed_view(pixels: Array) -> Array:
    """H×W×4 bytes as H×W 32-bit pixels. Always read-only, or Numba would compile each kernel twice."""
    packed: Array = np.ascontiguousarray(pixels).view(np.uint32)[..., 0]
    packed.flags.writeable = False
    return packed
