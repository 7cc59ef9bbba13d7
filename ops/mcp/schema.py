"""A tool's arguments as the JSON Schema that a model reads."""

import inspect
from typing import Any

import msgspec

_OBVIOUS_BOUND = 100_000  # larger limits tell a model nothing, and the call is checked against them anyway
_BOUNDS = ("minimum", "maximum", "maxLength", "maxItems")
# Patterns are in Python's dialect, which a client's validator would misread.
_LEFT_OUT = ("title", "pattern", "minLength", "discriminator")


def input_schema(arguments: type) -> dict[str, Any]:
    """Self-contained, because many clients don't follow `$ref`."""
    schema = msgspec.json.schema(arguments)
    plain: dict[str, Any] = _simplified(schema, schema.pop("$defs"))
    plain.pop("description", None)
    return plain


def _simplified(node: Any, definitions: dict[str, Any]) -> Any:
    if isinstance(node, list):
        return [_simplified(item, definitions) for item in node]
    if not isinstance(node, dict):
        return node
    node = dict(node)
    if reference := node.pop("$ref", None):
        return _simplified(definitions[reference.rpartition("/")[2]] | node, definitions)
    if node.get("default", ...) is None and {"type": "null"} not in node.get("anyOf", ()):
        del node["default"]  # a setting, whose field takes any value
    if node.get("default", ...) is None and len(kinds := [k for k in node["anyOf"] if k != {"type": "null"}]) == 1:
        del node["default"], node["anyOf"]  # leaving an argument out says the same as null
        return _simplified(kinds[0] | node, definitions)
    if "prefixItems" in node:  # every tuple here is of numbers, and not all clients know this keyword
        node["items"] = {"type": node.pop("prefixItems")[0]["type"]}
    plain: dict[str, Any] = {}
    for key, value in node.items():
        if key == "properties":
            plain[key] = {name: _simplified(field, definitions) for name, field in value.items()}
        elif key == "description":
            plain[key] = inspect.cleandoc(value)
        elif key not in _LEFT_OUT and not (key in _BOUNDS and abs(value) >= _OBVIOUS_BOUND):
            plain[key] = _simplified(value, definitions)
    return plain
