"""Tells dither from drawing.

Dither is made of single pixels in a few colours, and is arranged so that its mean is even and neighbours differ more
than chance would have them. Text and texture are uneven, hatching runs in lines, and enlarged pixel art has no single
pixels. Most pictures are turned away by a count of their colours or of their single pixels.
"""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel
from inkreel.actors.lib.jit.pixels import packed_view

_BLOCK_PX, _BLOCKS_ACROSS = 8, 24
_SAMPLES_ACROSS, _MOST_COLORS = 48, 600  # a GIF's frame may keep pixels from earlier frames, which had other palettes
_FEWEST_SPECKS = 2  # in a block: pixels that are unlike all four of their neighbours
_MOST_BLOCK_COLORS = 14
_LEAST_STEP_LEVELS = 6  # finer dither is no more than the noise that the tracer allows for anyway
_LEAST_GAP_LEVELS = 3  # between a palette's colours. The grain of a grey scan has every level.
_MOST_UNEVENNESS = 1 / 24  # the variance of the quarters' means over that of the pixels. White noise has 1 / 21.
_LEAST_RESTLESSNESS = 0.95  # half the squared step between neighbours, over the variance. White noise has 1.
_LEAST_REPEATED_RESTLESSNESS = 0.7  # a dot on a block's rim has fewer neighbours. A ruled grid has 0.6.
_LINE_RATIO = 0.25  # hatching changes this much less along one diagonal than along the other
_FEWEST_BLOCKS, _LEAST_SHARE = 6, 0.04  # of the blocks that are not plain
_MOST_CHEQUERED_SHARE, _MOST_PIXEL_ART_COLORS = 0.8, 32  # pixel artists shade with little but the chequer
# Dots as strong as ink on paper may be stippling or a dotted fill, unless they make up much of the picture.
_INK_LEVELS, _LEAST_INK_SHARE = 128, 0.3
_ORDERED_SHARE = 0.2  # of its blocks repeat
_STEP_PERCENTILE = 99.5  # a palette that was chosen for the picture has wide gaps in a few places


class Dither(NamedTuple):
    steps: Array  # how many levels of red, green and blue lie between its colours
    is_ordered: bool


def dither_in(pixels: Array) -> Dither | None:
    packed = packed_view(pixels)
    scattered = packed[:: len(packed) // _SAMPLES_ACROSS + 1, :: packed.shape[1] // _SAMPLES_ACROSS + 1]
    if min(packed.shape) < 2 * _BLOCK_PX or _color_counts(scattered[None])[0] > _MOST_COLORS:
        return None
    blocks, repeats, is_suspect, varied = _sample(packed)
    suspects = np.flatnonzero(is_suspect)
    if len(suspects) < (fewest := max(_FEWEST_BLOCKS, _LEAST_SHARE * varied)):
        return None
    suspects = suspects[_color_counts(blocks[suspects]) <= _MOST_BLOCK_COLORS]
    if len(suspects) < fewest:
        return None
    suspects = suspects[_is_even(blocks[suspects]) | repeats[suspects]]  # a repeat is even on a larger scale
    if len(suspects) < fewest:
        return None
    found = suspects[_is_dither(blocks[suspects], repeats[suspects])]
    if len(found) < fewest or (steps := _steps_in(blocks[found], blocks)) is None:
        return None
    return Dither(steps, bool(repeats[found].mean() >= _ORDERED_SHARE))


def _steps_in(dithered: Array, blocks: Array) -> Array | None:
    """None if these blocks, among all the `blocks`, look more like an artist's own dots."""
    is_chequer = (dithered[:, 1:, 1:] == dithered[:, :-1, :-1]).all(axis=(1, 2))
    jumps = np.abs(np.diff(_channels(dithered), axis=3))
    usual_jumps = jumps.sum(axis=(2, 3)) / np.count_nonzero(jumps, axis=(2, 3)).clip(1)
    steps = np.percentile(usual_jumps, _STEP_PERCENTILE, axis=0, method="lower").round()
    is_sparse_ink = steps.min() > _INK_LEVELS and len(dithered) < _LEAST_INK_SHARE * len(blocks)
    is_pixel_art = is_chequer.mean() > _MOST_CHEQUERED_SHARE and len(np.unique(blocks)) <= _MOST_PIXEL_ART_COLORS
    return None if is_sparse_ink or is_pixel_art else np.asarray(steps)


def _sample(packed: Array) -> tuple[Array, Array, Array, int]:
    """Blocks × rows × columns, evenly spread; which repeat; which may be dither; and how many are not plain."""
    rows, columns = (range(0, (side // _BLOCK_PX - 1) * _BLOCK_PX, _spacing_px(side)) for side in packed.shape)
    blocks = np.empty((len(rows) * len(columns), _BLOCK_PX, _BLOCK_PX), np.uint32)
    repeats, is_suspect = np.empty((2, len(blocks)), bool)
    varied = _take_blocks(packed, rows.step, columns.step, len(columns), blocks, repeats, is_suspect)
    return blocks, repeats, is_suspect, varied


def _spacing_px(side_px: int) -> int:
    return (side_px // _BLOCK_PX // _BLOCKS_ACROSS + 1) * _BLOCK_PX


@kernel
def _take_blocks(
    packed: Array, down_px: int, across_px: int, columns: int, blocks: Array, repeats: Array, is_suspect: Array
) -> int:
    """A block repeats if those on its right and below it are the same."""
    varied = 0
    for block in range(len(blocks)):
        top, left = block // columns * down_px, block % columns * across_px
        is_varied, is_repeated = False, True
        for y in range(_BLOCK_PX):
            row, below = packed[top + y][left:], packed[top + y + _BLOCK_PX][left:]
            for x in range(_BLOCK_PX):
                blocks[block, y, x] = row[x]
                is_varied |= row[x] != row[0]
                is_repeated &= (row[x] == row[x + _BLOCK_PX]) & (row[x] == below[x])
        repeats[block], varied = is_repeated, varied + is_varied
        is_suspect[block] = is_varied and (is_repeated or _count_specks(blocks[block]) >= _FEWEST_SPECKS)
    return varied


@inlined
def _count_specks(block: Array) -> int:
    specks = 0
    for y in range(1, _BLOCK_PX - 1):
        for x in range(1, _BLOCK_PX - 1):
            own = block[y, x]
            specks += (
                (own != block[y, x - 1])
                & (own != block[y, x + 1])
                & (own != block[y - 1, x])
                & (own != block[y + 1, x])
            )
    return specks


def _color_counts(blocks: Array) -> Array:
    in_order = np.sort(blocks.reshape(len(blocks), -1), axis=1)
    return np.asarray(1 + (in_order[:, 1:] != in_order[:, :-1]).sum(axis=1))


def _channels(blocks: Array) -> Array:
    """Blocks × red, green and blue × rows × columns."""
    return np.asarray(blocks[:, None] >> np.array([0, 8, 16], np.uint32)[:, None, None] & 255, np.float64)


def _power(differences: Array) -> Array:
    return np.asarray(np.square(differences).mean(axis=(1, 2, 3)))


def _deviations(values: Array) -> Array:
    return np.asarray(values - values.mean(axis=(2, 3), keepdims=True))


def _is_even(blocks: Array) -> Array:
    """The edges of artwork have specks too, and nearly all of them fail here."""
    deviations, half = _deviations(_channels(blocks)), _BLOCK_PX // 2
    quarters = deviations.reshape(-1, 3, 2, half, 2, half).sum(axis=3).sum(axis=4) / half**2
    return np.asarray(_power(quarters) <= _MOST_UNEVENNESS * _power(deviations))


def _is_dither(blocks: Array, repeats: Array) -> Array:
    """A block that `repeats` may hold just one dot."""
    values = _channels(blocks)
    variance = _power(_deviations(values))
    down, across = _power(np.diff(values, axis=2)) / 2, _power(np.diff(values, axis=3)) / 2
    restlessness = np.where(repeats, np.minimum(down, across), (down + across) / 2)  # diffusion makes short stripes
    falling = _power(values[..., 1:, 1:] - values[..., :-1, :-1])
    rising = _power(values[..., 1:, :-1] - values[..., :-1, 1:])
    jumps = np.abs(np.diff(values, axis=3)).max(axis=1)
    return np.asarray(
        (jumps.max(axis=(1, 2)) >= _LEAST_STEP_LEVELS)
        & ((jumps == 0) | (jumps >= _LEAST_GAP_LEVELS)).all(axis=(1, 2))
        & (restlessness >= np.where(repeats, _LEAST_REPEATED_RESTLESSNESS, _LEAST_RESTLESSNESS) * variance)
        & (np.minimum(falling, rising) >= _LINE_RATIO * np.maximum(falling, rising))
    )
