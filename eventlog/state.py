"""Everything that the events add up to. `eventlog.fold` changes it; anyone may read it from the snapshot."""

from collections.abc import Iterable
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from inkreel.eventlog.files import digest_of
from inkreel.eventlog.log import RowChange
from inkreel.eventlog.tables import Snapshot, Table
from inkreel.schemas.cleaning import MediaFile
from inkreel.schemas.commits import CanvasWrite, Commit, KnownCanvas
from inkreel.schemas.tasks import OutputRecord, Task

# Raise it when a fold or a row changes its meaning. A snapshot of another version is rebuilt from the events,
# so `adopt` must then convert whatever no longer fits in a trimmed log's older rows.
SNAPSHOT_VERSION = 2


class Host(Struct):
    snapshot_version: int = SNAPSHOT_VERSION
    position: int = 0
    epoch: int = 0
    stopped: bool = False  # in good order, so that nobody should start it again unasked
    held_sessions: tuple[str, ...] = ()
    cleaned_at: float = 0.0


class State:
    """A reader makes a new one for each query. The scheduler keeps one, and calls `load_live` first."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.hosts = Table(snapshot, "host", Host)
        self.tasks = Table(snapshot, "task", Task, attrgetter("live"))
        self.idempotency_keys = Table(snapshot, "key", str)  # to a task's id
        self.supersede_keys = Table(snapshot, "supersede", str)
        self.written = Table(snapshot, "written", OutputRecord)
        self.writes = Table(snapshot, "write", CanvasWrite, bool)  # at most one, which is open
        self.commits = Table(snapshot, "commit", Commit)
        self.canvases = Table(snapshot, "canvas", KnownCanvas, attrgetter("results"))
        self.placed = Table(snapshot, "placed", str)  # from "<canvas key>/<task>" to the task
        self.media = Table(snapshot, "media", MediaFile)
        self.condemned = Table(snapshot, "condemned", float)  # from a file's name to when its grace period began
        self._tables = [table for table in vars(self).values() if isinstance(table, Table)]
        self.host = self.hosts.get("") or Host()

    def load_live(self) -> None:
        for table in self._tables:
            table.load_live()

    def adopt(self, rows: dict[bytes, bytes]) -> None:
        """For the fold: an empty state becomes the one that these rows describe."""
        for table in self._tables:
            table.adopt(rows)
        self.host = replace(self.hosts.get("") or Host(), snapshot_version=SNAPSHOT_VERSION)

    def take_changes(self) -> list[RowChange]:
        """The rows to commit along with the events folded since the last call."""
        self.hosts.put("", self.host)
        changes: list[RowChange] = []
        for table in self._tables:
            table.take_changes(changes)
        return changes

    @property
    def open_write(self) -> CanvasWrite | None:
        return self.writes.get("")

    def reprieve(self, names: Iterable[str]) -> None:
        """For the fold: an event has leased these files."""
        for name in names:
            if self.condemned.get(name) is not None:
                self.condemned.put(name, None)

    def written_at(self, path: bytes) -> OutputRecord | None:
        return self.written.get(digest_of(path))


def session_key(session: str, key: str) -> str:
    return digest_of(f"{len(session)}:{session}{key}".encode())


def canvas_key(path: str) -> str:
    return digest_of(path.encode())[:32]
