"""The scheduler's I/O: receive, let the core decide, append, and only then send."""

import gc
import logging
import signal
import time

import lmdb
import msgspec

from inkreel.actors.buffers import Buffers
from inkreel.actors.scheduler import inputs, reserve
from inkreel.actors.scheduler.core import TICK_S, Core
from inkreel.actors.scheduler.inputs import AnyInput, Decisions
from inkreel.actors.scheduler.processes import Processes
from inkreel.broker.link import Link, Message
from inkreel.eventlog.files import disk_full
from inkreel.eventlog.fold import recover
from inkreel.eventlog.log import Log
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.envelopes import PROTOCOL, SCHEDULER, Refused, Start, ToScheduler, ToWorker
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.fields import invalid

_RECEIVED = msgspec.msgpack.Decoder(list[ToScheduler])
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
        self._pending: list[AnyInput] = []
        self._stop_asked = False
        self._look_at = self._tidy_at = 0.0

    def run(self) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._ask_to_stop)
        gc.freeze()
        gc.set_threshold(50_000)
        while True:
            try:
                self._serve_one_epoch()
                break
            except lmdb.Error as error:
                # The core is ahead of the log now. Nothing of its last step was sent, so it is simply dropped.
                _logger.error("The log can't be written: %s", error)
                self._make_room()
                if self._stop_asked:
                    break
        self._link.close(linger_s=1.0)

    def _ask_to_stop(self, *_: object) -> None:
        self._stop_asked = True
        self._link.wake()

    def _serve_one_epoch(self) -> None:
        self._buffers.free_all()
        core = Core(recover(self._log), time.time())
        self._pending, self._tidy_at = [], 0.0
        while True:
            self._look_around(core)
            arrived, self._pending = self._pending, []
            now = time.time()
            decisions = core.step(now, arrived)
            if decisions.events:
                self._log.append(now, decisions.events, core.context.state.take_changes())
            self._carry_out(core, decisions)
            if decisions.exit:
                return
            watchful = core.workers.outstanding() or core.context.stopping
            for message in self._link.receive(0 if self._pending else TICK_S if watchful else limits.HEARTBEAT_S):
                self._receive(message)

    def _look_around(self, core: Core) -> None:
        now = time.monotonic()
        if self._stop_asked and not core.context.stopping:
            self._pending.append(inputs.Shutdown())
        # An idle host steps rarely. It then looks first, so that it never hands work to a worker long dead.
        if now >= self._look_at:
            self._look_at = now + TICK_S
            if deaths := list(self._processes.deaths(core.dispatch.workers)):
                self._pending += deaths
                self._tidy_at = 0.0
        if now >= self._tidy_at:
            self._tidy_at = now + 1.0
            self._log.release_dead_readers()
            problem = None if reserve.restore(self._workspace) else disk_full().problem
            if problem != core.context.refusing:
                self._pending.insert(0, inputs.Refuse(problem))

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
        protocol, address, bounce = message.header
        if address == SCHEDULER:
            return
        if bounce:
            self._pending.append(inputs.Unsent(address, _starts_in(message.body)))
        elif protocol != PROTOCOL:
            text = f"This host speaks protocol {PROTOCOL}, not {protocol}."
            self._refuse(address, Problem("protocol_mismatch", text, "Run `ops stop`, and start it again."))
        else:
            try:
                self._pending.append(inputs.Received(address, _RECEIVED.decode(message.body)))
            except (ValueError, RecursionError) as error:
                self._refuse(address, invalid(error).problem)

    def _refuse(self, address: str, problem: Problem) -> None:
        self._link.send(address, [Refused(payload=problem)])

    def _make_room(self) -> None:
        if self._workspace.reserve.exists():
            reserve.release(self._workspace)
            return
        until = time.monotonic() + 1.0
        while (left_s := until - time.monotonic()) > 0:
            for header, _ in self._link.receive(left_s):
                if not header.bounce and header.address != SCHEDULER:
                    self._refuse(header.address, disk_full().problem)


def _starts_in(body: bytes) -> list[int]:
    try:
        return [e.generation for e in msgspec.msgpack.decode(body, type=list[ToWorker]) if isinstance(e, Start)]
    except ValueError:  # it was for a client
        return []
