"""Two pictures' squared error and structural similarity."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, inlined, kernel, u32
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.media.geometry import Pixels
from inkreel.actors.lib.media.reader import Check

_WINDOW = 7
_BAND_PIXELS = 1 << 18  # between cancel checks
_AREA = f32(_WINDOW**2)
# SSIM's two constants, scaled for sums over a window and for the sample's variance
_C1, _C2 = f32((0.01 * 255 * _WINDOW**2) ** 2), f32((0.03 * 255) ** 2 * _WINDOW**2 * (_WINDOW**2 - 1))


def compare(source: Pixels, result: Pixels, check: Check) -> tuple[float, float, Pixels]:
    """The mean squared error, the SSIM on a white page, and each pixel's root-mean-square error in levels.

    The error is averaged over a white page and a black one, so that wrong alpha counts.
    """
    height, width = source.shape[:2]
    source, result = (_packed(pixels) for pixels in (source, result))
    rows, columns = source.shape
    errors, squares, similarities = np.empty((rows, columns), np.uint8), np.zeros(columns), np.zeros(columns)
    recent, sums = np.zeros((_WINDOW, 2, 3, columns), np.float32), np.zeros((3, 4, columns), np.float32)
    for top in range(0, rows, step := 1 + _BAND_PIXELS // columns):
        check()
        _compare(source, result, top, min(top + step, rows), recent, sums, errors, squares, similarities)
    windows = 3 * (rows - _WINDOW + 1) * (columns - _WINDOW + 1)
    return float(squares.sum()) / source.size, float(similarities.sum()) / windows, errors[:height, :width]


def _packed(pixels: Pixels) -> Array:
    """One number a pixel. A picture smaller than a window is repeated until it holds one."""
    repeats = [-(-_WINDOW // side) for side in pixels.shape[:2]]
    return packed_view(np.tile(pixels, (*repeats, 1)) if max(repeats) > 1 else pixels)


@inlined
def _on_pages(pixel: int, shift: int) -> tuple[float, float]:
    """One channel on a black page and on a white one."""
    alpha = f32(u32(pixel >> 24))
    on_black = f32(u32(pixel >> shift & 255)) * alpha / f32(255)
    return on_black, on_black + (f32(255) - alpha)


@inlined
def _add_errors(source: Array, result: Array, errors: Array, squares: Array) -> None:
    for x in range(len(source)):
        square = f32(0)
        for shift in (0, 8, 16):
            (a, white_a), (b, white_b) = _on_pages(source[x], shift), _on_pages(result[x], shift)
            square += ((a - b) * (a - b) + (white_a - white_b) * (white_a - white_b)) / f32(6)
        errors[x] = u32(np.sqrt(square) + f32(0.5))
        squares[x] += square


@inlined
def _slide(source: Array, result: Array, shift: int, old_a: Array, old_b: Array, sums: Array) -> None:
    """Moves each column's window down a row. The levels are whole, which keeps the running sums exact."""
    of_a, of_b, of_squares, of_products = sums[0], sums[1], sums[2], sums[3]
    for x in range(len(source)):
        a, b = np.rint(_on_pages(source[x], shift)[1]), np.rint(_on_pages(result[x], shift)[1])
        of_a[x] += a - old_a[x]
        of_b[x] += b - old_b[x]
        of_squares[x] += a * a + b * b - old_a[x] * old_a[x] - old_b[x] * old_b[x]
        of_products[x] += a * b - old_a[x] * old_b[x]
        old_a[x], old_b[x] = a, b


@inlined
def _across(columns: Array, x: int) -> float:
    total = f32(0)
    for step in range(_WINDOW):
        total += columns[x + step]
    return total


@inlined
def _add_similarities(sums: Array, similarities: Array) -> None:
    of_a, of_b, of_squares, of_products = sums[0], sums[1], sums[2], sums[3]
    for x in range(len(of_a) - _WINDOW + 1):
        a, b = _across(of_a, x), _across(of_b, x)
        product, squares = f32(2) * a * b, a * a + b * b
        covariance = f32(2) * _AREA * _across(of_products, x) - product
        variances = _AREA * _across(of_squares, x) - squares
        similarities[x] += (product + _C1) * (covariance + _C2) / ((squares + _C1) * (variances + _C2))


@kernel
def _compare(
    source: Array, result: Array, top: int, bottom: int,
    recent: Array, sums: Array, errors: Array, squares: Array, similarities: Array,
) -> None:  # fmt: skip
    for y in range(top, bottom):
        _add_errors(source[y], result[y], errors[y], squares)
        for channel in range(3):
            leaving = recent[y % _WINDOW]
            _slide(source[y], result[y], 8 * channel, leaving[0, channel], leaving[1, channel], sums[channel])
            if y >= _WINDOW - 1:
                _add_similarities(sums[channel], similarities)
