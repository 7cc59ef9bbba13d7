"""Joins a kernel, its helpers and its entry from Python in one module, and makes machine code of that.

Numba would optimise each helper and make machine code for it, and then do both again in each function that calls it.
"""

import pickle
from collections.abc import Iterator
from typing import Any

import llvmlite.binding as llvm
from numba.core import compiler, targetconfig
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from inkreel.actors.lib.jit.compiler.lowering import Library, lowered
from inkreel.actors.lib.jit.dispatchers import Kernel, Types
from inkreel.actors.lib.jit.machine_code import MachineCode

_OPTIONS = {"nopython": True, "error_model": "numpy", "_nrt": False}


def compile_kernel(kernel: Kernel, types: Types, symbol: str) -> MachineCode:
    """The caller holds Numba's compiler lock. `symbol` must be unique among all that a process may load."""
    cpu_target.target_context.refresh()  # registers Numba's operations, and any of ours imported since the last time
    flags = compiler.Flags()
    cpu_target.options.parse_as_flags(flags, _OPTIONS)
    with targetconfig.ConfigStack().enter(flags):
        function, entry = lowered(kernel, types), Library()
        with function.context.push_code_library(entry):
            function.context.create_cpython_wrapper(entry, function.fndesc, function.env, function.call_helper, True)
    entry.add_linking_library(function.library)
    module = _linked(entry)
    entry_symbol, environment_symbol = f"{symbol}.entry", f"{symbol}.environment"
    _export(
        module, {function.fndesc.llvm_cpython_wrapper_name: entry_symbol, function.env.env_name: environment_symbol}
    )
    name = f"{kernel.py_func.__module__}.{kernel.__name__}"
    return MachineCode(
        name, pickle.dumps(types), _object_file(module), entry_symbol, environment_symbol, function.env.consts
    )


def _linked(entry: Library) -> Any:
    module = entry.module
    for library in _called_by(entry, {rtsys.library}):  # Numba always asks for its reference counting
        module.link_in(library.module if isinstance(library, Library) else library._get_module_for_linking(), True)
    module.verify()
    return module


def _called_by(library: Library, seen: set[Any]) -> Iterator[Any]:
    for called in library.called:
        if called not in seen:
            seen.add(called)
            yield called
            if isinstance(called, Library):
                yield from _called_by(called, seen)


def _export(module: Any, symbols: dict[str, str]) -> None:
    """Renames these and hides all else, so that LLVM may drop or reshape it."""
    for value in (*module.functions, *module.global_variables):
        if (name := value.name) in symbols:
            value.name, value.linkage = symbols[name], "external"
        elif not value.is_declaration:
            assert not name.startswith("numba.dynamic.globals"), "an address in this process can't be kept on disk"
            value.linkage = "internal"


def _object_file(module: llvm.ModuleRef) -> bytes:
    generator = cpu_target.target_context.codegen()
    passes = generator._pass_builder()
    passes.getModulePassManager().run(module, passes)
    return bytes(generator._tm.emit_object(module))
