"""A kernel's argument types as JSON. Unlike Numba's pickles, that can be read, and compared between commits."""

from pkgutil import resolve_name
from typing import Any

import msgspec
from numba.core import types

from inkreel.actors.lib.jit.dispatchers import Types


def as_json(argument_types: Types) -> bytes:
    return msgspec.json.encode([_described(kind) for kind in argument_types])


def from_json(text: bytes) -> Types:
    return tuple(map(_type_of, msgspec.json.decode(text)))


def _described(kind: Any) -> Any:
    match kind:
        case types.Number() | types.Boolean():
            return kind.name
        case types.NestedArray():
            return ["nested", _described(kind.dtype), kind.shape]
        case types.Array():
            flags = ["readonly"] * (not kind.mutable) + ["unaligned"] * (not kind.aligned)
            return ["array", _described(kind.dtype), kind.ndim, kind.layout, *flags]
        case types.Record():
            fields = [(name, _described(field.type), field.offset) for name, field in kind.fields.items()]
            return ["record", kind.size, kind.aligned, *fields]
        case types.BaseNamedTuple():
            name = f"{kind.instance_class.__module__}:{kind.instance_class.__qualname__}"
            return ["named", name, *map(_described, kind.types)]
        case types.BaseTuple():
            return ["tuple", *map(_described, kind.types)]
    raise TypeError(f"An argument of type {kind} can't be listed.")


def _type_of(description: Any) -> Any:
    match description:
        case str(name):
            return getattr(types, name)
        case ["nested", item, shape]:
            return types.NestedArray(_type_of(item), tuple(shape))
        case ["array", item, dimensions, layout, *flags]:
            return types.Array(
                _type_of(item), dimensions, layout, "readonly" in flags, aligned="unaligned" not in flags
            )
        case ["record", size_bytes, is_aligned, *fields]:
            members = [(name, {"type": _type_of(kind), "offset": offset}) for name, kind, offset in fields]
            return types.Record(members, size_bytes, is_aligned)
        case ["named", name, *members]:
            return types.BaseTuple.from_types([_type_of(member) for member in members], resolve_name(name))
        case ["tuple", *members]:
            return types.BaseTuple.from_types([_type_of(member) for member in members])
    raise ValueError(f"{description} describes no type.")
