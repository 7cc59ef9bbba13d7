"""Reads drawings of stored versions 1 and 2, whose paths are SVG path data. Nothing else parses path text.

Each path opens with its only M, and every command after that is relative, in whole grid units.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Annotated

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import ArrayLike

from inkreel.actors.lib.drawing.model import Drawing, Extent, Gradient, Group, GroupName, Paint, Scale, Stroke
from inkreel.actors.lib.drawing.paths import CLOSE, CUBIC, LINE, MOVE, QUADRATIC, Paths
from inkreel.actors.lib.drawing.table import Run, ShapeTable
from inkreel.actors.lib.jit.compiled import Array, inlined, kernel

_AFTER_THE_MOVE = b"mlhvcsqtz0123456789 -"
_M, _MOVE, _LINE, _ACROSS, _DOWN, _CUBIC, _SMOOTH, _QUAD, _SMOOTH_QUAD, _CLOSE, _MINUS, _ZERO = b"Mmlhvcsqtz-0"
_FARTHEST = 2**31 - 1

_StrokeWidth = Annotated[float, Meta(ge=0, le=2**40)]


class _Shape(Struct, frozen=True, array_like=True):
    path: str
    paint: Paint
    stroke_width: _StrokeWidth = 0.0
    group: str = ""


class _Version1(Struct, frozen=True, array_like=True):
    width: Extent
    height: Extent
    scale: Scale
    shapes: list[_Shape]
    crisp: bool = False


class _Run(Struct, frozen=True, array_like=True):
    count: Annotated[int, Meta(ge=1)]
    stroke_width: _StrokeWidth = 0.0
    group: str = ""


class _Version2(Struct, frozen=True, array_like=True):
    width: Extent
    height: Extent
    scale: Scale
    crisp: bool
    paths: bytes
    colors: bytes  # R, G, B and A for each shape
    gradients: dict[int, Gradient]
    runs: tuple[_Run, ...]


def read_old(version: int, body: memoryview) -> Drawing:
    """Raises `ValueError` or `msgspec.DecodeError` if it is damaged."""
    found: _Version1 | _Version2
    if version == 1:
        found = msgspec.msgpack.decode(body, type=_Version1)
        paints = [shape.paint for shape in found.shapes]
        looks = groupby(found.shapes, attrgetter("stroke_width", "group"))
        table = _table(
            "".join([shape.path for shape in found.shapes]).encode(),
            [paint if isinstance(paint, int) else 0 for paint in paints],
            {index: paint for index, paint in enumerate(paints) if not isinstance(paint, int)},
            [_Run(len(list(run)), *look) for look, run in looks],
        )
    else:
        found = msgspec.msgpack.decode(body, type=_Version2)
        table = _table(found.paths, np.frombuffer(found.colors, ">u4"), found.gradients, found.runs)
    return Drawing(found.width, found.height, found.scale, table, found.crisp)


def _table(text: bytes, colors: ArrayLike, gradients: Mapping[int, Gradient], runs: Sequence[_Run]) -> ShapeTable:
    count = sum(run.count for run in runs)
    if np.size(colors) != count or not all(0 <= index < count for index in gradients):
        raise ValueError("its paints do not match its shapes")
    if len(paths := parsed(text)) != count:
        raise ValueError("its paths do not match its shapes")
    return ShapeTable(paths, colors, gradients, list(map(_run, runs)))


def _run(old: _Run) -> Run:
    """The only groups of those versions sorted shapes by colour."""
    groups = (Group(msgspec.convert(old.group, GroupName), by_color=True),) if old.group else ()
    return Run(old.count, Stroke(old.stroke_width) if old.stroke_width else None, groups)


def parsed(text: bytes) -> Paths:
    """`text` holds paths with nothing between them."""
    moves = text.translate(None, _AFTER_THE_MOVE)
    if text[:1] != moves[:1] or moves.strip(b"M"):
        raise ValueError("a path is not path data")
    # No verb or point takes less than a character.
    verbs, points = np.empty(len(text), np.uint8), np.empty((len(text), 2), np.int32)
    lengths = np.zeros(len(moves), np.int64)
    characters = np.frombuffer(bytearray(text + b" "), np.uint8)
    verb_count, point_count = _parse(characters, np.empty(6, np.int64), verbs, points, lengths)
    return Paths(verbs[:verb_count].copy(), points[:point_count].copy(), lengths)


@kernel
def _parse(text: Array, numbers: Array, verbs: Array, points: Array, lengths: Array) -> tuple[int, int]:
    at = verb_count = point_count = held = 0
    x = y = start_x = start_y = mirrored_x = mirrored_y = 0
    path, command, previous = -1, _CLOSE, CLOSE
    while at < len(text):
        if text[at] >= _M:
            command, held = int(text[at]), 0
            if command == _M:  # its place follows, unless the text is damaged
                path, x, y, start_x, start_y = path + 1, 0, 0, 0, 0
                points[point_count, 0], points[point_count, 1], point_count = 0, 0, point_count + 1
            if command in (_M, _CLOSE):
                verbs[verb_count] = previous = MOVE if command == _M else CLOSE
                verb_count, x, y = verb_count + 1, start_x, start_y
                lengths[path] += 1
        if not (text[at] == _MINUS or 0 <= text[at] - _ZERO <= 9) or command == _CLOSE:
            at += 1
            continue
        numbers[held], at = _read_number(text, at)
        held += 1
        if held < _numbers_in(command):
            continue
        verb, count = _spelled_out(command, numbers, previous, mirrored_x, mirrored_y)
        if command == _M:
            verb_count, point_count = verb_count - 1, point_count - 1
        else:
            lengths[path] += 1
        for point in range(count):
            points[point_count, 0] = min(_FARTHEST, max(-_FARTHEST, x + numbers[2 * point]))
            points[point_count, 1] = min(_FARTHEST, max(-_FARTHEST, y + numbers[2 * point + 1]))
            point_count += 1
        x, y = int(points[point_count - 1, 0]), int(points[point_count - 1, 1])
        if verb == MOVE:
            start_x, start_y, command = x, y, _LINE
        elif count > 1:
            mirrored_x, mirrored_y = x - points[point_count - 2, 0], y - points[point_count - 2, 1]
        verbs[verb_count] = previous = verb
        verb_count, held = verb_count + 1, 0
    return verb_count, point_count


@inlined
def _read_number(text: Array, at: int) -> tuple[int, int]:
    sign, value = 1, 0
    if text[at] == _MINUS:
        sign, at = -1, at + 1
    while 0 <= text[at] - _ZERO <= 9:
        value, at = min(_FARTHEST, 10 * value + (text[at] - _ZERO)), at + 1
    return sign * value, at


@inlined
def _numbers_in(command: int) -> int:
    if command == _CUBIC:
        return 6
    return 4 if command in (_SMOOTH, _QUAD) else 1 if command in (_ACROSS, _DOWN) else 2


@inlined
def _spelled_out(command: int, n: Array, previous: int, mirrored_x: int, mirrored_y: int) -> tuple[int, int]:
    """Adds to `n` the numbers that a shorthand leaves out. Returns the verb, and its count of points."""
    if command in (_M, _MOVE):
        return MOVE, 1
    if command in (_LINE, _ACROSS, _DOWN):
        if command != _LINE:
            n[0], n[1] = (n[0], 0) if command == _ACROSS else (0, n[0])
        return LINE, 1
    verb = CUBIC if command in (_CUBIC, _SMOOTH) else QUADRATIC
    if command in (_SMOOTH, _SMOOTH_QUAD):
        n[2], n[3], n[4], n[5] = n[0], n[1], n[2], n[3]
        n[0], n[1] = (mirrored_x, mirrored_y) if previous == verb else (0, 0)
    return verb, 3 if verb == CUBIC else 2
