"""Pieces as SVG path data: whole grid units, relative, with no separator that can be left out."""

import numpy as np

from inkreel.actors.lib.tracing.compiled import Array, helper, inlined, kernel, prefetch, u32
from inkreel.actors.lib.tracing.points import CUBIC, KIND, LINE, QUADRATIC, X1, X2, X

_BYTES_PER_PIECE = 80
_M, _MOVE, _L, _H, _V, _Q, _C, _Z, _SPACE, _MINUS, _ZERO, _BREAK = b"Mmlhvqcz -0\n"


def write_paths(pieces: Array, loops: Array, scale: int, closed: bool = True) -> list[str]:
    """One path for each run of `loops` with the same owner; empty if it draws nothing. See `Outlines`."""
    return path_lines(pieces, loops, scale, closed).decode().split("\n")[:-1]


def path_lines(pieces: Array, loops: Array, scale: int, closed: bool = True) -> bytes:
    """The same, as a line for each."""
    text = np.empty(int((loops[:, 2] - loops[:, 1]).sum()) * _BYTES_PER_PIECE + len(loops), np.uint8)
    return text[: _write(pieces, loops, float(scale), closed, text)].tobytes()


@helper
def _pair(text: Array, used: int, x: int, y: int, numbers: int) -> int:
    """Writes x, and y too if `numbers` is 2."""
    for number in range(numbers):
        value = y if number else x
        text[used] = _MINUS if value < 0 else _SPACE
        used += (value < 0) | (text[used - 1] <= _ZERO + 9)
        rest = u32(abs(value))
        digits = 1 + (rest > 9) + (rest > 99) + (rest > 999)
        if rest < 1000:  # without a branch on the length, which cannot be predicted
            text[used], text[used + max(digits - 2, 0)] = _ZERO + rest // 100, _ZERO + rest // 10 % 10
            text[used + digits - 1] = _ZERO + rest % 10
        else:
            bound = 10_000
            while rest >= bound:
                digits, bound = digits + 1, bound * 10
            for place in range(digits - 1, -1, -1):
                text[used + place], rest = _ZERO + rest % 10, u32(rest // 10)
        used += digits
    return used


@inlined
def _on_grid(pieces: Array, row: int, column: int, scale: float, origin: tuple[int, int]) -> tuple[int, int]:
    x, y = np.floor(pieces[row, column] * scale + 0.5), np.floor(pieces[row, column + 1] * scale + 0.5)
    return int(x) - origin[0], int(y) - origin[1]


@helper
def _write_subpath(pieces: Array, scale: float, closed: bool, text: Array, used: int) -> tuple[int, tuple[int, int]]:
    """Follows a move that is already written. Returns where the pen ends, and -1 for `used` if nothing is drawn."""
    start = pen = _on_grid(pieces, 0, X, scale, (0, 0))
    command, extent = (_L if text[used] == _MOVE else _M), 0
    for row in range(1, len(pieces)):
        kind = pieces[row, KIND]
        x, y = _on_grid(pieces, row, X, scale, pen)
        if kind >= LINE and x == 0 and y == 0:
            continue
        extent += 1 if kind >= LINE else 3
        if closed and kind >= LINE and row == len(pieces) - 1:
            break
        wanted = _C if kind == CUBIC else _Q if kind == QUADRATIC else _H if y == 0 else _V if x == 0 else _L
        text[used] = wanted
        used, command = used + (wanted != command), wanted
        for control in range(2 if kind == CUBIC else 1 if kind == QUADRATIC else 0):
            control_x, control_y = _on_grid(pieces, row, X2 if control else X1, scale, pen)
            used = _pair(text, used, control_x, control_y, 2)
        used = _pair(text, used, y if wanted == _V else x, y, 2 - (wanted == _H) - (wanted == _V))
        pen = pen[0] + x, pen[1] + y
    if not closed:
        return (used if extent else -1), pen
    text[used] = _Z
    return (used + 1 if extent >= 3 else -1), start


@kernel
def _write(pieces: Array, loops: Array, scale: float, closed: bool, text: Array) -> int:
    used, opening, pen = 0, 0, (0, 0)
    for i in range(len(loops)):
        for line in range(4):  # paint order is not the order in which loops were drawn
            prefetch(pieces, (loops[min(i + 4, len(loops) - 1), 1] + 2 * line) * pieces.shape[1])
        x, y = _on_grid(pieces, loops[i, 1], X, scale, pen)
        text[used] = move = _M if used == opening else _MOVE
        drawn = _pair(text, used + 1, x, y, 2)
        text[drawn] = move
        drawn, reached = _write_subpath(pieces[loops[i, 1] : loops[i, 2]], scale, closed, text, drawn)
        if drawn >= 0:
            used, pen = drawn, reached
        if i + 1 == len(loops) or loops[i + 1, 0] != loops[i, 0]:
            text[used] = _BREAK
            used, opening, pen = used + 1, used + 1, (0, 0)
    return used
