"""The decorators that make kernels and their helpers, and the types and casts that go with them.

Kernels allocate nothing: their callers hand them NumPy arrays. That spares them reference counting,
and halves the time to compile them.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from inkreel.actors.lib.jit.dispatchers import Helper, Kernel

Array = NDArray[Any]
Check = Callable[[], None]  # called between steps; raises to cancel
Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for use in kernels. Single precision doubles the width of vector code; an unsigned index needs no test for
# counting from the end.
f32, f64 = cast(Callable[[Any], float], np.float32), cast(Callable[[Any], float], np.float64)
i32, i64, u32, u64 = (cast(Callable[[Any], int], kind) for kind in (np.int32, np.int64, np.uint32, np.uint64))


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. Its machine code is kept on disk."""
    return cast(Function, Kernel(function))


def helper(function: Function) -> Function:
    """A compiled function that only kernels call."""
    return cast(Function, Helper(function))


def inlined(function: Function) -> Function:
    """A small helper on a hot path."""
    return cast(Function, Helper(function, is_inlined=True))
