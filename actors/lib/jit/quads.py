"""Arithmetic for kernels on quads: tuples of four floats, such as tones. Each step is one vector instruction.

Numba would handle the four numbers one by one. As there, a result has double precision if any argument has, or is an
integer. A loop that uses quads can't be vectorised as a whole.
"""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.jit.instructions import vector_at

Quad = tuple[float, float, float, float]

_LANES = 4
_LANE = cgutils.int32_t


def _precision(*kinds: Any) -> Any:
    """The type in which to compute with these numbers and quads."""
    numbers = [number for kind in kinds for number in (kind if isinstance(kind, types.BaseTuple) else [kind])]
    return types.float32 if all(number == types.float32 for number in numbers) else types.float64


def _vector(context: Any, builder: Any, kind: Any, value: Any, precision: Any) -> Any:
    """The vector of a quad, or of one number four times. LLVM cancels this against the `_quad` of the step before."""
    if isinstance(kind, types.BaseTuple):
        numbers = list(zip(cgutils.unpack_tuple(builder, value, _LANES), kind, strict=True))
    else:
        numbers = [(value, kind)] * _LANES
    own = _precision(kind)
    vector = ir.VectorType(context.get_value_type(own), _LANES)(None)
    for lane, (number, number_kind) in enumerate(numbers):
        vector = builder.insert_element(vector, context.cast(builder, number, number_kind, own), _LANE(lane))
    convert = builder.fpext if precision == types.float64 else builder.fptrunc
    return vector if own == precision else convert(vector, ir.VectorType(context.get_value_type(precision), _LANES))


def _quad(builder: Any, vector: Any) -> Any:
    return cgutils.pack_array(builder, [builder.extract_element(vector, _LANE(lane)) for lane in range(_LANES)])


def _on_vectors(kinds: tuple[Any, ...], compute: Callable[..., Any], gives_number: bool = False) -> Any:
    """The signature and the code of an intrinsic that is `compute(builder, *vectors)`."""
    precision = _precision(*kinds)

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vectors = [_vector(context, builder, *each, precision) for each in zip(signature.args, arguments, strict=True)]
        result = compute(builder, *vectors)
        return result if gives_number else _quad(builder, result)

    return (precision if gives_number else types.UniTuple(precision, _LANES))(*kinds), build


def _place(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Points to the first four columns of a table's row. A negative row does not count from the end."""
    table, row = signature.args[:2]
    indices = [context.cast(builder, arguments[1], row, types.intp), cgutils.intp_t(0)]
    vector = ir.VectorType(context.get_value_type(table.dtype), _LANES)
    return vector_at(context, builder, table, arguments[0], indices, vector), vector


def _is_table(kind: Any) -> bool:
    return kind.ndim == 2 and kind.layout == "C" and isinstance(kind.dtype, types.Float)


def _load(_: Any, table: Any, row: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        place, vector = _place(context, builder, signature, arguments)
        return _quad(builder, builder.load(place, align=4, typ=vector))

    return (types.UniTuple(table.dtype, _LANES)(table, row), build) if _is_table(table) else None


def _store(_: Any, table: Any, row: Any, quad: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        place, _ = _place(context, builder, signature, arguments)
        builder.store(_vector(context, builder, signature.args[2], arguments[2], table.dtype), place, align=4)

    return (numba.void(table, row, quad), build) if _is_table(table) else None


def _bytes_of(_: Any, word: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        packed = context.cast(builder, arguments[0], signature.args[0], types.uint32)
        parts = builder.bitcast(packed, ir.VectorType(cgutils.int8_t, _LANES))
        return _quad(builder, builder.uitofp(parts, ir.VectorType(ir.FloatType(), _LANES)))

    return types.UniTuple(types.float32, _LANES)(word), build


def _minus(_: Any, a: Any, b: Any) -> Any:
    return _on_vectors((a, b), lambda builder, a, b: builder.fsub(a, b))


def _plus_scaled(_: Any, a: Any, b: Any, factor: Any) -> Any:
    return _on_vectors((a, b, factor), lambda builder, a, b, factor: builder.fadd(a, builder.fmul(b, factor)))


def _sum_of_products(builder: Any, a: Any, b: Any) -> Any:
    sums = builder.fmul(a, b)
    for partners in ([1, 0, 3, 2], [2, 3, 0, 1]):
        sums = builder.fadd(sums, builder.shuffle_vector(sums, sums, ir.VectorType(_LANE, _LANES)(partners)))
    return builder.extract_element(sums, _LANE(0))


def _dot(_: Any, a: Any, b: Any) -> Any:
    return _on_vectors((a, b), _sum_of_products, gives_number=True)


def _squared_distance(_: Any, a: Any, b: Any) -> Any:
    def compute(builder: Any, a: Any, b: Any) -> Any:
        difference = builder.fsub(a, b)
        return _sum_of_products(builder, difference, difference)

    return _on_vectors((a, b), compute, gives_number=True)


# These two read and write the first four columns of a row of a contiguous table of floats.
quad_at = cast(Callable[[Array, int], Quad], intrinsic(_load))
put_quad = cast(Callable[[Array, int, Quad], None], intrinsic(_store))
bytes_of = cast(Callable[[int], Quad], intrinsic(_bytes_of))  # those of a 32-bit word, from the lowest up
minus = cast(Callable[[Quad, Quad], Quad], intrinsic(_minus))
plus_scaled = cast(Callable[[Quad, Quad, float], Quad], intrinsic(_plus_scaled))  # the first, plus a multiple
dot = cast(Callable[[Quad, Quad], float], intrinsic(_dot))
squared_distance = cast(Callable[[Quad, Quad], float], intrinsic(_squared_distance))
