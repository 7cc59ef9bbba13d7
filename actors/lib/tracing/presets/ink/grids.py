"""Extremes and means over small squares. Shifted whole arrays are ten times as fast as SciPy's filters."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, kernel


def extremes(plane: Array, cell: int) -> tuple[Array, Array]:
    """The least and the greatest value in each square of `cell` pixels."""
    return _reduced(np.minimum, plane, cell), _reduced(np.maximum, plane, cell)


def quantiles(values: Array, *shares: float) -> list[float]:
    """Of a few thousand values, for which NumPy's own takes several times as long."""
    ranked = np.sort(values, axis=None, kind="stable" if values.itemsize < 4 else None)
    return [float(ranked[round(share * (len(ranked) - 1))]) for share in shares]


def least_around(grid: Array, size: int) -> Array:
    return _around(np.minimum, grid, size)


def most_around(grid: Array, size: int) -> Array:
    return _around(np.maximum, grid, size)


def closed(grid: Array, size: int) -> Array:
    """Without dark marks narrower than `size`. A band along the edge is taken to go on beyond it."""
    return least_around(most_around(padded(grid, size), size), size)[size:-size, size:-size]


def blurred(plane: Array, radius: float) -> Array:
    """Bytes, averaged over a square that reaches `radius` beyond each pixel."""
    reach = int(radius) + 1
    taps = (radius + 1 - np.abs(np.arange(-reach, reach + 1))).clip(0, 1).astype(np.float32)
    out, sums = np.empty_like(plane), np.empty((2, plane.shape[1] + 2 * reach), np.float32)
    _blur(padded(plane, reach), taps / taps.sum(), sums[0], sums[1], out)
    return out


def padded(grid: Array, margin: int) -> Array:
    """With its edges repeated. `np.pad` spends longer on a small grid than the filters do."""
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
    grid, covered = padded(grid, size // 2), 1
    while covered < size:
        shift = min(covered, size - covered)
        grid = choose(grid[shift:], grid[:-shift])
        grid, covered = choose(grid[:, shift:], grid[:, :-shift]), covered + shift
    return grid


@kernel
def _blur(source: Array, taps: Array, down: Array, across: Array, out: Array) -> None:
    for y in range(len(out)):
        for x in range(len(down)):
            down[x], across[x] = 0, 0.5
        for tap in range(len(taps)):
            row, weight = source[y + tap], taps[tap]
            for x in range(len(down)):
                down[x] += weight * f32(row[x])
        for tap in range(len(taps)):
            row_sums, weight = down[tap:], taps[tap]
            for x in range(out.shape[1]):
                across[x] += weight * row_sums[x]
        target = out[y]
        for x in range(len(target)):
            target[x] = np.int32(across[x])
