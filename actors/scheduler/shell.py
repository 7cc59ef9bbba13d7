"""The scheduler's I/O: receive, let the core decide, append, and only then send."""

import gc
import logging
import signal
import time

from inkreel.actors.pool.buffers import Buffers
from inkreel.actors.scheduler import inputs, reader, reserve
from inkreel.actors.scheduler.core import TICK_S, Core
from inkreel.actors.scheduler.inputs import AnyInput, Decisions
from inkreel.actors.scheduler.processes import Processes
from inkreel.actors.scheduler.recording import Recorder
from inkreel.broker.link import Link, Message
from inkreel.eventlog.faults import UnusableLogError
from inkreel.eventlog.files import disk_full
from inkreel.eventlog.fold import recover
from inkreel.eventlog.log import Log
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.envelopes import EPOCH_SHIFT, SCHEDULER, Refused, Start
from inkreel.schemas.errors import InkreelError, Problem

_TIDY_S = 1.0
_HOLD_S = 1.0  # between tries at a log that keeps failing
_SAME_TROUBLE_S = 10.0
_logger = logging.getLogger(__name__)


def run(workspace: Workspace) -> None:
    if not workspace.claim("scheduler"):
        raise InkreelError("already_running", "This workspace already has a scheduler.")
    Shell(workspace).run()


class Shell:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._log = Log.of(workspace)
        self._buffers = Buffers(workspace)
        self._link = Link(workspace, SCHEDULER)
        self._processes = Processes()
        self._recorder = Recorder(workspace.recordings, self._log)
        self._pending: list[AnyInput] = []
        self._stop_asked = False
        self._look_at = self._tidy_at = 0.0
        self._failed_at = float("-inf")
        self._trouble: Problem | None = None  # while the log is left alone
        self.core: Core | None = None

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self.ask_to_stop)
        self._link.offer_shortcuts()
        gc.freeze()
        gc.set_threshold(50_000)
        while self.turn():
            pass
        self._link.close(linger_s=1.0)

    def ask_to_stop(self, *_: object) -> None:
        self._stop_asked = True
        self._link.wake()

    def turn(self) -> bool:
        """False once the host has stopped."""
        if self._trouble and (left_s := self._failed_at + _HOLD_S - time.monotonic()) > 0:
            for header, _ in self._link.receive(left_s):
                if not header.bounce:
                    self._refuse(header.address, self._trouble)
            return not self._stop_asked
        try:
            return self._go_on(self.core) if self.core else self._begin_epoch()
        except UnusableLogError as error:
            self._drop_core(error.problem)
            return not self._stop_asked

    def _begin_epoch(self) -> bool:
        """The first step logs the recovery. It takes no message, so a full disk is known before work is accepted."""
        state, now = recover(self._log), time.time()
        self._recorder.begin_epoch(state.host.position, now)
        self.core, self._trouble = Core(state, now), None
        self._pending, self._tidy_at = [], 0.0
        return self._step(self.core, now)

    def _drop_core(self, problem: Problem) -> None:
        """It is ahead of the log now. Nothing of its last step was sent, so nobody knows."""
        again = time.monotonic() - self._failed_at < _SAME_TROUBLE_S
        if not again:
            _logger.error("%s", problem)
        self.core, self._failed_at = None, time.monotonic()
        self._trouble = problem if again else None
        self._recorder.close()
        reserve.release(self._workspace)

    def _go_on(self, core: Core) -> bool:
        watchful = core.workers.outstanding() or core.context.stopping
        patience_s = TICK_S if watchful else limits.HEARTBEAT_S
        if core.dispatch.gathering.under_way:
            patience_s = limits.GATHER_PAUSE_S
        for message in self._link.receive(0 if self._pending else patience_s):
            self._receive(message)
        self._look_around(core)
        return self._step(core, time.time())

    def _step(self, core: Core, now: float) -> bool:
        arrived, self._pending, decisions = self._pending, [], None
        try:
            decisions = core.step(now, arrived)
            self._commit(core, decisions)
        finally:
            self._recorder.record(now, arrived, decisions)  # last, so that no answer waits for it
        if time.monotonic() >= self._tidy_at:
            self._tidy(core)
        return not decisions.exit

    def _commit(self, core: Core, decisions: Decisions) -> None:
        if decisions.events:
            state = core.context.state
            after = state.host.position - len(decisions.events)
            self._log.append(core.context.now, decisions.events, state.take_changes(), after)
        for position, summary in decisions.trims:
            self._trim(position, summary)
        self._carry_out(core, decisions)

    def _trim(self, position: int, summary: str) -> None:
        try:
            event = Store(self._workspace).read(summary)
        except InkreelError as error:
            _logger.warning("The log was not trimmed. %s", error)
        else:
            self._log.rebase(position, time.time(), event)

    def _look_around(self, core: Core) -> None:
        if self._stop_asked and not core.context.stopping:
            self._pending.append(inputs.Shutdown())
        # An idle host steps rarely. It then looks first, so that it never hands work to a worker long dead.
        if (now := time.monotonic()) >= self._look_at:
            self._look_at = now + TICK_S
            if deaths := list(self._processes.deaths(core.dispatch.workers)):
                self._pending += deaths
                self._tidy_at = now

    def _tidy(self, core: Core) -> None:
        self._tidy_at = time.monotonic() + _TIDY_S
        self._log.release_dead_readers()
        # An earlier epoch's units may go on writing buffers for a moment.
        self._buffers.free_before(core.context.state.host.epoch << EPOCH_SHIFT)
        self._recorder.rotate(core)
        problem = None if reserve.restore(self._workspace) else disk_full().problem
        if problem != core.context.refusing:
            self._pending.append(inputs.Refuse(problem))

    def _carry_out(self, core: Core, decisions: Decisions) -> None:
        for address, envelopes in decisions.sends.items():
            if not self._link.send(address, envelopes):
                self._pending.append(inputs.Unsent(address, [e.generation for e in envelopes if isinstance(e, Start)]))
        for address in decisions.kills:
            _logger.warning("%s %s", address, core.dispatch.workers[address].condemned)
            self._processes.kill(core.dispatch.workers[address])
        for generation in decisions.freed:
            self._buffers.free(generation)

    def _receive(self, message: Message) -> None:
        if message.header.address != SCHEDULER:
            if isinstance(taken := reader.read(message), Problem):
                self._refuse(message.header.address, taken)
            else:
                self._pending.append(taken)

    def _refuse(self, address: str, problem: Problem) -> None:
        if address != SCHEDULER:
            self._link.send(address, [Refused(payload=problem)])
