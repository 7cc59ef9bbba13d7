"""What must hold of the core between any two steps. The simulator and `ops replay` check it; the host does not."""

from collections.abc import Iterator

from inkreel.actors.scheduler.core import TICK_S, Core
from inkreel.actors.scheduler.units import Worker
from inkreel.schemas import limits
from inkreel.schemas.envelopes import EPOCH_SHIFT
from inkreel.schemas.tasks import ACTIVE


def violations(core: Core) -> Iterator[str]:
    workers = core.dispatch.workers.values()
    for worker in workers:
        yield from (f"{worker.address} {fault}." for fault in _of_worker(core, worker))
    needy = {unit.generation for worker in workers for unit in worker.units.values() if unit.need}
    if needy != core.dispatch.budget.holders():
        yield "The budget is held by other units than those that are running."
    live, attempts = core.context.state.tasks.live, core.execution.attempts
    for task in live.values():
        if task.execution in ACTIVE and task.id not in attempts:
            yield f"Task {task.id} shows as {task.execution}, and nothing is working on it."
    for task_id, attempt in attempts.items():
        if live.get(task_id) is not attempt.task or attempt.task.execution not in ("queued", *ACTIVE):
            yield f"Task {task_id} is {attempt.task.execution}, and still has work waiting or running."
        if attempt.task.stopping and attempt.lead.worker and attempt.lead.cancel_by is None:
            yield f"Task {task_id} is being stopped without a deadline."


def _of_worker(core: Core, worker: Worker) -> Iterator[str]:
    units = worker.units.values()
    if (worker.used, worker.used_bytes) != (sum(u.cost for u in units), sum(u.cost_bytes for u in units)):
        yield "has credit reserved that does not match its units"
    if worker.used > worker.granted or worker.used_bytes > limits.WORKER_CREDIT_BYTES:
        yield "has more outstanding than its credit"
    if worker.exclusive != any(unit.alone for unit in units) or (worker.exclusive and len(units) > 1):
        yield "does not keep a suspect alone"
    for generation, unit in worker.units.items():
        if unit.worker is not worker or unit.ticket or generation >> EPOCH_SHIFT != core.context.state.host.epoch:
            yield f"holds unit {unit.id}, which is elsewhere too or of another epoch"
        if unit.cancel_by is not None and unit.cancel_by + TICK_S < core.context.clock and not worker.condemned:
            yield f"has outlived the deadline for canceling {unit.id}"
