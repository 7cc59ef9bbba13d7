"""Numba's type for `lanes`, and Python's operators on it."""

import operator
from functools import partial
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin, models, register_model

LANES = 16


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"lanes({dtype})")


FLOATS, INTEGERS, MASK = (LanesType(dtype) for dtype in (types.float32, types.int32, types.boolean))


@register_model(LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, ir.VectorType(manager[kind.dtype].get_value_type(), LANES))


def common_type(*kinds: Any) -> LanesType | None:
    """The type in which to compute with these lanes and numbers. Integers and masks never turn into floats unasked."""
    found = {kind for kind in kinds if isinstance(kind, LanesType)}
    numbers = {FLOATS: (types.Float, types.Integer), INTEGERS: (types.Integer,), MASK: (types.Boolean,)}
    if len(found) != 1:
        return None
    common = found.pop()
    return common if all(kind == common or isinstance(kind, numbers[common]) for kind in kinds) else None


def as_lanes(context: Any, builder: Any, kind: Any, value: Any, wanted: LanesType) -> Any:
    """The vector itself, or that of one number in every lane."""
    if kind == wanted:
        return value
    number = context.cast(builder, value, kind, wanted.dtype)
    first = builder.insert_element(context.get_value_type(wanted)(None), number, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


def _define(operations: list[Any], steps: dict[LanesType, Any], result: LanesType | None = None) -> None:
    """`steps` has a function of LLVM's builder and the operands, for each type that has the operations."""

    class Typing(AbstractTemplate):  # type: ignore[misc]
        def generic(self, arguments: Any, _: Any) -> Any:
            common = common_type(*arguments)
            return (result or common)(*arguments) if common in steps else None

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        common = common_type(*signature.args)
        assert common is not None
        operands = zip(signature.args, arguments, strict=True)
        return steps[common](builder, *(as_lanes(context, builder, *operand, common) for operand in operands))

    for operation in operations:
        infer_global(operation)(Typing)
        for kinds in ([LanesType], [LanesType, LanesType], [LanesType, types.Any], [types.Any, LanesType]):
            lower_builtin(operation, *kinds)(build)


def _compare(method: Any, sign: str, builder: Any, a: Any, b: Any) -> Any:
    return method(builder, sign, a, b)


_B = ir.IRBuilder
_define([operator.add, operator.iadd], {FLOATS: _B.fadd, INTEGERS: _B.add})
_define([operator.sub, operator.isub], {FLOATS: _B.fsub, INTEGERS: _B.sub})
_define([operator.mul, operator.imul], {FLOATS: _B.fmul, INTEGERS: _B.mul})
_define([operator.truediv], {FLOATS: _B.fdiv})
_define([operator.neg], {FLOATS: _B.fneg})
_define([operator.lshift], {INTEGERS: _B.shl})
_define([operator.rshift], {INTEGERS: _B.lshr})  # with zeros from above, as a pixel's channels need
_define([operator.and_, operator.iand], {INTEGERS: _B.and_, MASK: _B.and_})
_define([operator.or_, operator.ior], {INTEGERS: _B.or_, MASK: _B.or_})
_define([operator.invert], {MASK: _B.not_})
for _name, _sign in (("lt", "<"), ("le", "<="), ("eq", "=="), ("ge", ">="), ("gt", ">")):
    _steps = {FLOATS: partial(_compare, _B.fcmp_ordered, _sign), INTEGERS: partial(_compare, _B.icmp_signed, _sign)}
    _define([getattr(operator, _name)], _steps, MASK)
