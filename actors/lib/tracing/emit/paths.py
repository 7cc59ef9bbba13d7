"""Pieces as SVG path data: whole grid units, relative, with no separator that can be left out."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import chosen, prefetch
from inkreel.actors.lib.tracing.outline.points import CUBIC, KIND, LINE, X1, X2, X

_BYTES_PER_PIECE = 80
_M, _MOVE, _L, _H, _V, _Q, _C, _Z, _SPACE, _MINUS, _ZERO, _BREAK = b"Mmlhvqcz -0\n"
_DIGITS = np.arange(10_000).astype("S4").view(np.uint8).reshape(-1, 4)


def write_paths(pieces: Array, loops: Array, scale: int, closed: bool = True) -> list[str]:
    """One path for each run of `loops` with the same owner; empty if it draws nothing. See `Outlines`."""
    return path_lines(pieces, loops, scale, closed).decode().split("\n")[:-1]


def path_lines(pieces: Array, loops: Array, scale: int, closed: bool = True) -> bytes:
    """The same, as a line for each."""
    text = np.empty(int((loops[:, 2] - loops[:, 1]).sum()) * _BYTES_PER_PIECE + len(loops), np.uint8)
    return text[: _write(pieces, loops, float(scale), closed, text)].tobytes()


@helper
def _long_number(text: Array, used: int, value: int) -> int:
    digits, bound = 1, 10
    while value >= bound:
        digits, bound = digits + 1, bound * 10
    for place in range(digits - 1, -1, -1):
        text[used + place], value = _ZERO + value % 10, value // 10
    return used + digits


@inlined
def _number(text: Array, used: int, value: int, after_number: bool) -> int:
    """Without a branch on the sign or the length, which cannot be predicted."""
    text[u64(used)] = chosen(value < 0, _MINUS, _SPACE)
    used, size = used + ((value < 0) | after_number), abs(value)
    if size >= len(_DIGITS):
        return _long_number(text, used, size)
    for place in range(4):
        text[u64(used + place)] = _DIGITS[u64(size), place]
    return used + 1 + (size > 9) + (size > 99) + (size > 999)


@inlined
def _pair(text: Array, used: int, place: tuple[int, int], after_number: bool) -> int:
    return _number(text, _number(text, used, place[0], after_number), place[1], True)


@inlined
def _on_grid(pieces: Array, row: int, column: int, scale: float, origin: tuple[int, int]) -> tuple[int, int]:
    x, y = np.floor(pieces[u64(row), column] * scale + 0.5), np.floor(pieces[u64(row), column + 1] * scale + 0.5)
    return int(x) - origin[0], int(y) - origin[1]


@inlined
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
        repeated, command = command, chosen(y == 0, _H, chosen(x == 0, _V, _L))
        command = command if kind >= LINE else _C if kind == CUBIC else _Q
        text[u64(used)] = command
        used, after_number = used + (command != repeated), command == repeated
        for control in range(0 if kind >= LINE else 2 if kind == CUBIC else 1):
            used = _pair(text, used, _on_grid(pieces, row, X2 if control else X1, scale, pen), after_number)
            after_number = True
        used = _number(text, used, chosen(command == _V, y, x), after_number)
        used = chosen((command == _H) | (command == _V), used, _number(text, used, y, True))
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
        text[used] = move = _M if used == opening else _MOVE
        drawn = _pair(text, used + 1, _on_grid(pieces, loops[i, 1], X, scale, pen), False)
        text[drawn] = move
        drawn, reached = _write_subpath(pieces[loops[i, 1] : loops[i, 2]], scale, closed, text, drawn)
        if drawn >= 0:
            used, pen = drawn, reached
        if i + 1 == len(loops) or loops[i + 1, 0] != loops[i, 0]:
            text[used] = _BREAK
            used, opening, pen = used + 1, used + 1, (0, 0)
    return used
