"""The commonest operations in kernels, in few instructions.

Numba lowers an array's item or a step of a range through copies in memory, in some forty instructions that LLVM then
has to remove. Each function here gives the same result as Numba's own, and takes the arguments that Numba's does.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types, typing
from numba.core.registry import cpu_target
from numba.cpython import builtins
from numba.np import arrayobj

Build = Callable[[Any, Any, Any, Any], Any]  # takes the context, LLVM's builder, the signature and the arguments

_REAL_NUMBER = (types.Integer, types.Float, types.Boolean)
_DATA, _SHAPE, _STRIDES = 4, 5, 6  # the places of these members in Numba's structure for an array


def signature_of_builtin(function: Any, argument_types: tuple[Any, ...]) -> Any:
    """For `min`, `max` and `int` of numbers, which Numba would compile from Python for each mix of types."""
    operation, kinds = _operation(function), [types.unliteral(kind) for kind in argument_types]
    if operation not in (min, max, int) or not all(isinstance(kind, _REAL_NUMBER) for kind in kinds):
        return None
    if operation is int and len(kinds) == 1:
        return typing.signature(kinds[0] if isinstance(kinds[0], types.Integer) else types.intp, *kinds)
    if operation is not int and len(kinds) > 1:
        return typing.signature(cpu_target.typing_context.unify_types(*kinds), *kinds)
    return None


def shortcut_for(function: Any, signature: Any) -> Build | None:
    operation, first = _operation(function), signature.args[0] if signature.args else None
    if signature_of_builtin(function, signature.args):
        return _integer if operation is int else partial(_extreme, operator.lt if operation is min else operator.gt)
    if type(first) is types.Array:
        if operation is len:
            return _length
        if operation in (operator.getitem, operator.setitem) and _names_an_item(first, signature.args[1]):
            return _get_item if operation is operator.getitem else _set_item
    if operation is range and len(signature.args) < 3:
        return _range
    if operation == "iternext" and isinstance(first, types.RangeIteratorType):
        return _next_in_range
    if operation == "getiter" and isinstance(first, types.RangeType):
        return _start_of_range
    return None


def _operation(function: Any) -> Any:
    return function.typing_key if isinstance(function, types.Function) else function


def _integer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return context.cast(builder, arguments[0], signature.args[0], signature.return_type)


def _extreme(comparison: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builtins.do_minmax(context, builder, signature.args, arguments, comparison)


def _names_an_item(array: Any, index: Any) -> bool:
    kinds = _index_types(index)
    return len(kinds) == array.ndim > 0 and all(isinstance(kind, types.Integer) for kind in kinds)


def _index_types(index: Any) -> tuple[Any, ...]:
    return tuple(index.types) if isinstance(index, types.BaseTuple) else (index,)


def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(builder.extract_value(arguments[0], _SHAPE), 0)


def _get_item(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return arrayobj.load_item(context, builder, signature.args[0], _address(context, builder, signature, arguments))


def _set_item(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
    array_type, _, value_type = signature.args
    address = _address(context, builder, signature, arguments)
    value = context.cast(builder, arguments[2], value_type, array_type.dtype)
    arrayobj.store_item(context, builder, array_type, value, address)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    (array_type, index_type, *_), (array, index, *_) = signature.args, arguments
    indices = cgutils.unpack_tuple(builder, index) if isinstance(index_type, types.BaseTuple) else [index]
    shape = cgutils.unpack_tuple(builder, builder.extract_value(array, _SHAPE))
    for axis, kind in enumerate(_index_types(index_type)):
        indices[axis] = arrayobj.fix_integer_index(context, builder, kind, indices[axis], shape[axis])
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, indices[axis], shape[axis], axis)
    data = builder.extract_value(array, _DATA)
    if array_type.layout == "C" and array_type.ndim < 3:
        offset = indices[0] if array_type.ndim == 1 else builder.add(builder.mul(indices[0], shape[1]), indices[1])
        return builder.gep(data, [offset])
    strides = cgutils.unpack_tuple(builder, builder.extract_value(array, _STRIDES))
    return cgutils.get_item_pointer2(context, builder, data, shape, strides, array_type.layout, indices)


def _range(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    integer = arguments[0].type
    start, stop = arguments if len(arguments) == 2 else (integer(0), arguments[0])
    return cgutils.make_anonymous_struct(builder, [start, stop, integer(1)])


def _start_of_range(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    start, stop, step = (builder.extract_value(arguments[0], member) for member in range(3))
    if not (isinstance(step, ir.Constant) and step.constant == 1):
        return cpu_target.target_context.get_function("getiter", signature)._imp(
            context, builder, signature, arguments, loc=None
        )
    next_at, count_at = (cgutils.alloca_once(builder, start.type) for _ in range(2))
    count, zero = builder.sub(stop, start), start.type(0)
    builder.store(start, next_at)
    builder.store(builder.select(builder.icmp_signed(">", count, zero), count, zero), count_at)
    return cgutils.make_anonymous_struct(builder, [next_at, stop, step, count_at])


def _next_in_range(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    next_at, step, count_at = (builder.extract_value(arguments[0], member) for member in (0, 2, 3))
    value, count = builder.load(next_at), builder.load(count_at)
    builder.store(builder.add(value, step), next_at)
    builder.store(builder.sub(count, count.type(1), flags=["nsw"]), count_at)
    return cgutils.make_anonymous_struct(builder, [value, builder.icmp_signed(">", count, count.type(0))])
