"""Hands waiting units to workers. Every `start` leaves from here, and only with credit and budget reserved."""

from collections.abc import Iterable

from msgspec.structs import replace

from inkreel.actors.scheduler.budget import Budget
from inkreel.actors.scheduler.context import Context
from inkreel.actors.scheduler.gathering import Gathering
from inkreel.actors.scheduler.queues import Line, Queues, line_of
from inkreel.actors.scheduler.units import Ending, Unit, Worker
from inkreel.schemas import limits
from inkreel.schemas.envelopes import EPOCH_SHIFT, Cancel, Finish, Need, Start
from inkreel.schemas.errors import Problem
from inkreel.schemas.kinds import CATALOGUE, POOL, role_of


class Dispatch:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._queues = Queues()
        self._serial = 0
        self._quick: set[str] = set()
        self._singles_since_stream = 0  # in credit: the two take turns on the pool, so that neither starves
        self.budget = Budget()
        self.gathering = Gathering(context)
        self.workers: dict[str, Worker] = {}

    def enqueue(self, unit: Unit) -> None:
        self._queues.add(unit)

    def cancel(self, unit: Unit) -> bool:
        """True if the unit is outstanding, so that its owner will hear of its end. Otherwise it is simply gone."""
        self._queues.remove(unit)
        if unit.worker is not None and unit.cancel_by is None:
            unit.cancel_by = self._context.clock + limits.CANCEL_DEADLINE_S
            self._context.send(unit.worker.address, Cancel(task_id=unit.id, generation=unit.generation, sequence=1))
        return unit.worker is not None

    def end(self, unit: Unit, ending: Ending) -> None:
        """The one place where credit comes back."""
        worker, unit.worker, unit.cancel_by = unit.worker, None, None
        assert worker is not None
        del worker.units[unit.generation]
        worker.used -= unit.cost
        worker.used_bytes -= unit.cost_bytes
        worker.exclusive &= not unit.alone
        worker.billed_cpu_s += ending.finish.cpu_s
        if unit.need is not None:
            self.budget.give_back(unit.generation)
        if ending.how == "result" and ending.finish.wall_s < limits.QUICK_UNIT_S:
            self._quick.add(unit.job.kind)
        elif ending.how == "returned" or ending.finish.wall_s > 10 * limits.QUICK_UNIT_S:
            self._quick.discard(unit.job.kind)
        unit.owner.ended(unit, ending)

    def enlarge(self, unit: Unit, need: Need) -> bool:
        """Gives an outstanding unit that share in place of its own, if there is room and nobody has a prior claim."""
        assert unit.worker is not None
        role = unit.worker.standing.role
        heads = filter(None, map(self._queues.head, self._queues.lines()))
        if any(head.need and head.stream == need.stream and head.rank < unit.rank for head in heads):
            return False
        if unit.need is not None:
            self.budget.give_back(unit.generation)
        if admitted := self.budget.admits(role, need):
            unit.need, unit.stream = need, need.stream
        self._grant(unit, role)
        return admitted

    def send_start(self, unit: Unit, worker: Worker) -> None:
        unit.sent_at = self._context.clock
        self._context.send(worker.address, Start(task_id=unit.id, generation=unit.generation, payload=unit.job))

    def fill(self) -> None:
        by_role: dict[str, list[Line]] = {}
        gathering = self.gathering.under_way
        for line in self._queues.lines():
            if not (gathering and line.kind in self._quick and line.kind not in CATALOGUE):
                by_role.setdefault(role_of(line.kind), []).append(line)
        for role, lines in by_role.items():
            workers = [w for w in self.workers.values() if w.standing.role == role and not w.condemned]
            if workers:
                self._fill_role(role, lines, workers)

    def _fill_role(self, role: str, lines: list[Line], workers: list[Worker]) -> None:
        free = [worker for worker in workers if worker.reachable]
        while free and (unit := self._next(lines)):
            kind = unit.job.kind
            able = [worker for worker in free if kind in worker.offers and self._may_meet(unit, worker)]
            if not able and all(worker.standing.ready and kind not in worker.offers for worker in workers):
                # A cluster runs no user's kinds, so it says nothing about a local tracer that is being replaced.
                if kind not in CATALOGUE and not all(worker.standing.cluster for worker in workers):
                    self._refuse_unknown(unit)
                    continue
            elif able and (unit.need is None or self.budget.admits(role, unit.need)):
                worker = min(able, key=_load)
                # Only quick work that is safe to repeat may queue behind other work, where a crash would take it too.
                quick = kind in self._quick and worker.offers[kind] and kind not in CATALOGUE
                cost = 1 if quick else limits.SLOT_CREDIT
                if worker.has_room(unit, cost):
                    self._start(unit, worker, cost)
                    continue
                # Nothing behind this unit may take the room that it is waiting for. But a suspect clip may be
                # waiting for another clip's end, and pictures must not wait with it.
                if not (unit.alone and unit.stream and unit.need):
                    free = [worker for worker in free if worker not in able]
            lines.remove(line_of(unit))

    def _may_meet(self, unit: Unit, worker: Worker) -> bool:
        """A hand that changes workers has to decode its window again, so each waits a little for the other."""
        if not unit.stream:
            return True
        clock, home, lead = self._context.clock, unit.home, worker.kept_for
        if home and home is not worker and clock < unit.home_until and home.address in self.workers:
            return False
        if lead is None or lead.worker is None or clock >= worker.kept_until:
            return True
        return unit.rank < lead.rank or (home is worker and unit.job.task == lead.job.task)

    def _next(self, lines: Iterable[Line]) -> Unit | None:
        streams_turn = self._singles_since_stream >= limits.SLOT_CREDIT
        best, best_key = None, None
        for line in lines:
            if unit := self._queues.head(line):
                # A suspect picture goes first. It needs a worker to itself, and a clip would keep one for long.
                key = unit.stream or not unit.alone, unit.stream != streams_turn, unit.rank
                if best_key is None or key < best_key:
                    best, best_key = unit, key
        return best

    def _start(self, unit: Unit, worker: Worker, cost: int) -> None:
        self._queues.remove(unit)
        self._serial += 1
        unit.generation = self._context.state.host.epoch << EPOCH_SHIFT | self._serial
        unit.worker, unit.cost, unit.sequence, unit.maybe_delivered = worker, cost, 0, False
        worker.units[unit.generation] = unit
        worker.used += cost
        worker.used_bytes += unit.cost_bytes
        worker.exclusive |= unit.alone
        if worker.standing.role == POOL:
            self._singles_since_stream = 0 if unit.stream else self._singles_since_stream + cost
        self._grant(unit, worker.standing.role)
        unit.owner.starting(unit, worker)
        self.send_start(unit, worker)

    def _grant(self, unit: Unit, role: str) -> None:
        if unit.need is not None:
            unit.job = replace(unit.job, grant=unit.need, window=self.budget.window(unit.need))
            self.budget.take(unit.generation, role, unit.need)

    def _refuse_unknown(self, unit: Unit) -> None:
        self._queues.remove(unit)
        message = f"No worker runs tasks of the kind {unit.job.kind!r}."
        problem = Problem("unknown_kind", message, "Register it with `ops start --handlers MODULE`, then retry.")
        unit.owner.ended(unit, Ending("failed", Finish(problem=problem)))


def _load(worker: Worker) -> tuple[bool, int]:
    """A cluster's spare slots are filled last, since a unit in one has to wait for a thread."""
    return worker.used >= worker.granted, worker.used - worker.threads * limits.SLOT_CREDIT
