"""Small linear algebra, written out because the last bits of BLAS's results depend on the processor."""

import math

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, kernel

IDENTITY = np.eye(3)
_FLATTEST = 1e-12
_CONVERGED = 1e-8  # the share of the first squared residual at which conjugate gradients stop


def product(left: Array, right: Array) -> Array:
    """Of 3 × 3 matrices, or of series of them."""
    result: Array = np.einsum("...ij,...jk->...ik", left, right)
    return result


def inverted(matrices: Array) -> Array:
    """Of an affine 3 × 3 matrix, or of a series of them."""
    inverses = np.zeros(matrices.shape)
    _invert(np.ascontiguousarray(matrices).reshape(-1, 3, 3), inverses.reshape(-1, 3, 3))
    return inverses


@kernel
def _invert(matrices: Array, inverses: Array) -> None:
    for index in range(len(matrices)):
        m, out = matrices[index], inverses[index]
        area = m[0, 0] * m[1, 1] - m[0, 1] * m[1, 0]
        share = 1 / area if abs(area) > _FLATTEST else 0.0
        out[0, 0], out[0, 1], out[1, 0], out[1, 1] = (
            m[1, 1] * share,
            -m[0, 1] * share,
            -m[1, 0] * share,
            m[0, 0] * share,
        )
        for row in range(2):
            out[row, 2] = -(out[row, 0] * m[0, 2] + out[row, 1] * m[1, 2])
        out[2, 2] = 1.0


def shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], np.float64)


def area_ratio(matrices: Array) -> Array:
    ratio: Array = matrices[..., 0, 0] * matrices[..., 1, 1] - matrices[..., 0, 1] * matrices[..., 1, 0]
    return ratio


@helper
def factorise(matrix: Array, size: int) -> None:
    """Replaces the lower triangle of a symmetric matrix's leading block with its Cholesky factor."""
    for row in range(size):
        for column in range(row + 1):
            entry = matrix[row, column]
            for inner in range(column):
                entry -= matrix[row, inner] * matrix[column, inner]
            if column < row:
                matrix[row, column] = entry / matrix[column, column]
            else:
                matrix[row, row] = math.sqrt(max(entry, 1e-12 * matrix[row, row] + 1e-30))


@helper
def forward(factor: Array, vector: Array, size: int) -> None:
    """Afterwards, each entry's square is the error that freeing its unknown saves, given those before it."""
    for row in range(size):
        for column in range(row):
            vector[row] -= factor[row, column] * vector[column]
        vector[row] /= factor[row, row]


@helper
def backward(factor: Array, vector: Array, size: int) -> None:
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            vector[row] -= factor[column, row] * vector[column]
        vector[row] /= factor[row, row]


def solved(matrices: Array, vectors: Array) -> Array:
    """The solutions of a series of small symmetric positive definite systems."""
    solutions = np.array(vectors, np.float64, order="C")
    _solve_each(np.array(matrices, np.float64, order="C"), solutions)
    return solutions


@kernel
def _solve_each(matrices: Array, vectors: Array) -> None:
    size = vectors.shape[1]
    for index in range(len(vectors)):
        factorise(matrices[index], size)
        forward(matrices[index], vectors[index], size)
        backward(matrices[index], vectors[index], size)


def solved_blocks(blocks: Array, unknowns: Array, pulls: Array, size: int, steps: int) -> Array:
    """Solves a system that is a sum of small dense blocks, by conjugate gradients.

    Row i of `unknowns` says which unknowns block i and its right-hand side, `pulls[i]`, belong to.
    """
    work = np.zeros((5, size))
    blocks, unknowns, pulls = map(np.ascontiguousarray, (blocks, unknowns, pulls))
    _conjugate_gradients(blocks, unknowns, pulls, work, steps)
    solution: Array = work[0]
    return solution


@kernel
def _conjugate_gradients(blocks: Array, unknowns: Array, pulls: Array, work: Array, steps: int) -> None:
    solution, residual, direction, image, diagonal = work[0], work[1], work[2], work[3], work[4]
    for block in range(len(blocks)):
        for row in range(blocks.shape[1]):
            residual[unknowns[block, row]] += pulls[block, row]
            diagonal[unknowns[block, row]] += blocks[block, row, row]
    before = first = 0.0
    for step in range(steps):
        size = 0.0
        for at in range(len(solution)):
            size += residual[at] ** 2 / (diagonal[at] + 1e-30)
        first = max(first, size)
        if size <= _CONVERGED * first:
            return
        for at in range(len(solution)):
            direction[at] = residual[at] / (diagonal[at] + 1e-30) + (size / before * direction[at] if step else 0.0)
            image[at] = 0.0
        curvature, before = 1e-300, size
        for block in range(len(blocks)):
            for row in range(blocks.shape[1]):
                total = 0.0
                for column in range(blocks.shape[1]):
                    total += blocks[block, row, column] * direction[unknowns[block, column]]
                image[unknowns[block, row]] += total
                curvature += total * direction[unknowns[block, row]]
        for at in range(len(solution)):
            solution[at] += size / curvature * direction[at]
            residual[at] -= size / curvature * image[at]
