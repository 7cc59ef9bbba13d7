"""Our compiler against Numba's own, on the operations that it shortens and the control flow that it lowers itself."""

import itertools
import math
import uuid
from typing import NamedTuple

import numba
import numpy as np
import pytest
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaError
from numba.extending import intrinsic

from inkreel.actors.lib.jit.compiler import inference
from inkreel.actors.lib.jit.compiler.linking import compile_kernel
from inkreel.actors.lib.jit.compiler.reading import read
from inkreel.actors.lib.jit.dispatchers import Helper

REALS = (-0.0, 0.0, -2.5, 3.75, math.inf, math.nan)
INTEGERS = (-3, 0, 1, 5)
CELL = np.dtype([("weight", np.float32), ("count", np.uint8), ("tone", np.int16, (2,))])


class Span(NamedTuple):
    first: int
    scale: float


def compiled(function, arguments):
    """It bypasses the cache, so that every run tests the compiler."""
    with global_compiler_lock:
        code = compile_kernel(Helper(function), tuple(map(numba.typeof, arguments)), symbol=uuid.uuid4().hex)
        return code.load(function)


def extremes(a, b, whole):
    single = np.float32(a)
    return min(a, b), max(a, b), min(a, whole), max(whole, 2, -1), max(single, np.float32(b)), min(single, b, 1)


def conversions(real, whole):
    small = np.uint8(whole)
    return int(real), int(small) - 7, int(real > 0), min(small, whole), max(np.uint64(small), whole), real**2, whole**3


def arithmetic(real, whole):
    return real / whole, 7 // whole, -7 % whole, real // 2, real**0, np.float32(real) ** 2, round(real), abs(whole) << 2


def ranges(start, stop, step):
    total, last = 0, -99
    for last in range(start, stop):
        total = 3 * total + last
    for index in range(stop):
        total += index
    for index in range(start, stop, step):
        total = 2 * total - index
    for unsigned in range(np.uint32(abs(start)), np.uint32(abs(stop))):
        total += unsigned
    return total, last


def swaps(count, limit):
    """Each variable takes another's old value, and `mean` changes its type on the way round."""
    a, b, c, mean = 1, 2, 3, 0
    for turn in range(count):
        a, b, c = b, c, a + b
        if turn == limit:
            break
        if a % 2:
            continue
        while c > 4 and (b > 2 or a > 2):
            b, c = c - 1, b - 1
        mean = (mean + c) / 2
    else:
        a = -a
    return a, b, c, mean


def items(block, row, column):
    block[row, column, -1] += block[-1, np.uint32(1), 0] * 1.5
    plane = block[row]
    plane[column, 0] = len(plane) + plane[column][1]
    plane[1:, 1] = 9
    plane[0][:] = 7
    return block[row, column, 2], block.shape[1], plane[:, 0][column], plane[2][1:4][0]


def records(cells, span, index):
    cell = cells[index]
    cell.weight += span.scale
    cell.count += 200
    cell.tone[-1] = span[0]
    first, scale = span
    return cell.weight * scale + first, cells[index].count


BLOCK = np.arange(60, dtype=np.int16).reshape(3, 4, 5)
CASES = [
    (extremes, (REALS, REALS, INTEGERS)),
    (conversions, (REALS[:4], INTEGERS)),
    (arithmetic, (REALS[:4], INTEGERS)),
    (ranges, (INTEGERS, INTEGERS, (-2, 1, 3))),
    (swaps, (range(8), (2, 9))),
    (items, ([BLOCK], (-2, 0, 2), (-1, 0, 3))),
    (items, ([np.asfortranarray(BLOCK)], (-2, 2), (-1, 3))),
    (records, ([np.ones(3, CELL)], [Span(4, 0.1)], (-1, 0))),
]


def outcome(function, arguments):
    """As text, so that types, the sign of a zero and NaN all count."""
    copies = [each.copy("K") if isinstance(each, np.ndarray) else each for each in arguments]
    return repr(function(*copies)), [each.tobytes() for each in copies if isinstance(each, np.ndarray)]


@pytest.mark.parametrize(("function", "choices"), CASES, ids=[function.__name__ for function, _ in CASES])
def test_a_kernel_gives_what_numbas_own_compiler_gives(function, choices):
    calls = list(itertools.product(*choices))
    ours, numbas = compiled(function, calls[0]), numba.njit(function, error_model="numpy")
    for arguments in calls:
        assert outcome(ours, arguments) == outcome(numbas, arguments), arguments


def allocates(count):
    return np.zeros(count)[0]


def raises(count):
    if count:
        raise ValueError("too many")
    return count


def closes_over(count):
    def twice():
        return 2 * count

    return twice()


def mistypes(count):
    return count.shape


@pytest.mark.parametrize("function", [allocates, raises, closes_over, mistypes])
def test_what_a_kernel_cannot_do_is_refused(function):
    with pytest.raises(NumbaError):
        compiled(function, (1,))


def test_an_operation_that_is_defined_after_the_first_compile_is_known():
    compiled(swaps, (1, 2))

    @intrinsic
    def negated(_, number):
        return numba.int64(numba.int64), lambda context, builder, signature, arguments: builder.neg(*arguments)

    assert compiled(lambda number: negated(number), (1,))(5) == -5


def test_a_mistake_deep_among_helpers_has_each_of_them_read_once(monkeypatch):
    def caller_of(helper):
        return lambda count: helper(count)

    function, functions_read = mistypes, []
    for _ in range(5):
        function = caller_of(Helper(function))
    monkeypatch.setattr(inference, "read", lambda function: functions_read.append(function) or read(function))
    with pytest.raises(NumbaError, match="shape"):
        compiled(function, (1,))
    assert len(functions_read) == 6
