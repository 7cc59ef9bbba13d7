"""Sets of up to 64 things for kernels, as the bits of an unsigned integer."""

from collections.abc import Callable
from typing import Any, cast

import numba
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic

from inkreel.actors.lib.jit.compiled import Array, inlined, u64
from inkreel.actors.lib.jit.instructions import vector_at

WORD_BITS = 64


def _flagged(_: Any, flags: Any, first: Any, flag: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        vector = ir.VectorType(cgutils.int8_t, WORD_BITS)
        place = vector_at(context, builder, flags, arguments[0], [arguments[1]], vector)
        wanted = builder.and_(builder.load(place, align=1, typ=vector), vector([flag.literal_value] * WORD_BITS))
        return builder.bitcast(builder.icmp_unsigned("!=", wanted, vector(None)), ir.IntType(WORD_BITS))

    is_bytes = flags.ndim == 1 and flags.layout == "C" and flags.dtype == types.uint8
    is_constant = isinstance(flag, types.IntegerLiteral)
    return (numba.uint64(flags, numba.int64, flag), build) if is_bytes and is_constant else None


def _size_of(_: Any, bits: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _lowest_of(_: Any, bits: Any) -> Any:
    return numba.int64(numba.uint64), lambda _, builder, __, arguments: builder.cttz(arguments[0], cgutils.false_bit)


# Which of the WORD_BITS bytes from the given one on have a flag, which is a constant.
flagged = cast(Callable[[Array, int, int], int], intrinsic(prefer_literal=True)(_flagged))
size_of = cast(Callable[[int], int], intrinsic(_size_of))
lowest_of = cast(Callable[[int], int], intrinsic(_lowest_of))


@inlined
def without_lowest(bits: int) -> int:
    return bits & bits - u64(1)


@inlined
def up_to_lowest(bits: int) -> int:
    """The lowest member, and all that is below it."""
    return bits ^ bits - u64(1)
