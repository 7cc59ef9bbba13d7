"""Recovers the slope of an edge that was not anti-aliased, as in a 1-bit scan.

Such an edge is a staircase, and passes exactly through the middle of each step that is one pixel high. The long treads
are tilted to meet those, as in morphological anti-aliasing. A higher step is a real corner, and stays.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array


def without_stairs(places: Array) -> Array:
    """`places` are the middles of a loop's sides of pixels."""
    is_level = places.imag % 1 == 0
    # A side lies along its row or column in the direction of travel, which the next side shows.
    onward = np.roll(places, -1) - places
    ways = np.where(is_level, np.sign(onward.real), 1j * np.sign(onward.imag))
    starts = np.flatnonzero(ways != np.roll(ways, 1))
    lengths, way = np.diff(starts, append=starts[0] + len(places)), ways[starts]
    is_step = (lengths == 1) & (np.roll(way, 1) == np.roll(way, -1))
    # How far each end of a tread moves to meet the step there.
    first = np.where(np.roll(is_step, 1), -0.5 * np.roll(way, 1), 0)
    last = np.where(np.roll(is_step, -1), 0.5 * np.roll(way, -1), 0)
    # A tread that ends at a corner keeps the slope of the one before it.
    first, last = (
        np.where(first == 0, last * (1 - 2 * lengths / np.maximum(lengths, np.roll(lengths, -2))), first),
        np.where(last == 0, first * (1 - 2 * lengths / np.maximum(lengths, np.roll(lengths, 2))), last),
    )
    tread = np.repeat(np.arange(len(starts)), lengths)
    along = (np.arange(len(places)) + starts[0] - starts[tread] + 0.5) / lengths[tread]
    # Between two steps that go opposite ways, the edge is the crown of a curve.
    crown = np.where((first == last)[tread], 1 - 5 * along * (1 - along), 1)
    offsets = (first[tread] * (1 - along) + last[tread] * along) * crown * (lengths[tread] > 1)
    moved: Array = places + np.roll(offsets, starts[0])
    return moved
