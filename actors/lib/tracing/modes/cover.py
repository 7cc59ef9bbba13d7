"""The passes over every pixel that turn brightness into the share of each pixel that ink covers."""

import numpy as np

from inkreel.actors.lib.tracing.compiled import Array, f32, i32, inlined, kernel, u64

_FAINTEST_CREST = 75


def cover_of(gray: Array, cell: int, paper: Array, gain: Array) -> Array:
    """Bytes. Each cell gives the paper's level, and the cover that one level less adds: zero where there is no ink."""
    tables = np.pad(np.stack([paper, gain], dtype=np.float32), ((0, 0), (1, 1), (1, 1)), mode="edge")
    cover, source = np.zeros(gray.shape, np.uint8), np.ascontiguousarray(gray).view()
    source.flags.writeable = False
    _cover(source, cell, tables, cover)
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
def _blend(tables: Array, row: int, column: int, table: int, down: float, across: float) -> float:
    i, j = u64(row), u64(column)
    upper = tables[table, i, j] + (tables[table, i, u64(column + 1)] - tables[table, i, j]) * across
    i = u64(row + 1)
    lower = tables[table, i, j] + (tables[table, i, u64(column + 1)] - tables[table, i, j]) * across
    return upper + (lower - upper) * down  # type: ignore[no-any-return]


@kernel
def _cover(gray: Array, cell: int, tables: Array, cover: Array) -> None:
    height, width = gray.shape
    half, step = cell // 2, f32(1 / cell)
    for y in range(height):
        row, down = (y + half) // cell, f32((y + half) % cell) * step
        for column in range((width - 1 + half) // cell + 1):
            if _blend(tables, row, column, 1, f32(0.5), f32(0.5)) == 0:
                continue
            left = column * cell - half
            for x in range(max(left, 0), min(left + cell, width)):
                across = f32(x - left) * step
                depth = _blend(tables, row, column, 0, down, across) - f32(gray[y, u64(x)])
                share = depth * _blend(tables, row, column, 1, down, across)
                cover[y, u64(x)] = min(max(i32(share + f32(0.5)), 0), 255)
