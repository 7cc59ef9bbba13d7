"""Turns a function's bytecode into Numba's IR, in SSA form."""

from collections.abc import Callable
from typing import Any

from numba.core import bytecode, interpreter, ssa, transforms
from numba.core.rewrites.static_getitem import RewriteConstGetitems, RewriteConstSetitems


def read(function: Callable[..., Any]) -> Any:
    identity = bytecode.FunctionIdentity.from_function(function)
    code = interpreter.Interpreter(identity).interpret(bytecode.ByteCode(identity))
    code.blocks = transforms.canonicalize_cfg(code.blocks)
    for rewrite in (RewriteConstGetitems(), RewriteConstSetitems()):  # a tuple's items can differ in type
        for label, block in code.blocks.items():
            if rewrite.match(code, block, None, None):
                code.blocks[label] = rewrite.apply()
    return ssa.reconstruct_ssa(code)
