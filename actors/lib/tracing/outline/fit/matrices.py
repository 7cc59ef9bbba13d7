"""Symmetric 2×2 matrices, for the normal equations of a least-squares fit in the plane."""

from inkreel.actors.lib.jit.compiled import inlined
from inkreel.actors.lib.tracing.outline.vectors import Vector, between

Symmetric = tuple[float, float, float]  # xx, xy and yy

IDENTITY = (1.0, 0.0, 1.0)


@inlined
def added(total: Symmetric, term: Symmetric, times: float) -> Symmetric:
    return total[0] + term[0] * times, total[1] + term[1] * times, total[2] + term[2] * times


@inlined
def across(direction: Vector) -> Symmetric:
    """The matrix that measures only how far a vector strays from a direction, times that direction's length."""
    dx, dy = direction
    return dy * dy, -dx * dy, dx * dx


@inlined
def applied(matrix: Symmetric, vector: Vector) -> Vector:
    (xx, xy, yy), (x, y) = matrix, vector
    return xx * x + xy * y, xy * x + yy * y


@inlined
def solved(matrix: Symmetric, vector: Vector) -> Vector:
    """The vector that the matrix turns into the given one."""
    xx, xy, yy = matrix
    scale = 1 / (xx * yy - xy * xy)
    return applied((yy * scale, -xy * scale, xx * scale), vector)


@inlined
def solved_pair(a: Symmetric, b: Symmetric, c: Symmetric, first: Vector, second: Vector) -> tuple[Vector, Vector]:
    """Solves a·u + b·v = first and b·u + c·v = second, by way of the Schur complement of a."""
    (xx, xy), (_, yy) = applied(b, solved(a, (b[0], b[1]))), applied(b, solved(a, (b[1], b[2])))
    v = solved(added(c, (xx, xy, yy), -1.0), between(applied(b, solved(a, first)), second))
    return solved(a, between(applied(b, v), first)), v
