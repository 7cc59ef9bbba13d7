"""Outlines that follow the sides of pixels exactly."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, i64, kernel
from inkreel.actors.lib.tracing.outline.loops import HEADING, direction_of, middle_of, walk
from inkreel.actors.lib.tracing.outline.pieces import (
    END_PIECE,
    FIRST_PIECE,
    KIND,
    LINE,
    PIECE_COLUMNS,
    REGION,
    Outlines,
)
from inkreel.actors.lib.tracing.outline.points import X, Y
from inkreel.actors.lib.tracing.outline.vectors import moved
from inkreel.actors.lib.tracing.segment.stacking import Stack


def square_outlines(stack: Stack) -> Outlines:
    """The outlines of the painted regions, with their loops in reading order."""
    runs, labels = stack.runs, stack.labels
    side_count = 2 * (len(runs.ends) + np.count_nonzero(labels[1:] != labels[:-1]))
    # A run adds at most four corners and one loop, which repeats its first corner.
    pieces, loops = np.empty((5 * len(runs.ends), PIECE_COLUMNS), np.float32), np.empty((len(runs.ends), 3), np.int64)
    seen, sides = np.zeros(labels.size, bool), np.empty((side_count, 4), np.int32)
    return Outlines(pieces, loops[: _draw(*runs, labels.reshape(-1), stack.colors, seen, sides, pieces, loops)])


@kernel
def _draw(
    rows: Array, ends: Array, owners: Array, labels: Array, colors: Array,
    seen: Array, sides: Array, pieces: Array, loops: Array,
) -> int:  # fmt: skip
    """Walks each loop, and ends a line wherever it turns. Returns how many loops there are."""
    stride, found, used = i64(ends[-1]) + 2, 0, 0
    for y in range(len(rows) - 1):
        for run in range(rows[y], rows[y + 1]):
            x = i64(ends[run - 1]) * (run > rows[y])
            if seen[(y + 1) * stride + x + 1] or not colors[owners[run]]:
                continue
            count, first = walk(labels, stride, x, y, seen, sides)[0], used
            for i in range(count):
                if sides[i, HEADING] != sides[(i + 1) % count, HEADING]:
                    pieces[used, X], pieces[used, Y] = moved(middle_of(sides, i), direction_of(sides[i, HEADING]), 0.5)
                    pieces[used, KIND], used = LINE, used + 1
            pieces[used, X], pieces[used, Y], pieces[used, KIND] = pieces[first, X], pieces[first, Y], LINE
            loops[found, REGION], loops[found, FIRST_PIECE], loops[found, END_PIECE] = owners[run], first, used + 1
            found, used = found + 1, used + 1
    return found
