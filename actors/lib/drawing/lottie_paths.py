"""Curves as the JSON of Lottie's path items. A filmed clip has millions of points, too many for Python's lists."""

from itertools import pairwise

import numpy as np
from msgspec import Raw

from inkreel.actors.lib.drawing.curves import CLOSES, OPENS, Curves
from inkreel.actors.lib.jit.compiled import Array, helper, inlined, kernel, u64

_PHRASES = b'{"ty":"sh","ks":{"a":0,"k":{"c":', b"false", b"true", b',"v":[', b'],"o":[', b'],"i":[', b"]}}},"
_OPENING, _FALSE, _TRUE, _VERTICES, _LEAVING, _ARRIVING, _CLOSING = range(7)
_LETTERS, _STARTS = np.frombuffer(b"".join(_PHRASES), np.uint8), np.cumsum([0, *map(len, _PHRASES)])
_COMMA, _MINUS, _POINT, _ZERO, _LEFT_BRACKET, _RIGHT_BRACKET = b",-.0[]"
_PAIR_MARKS = 8  # brackets, commas, signs and points
_HUNDREDTHS = 100


def path_items(curves: Curves, is_fine: bool) -> list[Raw]:
    """For each shape, its subpaths' items with commas between them. Numbers are whole, or if fine have two decimals."""
    points, parts = curves.points, _HUNDREDTHS if is_fine else 1
    columns = points[:, 0], points[:, 3], points[:, 1] - points[:, 0], points[:, 2] - points[:, 3]
    numbers = np.rint(np.stack(columns) * parts).astype(np.int64)
    pair_bytes = _PAIR_MARKS + 2 * len(str(np.abs(numbers).max(initial=parts)))
    subpaths = int(np.count_nonzero(curves.marks & OPENS))
    text = np.empty(3 * pair_bytes * (len(points) + subpaths) + len(_LETTERS) * subpaths, np.uint8)
    ends = np.zeros_like(curves.first)
    _write_shapes(numbers, curves.marks, curves.first, parts, (_LETTERS, _STARTS), text, ends)
    written = text[: ends[-1]].tobytes()
    return [Raw(written[start : max(start, end - 1)]) for start, end in pairwise(ends.tolist())]


@kernel
def _write_shapes(
    numbers: Array, marks: Array, firsts: Array, parts: int, phrases: tuple[Array, Array], text: Array, ends: Array
) -> None:
    at = 0
    for shape in range(len(firsts) - 1):
        first = firsts[shape]
        for end in range(firsts[shape] + 1, firsts[shape + 1] + 1):
            if end == firsts[shape + 1] or marks[end] & OPENS:
                at = _write_subpath(numbers, first, end, (marks[end - 1] & CLOSES) > 0, parts, phrases, text, at)
                first = end
        ends[shape + 1] = at


@helper
def _write_subpath(
    numbers: Array, first: int, end: int, is_closed: bool, parts: int, phrases: tuple[Array, Array], text: Array,
    at: int,
) -> int:  # fmt: skip
    """One that comes back to its start has no vertex for its end. Each list's last comma is written over."""
    starts, ends, leaving, arriving, last = numbers[0], numbers[1], numbers[2], numbers[3], end - 1
    is_ring = is_closed and ends[last, 0] == starts[first, 0] and ends[last, 1] == starts[first, 1]
    at = _write_phrase(phrases, _TRUE if is_closed else _FALSE, text, _write_phrase(phrases, _OPENING, text, at))
    at = _write_pairs(starts, first, end, parts, text, _write_phrase(phrases, _VERTICES, text, at))
    at = at if is_ring else _write_pairs(ends, last, end, parts, text, at)
    at = _write_pairs(leaving, first, end, parts, text, _write_phrase(phrases, _LEAVING, text, at - 1))
    at = at if is_ring else _write_pair(0, 0, parts, text, at)
    at = _write_phrase(phrases, _ARRIVING, text, at - 1)
    at = _write_pairs(arriving, last, end, parts, text, at) if is_ring else _write_pair(0, 0, parts, text, at)
    at = _write_pairs(arriving, first, last if is_ring else end, parts, text, at)
    return _write_phrase(phrases, _CLOSING, text, at - 1)


@helper
def _write_phrase(phrases: tuple[Array, Array], phrase: int, text: Array, at: int) -> int:
    letters, starts = phrases
    for letter in range(starts[phrase], starts[phrase + 1]):
        text[at], at = letters[letter], at + 1
    return at


@helper
def _write_pairs(pairs: Array, first: int, end: int, parts: int, text: Array, at: int) -> int:
    for row in range(first, end):
        at = _write_pair(pairs[row, 0], pairs[row, 1], parts, text, at)
    return at


@helper
def _write_pair(x: int, y: int, parts: int, text: Array, at: int) -> int:
    text[at] = _LEFT_BRACKET
    at = _write_number(x, parts, text, at + 1)
    text[at] = _COMMA
    at = _write_number(y, parts, text, at + 1)
    text[at], text[at + 1] = _RIGHT_BRACKET, _COMMA
    return at + 2


@inlined
def _write_number(number: int, parts: int, text: Array, at: int) -> int:
    text[at], at = _MINUS, at + (number < 0)
    whole, fraction = (abs(number), 0) if parts == 1 else (abs(number) // _HUNDREDTHS, abs(number) % _HUNDREDTHS)
    digits, bound = 1, 10
    while whole >= bound:
        digits, bound = digits + 1, 10 * bound
    rest = u64(whole)
    for place in range(at + digits - 1, at - 1, -1):
        text[place], rest = _ZERO + rest % u64(10), rest // u64(10)
    at += digits
    if fraction:
        text[at], text[at + 1], text[at + 2] = _POINT, _ZERO + fraction // 10, _ZERO + fraction % 10
        at += 3 if fraction % 10 else 2
    return at
