"""Which workers exist, which of their events take effect, and when one must die."""

from inkreel.actors.lib.recent import Recent
from inkreel.actors.scheduler.context import Context, Machine
from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.actors.scheduler.units import Ending, Unit, Worker
from inkreel.schemas import envelopes, limits
from inkreel.schemas.envelopes import Envelope, Finish, Hello, Terminal
from inkreel.schemas.host import Credit, WorkerStatus
from inkreel.schemas.kinds import POOL


class Workers(Machine):
    def __init__(self, context: Context, dispatch: Dispatch) -> None:
        self._context, self._dispatch = context, dispatch
        self._workers = dispatch.workers
        self._dead: Recent[str, None] = Recent()
        self._heard_any_at = 0.0

    def heard(self, address: str) -> None:
        if self._context.clock - self._heard_any_at > limits.SILENCE_S / 4:  # the broker is back
            for silent in self._workers.values():
                silent.heard_at = self._context.clock
        self._heard_any_at = self._context.clock
        if worker := self._workers.get(address):
            worker.heard_at, worker.reachable = self._context.clock, True

    def hello(self, address: str, hello: Hello) -> None:
        context, standing = self._context, hello.payload
        worker = self._workers.get(address)
        if address in self._dead or (worker and worker.condemned):
            return
        if hello.generation != context.state.host.epoch:
            context.send(address, envelopes.Welcome(generation=context.state.host.epoch))
            return
        if worker is None:
            worker = self._workers[address] = Worker(address, standing, context.clock)
        worker.standing = standing
        worker.offers = {offer.kind: offer.idempotent for offer in standing.offers}
        # Credit is never taken from under outstanding work.
        worker.granted = max(worker.used, standing.slots * limits.SLOT_CREDIT)
        if not standing.units:
            worker.billed_cpu_s = max(worker.billed_cpu_s, standing.cpu_s)
        self._count_pool()
        held = set(standing.units)
        for unit in worker.units.values():
            if unit.cancel_by is not None:
                context.send(address, envelopes.Cancel(task_id=unit.id, generation=unit.generation, sequence=1))
            elif unit.generation not in held and context.clock - unit.sent_at > limits.RESEND_S:
                unit.maybe_delivered = True
                self._dispatch.send_start(unit, worker)

    def unit_of(self, address: str, envelope: Envelope) -> Unit | None:
        """The outstanding unit that sent this, if there is one. Everything from a worker is fenced here."""
        worker = self._workers.get(address)
        unit = worker.units.get(envelope.generation) if worker and not worker.condemned else None
        return unit if unit and unit.id == envelope.task_id else None

    def event(self, address: str, event: envelopes.Accepted | envelopes.Progressing | Terminal) -> None:
        unit = self.unit_of(address, event)
        if unit is None or event.sequence <= unit.sequence:
            if not isinstance(event, envelopes.Accepted):
                why = "it is not of a current generation" if unit is None else f"it follows number {unit.sequence}"
                what = f"{event.__struct_config__.tag} {event.sequence} of generation {event.generation}"
                self._context.remark(event.task_id.partition("/")[0], f"Dropped {what} from {address}: {why}.")
            return
        unit.sequence, unit.maybe_delivered = event.sequence, True
        if isinstance(event, Terminal):
            self._dispatch.end(unit, _ending(event))
        elif isinstance(event, envelopes.Progressing):
            unit.owner.progressed(unit, event.payload)

    def unsent(self, address: str, starts: list[int]) -> None:
        if worker := self._workers.get(address):
            worker.reachable = False
            for generation in starts:
                if (unit := worker.units.get(generation)) and not unit.maybe_delivered:
                    self._dispatch.end(unit, Ending("returned", Finish(ran=False), "It could not be sent."))

    def died(self, address: str, cpu_s: float) -> None:
        self._dead.note(address, None)
        if (worker := self._workers.pop(address, None)) is None:
            return
        self._count_pool()
        units = list(worker.units.values())
        finish = Finish(cpu_s=max(0.0, cpu_s - worker.billed_cpu_s) / max(1, len(units)))
        reason = f"Its {worker.standing.role} {worker.condemned or 'died'}."
        unasked = worker.condemned != _MISSED_DEADLINE
        ending = Ending("died", finish, reason, unasked and len(units) == 1, unasked and len(units) > 1)
        for unit in units:
            self._dispatch.end(unit, ending)

    def tick(self) -> None:
        clock = self._context.clock
        for worker in self._workers.values():
            if worker.condemned:
                continue
            if any(unit.cancel_by is not None and unit.cancel_by <= clock for unit in worker.units.values()):
                worker.condemned = _MISSED_DEADLINE
            # Held against the others' messages and not the clock: when the broker is away, all are silent.
            elif worker.heard_at + limits.SILENCE_S < self._heard_any_at:
                worker.condemned = "stopped answering, and was killed"
            if worker.condemned:
                self._context.decisions.kills.append(worker.address)

    def outstanding(self) -> bool:
        return any(worker.units for worker in self._workers.values())

    def dispose(self) -> None:
        for address in self._workers:
            self._context.send(address, envelopes.Dispose())

    def status(self) -> tuple[WorkerStatus, ...]:
        return tuple(
            WorkerStatus(
                "cluster" if worker.standing.cluster else worker.standing.role,
                worker.standing.pid,
                worker.standing.ready,
                len(worker.units),
                Credit(worker.granted, worker.used),
                Credit(limits.WORKER_CREDIT_BYTES, worker.used_bytes),
                worker.standing.cluster,
            )
            for worker in self._workers.values()
        )

    def _count_pool(self) -> None:
        pool = [worker.standing for worker in self._workers.values() if worker.standing.role == POOL]
        budget = self._dispatch.budget
        budget.pool_slots = sum(standing.slots for standing in pool)
        budget.local_slots = sum(standing.slots for standing in pool if not standing.cluster)
        budget.has_cluster = any(standing.cluster for standing in pool)


_MISSED_DEADLINE = "missed a cancel's deadline, and was killed"


def _ending(event: Terminal) -> Ending:
    finish = event.payload
    if not finish.ran:
        return Ending("returned", finish, finish.problem.message if finish.problem else "It had not begun.")
    if isinstance(event, envelopes.Canceled):
        return Ending("canceled", finish, "Its worker was stopped.")
    return Ending("result" if isinstance(event, envelopes.Result) else "failed", finish)
