"""Fitted pieces as a drawing's paths, rounded to its grid."""

import numpy as np

from inkreel.actors.lib.drawing import paths as verbs
from inkreel.actors.lib.drawing.paths import Paths
from inkreel.actors.lib.jit.compiled import Array, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import prefetch
from inkreel.actors.lib.tracing.outline.pieces import CUBIC, END_PIECE, FIRST_PIECE, KIND, LINE, REGION, X1, X2
from inkreel.actors.lib.tracing.outline.points import X

Place = tuple[int, int]
Used = tuple[int, int]  # verbs and points


def paths_on_grid(pieces: Array, loops: Array, scale: int, closed: bool = True) -> Paths:
    """One path for each run of `loops` with the same owner; empty if it draws nothing. See `Outlines`."""
    count = int((loops[:, END_PIECE] - loops[:, FIRST_PIECE]).sum())
    kinds, points = np.empty(count + len(loops), np.uint8), np.empty((3 * count, 2), np.int32)
    lengths = np.empty(len(loops), np.int64)
    verb_count, point_count, path_count = _round(pieces, loops, float(scale), closed, kinds, points, lengths)
    return Paths(kinds[:verb_count], points[:point_count], lengths[:path_count])


def owners_of(loops: Array) -> Array:
    """The region of each path that `paths_on_grid` makes."""
    owners: Array = loops[np.flatnonzero(np.diff(loops[:, REGION], prepend=-1)), REGION]
    return owners


@kernel
def _round(
    pieces: Array, loops: Array, scale: float, closed: bool, kinds: Array, points: Array, lengths: Array
) -> tuple[int, int, int]:
    used, opening, count = (0, 0), 0, 0
    for i in range(len(loops)):
        for line in range(4):  # paint order is not the order in which loops were drawn
            prefetch(pieces, (loops[min(i + 4, len(loops) - 1), FIRST_PIECE] + 2 * line) * pieces.shape[1])
        used = _add_subpath(pieces[loops[i, FIRST_PIECE] : loops[i, END_PIECE]], scale, closed, kinds, points, used)
        if i + 1 == len(loops) or loops[i + 1, REGION] != loops[i, REGION]:
            lengths[count], opening, count = used[0] - opening, used[0], count + 1
    return used[0], used[1], count


@inlined
def _add_subpath(pieces: Array, scale: float, closed: bool, kinds: Array, points: Array, used: Used) -> Used:
    """A line that rounds to nothing is left out, and so is a loop that is left with no area to fill."""
    pen = _on_grid(pieces, 0, X, scale)
    kinds[u64(used[0])] = verbs.MOVE
    verb, point, extent = used[0] + 1, _put(points, used[1], pen), 0
    for row in range(1, len(pieces)):
        kind, end = pieces[u64(row), KIND], _on_grid(pieces, row, X, scale)
        if kind >= LINE:
            if end[0] == pen[0] and end[1] == pen[1]:
                continue
            extent += 1
            if closed and row == len(pieces) - 1:
                break
            kinds[u64(verb)] = verbs.LINE
        else:
            extent, point = extent + 3, _put(points, point, _on_grid(pieces, row, X1, scale))
            if kind == CUBIC:
                point = _put(points, point, _on_grid(pieces, row, X2, scale))
            kinds[u64(verb)] = verbs.CUBIC if kind == CUBIC else verbs.QUADRATIC
        verb, point, pen = verb + 1, _put(points, point, end), end
    kinds[u64(verb)] = verbs.CLOSE
    return (verb + closed, point) if extent >= (3 if closed else 1) else used


@inlined
def _on_grid(pieces: Array, row: int, column: int, scale: float) -> Place:
    x, y = np.floor(pieces[u64(row), column] * scale + 0.5), np.floor(pieces[u64(row), column + 1] * scale + 0.5)
    return int(x), int(y)


@inlined
def _put(points: Array, row: int, place: Place) -> int:
    points[u64(row), 0], points[u64(row), 1] = place
    return row + 1
