"""A frame cut into cells: runs of pixels within which the coverage of each of some figures is constant.

A fragment is one figure's part in one cell. Any stack of those figures has one tone in each cell, so its error against
the source follows from the cells' mean tones. An order is an array of figures' numbers, from the bottom up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, helper, inlined, kernel, u32, u64
from inkreel.actors.lib.motion.figures import Figure
from inkreel.actors.lib.motion.picture.spans import COVERAGE, LEFT, RIGHT, ROW, Rasteriser
from inkreel.actors.lib.tracing.tones import ALPHA, ALPHA_WEIGHT, Tone, dot, plus_scaled, put_tone, stressed, tone_at

LENGTH = 2  # a cell's columns are ROW, LEFT and this
_LONGEST_CELL_PX = 256  # so that the sum of a channel fits in 16 bits
_LUMA_STRESS = 2.0  # video keeps luma sharp and blurs the rest
_PER_OPACITY = f32(1 / (255 * ALPHA_WEIGHT))
NOT_PAINTED = -2
CLEAR = (f32(0), f32(0), f32(0), f32(0))


class Frame(NamedTuple):
    pixels: Array  # H×W premultiplied
    rasteriser: Rasteriser


class Cells(NamedTuple):
    pixels: Array
    numbers: Array  # H×W: each pixel's cell
    runs: Array  # by cell
    source: Array  # by cell: its mean tone
    shown: Array  # by cell: the tone of the stack that was last painted
    open: Array  # by cell: working space for how much shows through
    firsts: Array  # figure i has the fragments firsts[i]:firsts[i + 1]
    cell: Array  # by fragment
    coverage: Array
    paint: Array
    visible: Array  # by fragment: how much of it shows through the figures above, in the stack last painted
    under: Array  # by fragment: the tone beneath it, in the same
    painted: Array  # the order of that stack and then -1; or NOT_PAINTED, once `shown` has been used for something else


@inlined
def inner(a: Tone, b: Tone) -> float:
    """The product under which errors are measured. A grey of one level has a square of 3."""
    return dot(a, stressed(b, _LUMA_STRESS)) * f32(1 / (1 + _LUMA_STRESS))


@inlined
def opacity_of(tone: Tone) -> float:
    return tone[ALPHA] * _PER_OPACITY


@inlined
def contrast_of(paint: Tone, under: Tone) -> Tone:
    """What painting at full coverage adds to a tone."""
    return plus_scaled(paint, under, -opacity_of(paint))


def cells_of(frame: Frame, figures: Sequence[Figure]) -> Cells:
    each = [frame.rasteriser.spans_of(figure) for figure in figures]
    spans = np.concatenate([np.empty((0, 4), np.float32), *each])
    firsts = np.cumsum([0, *map(len, each)])
    height, width = frame.pixels.shape
    cuts = np.zeros((height, (width + 8) // 8 * 8), np.uint8)
    count = _cut(spans, cuts, width)
    numbers, runs = np.empty((height, width), np.int32), np.empty((count, 3), np.int32)
    source, shown = np.empty((2, count, 4), np.float32)
    _number(cuts, cuts.view(np.uint64), frame.pixels, numbers, runs, source)
    total = _count_fragments(spans, numbers)
    (coverage, visible), (paint, under) = np.empty((2, total), np.float32), np.empty((2, total, 4), np.float32)
    by_cell = numbers, runs, source, shown, np.empty(count, np.float32)
    by_fragment = np.empty(total, np.uint32), coverage, paint, visible, under
    cells = Cells(frame.pixels, *by_cell, firsts, *by_fragment, np.full(len(firsts), NOT_PAINTED, np.int64))
    _fragment(spans, np.array([figure.tone for figure in figures], np.float32).reshape(-1, 4), cells)
    for index, figure in enumerate(figures):
        if figure.shading:
            own = slice(*firsts[index : index + 2])
            row, left, length = runs[cells.cell[own]].T
            paint[own] = figure.shading.tones_at(figure.pose, np.stack([left + length / 2, row + 0.5], axis=1))
    return cells


def order_of(numbers: Sequence[int]) -> Array:
    return np.array(numbers, np.int64)


@kernel
def _cut(spans: Array, cuts: Array, width: int) -> int:
    """Marks where cells begin, and the end of each row. Returns the number of cells."""
    count = 0
    for y in range(len(cuts)):
        for x in range(0, width, _LONGEST_CELL_PX):
            cuts[y, x], count = 1, count + 1
        cuts[y, width] = 1
    for span in range(len(spans)):
        row = cuts[u32(spans[span, ROW])]
        for x in (u32(spans[span, LEFT]), u32(spans[span, RIGHT])):
            count, row[x] = count + 1 - row[x], 1
    return count


@kernel
def _number(cuts: Array, words: Array, pixels: Array, numbers: Array, runs: Array, source: Array) -> None:
    cell = 0
    for y in range(len(pixels)):
        left = 0
        for word in range(words.shape[1]):
            for x in range(max(1, 8 * word), 8 * word + 8 if words[y, word] else 0):
                if cuts[y, u64(x)]:
                    runs[cell, ROW], runs[cell, LEFT], runs[cell, LENGTH] = y, left, x - left
                    put_tone(source, cell, _mean_tone(pixels[y][left:x], numbers[y][left:x], cell))
                    left, cell = x, cell + 1


@inlined
def _mean_tone(run: Array, numbers: Array, cell: int) -> Tone:
    """Also numbers the run's pixels. Two channels share each sum."""
    red_blue = green_alpha = u32(0)
    for x in range(len(run)):
        red_blue, green_alpha = u32(red_blue + (run[x] & 0xFF00FF)), u32(green_alpha + (run[x] >> 8 & 0xFF00FF))
        numbers[x] = cell
    share = f32(1) / f32(len(run))
    alpha = f32(green_alpha >> 16) * share
    half = alpha * f32(0.5)
    red, green, blue = f32(red_blue & 0xFFFF), f32(green_alpha & 0xFFFF), f32(red_blue >> 16)
    return red * share - half, green * share - half, blue * share - half, alpha * f32(ALPHA_WEIGHT)


@inlined
def _cells_under(spans: Array, span: int, numbers: Array) -> tuple[int, int]:
    row = numbers[u32(spans[span, ROW])]
    return row[u32(spans[span, LEFT])], row[u32(spans[span, RIGHT] - 1)] + 1


@kernel
def _count_fragments(spans: Array, numbers: Array) -> int:
    count = 0
    for span in range(len(spans)):
        first, end = _cells_under(spans, span, numbers)
        count += end - first
    return count


@kernel
def _fragment(spans: Array, tones: Array, cells: Cells) -> None:
    """`cells.firsts` comes in counting spans, and leaves counting fragments."""
    count = first_span = 0
    for figure in range(len(tones)):
        tone, end_span = tone_at(tones, figure), cells.firsts[figure + 1]
        for span in range(first_span, end_span):
            first, end = _cells_under(spans, span, cells.numbers)
            for cell in range(first, end):
                cells.cell[count], cells.coverage[count] = cell, spans[span, COVERAGE]
                put_tone(cells.paint, count, tone)
                count += 1
        first_span, cells.firsts[figure + 1] = end_span, count


@inlined
def fragments_of(cells: Cells, figure: int) -> range:
    return range(u64(cells.firsts[figure]), u64(cells.firsts[figure + 1]))


@helper
def find_visible(cells: Cells, order: Array) -> None:
    """Sets `visible`, and clears `shown` for `lay`."""
    for cell in range(len(cells.open)):
        cells.open[cell] = 1
        put_tone(cells.shown, cell, CLEAR)
    for place in range(len(order) - 1, -1, -1):
        for fragment in fragments_of(cells, order[place]):
            cell = cells.cell[fragment]
            cells.visible[fragment] = cells.open[cell]
            cells.open[cell] *= f32(1) - cells.coverage[fragment] * opacity_of(tone_at(cells.paint, fragment))


@helper
def lay(cells: Cells, figure: int) -> None:
    """Paints one more figure over `shown`."""
    for fragment in fragments_of(cells, figure):
        cell = cells.cell[fragment]
        under = tone_at(cells.shown, cell)
        put_tone(cells.under, fragment, under)
        added = contrast_of(tone_at(cells.paint, fragment), under)
        put_tone(cells.shown, cell, plus_scaled(under, added, cells.coverage[fragment]))


@kernel
def paint(cells: Cells, order: Array) -> None:
    is_painted = cells.painted[len(order)] == -1
    for place in range(len(order)):
        is_painted &= cells.painted[place] == order[place]
    if not is_painted:
        find_visible(cells, order)
        for place in range(len(order)):
            lay(cells, order[place])
            cells.painted[place] = order[place]
        cells.painted[len(order)] = -1
