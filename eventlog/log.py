"""The LMDB file: events in order, and beside them a snapshot of the projections, written in the same commits."""

import math
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, NamedTuple
from weakref import WeakValueDictionary, finalize

import lmdb
import msgspec

from inkreel.eventlog.faults import UnusableLogError, damaged, trimmed, unusable
from inkreel.eventlog.files import sync_folder
from inkreel.eventlog.handles import Handle, in_use
from inkreel.eventlog.pages import DATA, can_be_walked
from inkreel.eventlog.records import DamagedRecordError, seal, unseal
from inkreel.eventlog.tree import Tree
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError

if TYPE_CHECKING:
    from inkreel.schemas.events import Event

EVENTS = b"\xff"  # sorts last, so that an event is always an append
_BEYOND = b"\xff\xff"  # after a prefix, it sorts past every key that has the prefix
_PAGE_ROWS = 512  # a long read transaction would pin old pages

RowChange = tuple[bytes, bytes | None]


class Entry(NamedTuple):
    position: int  # from 1
    time: float
    event: "Event"


class Log:
    """Get one with `Log.of`, because LMDB allows a process only one handle on a file."""

    _opened: ClassVar[WeakValueDictionary[tuple[Path, int], "Log"]] = WeakValueDictionary()
    _handles: ClassVar[dict[tuple[Path, int], Handle]] = {}

    @classmethod
    def of(cls, workspace: Workspace) -> "Log":
        key = workspace.log, workspace.log.stat().st_ino
        with in_use:
            if (log := cls._opened.get(key)) is None:
                if handle := cls._handles.get(key):  # another thread has just let go of its log
                    cls._close(key, handle)
                log = cls._opened[key] = cls(workspace.log)
                cls._handles[key] = log._handle
                finalize(log, cls._close, key, log._handle).atexit = False
        return log

    @classmethod
    def _close(cls, key: tuple[Path, int], handle: Handle) -> None:
        with in_use:
            handle.close()
            if cls._handles.get(key) is handle:
                del cls._handles[key]

    def __init__(self, folder: Path) -> None:
        self._data, self._begun = folder / DATA, folder / "begun"
        # LMDB would take an empty file for a new log.
        if self._begun.exists() and not (self._data.exists() and self._data.stat().st_size):
            raise damaged(f"The log {self._data} is missing or empty")
        self._handle = Handle(folder)
        try:
            self._page_bytes = self._handle.env.stat()["psize"]
        except (lmdb.InvalidError, lmdb.CorruptedError):
            raise damaged(f"The log {self._data} is cut short or overwritten at its start") from None
        except (lmdb.Error, OSError) as error:
            raise unusable(folder, error) from None
        needed_bytes = self._extent_bytes()  # before the size, because a commit grows the file first
        self._size_bytes = self._data.stat().st_size
        # Reading past the file's end is a SIGBUS. But a sound file is short too if its last pages were never used.
        if self._size_bytes < needed_bytes and (self._size_bytes % self._page_bytes or not can_be_walked(folder)):
            self._handle.close()
            raise damaged(f"The log {self._data} is cut short: it has {self._size_bytes} of {needed_bytes} bytes")
        self._is_writer = False
        self._tree = Tree(os.open(self._data, os.O_RDONLY), self._page_bytes)
        finalize(self, os.close, self._tree.descriptor).atexit = False
        self.release_dead_readers()

    def position(self) -> int:
        with self._transaction() as transaction:
            return _last_position(transaction)

    def first(self) -> int:
        """The position of the oldest event: 1, unless the log has been trimmed."""
        with self._transaction() as transaction:
            self._tree.check(EVENTS, EVENTS, 1)
            cursor = transaction.cursor()
            return int.from_bytes(cursor.key()[1:]) if cursor.set_range(EVENTS) else 1

    def rebase(self, position: int, time: float, summary: bytes) -> None:
        """Replaces all events up to `position` by `summary`, an encoded `Rebased`, in one synced commit."""
        key = event_key(position)
        with self._transaction(write=True) as transaction:
            self._tree.check(EVENTS, key, math.inf)
            cursor = transaction.cursor()
            if cursor.set_range(EVENTS) and cursor.key() > key:
                return
            while cursor.set_range(EVENTS) and cursor.key() < key:
                cursor.delete()
            transaction.put(key, seal(key, msgspec.msgpack.encode((time, msgspec.Raw(summary)))))

    def take_over(self) -> None:
        """A writer calls it before it reads.

        A writer that was killed just after its commit reached the disk has not yet shown that commit to readers.
        LMDB does so when the next one takes the write lock.
        """
        self._handle.release_dead_writer()
        with self._transaction(write=True):
            self._is_writer = True

    def append(
        self, time: float, events: Sequence["Event"], rows: Iterable[RowChange], after: int | None = None
    ) -> None:
        """One synced commit. It is refused if the log does not end at `after`, where the writer believes it does."""
        self.append_timed([(time, event) for event in events], rows, after)

    def append_timed(
        self, events: Iterable[tuple[float, "Event"]], rows: Iterable[RowChange], after: int | None = None
    ) -> None:
        encode = msgspec.msgpack.encode
        with self._transaction(write=True) as transaction:
            last = _last_position(transaction)
            if after not in (None, last):
                raise UnusableLogError("log_unusable", f"The log ends at event {last}, and not at {after}.")
            for position, timed in enumerate(events, last + 1):
                key = event_key(position)
                if not transaction.put(key, seal(key, encode(timed)), append=True):
                    raise damaged(f"The log has a record after its last event, at position {position}")
            for key, body in rows:
                if body is None:
                    transaction.delete(key)
                else:
                    transaction.put(key, seal(key, body))
        with suppress(OSError):  # the commit stands without these
            if not last:
                sync_folder(self._data.parent)
                sync_folder(self._data.parent.parent)
                self._begun.touch()
            self._pad()

    def read(self, after: int = 0) -> Iterator[Entry]:
        """From 0 it begins with whatever stands for the trimmed events. Any other cursor before them is refused."""
        from inkreel.schemas.events import Rebased  # most commands read only the snapshot

        for key, record in self.records(EVENTS, event_key(after + 1)):
            position = int.from_bytes(key[1:])
            try:
                entry = entry_of(position, record)
            except DamagedRecordError as error:
                raise damaged(f"The log's event {position} is damaged: {error}") from None
            if type(entry.event) is Rebased:
                if after:
                    raise trimmed(position)
            elif position != after + 1:
                raise damaged(f"The log's event {after + 1} is damaged: it is missing")
            yield entry
            after = position

    def row(self, key: bytes) -> bytes | None:
        if len(key) > self._handle.env.max_key_size():
            return None
        with self._transaction() as transaction:
            record = transaction.get(key)
            if record is None and not self._is_writer:  # who looks for every new task, and can't afford this
                self._tree.check(key, b"", 0)
        return None if record is None else _unseal_row(key, record)

    def rows(self, prefix: bytes) -> Iterator[tuple[bytes, bytes]]:
        return ((key, _unseal_row(key, record)) for key, record in self.records(prefix, prefix))

    def whole_snapshot(self) -> tuple[int, dict[bytes, bytes]]:
        """A position, and every row as it was there, whatever the scheduler does meanwhile."""
        with self._transaction() as transaction:
            self._tree.check(b"", EVENTS, math.inf)
            rows = takewhile(lambda row: row[0] < EVENTS, transaction.cursor())
            return _last_position(transaction), {key: _unseal_row(key, record) for key, record in rows}

    def drop_snapshot(self) -> None:
        with self._transaction(write=True) as transaction:
            self._tree.check(b"", EVENTS, math.inf)
            cursor = transaction.cursor()
            while cursor.first() and cursor.key() < EVENTS:
                cursor.delete()

    def check_pages(self) -> None:
        """Raises unless every row and event can be reached without harm to this process."""
        with self._transaction():
            self._tree.check(b"", _BEYOND, math.inf)
            if not can_be_walked(self._data.parent):
                raise lmdb.CorruptedError("a damaged page")

    def close(self) -> None:
        """Only for a repair. Otherwise the handle is shared, and closes with its last user."""
        with in_use:
            for key in [key for key, log in self._opened.items() if log is self]:
                del self._opened[key]
        self._handle.close()

    def release_dead_readers(self) -> None:
        self._handle.release_dead_readers()

    def records(self, prefix: bytes, start: bytes) -> Iterator[tuple[bytes, bytes]]:
        """As stored, and so unchecked."""
        while True:
            page: list[tuple[bytes, bytes]] = []
            with self._transaction() as transaction:
                self._tree.check(start, prefix + _BEYOND, _PAGE_ROWS)
                cursor = transaction.cursor()
                found = cursor.set_range(start)
                while found and len(page) < _PAGE_ROWS and cursor.key().startswith(prefix):
                    page.append(cursor.item())
                    found = cursor.next()
                if found and cursor.key() < start:  # only part of its page is there
                    raise lmdb.CorruptedError("a damaged page")
            yield from page
            if len(page) < _PAGE_ROWS:
                return
            start = page[-1][0] + b"\0"

    def _extent_bytes(self) -> int:
        return (self._handle.env.info()["last_pgno"] + 1) * self._page_bytes

    def _pad(self) -> None:
        """Keeps the file as long as its header says, so that opening it needs no walk."""
        if (needed_bytes := self._extent_bytes()) > self._size_bytes:
            if self._data.stat().st_size < needed_bytes:
                os.truncate(self._data, needed_bytes)
            self._size_bytes = needed_bytes

    @contextmanager
    def _transaction(self, write: bool = False) -> Iterator["lmdb.Transaction[bytes]"]:
        try:
            with self._handle.transaction(write) as transaction:
                yield transaction
        except (lmdb.CorruptedError, lmdb.PageNotFoundError):
            raise damaged(f"The log {self._data} has a damaged page") from None
        except lmdb.Error as error:
            raise unusable(self._data.parent, error) from None


def entry_of(position: int, record: bytes) -> Entry:
    body = unseal(event_key(position), record)
    try:
        return Entry(position, *_event_decoder().decode(body))
    except msgspec.DecodeError as error:  # its checksum holds, so this is how it was written
        message = f"The log's event {position} is not one that this Inkreel knows: {error}."
        raise InkreelError("log_version", message, "Upgrade Inkreel.") from None


def event_key(position: int) -> bytes:
    return EVENTS + position.to_bytes(8)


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
