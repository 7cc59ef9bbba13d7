"""One compiled version of a kernel, as it is kept on disk and loaded into a process."""

import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from llvmlite.binding import ObjectFileRef
from numba import _dynfunc
from numba.core.environment import Environment
from numba.core.registry import cpu_target

from inkreel.actors.lib.jit.cache import write_to_cache


class MachineCode(NamedTuple):
    kernel: str  # its module and name
    pickled_types: bytes  # of its arguments, for `make kernel-list`
    object_file: bytes
    entry_symbol: str  # the function that Python calls
    environment_symbol: str  # the pointer through which it finds its `constants`
    constants: list[object]  # the Python objects that it needs, such as a record's dtype

    @classmethod
    def read(cls, path: Path) -> "MachineCode | None":
        try:
            return cls(*pickle.loads(path.read_bytes()))
        except (OSError, EOFError, pickle.UnpicklingError):  # not compiled yet, or cut short
            return None

    def write(self, path: Path) -> None:
        write_to_cache(path, pickle.dumps(tuple(self)))

    def load(self, source: Callable[..., Any]) -> Callable[..., Any]:
        """Links it into this process for good. The caller holds Numba's compiler lock."""
        generator = cpu_target.target_context.codegen()
        engine = generator._engine._ee
        engine.add_object_file(ObjectFileRef.from_data(self.object_file))
        engine.finalize_object()
        module = sys.modules[source.__module__]
        environment = Environment(vars(module))
        environment.consts.extend(self.constants)
        generator.set_env(self.environment_symbol, environment)
        address = engine.get_function_address(self.entry_symbol)
        function: Callable[..., Any] = _dynfunc.make_function(module, source.__name__, "", address, environment, self)
        return function
