"""Operations for kernels that Numba's Python can't express. LLVM has each of them for every processor."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from inkreel.actors.lib.jit.compiled import inlined


def vector_at(context: Any, builder: Any, array_type: Any, array: Any, indices: list[Any], vector: Any) -> Any:
    """For an intrinsic: points to a vector within an array's row. Any check of bounds is made on its last lane."""
    *rows, column = indices
    ends = [*rows, builder.add(column, column.type(vector.count - 1))]
    members = context.make_array(array_type)(context, builder, array)
    last = cgutils.get_item_pointer(context, builder, array_type, members, ends, boundscheck=context.enable_boundscheck)
    return builder.bitcast(builder.gep(last, [column.type(1 - vector.count)]), vector.as_pointer())


@inlined
def clamp(value: float, low: float, high: float) -> float:
    """Two instructions. The built-in min and max take several more, to pass on NaN."""
    value = value if value > low else low
    return value if value < high else high


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts to bring an element into the cache. It may lie past the end."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address, word = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t), cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
        fetch = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(fetch, [address, word(0), word(2), word(1)])  # to read, into the second level, as data

    return numba.void(array, numba.int64), build


@intrinsic  # type: ignore[untyped-decorator]
def chosen(_: Any, condition: Any, first: Any, second: Any) -> Any:
    """In a kernel, `chosen(condition, first, second)` is one of two integers, and is never turned into a branch."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        choice = builder.select(*arguments)
        choice.set_metadata("unpredictable", builder.module.add_metadata([]))
        return choice

    return numba.int64(numba.boolean, numba.int64, numba.int64), build
