"""A bounded memory, for recognising repeats."""

from typing import TypeVar

from inkreel.schemas import limits

Key = TypeVar("Key")
Value = TypeVar("Value")


class Recent(dict[Key, Value]):
    """Forgets its oldest entries past a bound."""

    def note(self, key: Key, value: Value) -> None:
        self[key] = value
        if len(self) > 2 * limits.MAX_REMEMBERED:
            for old in list(self)[: limits.MAX_REMEMBERED]:
                del self[old]
