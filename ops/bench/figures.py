"""What a case reports."""

import math
from collections.abc import Iterable

from msgspec import Struct


class Beside(Struct, frozen=True):
    """A peer's figure or a floor, from the same run and in the same unit."""

    name: str
    value: float


class Figure(Struct, frozen=True, omit_defaults=True):
    """With `beside`, the target bounds the ratio of the two. Without, it bounds the value."""

    name: str
    value: float
    unit: str
    beside: Beside | None = None
    at_most: float | None = None
    at_least: float | None = None

    @property
    def ratio(self) -> float | None:
        return self.value / self.beside.value if self.beside and self.beside.value else None

    @property
    def met(self) -> bool | None:
        """None without a target."""
        judged = self.ratio if self.beside else self.value
        if judged is None or (self.at_most is None and self.at_least is None):
            return None
        return (self.at_most is None or judged <= self.at_most) and (self.at_least is None or judged >= self.at_least)

    def __str__(self) -> str:
        notes = []
        if self.beside:
            times = "beside" if self.ratio is None else f"{_number(self.ratio)}x"
            notes.append(f"{times} {self.beside.name} ({_number(self.beside.value)})")
        for word, bound in (("at most", self.at_most), ("at least", self.at_least)):
            if bound is not None:
                notes.append(f"{word} {bound:g}{'x' if self.beside else ''}: {'met' if self.met else 'MISSED'}")
        return f"{self.name:52} {_number(self.value):>8} {self.unit:9} {'; '.join(notes)}".rstrip()


def percentile(values: Iterable[float], percent: int) -> float:
    """By nearest rank, so that it is a value that was measured."""
    ordered = sorted(values)
    return ordered[math.ceil(len(ordered) * percent / 100) - 1]


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
