"""A counter with a few keys, which a kernel updates with vector instructions and no branch."""

from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

TALLY_SLOTS = 8


@intrinsic  # type: ignore[untyped-decorator]
def tally(_: Any, table: Any, row: Any, key: Any, amount: Any) -> Any:
    """In a kernel, `tally(table, row, key, amount)` adds to a key's count, and says whether the row had room for it.

    A row of the uint32 table holds TALLY_SLOTS keys, in order of arrival and then zeros, and as many counts.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = cgutils.int32_t
        words = ir.VectorType(word, TALLY_SLOTS)
        zeros = words(None)

        def in_every_slot(value: Any) -> Any:
            return builder.shuffle_vector(builder.insert_element(zeros, value, word(0)), zeros, zeros)

        table, row, key, amount = arguments
        data = builder.bitcast(context.make_array(signature.args[0])(context, builder, table).data, words.as_pointer())
        keys_at = builder.gep(data, [builder.add(row, row)])
        counts_at = builder.gep(keys_at, [word(1)])
        keys, counts, wanted = builder.load(keys_at, align=4), builder.load(counts_at, align=4), in_every_slot(key)
        is_usable = builder.or_(builder.icmp_unsigned("==", keys, wanted), builder.icmp_unsigned("==", keys, zeros))
        usable_bits = builder.zext(builder.bitcast(is_usable, ir.IntType(TALLY_SLOTS)), word)
        lowest_bit = builder.and_(usable_bits, builder.neg(usable_bits))
        # Casting the bit straight back to a mask would do, but LLVM then builds that mask one slot at a time.
        is_chosen = builder.icmp_unsigned("==", in_every_slot(lowest_bit), words([1 << i for i in range(TALLY_SLOTS)]))
        builder.store(builder.select(is_chosen, wanted, keys), keys_at, align=4)
        builder.store(builder.add(counts, builder.select(is_chosen, in_every_slot(amount), zeros)), counts_at, align=4)
        return builder.icmp_unsigned("!=", usable_bits, word(0))

    return numba.boolean(table, numba.int64, numba.uint32, numba.uint32), build
