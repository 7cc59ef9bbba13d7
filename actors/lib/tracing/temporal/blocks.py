"""The kernels of a clip's sequential stage. They take pictures as rows of bytes, and work on chosen blocks of them."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel
from inkreel.actors.lib.media.geometry import BLOCK_PX, Blocks

BLOCK_BYTES = 4 * BLOCK_PX  # a block's bytes in one row


def rows_of(pixels: Array, writeable: bool = False) -> Array:
    """A view with one row of bytes for each row of pixels. Numba compiles a kernel again for each kind of access."""
    rows: Array = np.ascontiguousarray(pixels).reshape(len(pixels), -1)
    rows.flags.writeable = writeable
    return rows


def gathered(pixels: Array, chosen: Blocks) -> Array:
    """The bytes of the chosen blocks, in an order that depends only on the choice."""
    out = np.empty(np.count_nonzero(chosen) * BLOCK_PX * BLOCK_BYTES, np.uint8)
    return out[: _gather(rows_of(pixels), chosen, out)]


@inlined
def next_run(flags: Array, start: int) -> tuple[int, int]:
    """The first and the end of the next run of set flags. Past the last, both are the length."""
    while start < len(flags) and not flags[start]:
        start += 1
    end = start
    while end < len(flags) and flags[end]:
        end += 1
    return start, end


@inlined
def rows_in(band: int, picture: Array) -> range:
    """The rows of pixels in a band, which is one row of blocks."""
    return range(band * BLOCK_PX, min((band + 1) * BLOCK_PX, len(picture)))


@helper
def copy(source: Array, target: Array) -> None:
    for i in range(len(source)):
        target[i] = source[i]


@helper
def _copy_band(source: Array, target: Array, band: int, flags: Array) -> None:
    first, end = next_run(flags, 0)
    while first < end:
        for y in rows_in(band, source):
            copy(source[y][first * BLOCK_BYTES : end * BLOCK_BYTES], target[y][first * BLOCK_BYTES :])
        first, end = next_run(flags, end)


@kernel
def _gather(source: Array, chosen: Blocks, out: Array) -> int:
    length = 0
    for band in range(len(chosen)):
        first, end = next_run(chosen[band], 0)
        while first < end:
            for y in rows_in(band, source):
                piece = source[y][first * BLOCK_BYTES : end * BLOCK_BYTES]
                copy(piece, out[length:])
                length += len(piece)
            first, end = next_run(chosen[band], end)
    return length


@inlined
def apart(a: int, b: int) -> np.uint8:
    return np.uint8(max(a, b) - min(a, b))


@helper
def _compare(source: Array, held: Array, sums: Array, peaks: Array) -> None:
    """Adds one row's differences to the sums by column, and keeps the largest of each."""
    for i in range(len(source)):
        sums[i] += np.int16(source[i]) - np.int16(held[i])
        peaks[i] = max(peaks[i], apart(source[i], held[i]))


@helper
def _is_stale(sums: Array, peaks: Array, bound: int, most_drift: float, drifts: Array) -> bool:
    """Whether one block lags too far. Unless a pixel does, `drifts` gets the sum of each channel's lags."""
    peak = np.uint8(0)
    for i in range(len(peaks)):
        peak = max(peak, peaks[i])
    red = green = blue = alpha = 0
    for i in range(len(sums) // 4 if 0 < peak <= bound else 0):
        red, green, blue, alpha = (
            red + sums[4 * i],
            green + sums[4 * i + 1],
            blue + sums[4 * i + 2],
            alpha + sums[4 * i + 3],
        )
    drifts[0], drifts[1], drifts[2], drifts[3] = red, green, blue, alpha
    return bool(peak > bound or max(abs(red), abs(green), abs(blue), abs(alpha)) > most_drift * (len(sums) // 4))


@kernel
def find_stale(
    source: Array, held: Array, suspects: Blocks, bound: int, drift: float, scratch: tuple[Array, Array], drifts: Array
) -> int:
    """Leaves just those `suspects` set that lag too far.

    `drifts` keeps each block's lag by channel, as it will be once those are renewed. Returns the whole frame's largest
    lag, as it is until then.
    """
    red = green = blue = alpha = 0
    sums, peaks = scratch
    for band in range(len(suspects)):
        flags, rows = suspects[band], rows_in(band, source)
        first, end = next_run(flags, 0)
        while first < end:
            left, right = first * BLOCK_BYTES, min(end * BLOCK_BYTES, len(sums))
            for i in range(right - left):
                sums[i], peaks[i] = 0, 0
            for y in rows:
                _compare(source[y][left:right], held[y][left:], sums, peaks)
            for block in range(first, end):
                low, high = block * BLOCK_BYTES - left, min((block + 1) * BLOCK_BYTES, right) - left
                flags[block] = _is_stale(sums[low:high], peaks[low:high], bound, drift * len(rows), drifts[band, block])
            first, end = next_run(flags, end)
        for block in range(len(flags)):
            lag = drifts[band, block]
            red, green, blue, alpha = red + lag[0], green + lag[1], blue + lag[2], alpha + lag[3]
            if flags[block]:
                lag[0], lag[1], lag[2], lag[3] = 0, 0, 0, 0
    return max(abs(red), abs(green), abs(blue), abs(alpha))


@kernel
def copy_blocks(source: Array, target: Array, chosen: Blocks) -> None:
    for band in range(len(chosen)):
        _copy_band(source, target, band, chosen[band])
