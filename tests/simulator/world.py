"""A whole host and its clients in one thread: the real shell, core, worker loop and connection, taking turns."""

import threading
from collections import Counter
from contextlib import ExitStack, contextmanager
from itertools import count
from random import Random
from types import SimpleNamespace
from unittest.mock import patch

import msgspec

from inkreel.actors.scheduler import inputs, shell
from inkreel.actors.scheduler.invariants import violations
from inkreel.actors.worker import loop, perform, work
from inkreel.actors.worker.handlers import Handler
from inkreel.broker import client
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.envelopes import SCHEDULER
from tests.simulator import scripts
from tests.simulator.oracle import BrokenInvariantError, Oracle
from tests.simulator.surroundings import Clock, Disk, Killed, Link, Network

TICK_S = 0.1
SUSPEND_S = 3600
SEATS = ("tracer", "tracer", "decoder", "exporter", "committer")
SESSIONS = ("a", "b")
_RESTART_S = 0.3
_ANY = msgspec.msgpack.Decoder()


class SchedulerLink(Link):
    def __init__(self, world):
        super().__init__(world.network, SCHEDULER)
        self._world = world

    def send(self, address, envelopes):
        taken = super().send(address, envelopes)
        self._world.oracle.sent(address, envelopes, taken)
        if self._world.kill_while_sending:
            self._world.kill_while_sending = False
            raise Killed
        return taken

    def receive(self, timeout_s):
        for message in super().receive(timeout_s):
            self._world.oracle.received(message)
            yield message


class SimulatedWorker(loop.Worker):
    """Its slots are scripts in place of threads."""

    def __init__(self, world, role):
        self._world, self._running = world, {}
        self._scripts = {script.__name__.replace("_", "-"): script for script in scripts.ROLES[role]}
        handlers = [Handler(kind, None, _ANY, kind != "once", None) for kind in self._scripts]
        super().__init__(world.workspace, role, handlers, scripts.SLOTS[role])
        self.address, self.frozen_until = self._link.address, 0.0

    def live(self):
        """False once its process has ended."""
        if self._world.clock.now < self.frozen_until:
            return True
        try:
            for _ in range(2):
                self._compute_a_little()
                if not self.turn():
                    return False
        except Killed:
            return False
        return True

    def spins(self):
        return any(unit.job.kind == "spin" for unit in self._running)

    def _compute_a_little(self):
        for unit in list(self._running):
            self._advance(unit)
        while len(self._running) < self.slots and not self._queue.empty():
            if unit := self._waiting.pop(self._queue.get(), None):
                self._running[unit] = self._scripts[unit.job.kind](self._world, unit), self._world.clock.now
                self._advance(unit)

    def _advance(self, unit):
        script, began = self._running[unit]
        try:
            next(script)
            return
        except Killed:
            raise
        except BaseException as error:
            ending = error

        def end(*_):
            if isinstance(ending, StopIteration):
                return ending.value
            raise ending

        del self._running[unit]
        event = perform.perform(Handler(unit.job.kind, end, _ANY, True, None), unit)
        finish = msgspec.structs.replace(event.payload, wall_s=self._world.clock.now - began)
        self._outbox.append(msgspec.structs.replace(event, payload=finish))


class World:
    def __init__(self, folder, seed):
        self.workspace, self.random = Workspace(folder), Random(seed)
        self.clock, self.oracle = Clock(), Oracle()
        self.network, self.disk = Network(self.clock, self.random), Disk(self.clock, self.oracle.logged)
        self.shell, self.workers, self.clients = None, [None] * len(SEATS), {}
        self.runs, self.canvas, self.swapped, self.draft = Counter(), Counter(), set(), False
        self.kill_while_sending = False
        self.excuse = False  # something has happened that could make a healthy worker look bad
        self._start_at = {}

    @contextmanager
    def running(self):
        serials = count(1)
        no_threads = SimpleNamespace(Thread=lambda **_: SimpleNamespace(start=list), Condition=threading.Condition)
        stand_ins = {
            shell: {"Link": lambda *_: SchedulerLink(self), "Processes": lambda: self},
            loop: {"_abandon": _abandon},
            client: {"os": SimpleNamespace(urandom=self.random.randbytes)},
            limits: {"RESERVE_BYTES": 1, "SEGMENT_BYTES": 64 * limits.KIB},
        }
        for module in (loop, client):
            stand_ins[module] |= {
                "threading": no_threads,
                "Link": lambda _, address: Link(self.network, address),
                "new_address": lambda role: f"{role}-{next(serials)}",
            }
        for module in (shell, client):
            stand_ins[module]["Log"] = SimpleNamespace(of=lambda _: self.disk)
        stand_ins[loop]["os"] = SimpleNamespace(getpid=lambda: 2)
        with ExitStack() as patches:
            for module in (shell, loop, work, perform, client):
                patches.enter_context(patch.object(module, "time", self.clock))
            for module, names in stand_ins.items():
                patches.enter_context(patch.multiple(module, **names))
            self.clients = {
                session: client.Connection(self.workspace, session, self._on_silence) for session in SESSIONS
            }
            try:
                yield self
            finally:
                self.end_scheduler()

    def _on_silence(self, has_new_work, silent_s):
        self.oracle.require(silent_s < SUSPEND_S, "A client takes its own sleep for the host's silence.")

    def tick(self):
        self.clock.now += TICK_S
        for connection in self.clients.values():
            connection.turn()
        self._run_scheduler()
        for seat, role in enumerate(SEATS):
            if self.workers[seat] is None and self.clock.now >= self._start_at.get(seat, 0.0):
                self.workers[seat] = SimulatedWorker(self, role)
            if self.workers[seat] and not self.workers[seat].live():
                self.end_worker(seat)
        if self.shell and self.shell.core:
            self.oracle.faults += violations(self.shell.core)
        if self.oracle.faults:
            raise BrokenInvariantError(self.oracle.faults[0])

    def _run_scheduler(self):
        if self.shell is None and self.clock.now >= self._start_at.get(SCHEDULER, 0.0):
            self.shell = shell.Shell(self.workspace)
        try:
            if self.shell and not self.shell.turn():
                self.end_scheduler()
        except Killed:
            self.end_scheduler()

    def end_scheduler(self):
        if self.shell:
            self.shell._recorder.close()
            self.shell, self._start_at[SCHEDULER] = None, self.clock.now + _RESTART_S
            del self.network.inboxes[SCHEDULER]

    def end_worker(self, seat):
        if worker := self.workers[seat]:
            self.workers[seat], self._start_at[seat] = None, self.clock.now + _RESTART_S
            del self.network.inboxes[worker.address]

    # In place of the scheduler's `Processes`

    def deaths(self, known):
        return [inputs.Died(address, 0.0) for address in known if address not in self.network.inboxes]

    def kill(self, condemned):
        for seat, worker in enumerate(self.workers):
            if worker and worker.address == condemned.address:
                self.oracle.require(self.excuse or worker.spins(), "A healthy worker was killed.")
                self.end_worker(seat)


def _abandon(why):
    raise Killed
