"""The host's and the tasks' transitions. Each lists the execution states that it may leave."""

from msgspec.structs import replace

from inkreel.eventlog.files import digest_of
from inkreel.eventlog.fold.rules import IllegalEventError, changes_task, folds
from inkreel.eventlog.state import State, session_key
from inkreel.schemas import events
from inkreel.schemas.tasks import ACTIVE, Execution, OutputRecord, Product, Task


@folds(events.HostStarted)
def _host_started(state: State, event: events.HostStarted, time: float) -> None:
    if event.epoch <= state.host.epoch:
        raise IllegalEventError(f"{event} follows epoch {state.host.epoch}")
    state.host.epoch, state.host.stopped = event.epoch, False


@folds(events.HostStopped)
def _host_stopped(state: State, event: events.HostStopped, time: float) -> None:
    state.host.stopped = True


@folds(events.QueueHeld)
def _queue_held(state: State, event: events.QueueHeld, time: float) -> None:
    others = tuple(session for session in state.host.held_sessions if session != event.session)
    state.host.held_sessions = (*others, event.session) if event.held else others


@folds(events.Submitted)
def _submitted(state: State, event: events.Submitted, time: float) -> None:
    task = Task(event.task, event.order, float(state.host.position), time, time)
    state.tasks.put(task.id, task)
    take_keys(state, task)


def take_keys(state: State, task: Task) -> None:
    order = task.order
    if order.inputs:
        state.reprieve(order.inputs)
    if order.key:
        state.idempotency_keys.put(session_key(order.session, order.key), task.id)
    if order.supersede:
        state.supersede_keys.put(session_key(order.session, order.supersede), task.id)


@changes_task(events.Inherited, "queued")
def _inherited(state: State, task: Task, event: events.Inherited) -> None:
    task.inherited = event.product


@changes_task(events.Started, "queued", "running")
def _started(state: State, task: Task, event: events.Started) -> None:
    task.execution = "preparing" if event.preparing else "running"
    if task.outcome == "unknown":  # the note tells of that interruption
        task.note = ""
    task.repeatable, task.outcome = event.idempotent, "known"


@changes_task(events.Progressed, *ACTIVE)
def _progressed(state: State, task: Task, event: events.Progressed) -> None:
    progress = event.progress
    task.execution = "running"
    task.note = progress.note or task.note
    if task.products:
        task.later = progress
    else:
        task.done, task.total = progress.done, progress.total
        task.checkpoint = progress.checkpoint or task.checkpoint
    if progress.done > task.furthest:
        task.furthest, task.crashes = progress.done, 0


@changes_task(events.Stopping, *ACTIVE)
def _stopping(state: State, task: Task, event: events.Stopping) -> None:
    task.stopping, task.note = event.intent, event.reason or task.note
    if event.intent == "restart":
        task.rerun_asked = task.sequence


def _end_attempt(task: Task, event: events.AttemptEnded, execution: Execution) -> None:
    task.execution, task.stopping, task.later = execution, None, None
    task.cpu_s += event.cpu_s


def _keep(state: State, task: Task, product: Product) -> None:
    task.products += (product,)
    task.checkpoint, task.repeatable, task.crashes, task.furthest = None, True, 0, 0
    own_files(state, task, product.written)


@changes_task(events.Placed, *ACTIVE)
def _placed(state: State, task: Task, event: events.Placed) -> None:
    own_files(state, task, event.written)


def own_files(state: State, task: Task, files: tuple[OutputRecord, ...]) -> None:
    for written in files:
        known = state.written_at(written.path) if written.serial else None
        if known is None or known.serial <= written.serial:
            state.written.put(digest_of(written.path), replace(written, task=task.id))


@changes_task(events.Stepped, *ACTIVE)
def _stepped(state: State, task: Task, event: events.Stepped) -> None:
    _end_attempt(task, event, "running")
    _keep(state, task, event.product)


@changes_task(events.Generated, *ACTIVE)
def _generated(state: State, task: Task, event: events.Generated) -> None:
    _end_attempt(task, event, "generated")
    _keep(state, task, event.product)


@changes_task(events.Failed, "queued", "interrupted", *ACTIVE)
def _failed(state: State, task: Task, event: events.Failed) -> None:
    _end_attempt(task, event, "failed")
    task.problem = event.problem


@changes_task(events.Canceled, "queued", "paused", "interrupted", *ACTIVE)
def _canceled(state: State, task: Task, event: events.Canceled) -> None:
    task.note = event.reason or ("" if task.execution in ("queued", "paused") else task.note)
    _end_attempt(task, event, "canceled")


@changes_task(events.Paused, "queued", "interrupted", *ACTIVE)
def _paused(state: State, task: Task, event: events.Paused) -> None:
    _end_attempt(task, event, "paused")


@changes_task(events.Interrupted, *ACTIVE)
def _interrupted(state: State, task: Task, event: events.Interrupted) -> None:
    _end_attempt(task, event, "interrupted")
    task.outcome, task.note = "unknown", event.reason
    task.crashes += event.blamed


@changes_task(events.Returned, *ACTIVE)
def _returned(state: State, task: Task, event: events.Returned) -> None:
    _end_attempt(task, event, "queued")
    task.repeatable = True


@changes_task(events.Requeued, "queued", "paused", "interrupted", "failed", "canceled", "generated")
def _requeued(state: State, task: Task, event: events.Requeued) -> None:
    if task.ended or event.from_start:
        task.rerun_asked = task.sequence
    if task.execution != "interrupted":
        task.crashes, task.note = 0, ""
    task.execution, task.problem, task.repeatable = "queued", None, True
    task.generation += 1
    task.requeued_at += (state.host.position,)
    if event.from_start:
        task.products, task.inherited, task.checkpoint = (), None, None
        task.done, task.total, task.furthest = 0, None, 0


@changes_task(events.Moved)
def _moved(state: State, task: Task, event: events.Moved) -> None:
    task.rank = event.rank


@changes_task(events.Remarked)
def _remarked(state: State, task: Task, event: events.Remarked) -> None:
    pass
