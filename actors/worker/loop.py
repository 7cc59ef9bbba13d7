"""A worker's side of the protocol. This thread talks, and the slots' threads compute."""

import itertools
import logging
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from queue import SimpleQueue

import msgspec

from inkreel.actors.lib.recent import Recent
from inkreel.actors.pool.buffers import Buffers
from inkreel.actors.worker.handlers import Handler
from inkreel.actors.worker.perform import perform
from inkreel.actors.worker.work import Work
from inkreel.broker.link import Link, Message, new_address
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import envelopes, limits
from inkreel.schemas.envelopes import EPOCH_SHIFT, PROTOCOL, SCHEDULER, Envelope, Finish, Start, Terminal
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.host import ClusterStatus, WorkerRole

_GATHER_S = 0.002  # while more units wait, their results leave together
_RETRY_S = 0.02
_COMMANDS = msgspec.msgpack.Decoder(list[envelopes.ToWorker])
_logger = logging.getLogger(__name__)


class Worker:
    def __init__(self, workspace: Workspace, role: WorkerRole, handlers: Iterable[Handler], slots: int = 1) -> None:
        self.workspace, self.store, self.buffers = workspace, Store(workspace), Buffers(workspace)
        self.news = threading.Condition()
        self.slots = slots  # any thread may change it; the next heartbeat tells the scheduler
        self.cluster: ClusterStatus | None = None  # likewise
        self.next_number = itertools.count(1).__next__
        self.role = role
        self._handlers = {handler.kind: handler for handler in handlers}
        self._link = Link(workspace, new_address(role))
        self._threads = self._epoch = 0
        self._ready = True
        self._failure: BaseException | None = None
        self._units: dict[int, Work] = {}  # waiting or running
        self._waiting: dict[int, Work] = {}  # whichever thread pops a unit from here decides its fate
        self._queue: SimpleQueue[int] = SimpleQueue()
        self._outbox: deque[Envelope] = deque()
        self._unacknowledged: dict[int, tuple[Terminal, float]] = {}
        self._ended: Recent[int, None] = Recent()
        self._hello_at, self._policed_at = 0.0, time.monotonic()
        self._drain_by: float | None = None  # for units of an earlier epoch, or before leaving
        self._leave_asked = self._leaving = False

    def prepare(self, load: Callable[[], Iterable[Handler]]) -> None:
        """Offers more kinds once `load`, which may be slow, has returned them."""

        def load_and_offer() -> None:
            try:
                self._handlers = self._handlers | {handler.kind: handler for handler in load()}
                self._ready, self._hello_at = True, 0.0
            except BaseException as error:
                self._failure = error
            self._link.wake()

        self._ready = False
        threading.Thread(target=load_and_offer, daemon=True).start()

    def announce(self) -> None:
        """Brings the next heartbeat forward."""
        self._hello_at = 0.0
        self._link.wake()

    def post(self, envelope: Envelope) -> None:
        self._outbox.append(envelope)
        self._link.wake()

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._ask_to_leave)
        while self.turn():
            pass
        self._link.close(linger_s=0.5)

    def turn(self) -> bool:
        """One round of listening and answering. False once the worker has left."""
        wait_s = _GATHER_S if self._waiting else min(self._hello_at - time.monotonic(), limits.HEARTBEAT_S)
        for message in self._link.receive(wait_s):
            self._receive(message)
        now = time.monotonic()
        self._police(now)
        self._flush(now)
        return bool(not self._leaving or self._units or self._outbox)

    def _ask_to_leave(self, *_: object) -> None:
        self._leave_asked = True
        self._link.wake()

    def _compute(self) -> None:
        while True:
            if work := self._waiting.pop(self._queue.get(), None):
                self._outbox.append(perform(self._handlers[work.job.kind], work))
                if not self._waiting:
                    self._link.wake()

    def _receive(self, message: Message) -> None:
        if message.header.address != SCHEDULER:
            return
        if message.header.bounce:
            self._hello_at = min(self._hello_at, time.monotonic() + _RETRY_S)
            return
        if message.header.protocol != PROTOCOL:
            raise InkreelError("protocol_mismatch", f"The scheduler speaks protocol {message.header.protocol}.")
        for command in _COMMANDS.decode(message.body):
            self._obey(command)

    def _obey(self, command: envelopes.ToWorker) -> None:
        match command:
            case Start():
                self._start(command)
            case envelopes.Ack():
                for generation in command.payload:
                    self._unacknowledged.pop(generation, None)
            case envelopes.Outcome():
                if work := self._units.get(command.generation):
                    work.answer(("part", command.sequence), command.payload)
            case envelopes.Answer():
                for work in self._units.values():
                    work.answer(("ask", command.payload.number), command.payload)
            case envelopes.Cancel():
                if work := self._units.get(command.generation):
                    self._cancel(work)
                elif self._is_new(command.generation):  # its start was lost
                    self._reject(command.task_id, command.generation, "It was canceled before it arrived.")
            case envelopes.Welcome() if command.generation > self._epoch:
                self._epoch, self._hello_at = command.generation, 0.0
                self._unacknowledged.clear()
                self._drain()
            case envelopes.Dispose():
                self._leave_asked = True
            case envelopes.Refused() if command.payload.code in ("invalid", "protocol_mismatch"):
                raise InkreelError.of(command.payload)

    def _is_new(self, generation: int) -> bool:
        return (
            generation >> EPOCH_SHIFT == self._epoch and generation not in self._units and generation not in self._ended
        )

    def _start(self, start: Start) -> None:
        if not self._is_new(start.generation):
            return
        full = len(self._units) >= self.slots * limits.SLOT_CREDIT
        if full or self._drain_by is not None or start.payload.kind not in self._handlers:
            self._reject(start.task_id, start.generation, "Its worker could not take it.")
            return
        self._units[start.generation] = self._waiting[start.generation] = Work(self, start)
        self._outbox.append(envelopes.Accepted(task_id=start.task_id, generation=start.generation, sequence=1))
        self._queue.put(start.generation)
        if self._threads < min(self.slots, len(self._units)):
            self._threads += 1
            threading.Thread(target=self._compute, daemon=True).start()

    def _reject(self, unit_id: str, generation: int, reason: str) -> None:
        self._ended.note(generation, None)
        finish = Finish(problem=Problem("queue_full", reason), ran=False)
        self._outbox.append(envelopes.Failed(task_id=unit_id, generation=generation, sequence=2, payload=finish))

    def _cancel(self, work: Work) -> None:
        if self._waiting.pop(work.generation, None):
            self._reject(work.id, work.generation, "It had not begun.")
        else:
            work.cancel()

    def _drain(self) -> None:
        if self._units and self._drain_by is None:
            self._drain_by = time.monotonic() + limits.CANCEL_DEADLINE_S
        for work in self._units.values():
            self._cancel(work)

    def _police(self, now: float) -> None:
        if self._failure:
            raise self._failure
        if (slept_s := now - self._policed_at) > limits.MAX_CLOCK_STEP_S:  # the units could not run either
            self._drain_by = self._drain_by and self._drain_by + slept_s
            for unit in self._units.values():
                unit.checked_at = min(now, unit.checked_at + slept_s)
        self._policed_at = now
        if self._leave_asked and not self._leaving:
            self._leaving, self._hello_at = True, 0.0
            self._drain()
        if self._drain_by is not None and now > self._drain_by:
            _abandon("A unit would not stop")
        if len(self._units) > self.slots:
            for work in self._waiting.copy().values():
                if now - work.checked_at < limits.MAX_WAITING_S:
                    break
                if self._waiting.pop(work.generation, None):
                    self._reject(work.id, work.generation, "It waited too long behind other work.")

    def _flush(self, now: float) -> None:
        batch = []
        # Nothing waits for `accepted`, so it rides with the next message.
        urgent = now >= self._hello_at or any(type(one) is not envelopes.Accepted for one in self._outbox.copy())
        for _ in range(len(self._outbox) if urgent else 0):
            envelope = self._outbox.popleft()
            current = envelope.generation >> EPOCH_SHIFT == self._epoch
            if isinstance(envelope, Terminal):
                self._units.pop(envelope.generation, None)
                self._ended.note(envelope.generation, None)
                if current:
                    self._unacknowledged[envelope.generation] = envelope, now
                else:
                    self.buffers.free(envelope.generation)
            if current:
                batch.append(envelope)
        if self._drain_by is not None and not self._units:
            self._drain_by, self._hello_at = None, 0.0
        if now >= self._hello_at:
            self._hello_at = now + (limits.HEARTBEAT_S if self._epoch else _RETRY_S)
            batch += self._heartbeat(now)
        if batch and not self._link.send(SCHEDULER, batch):
            self._hello_at = min(self._hello_at, now + _RETRY_S)

    def _heartbeat(self, now: float) -> list[Envelope]:
        """Says what is here, and repeats whatever may have been lost."""
        standing = envelopes.Standing(
            self.role,
            os.getpid(),
            0 if self._leaving or self._drain_by is not None else self.slots,
            tuple(envelopes.Offer(kind, handler.idempotent) for kind, handler in self._handlers.items()),
            self._ready,
            (*self._units, *self._unacknowledged),
            time.process_time(),
            self.cluster,
        )
        batch: list[Envelope] = [envelopes.Hello(generation=self._epoch, payload=standing)]
        batch += [event for event, sent_at in self._unacknowledged.values() if now - sent_at > limits.RESEND_S]
        for work in self._units.values():
            batch += work.unanswered.copy().values()
            stall_s = self._handlers[work.job.kind].stall_s
            if (
                stall_s
                and not work.waiting
                and work.generation not in self._waiting
                and now - work.checked_at > stall_s
            ):
                _abandon(f"Unit {work.id} has stalled")
        return batch


def _abandon(why: str) -> None:
    """A thread can't be killed, so the process goes."""
    _logger.error("%s, so this worker exits", why)
    os._exit(1)
