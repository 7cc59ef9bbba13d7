"""The passes over every pixel that turn brightness into the share of each pixel that ink covers."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i32, inlined, kernel, u64
from inkreel.actors.lib.tracing.presets.ink.grids import padded

_FAINTEST_CREST = 75  # of 255; a lower ridge of cover is grain, and no hairline


def cover_of(gray: Array, cell: int, paper: Array, gain: Array) -> Array:
    """Each pixel's cover as a byte. The paper's level, and the cover that one level less adds, are given by cell."""
    tables = np.stack([padded(paper, 1), padded(gain, 1)], dtype=np.float32)
    cover, source = np.zeros(gray.shape, np.uint8), np.ascontiguousarray(gray).view()
    source.flags.writeable = False
    inky = tables[1, 1:] + tables[1, :-1]
    _cover(source, cell, tables, inky[:, 1:] + inky[:, :-1] > 0, cover)
    return cover


def inked(cover: Array) -> Array:
    """Pixels that are over half ink, and the crests of lines too thin for that, which would otherwise break up."""
    marks = np.zeros(cover.shape, bool)
    _mark(cover, marks)
    return marks


@inlined
def _is_crest(before: int, here: int, after: int) -> bool:
    return (here >= before) & (here > after) & (here - min(before, after) > _FAINTEST_CREST)


@kernel
def _mark(cover: Array, marks: Array) -> None:
    height, width = cover.shape
    for y in range(height):
        row, out, doubtful = cover[y], marks[y], False
        for x in range(width):
            out[x] = row[x] > 127
            doubtful |= (row[x] > _FAINTEST_CREST) & (row[x] <= 127)
        for x in range(1, width - 1 if doubtful and 0 < y < height - 1 else 0):
            here = i32(row[u64(x)])
            if _FAINTEST_CREST < here <= 127:
                across = _is_crest(i32(row[x - 1]), here, i32(row[x + 1]))
                out[x] = across | _is_crest(i32(cover[y - 1, x]), here, i32(cover[y + 1, x]))


@inlined
def _line(table: Array, row: int, column: int, down: float) -> tuple[float, float]:
    """The value some way down between two rows, and how much it rises to the next column."""
    i, j, below, beside = u64(row), u64(column), u64(row + 1), u64(column + 1)
    left = table[i, j] + (table[below, j] - table[i, j]) * down
    return left, table[i, beside] + (table[below, beside] - table[i, beside]) * down - left


@kernel
def _cover(gray: Array, cell: int, tables: Array, inky: Array, cover: Array) -> None:
    """Interpolates both tables bilinearly between the middles of cells. Squares that are not `inky` are skipped."""
    height, width = gray.shape
    half, step = cell // 2, f32(1 / cell)
    for y in range(height):
        row, down = (y + half) // cell, f32((y + half) % cell) * step
        for column in range((width - 1 + half) // cell + 1):
            if not inky[u64(row), u64(column)]:
                continue
            (paper, paper_rise), (gain, gain_rise) = (
                _line(tables[0], row, column, down),
                _line(tables[1], row, column, down),
            )
            left = column * cell - half
            for x in range(max(left, 0), min(left + cell, width)):
                across = f32(x - left) * step
                share = (paper + paper_rise * across - f32(gray[y, u64(x)])) * (gain + gain_rise * across)
                cover[y, u64(x)] = min(max(i32(share + f32(0.5)), 0), 255)
