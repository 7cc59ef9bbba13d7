"""How kernels are compiled and cached.

Kernels allocate nothing: their callers hand them NumPy arrays. That spares them reference counting,
and halves the time to compile them.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching
from numpy.typing import NDArray

from inkreel.actors.lib.jit.cache import COMPILING, cache_folder, writable_folder
from inkreel.actors.lib.jit.digests import source_digest
from inkreel.eventlog.files import locked

Array = NDArray[Any]
Check = Callable[[], None]  # called between steps; raises to cancel
Function = TypeVar("Function", bound=Callable[..., Any])

# Casts for use in kernels. Single precision doubles the width of vector code; an unsigned index needs no test for
# counting from the end.
f32, f64 = cast(Callable[[Any], float], np.float32), cast(Callable[[Any], float], np.float64)
i32, i64, u32, u64 = (cast(Callable[[Any], int], kind) for kind in (np.int32, np.int64, np.uint32, np.uint64))

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class _Locator(caching._CacheLocator):  # type: ignore[misc]
    """Names cache files by the content of their sources. Numba's own goes by one file's path and time."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        self._py_file = file
        self._digest = source_digest(function.__module__)

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Locator":
        return cls(function, file)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return self._digest

    def get_disambiguator(self) -> str:
        return self._digest


class _CacheFiles(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (_Locator,)


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _CacheFiles

    def _index_key(self, signature: object, codegen: Any) -> object:
        # Numba's key also hashes the bytecode, which adding a docstring changes. The file's name covers the code.
        return signature, codegen.magic_tuple()

    def load_overload(self, signature: object, context: object) -> object:
        # Skips Numba's refresh of the context, which imports its whole library and SciPy. Only compiling needs that.
        try:
            return self._load_overload(signature, context)
        except (EOFError, ValueError, caching.pickle.UnpicklingError):
            self.flush()  # cut short by a power cut or a full disk
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        # Two processes that add to one index at once can file one signature's code under the other's name.
        with locked(cache_folder()):
            super().save_overload(signature, compiled)


@contextmanager
def compiling() -> Iterator[None]:
    """Shows in `is_compiling`, so that a waiting command can say why it waits."""
    _announce()
    with locked(writable_folder("compiling"), shared=True):
        yield


@cache
def _announce() -> None:
    logging.getLogger("inkreel").warning(COMPILING)


def kernel(function: Function) -> Function:
    """A compiled function that Python calls. Its machine code is kept on disk."""
    assert function.__closure__ is None, "the cache can't tell two closures of one function apart"
    dispatcher = numba.njit(**_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    dispatcher._compiler.compile = compiling()(dispatcher._compiler.compile)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """A compiled function that only kernels call."""
    return _internal(function, forceinline=False)


def inlined(function: Function) -> Function:
    """A small helper on a hot path."""
    return _internal(function, forceinline=True)


def _internal(function: Function, forceinline: bool) -> Function:
    dispatcher = numba.njit(no_cpython_wrapper=True, forceinline=forceinline, **_OPTIONS)(function)
    resolve = dispatcher.get_call_template
    # Numba would otherwise compile a helper again for each constant that is passed to it.
    dispatcher.get_call_template = lambda args, keywords: resolve(tuple(map(numba.types.unliteral, args)), keywords)
    return cast(Function, dispatcher)
