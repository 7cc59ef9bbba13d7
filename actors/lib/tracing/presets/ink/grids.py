"""The least and greatest values over small squares.

These work by shifting whole arrays. With the filters of SciPy and scikit-image, which the tests hold them against,
`lineart` takes about 40% longer.
"""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array


def extremes(plane: Array, cell: int) -> tuple[Array, Array]:
    """The least and the greatest value in each square of `cell` pixels."""
    return _reduced(np.minimum, plane, cell), _reduced(np.maximum, plane, cell)


def least_around(grid: Array, size: int) -> Array:
    return _around(np.minimum, grid, size)


def most_around(grid: Array, size: int) -> Array:
    return _around(np.maximum, grid, size)


def closed(grid: Array, size: int) -> Array:
    """The grey closing: without dark marks narrower than `size`. A band along the rim is taken to go on beyond it."""
    return least_around(most_around(padded(grid, size), size), size)[size:-size, size:-size]


def padded(grid: Array, margin: int) -> Array:
    """The grid with its outer cells repeated. `np.pad` spends longer on a small grid than the filters do."""
    height, width = grid.shape
    out = np.empty((height + 2 * margin, width + 2 * margin), grid.dtype)
    middle = out[margin : margin + height]
    middle[:, margin : margin + width], middle[:, :margin], middle[:, margin + width :] = (
        grid,
        grid[:, :1],
        grid[:, -1:],
    )
    out[:margin], out[margin + height :] = middle[0], middle[-1]
    return out


def _reduced(choose: np.ufunc, plane: Array, cell: int) -> Array:
    for _ in range(2):
        chosen = plane[::cell].copy("K")
        for offset in range(1, cell):
            rows = plane[offset::cell]
            choose(chosen[: len(rows)], rows, out=chosen[: len(rows)])
        plane = chosen.T
    return plane


def _around(choose: np.ufunc, grid: Array, size: int) -> Array:
    """Each pass doubles the side of the square that a value stands for."""
    grid, covered = padded(grid, size // 2), 1
    while covered < size:
        shift = min(covered, size - covered)
        grid = choose(grid[shift:], grid[:-shift])
        grid, covered = choose(grid[:, shift:], grid[:, :-shift]), covered + shift
    return grid
