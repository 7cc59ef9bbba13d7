"""The order of one parent's children, in which a change takes the same time however many there are."""

from collections.abc import Iterator, Sequence


class Order:
    """Ids from back to front, as a doubly linked ring. None stands behind the first id and in front of the last."""

    __slots__ = ("_above", "_below", "_ranks")

    def __init__(self, ids: Sequence[str] = ()) -> None:
        self._above: dict[str | None, str | None] = dict(zip((None, *ids), (*ids, None), strict=True))
        self._below: dict[str | None, str | None] = dict(zip((*ids, None), (None, *ids), strict=True))
        self._ranks = dict(zip(ids, range(len(ids)), strict=True))

    def __len__(self) -> int:
        return len(self._ranks)

    def __iter__(self) -> Iterator[str]:
        return _follow(self._above)

    def __reversed__(self) -> Iterator[str]:
        return _follow(self._below)

    def rank(self, cell_id: str) -> int:
        """It is higher for an id that is further in front. Ranks have gaps, so they serve only to compare."""
        return self._ranks[cell_id]

    def above(self, cell_id: str) -> str | None:
        return self._above[cell_id]

    def below(self, cell_id: str) -> str | None:
        return self._below[cell_id]

    def add_in_front(self, cell_id: str) -> None:
        last = self._below[None]
        self._insert(cell_id, last, 0 if last is None else self._ranks[last] + 1)

    def add_at_back(self, cell_id: str) -> None:
        first = self._above[None]
        self._insert(cell_id, None, 0 if first is None else self._ranks[first] - 1)

    def remove(self, cell_id: str) -> None:
        below, above = self._below.pop(cell_id), self._above.pop(cell_id)
        self._above[below], self._below[above] = above, below
        del self._ranks[cell_id]

    def swap(self, lower: str, upper: str) -> None:
        """Exchanges two neighbours."""
        low, high = self._ranks[lower], self._ranks[upper]
        self.remove(lower)
        self._insert(lower, upper, high)
        self._ranks[upper] = low

    def _insert(self, cell_id: str, below: str | None, rank: int) -> None:
        above = self._above[below]
        self._above[below] = self._below[above] = cell_id
        self._below[cell_id], self._above[cell_id] = below, above
        self._ranks[cell_id] = rank


def _follow(links: dict[str | None, str | None]) -> Iterator[str]:
    cell_id = links[None]
    while cell_id is not None:
        yield cell_id
        cell_id = links[cell_id]
