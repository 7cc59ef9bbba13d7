"""What a handler sees of its unit."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future
from typing import Any, NamedTuple, Protocol, TypeVar

import msgspec

from inkreel.actors.pool.buffers import Buffers
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import envelopes, limits
from inkreel.schemas.delivery import Shown
from inkreel.schemas.envelopes import Envelope, Finish, Need, Reply, Start
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import NIL, checked
from inkreel.schemas.host import WorkerRole
from inkreel.schemas.kinds import POOL
from inkreel.schemas.requests import AnyRequest, Enlarge
from inkreel.schemas.tasks import OutputRecord, Product, Progress

T = TypeVar("T")

_URGENT_NOTES = 8  # a handler that writes a note for every item must not flood the log


class Canceled(BaseException):
    """Unwinds a handler. It is not an Exception, so that `except Exception` lets it through."""


class Deferred(BaseException):
    def __init__(self, need: Need) -> None:
        self.need = need


class Part(NamedTuple):
    """Work for the tracer pool. `size_bytes` is the size of the buffers that it names or will write."""

    kind: str
    args: object
    size_bytes: int = 0
    hand: int = 0  # parts with the same number, from 1 to `job.window`, go to the same worker if they can


class Site(Protocol):
    role: WorkerRole
    workspace: Workspace
    store: Store
    buffers: Buffers
    news: threading.Condition  # an outcome, an answer or a cancel has come

    def post(self, envelope: Envelope) -> None: ...

    def next_number(self) -> int: ...


class Work:
    """Use it only on the handler's own thread, except for `check`."""

    # Most units use few of these, and class defaults cost nothing to set up.
    canceled = False
    waiting = False  # for the scheduler, so that its silence is no stall
    unreported: Progress | None = None
    reel: str | None = None  # a handler sets it when it has made one
    shown: Shown | None = None  # likewise
    _awaited: Future[Any] | None = None
    _files: tuple[str, ...] = ()
    _written: tuple[OutputRecord, ...] = ()
    _reported_at = float("-inf")
    _uncollected: tuple[int, ...] = ()
    _delegated = _notes = 0
    _sequence = 1  # of `accepted`

    def __init__(self, site: Site, start: Start) -> None:
        self._site = site
        self.id, self.generation, self.job = start.task_id, start.generation, start.payload
        self.checked_at = time.monotonic()
        self.unanswered: dict[tuple[str, int], Envelope] = {}
        self._answers: dict[tuple[str, int], Any] = {}

    @property
    def workspace(self) -> Workspace:
        return self._site.workspace

    @property
    def store(self) -> Store:
        return self._site.store

    @property
    def buffers(self) -> Buffers:
        return self._site.buffers

    @property
    def task_id(self) -> str:
        return self.job.task

    @property
    def previous(self) -> Any:
        """The result of the step before, or of the task that this one waited for."""
        return msgspec.msgpack.decode(self.store.value_of(self.job.previous)) if self.job.previous else None

    def check(self) -> None:
        """Raises if the unit has been canceled. Call it between chunks of work."""
        self.checked_at = time.monotonic()
        if self.canceled:
            raise Canceled

    def progress(self, done: int, total: int | None = None, *, checkpoint: str | None = None, note: str = "") -> None:
        """Also checks for a cancel. Call it as often as you like: it is passed on ten times a second."""
        self.unreported = checked((done, total, checkpoint, note), Progress)
        self.check()
        self._notes += bool(note)
        urgent = checkpoint or (note and self._notes <= _URGENT_NOTES)
        if urgent or self.checked_at - self._reported_at >= limits.PROGRESS_S:
            self._site.post(self.event(envelopes.Progressing, self.unreported))
            self._reported_at, self.unreported = self.checked_at, None

    def require(self, item_bytes: int, *, stream: bool = False) -> None:
        """Call it before any real work. If the budget has no room now, the unit starts again once it has."""
        grant = self.job.grant
        if grant is None or item_bytes > grant.item_bytes or stream != grant.stream:
            need = checked((item_bytes, stream), Need)
            self._regrant(need, self.ask(Enlarge(need.item_bytes, need.stream), int))

    def keep(self, digest: str) -> None:
        """The result names this stored file."""
        self._files += (digest,)

    def wrote(self, written: OutputRecord) -> None:
        self._written += (written,)

    def map(self, parts: Iterable[Part], result: type[T]) -> Iterator[T]:
        """Runs parts on the pool, and yields their results in order. It draws on `parts` only as credit allows."""
        remaining, outstanding = iter(parts), deque[int]()
        while True:
            while len(outstanding) < self.job.window and (part := next(remaining, None)):
                outstanding.append(self.delegate(part))
            if not outstanding:
                return
            yield self.collect(outstanding.popleft(), result)

    @property
    def may_delegate(self) -> bool:
        waiting = self._uncollected
        return not waiting or (len(waiting) < self.job.window and self._delegated - waiting[0] < limits.MAX_PARTS_AHEAD)

    def delegate(self, part: Part) -> int:
        """Only while it `may_delegate`."""
        if self._site.role == POOL:  # it would hold the very slot that its parts wait for
            raise InkreelError("cannot_delegate", "A task on the pool can't have parts.", "Submit tasks instead.")
        assert self.may_delegate
        index = self._delegated
        self._delegated += 1
        self._uncollected += (index,)
        args = msgspec.msgpack.encode(part.args)
        order = checked((index, self._uncollected[0], part.kind, args, part.size_bytes, part.hand), envelopes.PartOrder)
        self._send(("part", index), envelopes.Part(task_id=self.id, generation=self.generation, payload=order))
        return index

    def has_outcome(self, index: int) -> bool:
        return ("part", index) in self._answers

    def finished_parts(self, patience_s: float) -> list[int]:
        """Those that can be collected at once. If there are none, it waits that long for one."""
        self._wait_until(lambda: any(map(self.has_outcome, self._uncollected)), patience_s)
        return list(filter(self.has_outcome, self._uncollected))

    def collect(self, index: int, result: type[T]) -> T:
        finish: Finish = self._await(("part", index))
        self._uncollected = tuple(other for other in self._uncollected if other != index)
        if finish.problem:
            raise InkreelError.of(finish.problem)
        return msgspec.msgpack.decode(self.store.value_of(finish.product or Product()), type=result)

    def ask(self, request: AnyRequest, answer: type[T]) -> T:
        """The answer comes once the request's events are durable, and only while this unit is current."""
        number = self._site.next_number()
        ask = envelopes.Ask(task_id=self.id, generation=self.generation, sequence=number, payload=request)
        self._send(("ask", number), ask)
        reply: Reply = self._await(("ask", number))
        if reply.problem:
            raise InkreelError.of(reply.problem)
        return msgspec.msgpack.decode(reply.value, type=answer)

    def wait(self, future: Future[T]) -> T:
        """The future's result. Canceling the unit cancels the future."""
        self._awaited, self.waiting = future, True
        try:
            if self.canceled:
                future.cancel()
            return future.result()
        except CancelledError:
            raise Canceled from None
        finally:
            self.checked_at, self.waiting = time.monotonic(), False

    def _regrant(self, need: Need, window: int) -> None:
        if not window:
            raise Deferred(need)
        self.job = msgspec.structs.replace(self.job, grant=need, window=window)

    def _send(self, key: tuple[str, int], envelope: Envelope) -> None:
        self.unanswered[key] = envelope
        self._site.post(envelope)

    def _await(self, key: tuple[str, int]) -> Any:
        self._wait_until(lambda: key in self._answers)
        return self._answers.pop(key)

    def _wait_until(self, condition: Callable[[], bool], patience_s: float | None = None) -> None:
        with self._site.news:
            self.waiting = True
            self._site.news.wait_for(lambda: condition() or self.canceled, patience_s)
        try:
            self.check()
        finally:
            self.waiting = False

    # For the worker's loop

    def answer(self, key: tuple[str, int], payload: Finish | Reply) -> None:
        if self.unanswered.pop(key, None) is not None:
            with self._site.news:
                self._answers[key] = payload
                self._site.news.notify_all()

    def cancel(self) -> None:
        with self._site.news:
            self.canceled = True
            self._site.news.notify_all()
        if self._awaited:
            self._awaited.cancel()

    def event(self, kind: type[envelopes.Progressing] | type[envelopes.Terminal], payload: Any) -> Envelope:
        self._sequence += 1
        return kind(task_id=self.id, generation=self.generation, sequence=self._sequence, payload=payload)

    def product(self, value: object) -> Product:
        packed = msgspec.msgpack.encode(value)
        stored = self.store.put(packed) if len(packed) > limits.MAX_INLINE_RESULT_BYTES else None
        made = Product(NIL if stored else packed, stored, self.reel, self._files, self._written, self.shown)
        # For one bad field the scheduler would refuse the whole message, with other units' results in it.
        return checked(made, Product) if self.reel or self._files or self._written or self.shown else made
