"""The stored form of what reverses a commit."""

from collections.abc import Callable, Container, Iterable
from typing import Literal

import msgspec
from msgspec import Struct

from inkreel.schemas.commits import Change


class Slot(Struct, frozen=True, array_like=True):
    """A place among siblings: just above `follows`, or at `rank` once that one is gone."""

    follows: str | None
    rank: int


class Between(Struct, frozen=True, array_like=True):
    """Where a commit put something: the nearest two siblings that it did not move, and how many such lie below."""

    below: str | None
    above: str | None
    rank: int

    def still_holds(self, now: "Between", unmoved: dict[str, int]) -> bool:
        """Its neighbours may have been moved or deleted instead. Where either could be the case, it is False."""
        if (self.below and self.below == now.below) or (self.above and self.above == now.above):
            return True
        below, above = unmoved.get(self.below or ""), unmoved.get(self.above or "")
        if below is None and above is None and (self.below or self.above):
            return True
        return self.rank == now.rank and (below is None or below < now.rank) and (above is None or above >= now.rank)


class CellChange(Struct, frozen=True, omit_defaults=True):
    page: str
    id: str
    expect: str | None  # the cell's meaning after the commit; None if the commit removed it
    restore: bytes | None  # its XML before the commit; None if the commit added it
    slot: Slot | None = None  # where it stood, if it left its place
    needs: tuple[str, ...] = ()  # the cells that `restore` refers to
    between: Between | None = None  # where it went from its slot


class PageChange(Struct, frozen=True, omit_defaults=True):
    id: str
    expect: str | None = None  # the meaning of a page that the commit added
    restore: bytes | None = None  # the XML of a page that it removed
    names: tuple[str, str] | None = None  # before and after
    slot: Slot | None = None
    between: Between | None = None
    was_unnamed: bool = False  # its name before was only the default


class Inverse(Struct, frozen=True):
    pages: tuple[PageChange, ...]
    cells: tuple[CellChange, ...]
    version: Literal[1] = 1
    page_ids: tuple[list[str], list[str]] | None = None  # before and after, if pages were added, removed or moved

    def __bool__(self) -> bool:
        return bool(self.pages or self.cells)

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    @classmethod
    def decode(cls, data: bytes) -> "Inverse":
        return msgspec.msgpack.decode(data, type=cls)

    @classmethod
    def of(cls, change: Change, read_stored: Callable[[str], bytes]) -> "Inverse":
        return cls.decode(read_stored(change.stored_inverse) if change.stored_inverse else change.inverse)


def slots_of(order: list[str]) -> dict[str, Slot]:
    return {name: Slot(order[rank - 1] if rank else None, rank) for rank, name in enumerate(order)}


def places_of(order: Iterable[str], moved: Container[str]) -> tuple[dict[str, Between], dict[str, int]]:
    """The place of each name that was moved, and the rank of each other among the others."""
    ranks: dict[str, int] = {}
    unmoved: dict[str, int] = {}
    for name in order:
        (ranks if name in moved else unmoved)[name] = len(unmoved)
    neighbours = [None, *unmoved, None]
    return {name: Between(neighbours[rank], neighbours[rank + 1], rank) for name, rank in ranks.items()}, unmoved


def moved_again(order: Iterable[str], expected: dict[str, Between]) -> str | None:
    """The first of a commit's own names that is no longer where the commit put it."""
    places, unmoved = places_of(order, expected)
    return next((name for name, was in expected.items() if not was.still_holds(places[name], unmoved)), None)


def put_back(order: list[str], slots: dict[str, Slot]) -> list[str]:
    """Returns `order` with each name of `slots` in its slot."""
    follower = {slot.follows: name for name, slot in slots.items()}

    def run_after(name: str | None) -> list[str]:
        run = []
        while name in follower:
            run.append(name := follower.pop(name))
        return run

    result = run_after(None)
    for name in order:
        if name not in slots:
            result += [name, *run_after(name)]
    for name, slot in sorted(slots.items(), key=lambda item: item[1].rank):
        if slot.follows in follower:
            del follower[slot.follows]
            result[slot.rank : slot.rank] = [name, *run_after(name)]
    return result
