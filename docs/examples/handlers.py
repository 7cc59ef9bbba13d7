"""A task kind of your own.

ops start --detach --handlers docs/examples/handlers.py
ops submit count-primes '{"below": 2000000}'
"""

from math import isqrt

import msgspec

from inkreel.ops import InkreelError, Work, handler


class Bound(msgspec.Struct):
    below: int


@handler("count-primes", idempotent=True)
def count_primes(work: Work, bound: Bound) -> int:
    if not 2 <= bound.below <= 10**9:
        raise InkreelError("out_of_range", "The bound must be from 2 to a billion.")
    is_prime = bytearray([0, 0]) + bytearray([1]) * (bound.below - 2)
    last = isqrt(bound.below)
    for factor in range(2, last + 1):
        work.progress(factor, last)  # raises here if the task was canceled
        if is_prime[factor]:
            is_prime[factor * factor :: factor] = bytes(len(range(factor * factor, bound.below, factor)))
    return is_prime.count(1)
