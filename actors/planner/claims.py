"""The outputs that unfinished tasks are going to write, so that a second input does not get the same name."""

import os
import threading
from collections.abc import Iterable
from pathlib import Path

import msgspec

from inkreel.actors.client.session import Session
from inkreel.eventlog.files import real_path
from inkreel.schemas.jobs import Destination
from inkreel.schemas.kinds import CATALOGUE
from inkreel.schemas.tasks import Order, Task

_MOST_EVENTS_TO_FOLLOW = 10_000  # further behind than this, reading the unfinished tasks afresh is no slower


class _WithOutput(msgspec.Struct):
    destination: Destination | None = None


def destination_of(order: Order) -> Destination | None:
    built_in = (msgspec.msgpack.decode(step.args, type=_WithOutput) for step in order.steps if step.kind in CATALOGUE)
    return next((job.destination for job in built_in if job.destination), None)


def identity(path: str | bytes | Path) -> str:
    """The same for two real paths that some file systems take for one."""
    name = os.fsdecode(path)
    if not name.isascii():
        import unicodedata

        name = unicodedata.normalize("NFC", name)
    return name.casefold()


class Claims:
    """Those in the log, of every session, and those of this planner that may not have reached it yet."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._lock = threading.Lock()
        self._own: dict[str, list[Destination]] = {}
        self._logged: dict[str, dict[str, Destination]] = {}  # by name, and then by task
        self._position: int | None = None  # how far the log has been read
        self._scanned_at = 0
        self._spared: set[str] = set()

    def spare(self, paths: Iterable[Path]) -> None:
        """No output is given one of these names."""
        self._spared.update(identity(real_path(path)) for path in paths)

    def is_spared(self, path: Path) -> bool:
        return identity(path) in self._spared

    def take(self, destination: Destination) -> None:
        with self._lock:
            self._own.setdefault(identity(destination.path), []).append(destination)

    def release(self, destination: Destination) -> None:
        with self._lock:
            self._own[name := identity(destination.path)].remove(destination)
            if not self._own[name]:
                del self._own[name]

    def on(self, path: Path) -> list[Destination]:
        name = identity(path)
        with self._lock:
            self._catch_up()
            tasks = self._session.state().tasks
            logged = self._logged.get(name, {}).items()
            return self._own.get(name, []) + [one for task_id, one in logged if _is_unfinished(tasks.get(task_id))]

    def _catch_up(self) -> None:
        log = self._session.log
        if (position := log.position()) == self._position:
            return
        # Starting afresh also forgets the tasks that have ended.
        if self._position is None or position - self._scanned_at > _MOST_EVENTS_TO_FOLLOW + 10 * len(self._logged):
            self._logged, self._scanned_at = {}, position
            for task in self._session.state().tasks.scan_live():
                self._add(task.id, task.order)
        else:
            from inkreel.schemas.events import Requeued, Submitted

            tasks = self._session.state().tasks
            for _, _, event in log.read(max(self._position, log.first())):
                if isinstance(event, Submitted | Requeued) and (queued := tasks.get(event.task)):
                    self._add(queued.id, queued.order)
        self._position = position

    def _add(self, task_id: str, order: Order) -> None:
        if destination := destination_of(order):
            self._logged.setdefault(identity(destination.path), {})[task_id] = destination


def _is_unfinished(task: Task | None) -> bool:
    return task is not None and not task.ended
