"""Paths as SVG path data: relative, with no command or separator that can be left out."""

from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.paths import ARC, CLOCKWISE, CLOSE, CUBIC, LARGE, LINE, MOVE, Paths
from inkreel.actors.lib.jit.compiled import Array, helper, i64, inlined, kernel, u64
from inkreel.actors.lib.jit.instructions import chosen

_MOST_BYTES_A_POINT = 28
_M, _MOVE, _L, _H, _V, _Q, _T, _C, _A, _Z, _SPACE, _MINUS, _ZERO = b"Mmlhvqtcaz -0"
_DIGITS = np.arange(10_000).astype("S4").view(np.uint8).reshape(-1, 4)

Place = tuple[int, int]


class Heads(NamedTuple):
    """Text that goes before each path's data."""

    rows: Array  # of bytes, all equally long
    lengths: Array  # how much of each row is written


class PathData(NamedTuple):
    text: bytes
    starts: Array  # where in it each path's head begins
    lengths: Array  # of each path's data, without its head


def path_data(paths: Paths, joins: Array | None = None, heads: Heads | None = None) -> PathData:
    """A path that `joins` the one before goes on from where that one ended."""
    joins = np.zeros(len(paths), bool) if joins is None else joins
    heads = heads or Heads(np.empty((len(paths), 0), np.uint8), np.zeros(len(paths), np.int64))
    text = np.empty(_MOST_BYTES_A_POINT * len(paths.points) + len(paths.verbs) + heads.rows.size, np.uint8)
    starts = np.empty(len(paths) + 1, np.int64)
    starts[-1] = _write(paths.verbs, paths.points, paths.lengths, joins, heads, text, starts)
    return PathData(text[: starts[-1]].tobytes(), starts[:-1], starts[1:] - starts[:-1] - heads.lengths)


@kernel
def _write(verbs: Array, points: Array, lengths: Array, joins: Array, heads: Heads, text: Array, starts: Array) -> int:
    used = at = row = 0
    pen = start = (0, 0)
    for path in range(len(lengths)):
        for place in range(heads.lengths[path]):
            text[u64(used + place)] = heads.rows[path, place]
        starts[path], used = used, used + heads.lengths[path]
        opens, command = not joins[path], _Z
        for _ in range(lengths[path]):
            verb, at = verbs[u64(at)], at + 1
            if verb == LINE:
                used, command = _line(text, used, _step(points, row, pen), command)
                pen, row = _step(points, row, (0, 0)), row + 1
            elif verb == CLOSE:
                text[u64(used)], used, command, pen = _Z, used + 1, _Z, start
            elif verb == MOVE:
                start = _step(points, row, (0, 0))
                used, command = _move(text, used, start, _step(points, row, pen), opens)
                pen, row, opens = start, row + 1, False
            else:
                used, command, row = _curve(text, used, verb, points, row, pen, command)
                pen = _step(points, row - 1, (0, 0))
    return used


@inlined
def _step(points: Array, row: int, origin: Place) -> Place:
    return i64(points[u64(row), 0]) - origin[0], i64(points[u64(row), 1]) - origin[1]


@inlined
def _move(text: Array, used: int, place: Place, step: Place, opens: bool) -> tuple[int, int]:
    """Relative, unless it `opens` an element or is longer that way. Lines after a relative one need no letter."""
    if not opens:
        text[u64(used)] = _MOVE
        relative_end = _pair(text, used + 1, step, False)
        if relative_end - used <= 2 + _length(place[0]) + _length(place[1]):
            return relative_end, _L
    text[u64(used)] = _M
    return _pair(text, used + 1, place, False), _M


@inlined
def _line(text: Array, used: int, step: Place, previous: int) -> tuple[int, int]:
    x, y = step
    command = chosen(y == 0, _H, chosen(x == 0, _V, _L))
    text[u64(used)] = command
    used = _number(text, used + (command != previous), chosen(command == _V, y, x), command == previous)
    return chosen(command == _L, _number(text, used, y, True), used), command


@inlined
def _curve(
    text: Array, used: int, verb: int, points: Array, row: int, pen: Place, previous: int
) -> tuple[int, int, int]:
    """Also returns the row of the next verb's points."""
    command = _C if verb == CUBIC else _A if verb == ARC else _Q
    end = row + (3 if verb == CUBIC else 2)
    if command == _Q and previous in (_Q, _T) and _mirrors(points, row, pen):
        command, row = _T, row + 1
    text[u64(used)] = command
    used, after_number = used + (command != previous), command == previous
    if verb == ARC:
        used = _arc_shape(text, used, abs(i64(points[row, 0])), points[row, 1], after_number)
        row, after_number = row + 1, True
    for point in range(row, end):
        used, after_number = _pair(text, used, _step(points, point, pen), after_number), True
    return used, command, end


@inlined
def _mirrors(points: Array, row: int, pen: Place) -> bool:
    """Whether a quadratic's control is the mirror image of the last one's, and so goes without saying."""
    ahead, behind = _step(points, row, pen), _step(points, row - 2, pen)
    return ahead[0] == -behind[0] and ahead[1] == -behind[1]


@helper
def _arc_shape(text: Array, used: int, radius: int, flags: int, after_number: bool) -> int:
    used = _number(text, _pair(text, used, (radius, radius), after_number), 0, True)
    return _pair(text, used, (int(flags & LARGE != 0), int(flags & CLOCKWISE != 0)), True)


@inlined
def _pair(text: Array, used: int, place: Place, after_number: bool) -> int:
    return _number(text, _number(text, used, place[0], after_number), place[1], True)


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


@helper
def _long_number(text: Array, used: int, value: int) -> int:
    digits = _length(value)
    for place in range(digits - 1, -1, -1):
        text[used + place], value = _ZERO + value % 10, value // 10
    return used + digits


@inlined
def _length(value: int) -> int:
    """In digits."""
    digits, bound = 1, 10
    while abs(value) >= bound:
        digits, bound = digits + 1, bound * 10
    return digits
