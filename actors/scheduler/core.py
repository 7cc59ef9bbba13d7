"""The pure core: the time and some inputs go in, and decisions come out."""

from collections.abc import Sequence

import msgspec

from inkreel.actors.lib.recent import Recent
from inkreel.actors.scheduler import inputs
from inkreel.actors.scheduler.admission import Admission
from inkreel.actors.scheduler.clients import Clients
from inkreel.actors.scheduler.context import Answerer, Context, Machine
from inkreel.actors.scheduler.control import Control
from inkreel.actors.scheduler.delivery import Delivery
from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.actors.scheduler.execution import Execution
from inkreel.actors.scheduler.inputs import AnyInput, Decisions
from inkreel.actors.scheduler.leases import Leases
from inkreel.actors.scheduler.workers import Workers
from inkreel.actors.scheduler.writes import CanvasJournal
from inkreel.eventlog.state import State
from inkreel.schemas import envelopes, events
from inkreel.schemas.envelopes import Ask, Finish, Reply, Submit
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.host import SchedulerStatus
from inkreel.schemas.requests import Follow, GetStatus, Watch

TICK_S = 0.05


class Core:
    """Making one begins a new epoch. Its first step's decisions include the recovery."""

    def __init__(self, state: State, now: float) -> None:
        self.context = context = Context(state, now)
        self.dispatch = Dispatch(context)
        self.workers = Workers(context, self.dispatch)
        self.execution = Execution(context, self.dispatch)
        self._admission = Admission(context, self.execution)
        self._clients = Clients(context)
        writes = CanvasJournal(context, self.dispatch)
        # The clients come last, so that they hear of a task only after the others have acted on it.
        self._machines: list[Machine] = [
            self.workers,
            self.execution,
            self._admission,
            Control(context, self.execution, self._admission),
            Delivery(context, self.dispatch, writes),
            Leases(context, self.dispatch, self.execution, writes),
            writes,
            self._clients,
        ]
        self._answerers: dict[type, Answerer] = {GetStatus: self._status}
        self._listeners = [machine for machine in self._machines if type(machine).changed is not Machine.changed]
        self._replies: Recent[tuple[str, int], Reply] = Recent()
        self._ticked_at = self._active_at = 0.0
        context.emit(events.HostStarted(state.host.epoch + 1))
        for machine in self._machines:
            self._answerers |= machine.answerers()
            machine.recover()
        self._settle()

    def step(self, now: float, arrived: Sequence[AnyInput]) -> Decisions:
        context = self.context
        context.advance(now)
        for one in arrived:
            self._take(one)
            self._settle()
        if context.clock - self._ticked_at >= TICK_S / 2:
            self._ticked_at = context.clock
            for machine in self._machines:
                machine.tick()
            self._settle()
        if not context.stopping:
            self.dispatch.gathering.review(all_quiet=not arrived)
            self.dispatch.fill()
            self._settle()
        elif not self.workers.outstanding() and not context.state.host.stopped:
            context.emit(events.HostStopped())
            self.workers.dispose()
            context.decisions.exit = True
        if context.decisions.events:
            self._clients.log_grew()
        decisions, context.decisions = context.decisions, Decisions()
        return decisions

    @property
    def size_bytes(self) -> int:
        return self._admission.size_bytes

    def _settle(self) -> None:
        context = self.context
        while context.touched:
            touched, context.touched = context.touched, {}
            for task_id in touched:
                if task := context.state.tasks.get(task_id):
                    for machine in self._listeners:
                        machine.changed(task)

    def _take(self, one: AnyInput) -> None:
        match one:
            case inputs.Received(sender, received):
                self._receive(sender, received)
            case inputs.Unsent(address, starts):
                self.workers.unsent(address, starts)
                self._clients.forget(address)
            case inputs.Died(address, cpu_s):
                self.workers.died(address, cpu_s)
            case inputs.Refuse(problem):
                self.context.refusing = problem
            case inputs.Shutdown():
                self._shut_down()

    def _receive(self, sender: str, received: list[envelopes.ToScheduler]) -> None:
        self.workers.heard(sender)
        self._clients.heard(sender)
        ended = []
        for envelope in received:
            if isinstance(envelope, envelopes.Terminal):
                ended.append(envelope.generation)
                self.workers.event(sender, envelope)
            elif isinstance(envelope, Submit):
                self._submit(sender, envelope)
            elif isinstance(envelope, envelopes.Accepted | envelopes.Progressing):
                self.workers.event(sender, envelope)
            elif isinstance(envelope, envelopes.Part):
                if unit := self.workers.unit_of(sender, envelope):
                    unit.owner.delegated(unit, envelope.payload)
            elif isinstance(envelope, envelopes.Hello):
                self.workers.hello(sender, envelope)
            elif isinstance(envelope, Ask):
                self._answer(sender, envelope)
            else:
                self._clients.tell(sender, envelopes.Pong)
            self._settle()
        if ended:
            self.context.send(sender, envelopes.Ack(payload=tuple(ended)))

    def _submit(self, sender: str, submit: Submit) -> None:
        if self.context.stopping:
            return  # the client sends it again, to the next host
        self._active_at = self.context.clock
        try:
            task = self._admission.admit(submit.task_id, submit.payload)
        except InkreelError as error:
            rejection = Finish(problem=error.problem, ran=False)
            self._clients.tell(sender, envelopes.Failed, task_id=submit.task_id, payload=rejection)
        else:
            self._clients.tell(sender, envelopes.Receipt, task_id=submit.task_id, payload=task.id)
            self._clients.watch(sender, task)
            self.dispatch.gathering.submitted(submit.ahead)

    def _answer(self, sender: str, ask: Ask) -> None:
        if ask.task_id and self.workers.unit_of(sender, ask) is None:
            return
        if (reply := self._replies.get((sender, ask.sequence))) is None:
            try:
                value = self._answerers[type(ask.payload)](sender, ask, ask.payload)
                reply = Reply(ask.sequence, msgspec.msgpack.encode(value))
            except InkreelError as error:
                reply = Reply(ask.sequence, problem=error.problem)
            if not isinstance(ask.payload, GetStatus):
                self._active_at = self.context.clock
                if not isinstance(ask.payload, Watch | Follow):  # a repeat renews them if the client was forgotten
                    self._replies.note((sender, ask.sequence), reply)
        self._clients.tell(sender, envelopes.Answer, payload=reply)

    def _status(self, sender: str, ask: Ask, request: GetStatus) -> SchedulerStatus:
        context = self.context
        idle_s = context.clock - self._active_at
        if busy := any(machine.busy() for machine in self._machines):
            self._active_at = context.clock
        elif request.stop_if_idle_s is not None and idle_s >= request.stop_if_idle_s and not self.execution.attempts:
            self._shut_down()
        workers = self.workers.status()
        return SchedulerStatus(
            epoch=context.state.host.epoch,
            workers=workers,
            budget=self.dispatch.budget.status(),
            unfinished=len(context.state.tasks.live),
            running=sum(worker.units for worker in workers),
            busy=busy,
            refusing=context.refusing,
        )

    def _shut_down(self) -> None:
        if not self.context.stopping:
            self.context.stopping = True
            for machine in self._machines:
                machine.shut_down()
