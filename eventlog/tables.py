"""One projection's rows. Those in use are in memory, and the rest are read from the snapshot on demand."""

from collections.abc import Callable, Iterator
from typing import Generic, Protocol, TypeVar

import msgspec

from inkreel.eventlog.faults import damaged
from inkreel.eventlog.log import RowChange

Row = TypeVar("Row")


class Snapshot(Protocol):
    def row(self, key: bytes) -> bytes | None: ...

    def rows(self, prefix: bytes) -> Iterator[tuple[bytes, bytes]]: ...


class MemorySnapshot:
    """Stands in for the log's snapshot in replay and simulation."""

    def __init__(self) -> None:
        self.bodies: dict[bytes, bytes] = {}

    def row(self, key: bytes) -> bytes | None:
        return self.bodies.get(key)

    def rows(self, prefix: bytes) -> Iterator[tuple[bytes, bytes]]:
        return iter(sorted(item for item in self.bodies.items() if item[0].startswith(prefix)))

    def copy(self) -> "MemorySnapshot":
        twin = MemorySnapshot()
        twin.bodies = self.bodies.copy()
        return twin

    def apply(self, changes: list[RowChange]) -> None:
        for key, body in changes:
            if body is None:
                self.bodies.pop(key, None)
            else:
                self.bodies[key] = body


class Table(Generic[Row]):
    """Keys are short text. Rows that satisfy `is_live` stay in `live`, and are indexed so that start-up finds them."""

    def __init__(
        self, snapshot: Snapshot, name: str, row_type: type[Row], is_live: Callable[[Row], bool] | None = None
    ) -> None:
        self._snapshot = snapshot
        self._row_type = row_type
        self._is_live = is_live
        self._prefix = f"{name}/".encode()
        self._live_prefix = f"{name}*".encode()
        self._changed: dict[str, Row | None] = {}
        self._indexed: set[str] = set()
        self.live: dict[str, Row] = {}

    def load_live(self) -> None:
        for marker, _ in self._snapshot.rows(self._live_prefix):
            key = marker[len(self._live_prefix) :].decode()
            if (row := self.get(key)) is None:
                raise damaged(f"The snapshot's row {self._prefix.decode()}{key} is missing")
            self.live[key] = row
            self._indexed.add(key)

    def scan_live(self) -> Iterator[Row]:
        """For readers, under whom a row may end or go at any moment."""
        keys = (marker[len(self._live_prefix) :].decode() for marker, _ in self._snapshot.rows(self._live_prefix))
        return (row for row in map(self.get, keys) if row is not None)

    def has_live(self) -> bool:
        return any(self._snapshot.rows(self._live_prefix))

    def get(self, key: str) -> Row | None:
        if key in self.live:
            return self.live[key]
        if key in self._changed:
            return self._changed[key]
        body = self._snapshot.row(self._prefix + key.encode())
        return None if body is None else msgspec.msgpack.decode(body, type=self._row_type)

    def put(self, key: str, row: Row | None) -> None:
        """Call it after changing a row in place, too. None deletes."""
        self._changed[key] = row
        if row is not None and self._is_live is not None and self._is_live(row):
            self.live[key] = row
        else:
            self.live.pop(key, None)

    def scan(self, start: str = "") -> Iterator[tuple[str, Row]]:
        """Every committed row whose key starts so, in order. It is for readers: the scheduler can't afford it."""
        for key, body in self._snapshot.rows(self._prefix + start.encode()):
            yield key[len(self._prefix) :].decode(), msgspec.msgpack.decode(body, type=self._row_type)

    def adopt(self, rows: dict[bytes, bytes]) -> None:
        """Puts this table's share of a snapshot's rows."""
        for key, body in rows.items():
            if key.startswith(self._prefix):
                self.put(key[len(self._prefix) :].decode(), msgspec.msgpack.decode(body, type=self._row_type))

    def take_changes(self, into: list[RowChange]) -> None:
        for key, row in self._changed.items():
            name = key.encode()
            into.append((self._prefix + name, None if row is None else msgspec.msgpack.encode(row)))
            if key in self.live:
                if key not in self._indexed:
                    self._indexed.add(key)
                    into.append((self._live_prefix + name, b""))
            elif key in self._indexed:
                self._indexed.remove(key)
                into.append((self._live_prefix + name, None))
        self._changed.clear()
