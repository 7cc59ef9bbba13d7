"""Numba's type inference, which asks the same questions over and over, with the answers remembered."""

import copy
from functools import cache
from typing import Any, NamedTuple

from numba.core import errors, typeinfer, types, typing
from numba.core.registry import cpu_target

from inkreel.actors.lib.jit import lane_types  # noqa: F401  (its operators must be known before the first compiling)
from inkreel.actors.lib.jit.compiler.reading import read
from inkreel.actors.lib.jit.compiler.shortcuts import signature_of_builtin
from inkreel.actors.lib.jit.dispatchers import Helper, Types

_NUMBAS_CONTEXT = cpu_target.typing_context


class Typed(NamedTuple):
    code: Any
    variables: dict[str, Any]  # the type of each
    calls: dict[Any, Any]  # the signature of each
    signature: Any


@cache
def typed(function: Helper, argument_types: Types) -> Typed:
    code, context = read(function.py_func), typing_context()
    inferer = typeinfer.TypeInferer(context, code, errors.WarningsFixer(errors.NumbaWarning))
    inferer.constraints = _Constraints()
    with context.callstack.register(cpu_target.target_context.target, inferer, code.func_id, argument_types):
        for index, (name, kind) in enumerate(zip(code.arg_names, argument_types, strict=True)):
            inferer.seed_argument(name, index, kind)
        inferer.build_constraint()
        inferer.propagate()
        variables, return_type, calls = inferer.unify()
    return Typed(code, variables, calls, typing.signature(return_type, *argument_types))


def helper_of(function_type: Any) -> Helper | None:
    is_ours = isinstance(function_type, types.Dispatcher) and isinstance(function_type.dispatcher, Helper)
    return function_type.dispatcher if is_ours else None


@cache
def typing_context() -> Any:
    """A view of Numba's own context, which stays as it is for a program that uses Numba beside Inkreel."""
    context = copy.copy(_NUMBAS_CONTEXT)
    context.resolve_function_type = _resolve_call
    context.resolve_static_getitem = _resolve_constant_index
    context.resolve_static_setitem = _NUMBAS_CONTEXT.resolve_static_setitem  # a slice can't be a cache's key
    for name in ("resolve_getattr", "resolve_setitem", "unify_pairs"):
        setattr(context, name, cache(getattr(_NUMBAS_CONTEXT, name)))
    return context


def _resolve_call(function: Any, arguments: Any, keywords: Any) -> Any:
    answer = _signature_or_failure(function, tuple(arguments), tuple(dict(keywords).items()))
    if isinstance(answer, errors.TypingError):
        raise errors.TypingError(str(answer), highlighting=False)  # a new one, since Numba adds to what it catches
    return answer


@cache
def _signature_or_failure(function: Any, arguments: Types, keywords: tuple[tuple[str, Any], ...]) -> Any:
    """Each round of each caller asks again, so a failure that is not remembered costs time exponential in its depth."""
    try:
        return _signature_of(function, arguments, keywords)
    except errors.TypingError as error:
        return error


def _signature_of(function: Any, arguments: Types, keywords: tuple[tuple[str, Any], ...]) -> Any:
    if helper := helper_of(function):
        parameters, arguments = helper.fold_argument_types(arguments, dict(keywords))
        # Numba would compile a helper again for each constant that is passed to it.
        return typed(helper, tuple(map(types.unliteral, arguments))).signature.replace(pysig=parameters)
    builtin = None if keywords else signature_of_builtin(function, arguments)
    return builtin or _NUMBAS_CONTEXT.resolve_function_type(function, arguments, dict(keywords))


def _resolve_constant_index(value: Any, index: object) -> Any:
    return _item_type(value, index) if type(index) is int else _NUMBAS_CONTEXT.resolve_static_getitem(value, index)


_item_type = cache(_NUMBAS_CONTEXT.resolve_static_getitem)


class _Constraints(typeinfer.ConstraintNetwork):  # type: ignore[misc]
    def propagate(self, inferer: Any) -> list[Exception]:
        """Numba's own also catches warnings around each constraint, which costs more than most constraints do."""
        failures: list[Exception] = []
        for constraint in self.constraints:
            try:
                constraint(inferer)
            except errors.TypingError as error:  # a later round may know more
                failures.append(errors.TypingError(str(error), loc=constraint.loc, highlighting=False))
        return failures
