"""What happened to one task, and in which process."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from inkreel.eventlog.log import Log
from inkreel.ops.replay.words import of_event
from inkreel.schemas import events
from inkreel.schemas.tasks import no_such_task


@dataclass
class Line:
    position: int
    time: float
    process: str
    event: str
    text: str


_FROM_WORKER = (events.Progressed, events.Stepped, events.Generated, events.Failed, events.Placed)
_FINAL = (events.Generated, events.Failed, events.Canceled)


def story(log: Log, session: str, task_id: str, position: int) -> list[Line]:
    """It outlives the task's row. A scheduler's start or stop is part of it while the task is unfinished."""
    lines: list[Line] = []
    for line in _lines(log, session, task_id, position):
        # Of a run of progress, only the first, the last and those with something to say are kept.
        if [earlier.event for earlier in lines[-2:]] == [line.event] * 2 and _plain(line) and _plain(lines[-1]):
            lines.pop()
        lines.append(line)
    if not lines:
        raise no_such_task(task_id)
    return lines


def _plain(line: Line) -> bool:
    return line.event == "Progressed" and not line.text.endswith(".")


def _lines(log: Log, session: str, task_id: str, last: int) -> Iterator[Line]:
    known = unfinished = False
    worker = None
    for position, time, event in takewhile(lambda entry: entry.position <= last, log.read()):
        if isinstance(event, events.TaskEvent) and event.task == task_id:
            if isinstance(event, events.Submitted | events.Restored):
                order = event.order if isinstance(event, events.Submitted) else event.row.order
                known = unfinished = order.session == session
            if known:
                process = worker if worker and isinstance(event, _FROM_WORKER) else "scheduler"
                yield Line(position, time, process, type(event).__name__, of_event(event))
            if isinstance(event, events.Started | events.AttemptEnded):
                worker = event.worker if isinstance(event, events.Started) else None
            if isinstance(event, (*_FINAL, events.Requeued)):
                unfinished = known and isinstance(event, events.Requeued)
        elif unfinished and isinstance(event, events.HostStarted | events.HostStopped):
            yield Line(position, time, "scheduler", type(event).__name__, of_event(event))
