"""The lines and curves of outlines, as rows of a table. Each piece starts where the one before it ends."""

from typing import NamedTuple

from inkreel.actors.lib.jit.compiled import Array, inlined, u64

# Columns of a piece, after the X and Y of its end, which stand where a point's do.
KIND = 2
END_POINT = 3  # while it is being fitted, the index of the point or gate at its end
X1, Y1, X2, Y2 = 4, 5, 6, 7  # the control points; a quadratic has its one in both places
PIECE_COLUMNS = 8

# Kinds. A MOVE begins a loop. Every kind from LINE up is straight.
MOVE, QUADRATIC, CUBIC, LINE, HIDDEN_LINE = 0.0, 1.0, 2.0, 3.0, 4.0

REGION, FIRST_PIECE, END_PIECE = 0, 1, 2  # columns of `loops`


class Outlines(NamedTuple):
    pieces: Array  # float32, in pixels
    loops: Array  # int64; in paint order, with an outer loop before its holes


class Progress(NamedTuple):
    """How far outlining has come."""

    run: int  # the next at which a loop may start
    loop_count: int
    piece_count: int


@inlined
def copy_piece(pieces: Array, source: int, target: int) -> None:
    for column in range(PIECE_COLUMNS):
        pieces[u64(target), column] = pieces[u64(source), column]
