"""Turns a typed function in SSA form into LLVM's code.

Numba would give each variable a place in memory, and clear it after its last use so as to count references. Kernels
count none, so here a variable is an LLVM value, and a phi stays a phi.
"""

import operator
from functools import cache
from typing import Any

from llvmlite import binding
from llvmlite import ir as llvm
from numba.core import analysis, base, cgutils, compiler, cpu, funcdesc, imputils, ir, lowering, targetconfig, types
from numba.core.registry import cpu_target
from numba.cpython import numbers

from inkreel.actors.lib.jit.compiler.inference import helper_of, typed, typing_context
from inkreel.actors.lib.jit.compiler.shortcuts import shortcut_for
from inkreel.actors.lib.jit.dispatchers import Helper, Types


@cache
def lowered(function: Helper, argument_types: Types) -> "Lowering":
    code, variables, calls, signature = typed(function, argument_types)
    target, library = _Target(), Library()
    description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
        code, variables, signature.return_type, calls, target.mangler, function.is_inlined, False, ()
    )
    result = Lowering(target, library, description, code)
    with target.push_code_library(library):
        result.lower()
    return result


class Library:
    """Stands in for Numba's code library. It keeps one function as it was lowered, and lists what that calls."""

    def __init__(self) -> None:
        self.called: list[Any] = []
        self.add_linking_library = self.called.append

    def create_ir_module(self, name: str) -> Any:
        return cpu_target.target_context.create_module(name)

    def add_ir_module(self, module: Any) -> None:
        self.module = binding.parse_assembly(cgutils.normalize_ir_text(str(module)))


class _Target(cpu.CPUContext):  # type: ignore[misc]
    """A view of Numba's own context that remembers how each operation is lowered, and knows the shortcuts."""

    def __init__(self) -> None:
        flags = targetconfig.ConfigStack().top()
        self.__dict__.update(vars(compiler._make_subtarget(cpu_target.target_context, flags)))

    def get_function(self, function: Any, signature: Any, _firstcall: bool = True) -> Any:
        signature = signature.as_function()
        if (build := _implementation(function, signature)) is None:
            raise NotImplementedError(f"No definition for lowering {function}{signature}")
        return _Bound(build, self, signature)

    def pair_first(self, builder: Any, pair: Any, _: Any) -> Any:
        return builder.extract_value(pair, 0)

    def pair_second(self, builder: Any, pair: Any, _: Any) -> Any:
        return builder.extract_value(pair, 1)


class _Bound(base._wrap_impl):  # type: ignore[misc]
    def __init__(self, build: Any, target: _Target, signature: Any) -> None:
        self._imp, self._context, self._sig = build, target, signature


@cache
def _implementation(function: Any, signature: Any) -> Any:
    if helper := helper_of(function):
        callee = lowered(helper, signature.args)
        return base._wrap_missing_loc(imputils.user_function(callee.fndesc, [callee.library]))()
    if shortcut := shortcut_for(function, signature):
        return base._wrap_missing_loc(shortcut)()
    try:
        return cpu_target.target_context.get_function(function, signature)._imp
    except NotImplementedError:
        return None


class _Builder(llvm.IRBuilder):  # type: ignore[misc]
    def extract_value(self, aggregate: Any, index: Any, name: str = "") -> Any:
        """Most tuples and arrays are taken apart by the function that put them together."""
        source = aggregate
        while isinstance(source, llvm.InsertValue) and isinstance(index, int) and len(source.indices) == 1:
            if source.indices[0] == index:
                return source.value
            source = source.aggregate
        return super().extract_value(aggregate, index, name)


class Lowering(lowering.Lower):  # type: ignore[misc]
    def init(self) -> None:
        self._values: dict[str, Any] = {}
        self._phis: list[tuple[Any, ir.Assign]] = []

    def setup_function(self, description: Any) -> None:
        super().setup_function(description)
        self.builder.__class__ = _Builder

    def lower_function_body(self) -> Any:
        order = analysis.compute_cfg_from_blocks(self.func_ir.blocks).topo_order()  # a value comes before its uses
        self.blkmap = {label: self.function.append_basic_block(f"B{label}") for label in order}
        self.pre_lower()
        entry, ends = self.builder.block, {}
        for label in order:
            self.builder.position_at_end(self.blkmap[label])
            for statement in self.func_ir.blocks[label].body:
                self.loc = statement.loc
                self._lower_statement(statement)
            ends[label] = self.builder.block
        for phi, statement in self._phis:
            self._connect(phi, statement, ends)
        return entry

    def _lower_statement(self, statement: Any) -> None:
        if not isinstance(statement, ir.Assign):
            self.lower_inst(statement)
            return
        kind = self.typeof(statement.target.name)
        if isinstance(statement.value, ir.Expr) and statement.value.op == "phi":
            value = self.builder.phi(self.context.get_value_type(kind))
            self._phis.append((value, statement))
        elif helper_of(kind):  # its type says all
            value = self.context.get_dummy_value()
        else:
            value = self.lower_assign(kind, statement)
        self._values[statement.target.name] = value

    def _connect(self, phi: Any, statement: ir.Assign, ends: dict[int, Any]) -> None:
        kind = self.typeof(statement.target.name)
        for label, variable in zip(statement.value.incoming_blocks, statement.value.incoming_values, strict=True):
            self.builder.position_before(ends[label].terminator)
            value = phi.type(None) if variable is ir.UNDEFINED else self._cast_var(variable, kind)
            assert self.builder.block is ends[label], "a cast between numbers needs no branch"
            phi.add_incoming(value, ends[label])

    def loadvar(self, name: str) -> Any:
        return self._values[name]

    def lower_binop(self, result_type: Any, expression: Any, operation: Any) -> Any:
        signature, right = self.fndesc.calltypes[expression], self.typeof(expression.rhs.name)
        if operation is operator.pow and _is_small_power(signature, right):  # Numba would compile a loop for it
            value = self._cast_var(expression.lhs, signature.args[0])
            spelled_out = signature.replace(args=(signature.args[0], types.Omitted(right.literal_value)))
            power = numbers.static_power_impl(self.context, self.builder, spelled_out, [value])
            return self.context.cast(self.builder, power, signature.return_type, result_type)
        return self._apply(operation, signature, (expression.lhs, expression.rhs), result_type)

    def lower_getitem(self, result_type: Any, _: Any, value: ir.Var, index: ir.Var, signature: Any) -> Any:
        return self._apply(operator.getitem, signature, (value, index), result_type)

    def lower_setitem(self, target: ir.Var, index: ir.Var, value: ir.Var, signature: Any) -> None:
        self._apply(operator.setitem, signature, (target, index, value), signature.return_type)

    def _apply(self, operation: Any, signature: Any, operands: tuple[ir.Var, ...], result_type: Any) -> Any:
        values = [self._cast_var(operand, kind) for operand, kind in zip(operands, signature.args, strict=True)]
        result = self.context.get_function(*_resolved(operation, signature.args))(self.builder, values)
        return self.context.cast(self.builder, result, signature.return_type, result_type)


def _is_small_power(signature: Any, exponent: Any) -> bool:
    is_real = isinstance(signature.args[0], types.Integer | types.Float) and signature.args[1] in types.integer_domain
    return is_real and isinstance(exponent, types.IntegerLiteral) and 0 <= exponent.literal_value <= 8


@cache
def _resolved(operation: Any, argument_types: tuple[Any, ...]) -> tuple[Any, Any]:
    """An operator's type, and its signature for these arguments."""
    function = typing_context().resolve_value_type(operation)
    return function, function.get_call_type(cpu_target.typing_context, argument_types, {})
