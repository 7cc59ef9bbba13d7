"""Operations for kernels that Numba's Python can't express. LLVM has each of them for every processor."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from inkreel.actors.lib.jit.compiled import inlined

TALLY_SLOTS = 8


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


@intrinsic  # type: ignore[untyped-decorator]
def tally(_: Any, table: Any, row: Any, key: Any, amount: Any) -> Any:
    """In a kernel, `tally(table, row, key, amount)` adds to a key's count, and says whether the row had room for it.

    A row of the uint32 table holds TALLY_SLOTS keys, in order of arrival and then zeros, and as many counts.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        words, bits = ir.VectorType(cgutils.int32_t, TALLY_SLOTS), ir.IntType(TALLY_SLOTS)
        data = builder.bitcast(
            context.make_array(signature.args[0])(context, builder, arguments[0]).data, words.as_pointer()
        )
        start, zeros = builder.add(arguments[1], arguments[1]), words(None)
        keys_at = builder.gep(data, [start])
        counts_at = builder.gep(keys_at, [cgutils.int32_t(1)])
        keys, counts = builder.load(keys_at, align=4), builder.load(counts_at, align=4)
        wanted, added = (
            builder.shuffle_vector(builder.insert_element(zeros, word, cgutils.int32_t(0)), zeros, zeros)
            for word in arguments[2:]
        )
        usable = builder.or_(builder.icmp_unsigned("==", keys, wanted), builder.icmp_unsigned("==", keys, zeros))
        slots = builder.bitcast(usable, bits)
        first = builder.bitcast(builder.and_(slots, builder.neg(slots)), usable.type)
        builder.store(builder.select(first, wanted, keys), keys_at, align=4)
        builder.store(builder.add(counts, builder.select(first, added, zeros)), counts_at, align=4)
        return builder.icmp_unsigned("!=", slots, bits(0))

    return numba.boolean(table, numba.int64, numba.uint32, numba.uint32), build
