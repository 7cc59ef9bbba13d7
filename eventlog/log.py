"""The LMDB file: events in order, and beside them a snapshot of the projections, written in the same commits."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple
from weakref import WeakValueDictionary

import lmdb
import msgspec

from inkreel.eventlog.records import DamagedRecordError, seal, unseal
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

if TYPE_CHECKING:
    from inkreel.schemas.events import Event

EVENTS = b"\xff"  # sorts last, so that an event is always an append
_PAGE_ROWS = 512  # a long read transaction would pin old pages

RowChange = tuple[bytes, bytes | None]


class Entry(NamedTuple):
    position: int  # from 1
    time: float
    event: "Event"


class Log:
    """Get one with `Log.of`, because LMDB allows a process only one handle on a file."""

    _opened: ClassVar[WeakValueDictionary[tuple[Path, int], "Log"]] = WeakValueDictionary()
    _opening = threading.Lock()

    @classmethod
    def of(cls, workspace: Workspace) -> "Log":
        key = workspace.log, workspace.log.stat().st_ino
        with cls._opening:
            log = cls._opened[key] = cls._opened.get(key) or cls(workspace.log)
        return log

    def __init__(self, folder: Path) -> None:
        try:
            self._env = lmdb.open(
                str(folder), map_size=limits.MAX_LOG_BYTES, max_readers=1024, mode=0o600, readahead=False, lib_version=0
            )
        except lmdb.Error as error:
            raise damaged(f"The log can't be opened: {error}") from None
        # Reading past the end of a truncated file would be a SIGBUS. Its last pages may be free and never written.
        pages = self._env.info()["last_pgno"] + 1
        stat = self._env.stat()
        used = 2 + stat["branch_pages"] + stat["leaf_pages"] + stat["overflow_pages"]
        if (folder / "data.mdb").stat().st_size < min(pages, max(used, pages - 8)) * stat["psize"]:
            raise damaged(f"The log {folder / 'data.mdb'} is cut short")

    def position(self) -> int:
        with self._env.begin() as transaction:
            return _last_position(transaction)

    def append(self, time: float, events: Sequence["Event"], rows: Iterable[RowChange]) -> None:
        """One synced commit."""
        encode = msgspec.msgpack.encode
        with self._env.begin(write=True) as transaction:
            position = _last_position(transaction)
            for event in events:
                position += 1
                key = event_key(position)
                if not transaction.put(key, seal(key, encode((time, event))), append=True):
                    raise damaged(f"The log has a record after its last event, at position {position}")
            for key, body in rows:
                if body is None:
                    transaction.delete(key)
                else:
                    transaction.put(key, seal(key, body))

    def read(self, after: int = 0) -> Iterator[Entry]:
        decode = _event_decoder().decode
        for position, (key, record) in enumerate(self._records(EVENTS, event_key(after + 1)), after + 1):
            try:
                if key != event_key(position):
                    raise DamagedRecordError("it is missing")
                yield Entry(position, *decode(unseal(key, record)))
            except (DamagedRecordError, msgspec.DecodeError) as error:
                raise damaged(f"The log's event {position} is damaged: {error}") from None

    def row(self, key: bytes) -> bytes | None:
        with self._env.begin() as transaction:
            record = transaction.get(key)
        return None if record is None else _unseal_row(key, record)

    def rows(self, prefix: bytes) -> Iterator[tuple[bytes, bytes]]:
        return ((key, _unseal_row(key, record)) for key, record in self._records(prefix, prefix))

    def drop_snapshot(self) -> None:
        with self._env.begin(write=True) as transaction:
            cursor = transaction.cursor()
            while cursor.first() and cursor.key() < EVENTS:
                cursor.delete()

    def release_dead_readers(self) -> None:
        self._env.reader_check()

    def _records(self, prefix: bytes, start: bytes) -> Iterator[tuple[bytes, bytes]]:
        while True:
            page: list[tuple[bytes, bytes]] = []
            with self._env.begin() as transaction:
                cursor = transaction.cursor()
                found = cursor.set_range(start)
                while found and len(page) < _PAGE_ROWS and cursor.key().startswith(prefix):
                    page.append(cursor.item())
                    found = cursor.next()
            yield from page
            if len(page) < _PAGE_ROWS:
                return
            start = page[-1][0] + b"\0"


def event_key(position: int) -> bytes:
    return EVENTS + position.to_bytes(8)


def damaged(what: str) -> InkreelError:
    return InkreelError("log_damaged", f"{what}.", "Run `ops doctor`.")


def _last_position(transaction: "lmdb.Transaction[bytes]") -> int:
    cursor = transaction.cursor()
    return int.from_bytes(cursor.key()[1:]) if cursor.last() and cursor.key().startswith(EVENTS) else 0


def _unseal_row(key: bytes, record: bytes) -> bytes:
    try:
        return unseal(key, record)
    except DamagedRecordError as error:
        raise damaged(f"The snapshot's row {key.decode(errors='replace')} is damaged: {error}") from None


@cache
def _event_decoder() -> "msgspec.msgpack.Decoder[tuple[float, Event]]":
    from inkreel.schemas.events import AnyEvent  # most commands read only the snapshot

    return msgspec.msgpack.Decoder(tuple[float, AnyEvent])
