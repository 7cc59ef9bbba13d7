"""What a kernel or a helper is to Numba: a function with one version for each list of argument types."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from inkreel.actors.lib.jit.ahead.builders import compile_in_background
from inkreel.actors.lib.jit.ahead.listing import ask_for, group_of
from inkreel.actors.lib.jit.cache import awaited, claim_for, code_path, kernel_prefix
from inkreel.actors.lib.jit.digests import source_digest
from inkreel.actors.lib.jit.machine_code import MachineCode
from inkreel.eventlog.files import locked

Types = tuple[Any, ...]  # Numba's type for each argument


class Helper(CPUDispatcher):  # type: ignore[misc]
    """It has no machine code of its own. Each kernel that calls it gets a copy."""

    def __init__(self, function: Callable[..., Any], is_inlined: bool = False) -> None:
        super().__init__(function, targetoptions={"nopython": True})
        self.is_inlined = is_inlined

    def compile(self, types: Types) -> Callable[..., Any]:
        raise TypeError(f"Only a kernel can call the helper {self.__name__}.")


class Kernel(Helper):
    """Another kernel can call it as a helper."""

    def __init__(self, function: Callable[..., Any]) -> None:
        assert function.__closure__ is None, "the cache can't tell two closures of one function apart"
        super().__init__(function)
        digest = source_digest(function.__module__)  # now, in case an upgrade changes the files later
        self._prefix = kernel_prefix(function.__module__, function.__name__, digest)
        self._loaded: dict[Types, Callable[..., Any]] = {}

    @property
    def signatures(self) -> list[Types]:
        return list(self._loaded)

    def compile(self, types: Types) -> Callable[..., Any]:
        """Numba calls this when Python first passes arguments of these types."""
        if (code := MachineCode.read(self.path_for(types))) is None:
            with awaited():
                if group := group_of(self.py_func.__module__, self.__name__):
                    ask_for(group)
                    compile_in_background()
                code = self.build_once(types)
        with global_compiler_lock:
            if types not in self._loaded:
                self._loaded[types] = code.load(self.py_func)
                self._insert([kind._code for kind in types], self._loaded[types], False)
        return self._loaded[types]

    def path_for(self, types: Types) -> Path:
        """Machines with different processors may share a home folder."""
        return code_path(self._prefix, (types, self.targetctx.codegen().magic_tuple()))

    def build_once(self, types: Types) -> MachineCode:
        """One process at a time compiles a version. The others wait, and then find it on disk."""
        path = self.path_for(types)
        with locked(claim_for(path)):
            return MachineCode.read(path) or self.build(types)

    def build(self, types: Types) -> MachineCode:
        """Compiles one version, and keeps it on disk."""
        path = self.path_for(types)
        with global_compiler_lock, _collector_paused():
            from inkreel.actors.lib.jit.compiler.linking import compile_kernel

            code = compile_kernel(self, types, symbol=path.name)
        code.write(path)
        return code


@contextmanager
def _collector_paused() -> Iterator[None]:
    """It would walk the compiler's many objects again and again, for a quarter of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
