"""Keeps nodes and handles where they were at the keyframe before, unless moving them is worth its bytes.

That steadies what is hidden, faint or only sliding along its edge, and repeated numbers compress well.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, kernel
from inkreel.actors.lib.motion.keying.keyframes import Series

_NUMBER_BYTES = 1.0  # what a new number costs beyond a repeated one
_FARTHEST_PX = 3.0  # errors are only known for small moves


def calmed(series: Series, ends: Array, byte_price: float, keys: Array, shares: Array) -> Array:
    """`shares` says how much each keyframe counts at each sample, and `ends` is the outline's."""
    keys, misses = keys.copy(), np.einsum("tk,kn->tn", shares, keys) - series.values
    befores = np.argsort(ends)
    _calm(series, befores, _NUMBER_BYTES * byte_price, keys, shares, misses, np.zeros(keys.shape[1]))
    return keys


@kernel
def _calm(series: Series, befores: Array, price: float, keys: Array, shares: Array, misses: Array, move: Array) -> None:
    """Handles are written relative to their nodes, so a node takes its two along."""
    for key in range(1, len(keys)):
        now, then = keys[key], keys[key - 1]
        for attempt in range(3 * len(befores)):
            segment, kind = attempt // 3, attempt % 3
            node, leaving, arriving = 6 * segment, 6 * segment + 2, 6 * befores[segment] + 4
            for axis in range(2):
                step = then[node + axis] - now[node + axis]
                if kind == 0:
                    move[node + axis] = move[leaving + axis] = move[arriving + axis] = step
                else:
                    handle = (leaving if kind == 1 else arriving) + axis
                    move[handle] = step = then[handle] - now[handle] - step
                if 1e-6 < abs(step) < _FARTHEST_PX:
                    added = _added_error(series, segment, shares[:, key], misses, move)
                    if befores[segment] != segment:
                        added += _added_error(series, befores[segment], shares[:, key], misses, move)
                    for number in (node + axis, leaving + axis, arriving + axis):
                        if added < price:
                            now[number] += move[number]
                            for sample in range(len(misses)):
                                misses[sample, number] += shares[sample, key] * move[number]
                move[node + axis] = move[leaving + axis] = move[arriving + axis] = 0.0


@helper
def _added_error(series: Series, segment: int, shares: Array, misses: Array, move: Array) -> float:
    """Infinite if it would take a sample past its cap."""
    numbers, added = series.unknowns[segment], 0.0
    for sample in range(len(shares)):
        if shares[sample] > 0:
            before = after = 0.0
            for a in range(8):
                for b in range(8):
                    entry, first, second = series.blocks[sample, segment, a, b], numbers[a], numbers[b]
                    before += entry * misses[sample, first] * misses[sample, second]
                    moved = misses[sample, first] + shares[sample] * move[first]
                    after += entry * moved * (misses[sample, second] + shares[sample] * move[second])
            added += after - before if after <= max(before, series.caps[sample, segment]) else np.inf
    return added
