"""Shapes as SVG elements. Every SVG writer builds its file from these."""

import string
from binascii import hexlify
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from numpy.typing import NDArray

from inkreel.actors.lib.drawing import svg_attributes as text
from inkreel.actors.lib.drawing.model import Gradient, Group, Paint, Primitive, Shape, Stroke
from inkreel.actors.lib.drawing.path_data import Heads, PathData, path_data
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.schemas import limits

_END = b'"/>'  # of any element. What comes before it leaves its last attribute open.
_OPAQUE_HEAD = _END + b'<path fill="#123456" d="'
_PADDING = b" " * 8192
_ID_CHARACTERS = string.digits + string.ascii_letters
_PREFIX_LENGTH = 6  # among a thousand files in one page, two share a prefix once in 100,000 pages


class Markup:
    """The elements of one file. It keeps the file's ids, which must not be those of another file in the same page."""

    def __init__(self, scale: int, digest: bytes) -> None:
        """`digest` is of the file's content. Every gradient's id begins with a few characters made from it."""
        number, letter = divmod(int.from_bytes(digest), len(string.ascii_letters))
        self._prefix = string.ascii_letters[letter] + _in_id_characters(number)[1 - _PREFIX_LENGTH :]
        self._scale, self._serials, self._times_named = scale, count(), Counter[str]()
        self._ids: dict[tuple[Gradient, text.Turn | None], str] = {}
        self._undefined: list[str] = []
        self._layer_numbers = count(1)
        self._unpadded_bytes = 0  # of long elements
        self._most_bytes = limits.MAX_PATH_DATA_BYTES // 2  # for one shape

    def new_id(self) -> str:
        """For an element that others refer to."""
        return self._prefix + _in_id_characters(next(self._serials))

    def label(self, name: str) -> str:
        """The id for a group. Editors show it as its name, so it has no prefix. Nothing refers to it."""
        self._times_named[name] += 1
        return name if self._times_named[name] == 1 else f"{name}.{self._times_named[name]}"

    def definitions(self) -> bytes:
        """The gradients that elements have come to use since the last call."""
        elements, self._undefined = "".join(self._undefined), []
        if len(self._ids) > limits.MAX_REMEMBERED:
            self._ids.clear()
        return f"<defs>{elements}</defs>".encode() if elements else b""

    def elements(self, shapes: Sequence[Shape], may_merge: bool = False) -> bytes:
        """If it `may_merge`, neighbouring paths that look alike and are in no group share an element."""
        table = ShapeTable.of(shapes)
        if not table:
            return b""
        joins = _joins(table) if may_merge else np.zeros(len(table), bool)
        is_special = _are_special(table)
        data = path_data(table.paths, joins, _heads(table.colors, is_special, joins))
        if data.lengths.sum() > limits.MAX_PATH_DATA_BYTES:
            table, joins = self._within_limit(table, may_merge)
            is_special = _are_special(table)
            data = path_data(table.paths, joins, _heads(table.colors, is_special, joins))
        inserts = self._starts(table, np.flatnonzero(is_special & ~joins))
        first, groups = 0, tuple[Group, ...]()
        for run in table.runs:
            if run.groups != groups:
                inserts[first] = self._regrouping(groups, run.groups) + inserts.get(first, b"")
            first, groups = first + run.count, run.groups
        for index in self._in_need_of_padding(data.lengths, joins):
            inserts[index] = _PADDING + inserts.get(index, b"")
        return b"".join([*_spliced(data, inserts), _END, self._regrouping(groups, ())])

    def _in_need_of_padding(self, lengths: NDArray[np.int64], joins: NDArray[np.bool_]) -> Iterator[int]:
        """The shapes before which libxml2 must get a chance to empty its buffer, or give up when that holds 10 MB.

        It empties it only where a 4 kB block of input ends between elements. Among short ones that soon happens.
        """
        if lengths.sum() <= len(_PADDING):
            return
        firsts = np.flatnonzero(~joins)
        lengths = np.add.reduceat(lengths, firsts)
        is_long = lengths > len(_PADDING)
        for index, length in zip(firsts[is_long].tolist(), lengths[is_long].tolist(), strict=True):
            self._unpadded_bytes += length
            if self._unpadded_bytes > limits.MAX_PATH_DATA_BYTES:
                self._unpadded_bytes = length
                yield index

    def _within_limit(self, table: ShapeTable, may_merge: bool) -> tuple[ShapeTable, NDArray[np.bool_]]:
        """A shape may have half the limit, and may join only those that begin in the same stretch of that length."""
        if (lengths := path_data(table.paths).lengths).max() > self._most_bytes:
            pairs = zip(table, lengths.tolist(), strict=True)
            table = ShapeTable.of([part for shape, length in pairs for part in self._parts(shape, length)])
            lengths = path_data(table.paths).lengths
        stretches = (np.cumsum(lengths) - lengths) // self._most_bytes
        return table, _joins(table) & (np.diff(stretches, prepend=-1) == 0) & may_merge

    def _parts(self, shape: Shape, length: int) -> list[Shape]:
        if length <= self._most_bytes or not isinstance(shape.geometry, Path):
            return [shape]
        from inkreel.actors.lib.drawing.splitting import halves  # its kernels are compiled on first use

        if (parts := halves(shape, self._scale)) == [shape]:
            return parts
        lengths = [len(path_data(ShapeTable.of([part]).paths).text) for part in parts]
        return [smaller for part, length in zip(parts, lengths, strict=True) for smaller in self._parts(part, length)]

    def _starts(self, table: ShapeTable, shapes: NDArray[np.int64]) -> dict[int, bytes]:
        """The starts of these shapes' elements."""
        runs = table.for_each_shape(range(len(table.runs)), int)[shapes]
        return {
            index: self._start(table.paint(index), table.runs[run].stroke, table.primitives.get(index)).encode()
            for index, run in zip(shapes.tolist(), runs.tolist(), strict=True)
        }

    def _start(self, paint: Paint, stroke: Stroke | None, primitive: Primitive | None) -> str:
        role = "stroke" if stroke else "fill"
        if isinstance(paint, int):
            style = text.color_attributes(role, role, paint)
        else:
            style = f'{role}="url(#{self._gradient_id(paint, text.turn_of(primitive))})"'
        if stroke:
            style += text.stroke_attributes(stroke)
        tag, geometry = text.primitive_element(primitive) if primitive else ("path", 'd=""')
        return f"<{tag} {style} {geometry[:-1]}"

    def _gradient_id(self, gradient: Gradient, turn: text.Turn | None) -> str:
        if (name := self._ids.get((gradient, turn))) is None:
            self._ids[gradient, turn] = name = self.new_id()
            self._undefined.append(text.gradient_element(gradient, name, turn))
        return name

    def _regrouping(self, before: tuple[Group, ...], after: tuple[Group, ...]) -> bytes:
        """The tags between a shape in some groups and a shape in others."""
        shared = 0
        while shared < min(len(before), len(after)) and before[shared] == after[shared]:
            shared += 1
        return ("</g>" * (len(before) - shared) + "".join(map(self._group_tag, after[shared:]))).encode()

    def _group_tag(self, group: Group) -> str:
        layer = text.layer_attributes(next(self._layer_numbers), group.name) if group.by_color else ""
        transform = text.transform_attribute(group.transform) if group.transform else ""
        return f'<g id="{self.label(group.name)}"{layer}{transform}>'


def _joins(table: ShapeTable) -> NDArray[np.bool_]:
    """Which shapes may go into the element of the one before."""
    paints = table.colors.astype(np.int64)
    numbers = {gradient: number for number, gradient in enumerate(dict.fromkeys(table.gradients.values()), 1)}
    paints[list(table.gradients)] = [numbers[gradient] << 32 for gradient in table.gradients.values()]
    runs = table.for_each_shape(range(len(table.runs)), int)
    is_loose = np.array([not run.groups for run in table.runs], bool)[runs] & (table.paths.lengths > 0)
    joins = np.zeros(len(table), bool)
    joins[1:] = is_loose[1:] & is_loose[:-1] & (paints[1:] == paints[:-1]) & (runs[1:] == runs[:-1])
    return joins


def _are_special(table: ShapeTable) -> NDArray[np.bool_]:
    """Which shapes are not paths with an opaque fill of six digits. Nearly all of a photograph's are."""
    is_stroked = table.for_each_shape([run.stroke is not None for run in table.runs], bool)
    is_special = is_stroked | (table.colors & 255 != 255) | text.is_short(table.colors) | (table.paths.lengths == 0)
    return np.asarray(is_special)


def _heads(colors: NDArray[np.uint32], is_special: NDArray[np.bool_], joins: NDArray[np.bool_]) -> Heads:
    """For each shape that doesn't join an element, the end of that, and the start of its own unless it is special."""
    heads = np.full(len(colors), _OPAQUE_HEAD)
    digits = np.frombuffer(hexlify(colors.astype(">u4").tobytes()), "S8")
    heads.getfield("S6", _OPAQUE_HEAD.index(b"123456"))[:] = digits
    lengths = np.where(is_special, len(_END), len(_OPAQUE_HEAD)) * ~joins
    return Heads(heads.view(np.uint8).reshape(len(colors), -1), lengths)


def _spliced(data: PathData, inserts: dict[int, bytes]) -> Iterator[bytes | memoryview]:
    """Puts each insert after the end of the element before its shape. The first shape has none before it."""
    whole, done = memoryview(data.text), len(_END)
    for index in sorted(inserts):
        place = int(data.starts[index]) + len(_END)
        yield whole[done:place]
        yield inserts[index]
        done = place
    yield whole[done:]


def _in_id_characters(number: int) -> str:
    higher, last = divmod(number, len(_ID_CHARACTERS))
    return (_in_id_characters(higher) if higher else "") + _ID_CHARACTERS[last]
