"""Kernels' arithmetic on LANES numbers at once, for loops that LLVM can't vectorise by itself.

Lanes hold 32-bit floats, 32-bit integers, or the truth values of a mask. They take Python's operators, and a plain
number beside them stands in every lane. So a helper that only computes, such as `cross`, takes lanes as it is. LLVM
splits the vectors to fit the processor, and every processor gets the same results.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from inkreel.actors.lib.jit import lane_types
from inkreel.actors.lib.jit.compiled import Array, inlined
from inkreel.actors.lib.jit.instructions import vector_at
from inkreel.actors.lib.jit.lane_types import FLOATS, INTEGERS, MASK, as_lanes, common_type

LANES = lane_types.LANES

Lanes = Any
Quads = tuple[Lanes, Lanes, Lanes, Lanes]  # the four numbers of a quad in each lane

_INDEX = cgutils.int32_t
_LANES_OF = {types.float32: FLOATS, types.int32: INTEGERS, types.uint32: INTEGERS}


def _picked(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    """Lanes by their numbers, which count on from the first vector into the second."""
    return builder.shuffle_vector(first, second, ir.VectorType(_INDEX, len(lanes))(list(lanes)))


def _joined(builder: Any, vectors: list[Any]) -> Any:
    while len(vectors) > 1:
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [_picked(builder, a, b, range(2 * a.type.count)) for a, b in pairs]
    return vectors[0]


def _indices(builder: Any, lanes: Any) -> list[Any]:
    return [builder.zext(builder.extract_element(lanes, _INDEX(lane)), cgutils.intp_t) for lane in range(LANES)]


def _is_plain(array: Any, axes: int) -> bool:
    return array.ndim == axes and array.layout == "C" and array.dtype in _LANES_OF


def _numbered(_: Any) -> Any:
    return INTEGERS(), lambda *_: ir.VectorType(_INDEX, LANES)(list(range(LANES)))


def _everywhere(_: Any, number: Any) -> Any:
    kind = FLOATS if isinstance(number, types.Float) else MASK if isinstance(number, types.Boolean) else INTEGERS
    return kind(number), lambda context, builder, _, arguments: as_lanes(context, builder, number, arguments[0], kind)


def _where(_: Any, mask: Any, first: Any, second: Any) -> Any:
    kind = common_type(first, second)

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        options = zip((first, second), arguments[1:], strict=True)
        return builder.select(arguments[0], *(as_lanes(context, builder, *option, kind) for option in options))  # type: ignore[arg-type]

    return (kind(MASK, first, second), build) if kind else None


def _floats(_: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.sitofp(arguments[0], context.get_value_type(FLOATS))

    return FLOATS(INTEGERS), build


def _integers(_: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.fptosi(arguments[0], context.get_value_type(INTEGERS))

    return INTEGERS(FLOATS), build


def _bits_of(_: Any, mask: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.zext(builder.bitcast(arguments[0], ir.IntType(LANES)), ir.IntType(64))

    return types.uint64(MASK), build


def _root(_: Any, lanes: Any) -> Any:
    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.sqrt.v{LANES}f32"), arguments)

    return FLOATS(FLOATS), build


def _folded(combine: Callable[[Any, Any, Any], Any]) -> Any:
    """An intrinsic that combines the two halves of its floats, until one number is left."""

    def build(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        vector = arguments[0]
        while half := vector.type.count // 2:
            vector = combine(builder, *(_picked(builder, vector, vector, range(at, at + half)) for at in (0, half)))
        return builder.extract_element(vector, _INDEX(0))

    return types.float32(FLOATS), build


def _total(_: Any, lanes: Any) -> Any:
    return _folded(ir.IRBuilder.fadd)


def _highest(_: Any, lanes: Any) -> Any:
    return _folded(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _lanes_at(_: Any, array: Any, first: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = context.get_value_type(signature.return_type)
        return builder.load(
            vector_at(context, builder, array, arguments[0], arguments[1:], vector), align=4, typ=vector
        )

    return (_LANES_OF[array.dtype](array, types.intp), build) if _is_plain(array, 1) else None


def _put_lanes(_: Any, array: Any, first: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        items = ir.VectorType(context.get_value_type(array.dtype), LANES)
        narrowed = builder.trunc(arguments[2], items) if is_bytes else arguments[2]
        builder.store(narrowed, vector_at(context, builder, array, arguments[0], arguments[1:2], items), align=1)

    is_bytes = array.dtype == types.uint8 and lanes == INTEGERS
    fits = array.ndim == 1 and array.layout == "C" and (is_bytes or array.dtype == lanes.dtype)
    return (numba.void(array, types.intp, lanes), build) if fits else None


def _gathered(_: Any, array: Any, indices: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        one = ir.VectorType(context.get_value_type(signature.return_type.dtype), 1)
        places = [vector_at(context, builder, array, arguments[0], [i], one) for i in _indices(builder, arguments[1])]
        return _joined(builder, [builder.load(place, align=4, typ=one) for place in places])

    return (_LANES_OF[array.dtype](array, INTEGERS), build) if _is_plain(array, 1) else None


def _put_at_all(_: Any, array: Any, indices: Any, value: Any) -> Any:
    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        item = context.get_value_as_data(builder, array.dtype, arguments[2])
        for index in _indices(builder, arguments[1]):
            place = vector_at(context, builder, array, arguments[0], [index], ir.VectorType(item.type, 1))
            builder.store(item, builder.bitcast(place, item.type.as_pointer()))

    return (numba.void(array, INTEGERS, array.dtype), build) if array.ndim == 1 else None


def _quad_places(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    """Points to each lane's row of a table. One number in place of the lanes is the first of adjacent rows."""
    table, zero = signature.args[0], cgutils.intp_t(0)
    quad = ir.VectorType(context.get_value_type(table.dtype), 4)
    if signature.args[1] == INTEGERS:
        rows = _indices(builder, arguments[1])
    else:
        rows = [builder.add(arguments[1], cgutils.intp_t(lane)) for lane in range(LANES)]
    return [vector_at(context, builder, table, arguments[0], [row, zero], quad) for row in rows]


def _quads_at(_: Any, table: Any, rows: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        quads = [builder.load(place, align=4) for place in _quad_places(context, builder, signature, arguments)]
        columns = _transposed(builder, [_joined(builder, quads[row::4]) for row in range(4)])
        return context.make_tuple(builder, signature.return_type, columns)

    rows = rows if rows == INTEGERS else types.intp
    return (types.UniTuple(_LANES_OF[table.dtype], 4)(table, rows), build) if _is_plain(table, 2) else None


def _put_quads(_: Any, table: Any, rows: Any, quads: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vectors = _transposed(builder, cgutils.unpack_tuple(builder, arguments[2]))
        for lane, place in enumerate(_quad_places(context, builder, signature, arguments)):
            vector, first = vectors[lane % 4], lane // 4 * 4
            builder.store(_picked(builder, vector, vector, range(first, first + 4)), place, align=4)

    rows = rows if rows == INTEGERS else types.intp
    return (numba.void(table, rows, types.UniTuple(_LANES_OF[table.dtype], 4)), build) if _is_plain(table, 2) else None


def _transposed(builder: Any, vectors: list[Any]) -> list[Any]:
    """Transposes each square of four lanes of four vectors, in the steps that every processor has."""

    def mixed(first: Any, second: Any, pattern: tuple[int, ...]) -> Any:
        return _picked(builder, first, second, [at + lane for at in range(0, LANES, 4) for lane in pattern])

    a, b, c, d = vectors
    singles = [(lane, LANES + lane, lane + 1, LANES + lane + 1) for lane in (0, 2)]
    pairs = [(lane, lane + 1, LANES + lane, LANES + lane + 1) for lane in (0, 2)]
    return [mixed(mixed(a, b, single), mixed(c, d, single), pair) for single in singles for pair in pairs]


numbered = cast(Callable[[], Lanes], intrinsic(_numbered))  # the integers from 0 up
everywhere = cast(Callable[[float], Lanes], intrinsic(_everywhere))
where = cast(Callable[[Lanes, Lanes, Lanes], Lanes], intrinsic(_where))  # as in NumPy
floats = cast(Callable[[Lanes], Lanes], intrinsic(_floats))
integers = cast(Callable[[Lanes], Lanes], intrinsic(_integers))  # rounded towards zero
bits_of = cast(Callable[[Lanes], int], intrinsic(_bits_of))  # a mask as a set; see `bits`
root = cast(Callable[[Lanes], Lanes], intrinsic(_root))
total = cast(Callable[[Lanes], float], intrinsic(_total))
highest = cast(Callable[[Lanes], float], intrinsic(_highest))
# These take contiguous arrays, in which no index counts from the end.
lanes_at = cast(Callable[[Array, int], Lanes], intrinsic(_lanes_at))  # the items from this one on
put_lanes = cast(Callable[[Array, int, Lanes], None], intrinsic(_put_lanes))  # integers may also go into bytes
gathered = cast(Callable[[Array, Lanes], Lanes], intrinsic(_gathered))  # the item at each lane's index
put_at_all = cast(Callable[[Array, Lanes, float], None], intrinsic(_put_at_all))  # one value, at each lane's index
# The first four columns of each lane's row, or of adjacent rows from the given one on.
quads_at = cast(Callable[[Array, Lanes], Quads], intrinsic(_quads_at))
put_quads = cast(Callable[[Array, Lanes, Quads], None], intrinsic(_put_quads))


@inlined
def lesser(a: Lanes, b: Lanes) -> Lanes:
    return where(a < b, a, b)


@inlined
def greater(a: Lanes, b: Lanes) -> Lanes:
    return where(a > b, a, b)


@inlined
def clamped(lanes: Lanes, low: Lanes, high: Lanes) -> Lanes:
    return lesser(greater(lanes, low), high)
