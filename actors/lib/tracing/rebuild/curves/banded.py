"""Solves the normal equations of a least-squares fit, in which each unknown meets only its near neighbours."""

import math

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, u64

BAND = 32


@inlined
def add_entry(matrix: Array, reaches: Array, a: int, b: int, value: float) -> None:
    """To a symmetric matrix, of which `matrix[i, k]` holds the entry k places left of the diagonal in row i."""
    row, offset = u64(max(a, b)), abs(a - b)
    matrix[row, u64(offset)] += value
    reaches[row] = max(reaches[row], offset)


@helper
def solve(matrix: Array, reaches: Array, vector: Array, size: int) -> float:
    """By Cholesky's method, in place. `reaches` says how far left each row has entries.

    Returns the fall in squared error that the solution promises.
    """
    gain = 0.0
    for row in range(size):
        own, first = matrix[u64(row)], row - reaches[u64(row)]
        diagonal, value = own[0], vector[u64(row)]
        for column in range(first, row):
            other, offset = matrix[u64(column)], row - column
            entry = own[u64(offset)]
            for back in range(1, min(column - first, reaches[u64(column)]) + 1):
                entry -= own[u64(offset + back)] * other[u64(back)]
            own[u64(offset)] = entry = entry * other[0]
            diagonal, value = diagonal - entry * entry, value - entry * vector[u64(column)]
        own[0] = 1 / math.sqrt(max(diagonal, 1e-12 * own[0] + 1e-30))  # kept as its reciprocal
        vector[u64(row)] = value * own[0]
        gain += vector[u64(row)] ** 2
    for row in range(size - 1, -1, -1):
        vector[u64(row)] = value = vector[u64(row)] * matrix[u64(row), 0]
        for back in range(1, reaches[u64(row)] + 1):
            vector[u64(row - back)] -= matrix[u64(row), u64(back)] * value
    return gain
