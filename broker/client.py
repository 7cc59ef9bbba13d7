"""A client's side of the protocol: pipelined submissions and requests, sent again until they are answered."""

import itertools
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from inkreel.broker.futures import TaskFuture, fail_inherited, settle
from inkreel.broker.link import Link, Message, new_address
from inkreel.eventlog.forks import tell_of_forks
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import envelopes, limits
from inkreel.schemas.envelopes import SCHEDULER, Ask, Envelope, Submit
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.fields import invalid
from inkreel.schemas.requests import AnyRequest, Apply, Control, Follow, GetStatus, Watch
from inkreel.schemas.tasks import Order

_RETRY_S = 0.02
_CONNECT_S = 0.0005
_WATCH_BATCH = 10_000


class _Command(NamedTuple):
    """What a caller hands to the connection's thread."""

    what: Envelope | str  # or the id of a task to watch
    future: Future[Any]
    sent: bool = False


class Connection:
    """Thread-safe. Futures are completed on the connection's own thread, so their callbacks must not block.

    While the scheduler is silent, `on_silence(has_new_work, silent_s)` is called on that thread. It may start
    a host, or raise an InkreelError to fail everything that is waiting. `before_work()` is called on the
    caller's thread before a task is submitted or set going again, and may refuse in the same way.
    """

    def __init__(
        self,
        workspace: Workspace,
        session: str,
        on_silence: Callable[[bool, float], None] = lambda *_: None,
        before_work: Callable[[], None] = lambda: None,
    ) -> None:
        self._workspace, self._session = workspace, session
        self._on_silence, self._before_work = on_silence, before_work
        self._store = Store(workspace)
        self._decoder = msgspec.msgpack.Decoder(list[envelopes.ToClient])
        self._numbers = itertools.count(1)
        self._closed = False
        self._reset()
        self._connect()
        tell_of_forks(self)

    def _reset(self) -> None:
        self._id_suffix, self._last_id_us = os.urandom(3).hex(), 0
        self._room = threading.Condition()
        self._commands: deque[_Command] = deque()
        self._latest: TaskFuture | None = None
        self._on_growth: list[Callable[[], None]] = []
        self._thread: threading.Thread | None = None
        # The rest belongs to the connection's thread.
        self._unaccepted: dict[str, tuple[Submit, TaskFuture]] = {}
        self._unanswered: dict[int, tuple[Ask, Future[bytes]]] = {}
        self._watched: dict[str, list[TaskFuture]] = {}
        self._outbox: list[Envelope] = []
        self._submitted_messages = 0
        self._expected = (0, 0)  # the epoch and sequence of the scheduler's next envelope
        self._resend_at = self._ping_at = float("inf")
        self._heard_at = self._turned_at = time.monotonic()

    def _connect(self) -> None:
        self._link = Link(self._workspace, new_address("client"))
        self._thread = threading.Thread(target=self._run, name="inkreel-client", daemon=True)
        self._thread.start()

    def forked(self) -> None:
        """The child connects anew at its first request."""
        futures: list[Future[Any]] = [command.future for command in self._commands]
        futures += [future for _, future in (*self._unaccepted.values(), *self._unanswered.values())]
        for future in itertools.chain(futures, *self._watched.values()):
            fail_inherited(future, _FORKED)
        self._reset()

    def submit(self, order: Order, *, wait_for_space: bool = False) -> TaskFuture:
        """`order` must be valid: the scheduler refuses a whole batch for one bad envelope."""
        self._before_work()
        with self._room:
            while len(self._commands) + len(self._unaccepted) >= limits.MAX_UNACKNOWLEDGED and not self._closed:
                self._room.wait()
            # Ids sort by time, which keeps the log's rows close together and lists in order.
            self._last_id_us = max(self._last_id_us + 1, time.time_ns() // 1000)
            task_id = f"{self._last_id_us:013x}{self._id_suffix}"
            ahead = self._latest is not None and not self._latest.done()
            future = self._latest = TaskFuture(self._cancel, wait_for_space)
            self._command(Submit(task_id=task_id, payload=order, ahead=ahead), future)
        return future

    def watch(self, task_id: str) -> TaskFuture:
        future = TaskFuture(self._cancel)
        future.accept(task_id)
        self._command(task_id, future)
        return future

    def ask(self, request: AnyRequest) -> Future[bytes]:
        if isinstance(request, Apply) or (isinstance(request, Control) and request.action not in ("cancel", "pause")):
            self._before_work()
        future: Future[bytes] = Future()
        self._command(Ask(sequence=next(self._numbers), payload=request), future)
        return future

    def follow(self, on_growth: Callable[[], None]) -> None:
        """`on_growth` is a hint to read on in the log. One call may stand for many commits."""
        self._on_growth.append(on_growth)
        self.ask(Follow())

    def close(self) -> None:
        with self._room:
            if self._closed:
                return
            self._closed = True
            if self._thread is None:
                return
            self._link.wake()
            self._room.notify_all()
        self._thread.join()

    def _cancel(self, task_id: str) -> Future[bytes]:
        return self.ask(Control(self._session, task_id, "cancel"))

    def _command(self, what: Envelope | str, future: Future[Any]) -> None:
        with self._room:
            if self._closed:
                raise InkreelError.of(_CLOSED)
            if self._thread is None:
                self._connect()
            # Submissions behind an unanswered one leave together when that answer comes.
            is_submission = type(what) is Submit
            behind = is_submission and bool(self._commands or self._unaccepted)
            # A lone one need not wait for the other thread, if there is a shortcut.
            alone = is_submission and not behind
            sent = alone and self._link.send_by_shortcut(SCHEDULER, msgspec.msgpack.encode([what]))
            self._commands.append(_Command(what, future, sent))
            if not behind and not sent:
                self._link.wake()

    def _run(self) -> None:
        try:
            while not self._closed:
                self.turn()
        finally:
            with self._room:
                self._closed = True
                self._link.close()
            self._take_commands()
            self._fail_all(_CLOSED)

    def turn(self) -> None:
        """One round of the connection's thread."""
        self._take_commands()
        self._send()
        wait_s = min(self._resend_at, self._ping_at) - time.monotonic()
        for message in self._link.receive(min(wait_s, _RETRY_S if self._unaccepted else limits.HEARTBEAT_S)):
            self._take_commands()  # this may be the answer to one that its caller sent
            self._receive(message)
        self._keep_up(time.monotonic())

    def _take_commands(self) -> None:
        with self._room:
            self._room.notify_all()
            if not self._commands:
                return
            if not self._waiting():
                self._heard_at = time.monotonic()
                self._ping_at = self._heard_at + limits.HEARTBEAT_S
            to_watch = []
            for what, future, sent in self._commands:
                if isinstance(what, Submit):
                    assert isinstance(future, TaskFuture)
                    self._unaccepted[what.task_id] = what, future
                    if sent:
                        self._resend_at = min(self._resend_at, time.monotonic() + limits.RESEND_S)
                    else:
                        self._outbox.append(what)
                elif isinstance(what, Ask):
                    self._unanswered[what.sequence] = what, future
                    self._outbox.append(what)
                elif isinstance(what, str):
                    assert isinstance(future, TaskFuture)
                    self._watched.setdefault(what, []).append(future)
                    to_watch.append(what)
            self._commands.clear()
            self._ask_to_watch(to_watch)

    def _waiting(self) -> bool:
        return bool(self._unaccepted or self._unanswered or self._watched or self._on_growth)

    def _ask_myself(self, request: AnyRequest) -> None:
        ask = Ask(sequence=next(self._numbers), payload=request)
        self._unanswered[ask.sequence] = ask, Future()
        self._outbox.append(ask)

    def _ask_to_watch(self, task_ids: list[str]) -> None:
        for start in range(0, len(task_ids), _WATCH_BATCH):
            self._ask_myself(Watch(self._session, tuple(task_ids[start : start + _WATCH_BATCH])))

    def _send(self) -> None:
        if self._outbox:
            self._submitted_messages += type(self._outbox[0]) is Submit
            if self._submitted_messages >= limits.SHORTCUT_AFTER_MESSAGES:
                self._submitted_messages = 0
                self._link.take_shortcut()
            sent = self._link.send(SCHEDULER, self._outbox)
            self._outbox = []
            now = time.monotonic()
            # The first moments go to connecting, and are worth trying often.
            retry_s = limits.RESEND_S if sent else min(_RETRY_S, _CONNECT_S + (now - self._heard_at) / 4)
            self._resend_at = min(self._resend_at, now + retry_s)

    def _keep_up(self, now: float) -> None:
        if now - self._turned_at > limits.MAX_CLOCK_STEP_S:  # it was this process that slept
            self._heard_at = now
        self._turned_at = now
        if not self._unaccepted and not self._unanswered:
            self._resend_at = float("inf")
        if not self._waiting():
            self._ping_at = float("inf")
        if now < min(self._resend_at, self._ping_at):
            return
        if now >= self._resend_at:
            self._resend_at = float("inf")
            self._outbox = [sent for sent, _ in (*self._unaccepted.values(), *self._unanswered.values())]
        self._ping_at = now + limits.HEARTBEAT_S
        self._outbox.append(envelopes.Ping())
        if now - self._heard_at > _RETRY_S / 4:
            asking = any(
                not isinstance(ask.payload, Watch | Follow | GetStatus) for ask, _ in self._unanswered.values()
            )
            try:
                self._on_silence(asking or bool(self._unaccepted), now - self._heard_at)
            except InkreelError as error:
                self._fail_all(error.problem)

    def _receive(self, message: Message) -> None:
        if message.header.address != SCHEDULER:
            return
        if message.header.bounce == "too_large":
            self._fail_oversized()
        if message.header.bounce:
            self._resend_at = min(self._resend_at, time.monotonic() + _RETRY_S)
            return
        if message.header.protocol != envelopes.PROTOCOL:
            self._fail_all(Problem("protocol_mismatch", "The running host is of another version.", "Run `ops stop`."))
            return
        self._heard_at = time.monotonic()
        missed = False
        for envelope in self._decoder.decode(message.body):
            if isinstance(envelope, envelopes.Refused):
                fail = self._fail_unanswered if envelope.payload.code == "invalid" else self._fail_all
                fail(envelope.payload)
                continue
            missed |= (envelope.generation, envelope.sequence) != self._expected
            self._expected = envelope.generation, envelope.sequence + 1
            self._handle(envelope)
        if missed:
            self._ask_to_watch(list(self._watched))
            if self._on_growth:
                self._ask_myself(Follow())

    def _handle(self, envelope: envelopes.ToClient) -> None:
        if isinstance(envelope, envelopes.Receipt):
            if waiting := self._unaccepted.pop(envelope.task_id, None):
                self._watched.setdefault(envelope.payload, []).append(waiting[1])
                waiting[1].accept(envelope.payload)
        elif isinstance(envelope, envelopes.Terminal):
            if envelope.payload.ran:
                for future in self._watched.pop(envelope.task_id, ()):
                    future.finish(envelope.payload, self._store)
            elif envelope.task_id in self._unaccepted and (problem := envelope.payload.problem):
                self._rejected(envelope.task_id, problem)
        elif isinstance(envelope, envelopes.Answer):
            if asked := self._unanswered.pop(envelope.payload.number, None):
                settle(asked[1], envelope.payload.value, envelope.payload.problem)
        elif isinstance(envelope, envelopes.Grown):
            for on_growth in self._on_growth:
                on_growth()

    def _rejected(self, task_id: str, problem: Problem) -> None:
        future = self._unaccepted[task_id][1]
        if problem.code == "queue_full" and future.waits_for_space:
            self._resend_at = min(self._resend_at, self._heard_at + limits.PROGRESS_S)
        else:
            del self._unaccepted[task_id]
            settle(future, None, problem)

    def _fail_oversized(self) -> None:
        problem = invalid(f"it is larger than {limits.MAX_MESSAGE_BYTES // limits.MIB} MiB").problem
        tables: tuple[dict[Any, Any], ...] = self._unaccepted, self._unanswered
        for table in tables:
            for key, (envelope, future) in list(table.items()):
                if len(msgspec.msgpack.encode([envelope])) > limits.MAX_MESSAGE_BYTES:
                    del table[key]
                    settle(future, None, problem)

    def _fail_unanswered(self, problem: Problem) -> None:
        futures: list[Future[Any]] = [f for _, f in (*self._unaccepted.values(), *self._unanswered.values())]
        self._unaccepted, self._unanswered, self._outbox = {}, {}, []
        for future in futures:
            settle(future, None, problem)

    def _fail_all(self, problem: Problem) -> None:
        self._fail_unanswered(problem)
        watched, self._watched = self._watched, {}
        for task_id, futures in watched.items():
            finish = self._logged_ending(task_id) or envelopes.Finish(problem=problem)
            for future in futures:
                future.finish(finish, self._store)

    def _logged_ending(self, task_id: str) -> envelopes.Finish | None:
        """The host may have gone between logging a task's end and telling of it."""
        with suppress(InkreelError, FileNotFoundError):
            task = State(Log.of(self._workspace)).tasks.get(task_id)
            if task is not None and task.settled and task.order.session == self._session:
                return envelopes.ending_of(task)[1]
        return None


_FORKED = Problem(
    "client_forked",
    "This future was made before the process forked.",
    "Wait for it in the parent, or here with `client.watch(future.id)`.",
)
_CLOSED = Problem("client_closed", "The client was closed.", "Accepted tasks go on; wait for them with another client.")
