"""A session's work in Chrome's trace format, which Perfetto opens: a process for each worker, and a slice a unit."""

import heapq
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from inkreel.actors.scheduler import inputs, recording
from inkreel.eventlog.log import Log
from inkreel.ops.replay.words import of_event
from inkreel.schemas import envelopes, events
from inkreel.schemas.tasks import Order

_SCHEDULER = "scheduler"


class Span(NamedTuple):
    start: float
    end: float | None  # None for an instant
    process: str
    name: str
    details: dict[str, object]


def timeline(log: Log, recordings: Path, session: str, task_id: str | None, position: int) -> dict[str, Any]:
    """Steps come from the log. Parts such as frames leave no event, and show as far back as the recording goes."""
    orders: dict[str, Order] = {}
    spans = list(_steps(log, session, task_id, position, orders))
    until = max((span.end or span.start for span in spans), default=0.0)
    spans += (span for span in _parts(recordings, orders) if span.start <= until)
    return {"displayTimeUnit": "ms", "traceEvents": list(_trace_events(sorted(spans, key=lambda span: span.start)))}


def _steps(log: Log, session: str, only: str | None, last: int, orders: dict[str, Order]) -> Iterator[Span]:
    running: dict[str, tuple[float, str]] = {}
    steps_done: dict[str, int] = {}
    time = 0.0

    def span(task_id: str, ending: str) -> Span:
        (start, worker), order = running.pop(task_id), orders[task_id]
        name = f"{order.steps[steps_done.get(task_id, 0)].kind} {order.label}".rstrip()
        return Span(start, max(start, time), worker, name, {"task": task_id, "ending": ending})

    for _, time, event in takewhile(lambda entry: entry.position <= last, log.read()):
        if isinstance(event, events.HostStarted | events.HostStopped):
            yield Span(time, None, _SCHEDULER, of_event(event), {})
        elif isinstance(event, events.Submitted) and event.order.session == session and only in (None, event.task):
            orders[event.task] = event.order
        if not isinstance(event, events.TaskEvent) or event.task not in orders:
            continue
        if isinstance(event, events.Started):
            running[event.task] = time, event.worker
        elif isinstance(event, events.AttemptEnded) and event.task in running:
            yield span(event.task, of_event(event))
        elif not isinstance(event, events.Progressed):
            yield Span(time, None, _SCHEDULER, type(event).__name__, {"task": event.task, "text": of_event(event)})
        if isinstance(event, events.Stepped):
            steps_done[event.task] = steps_done.get(event.task, 0) + 1
        elif isinstance(event, events.Requeued) and event.from_start:
            steps_done.pop(event.task, None)
        elif isinstance(event, events.Restored):
            steps_done[event.task] = len(event.row.products)
    yield from [span(task_id, "none yet") for task_id in list(running)]


def _parts(recordings: Path, orders: dict[str, Order]) -> Iterator[Span]:
    seen = set()
    for time, sender, event in _terminal_events(recordings):
        task_id, *path = event.task_id.split("/")
        if len(path) == 2 and task_id in orders and event.payload.ran and event.generation not in seen:
            seen.add(event.generation)
            details: dict[str, object] = {"task": task_id, "ending": event.__struct_config__.tag}
            yield Span(time - event.payload.wall_s, time, sender, f"part {path[1]}", details)


def _terminal_events(recordings: Path) -> Iterator[tuple[float, str, envelopes.Terminal]]:
    for _, steps in filter(None, map(recording.read_segment, recording.segments(recordings))):
        for step in steps:
            for one in step.arrived:
                if isinstance(one, inputs.Received):
                    yield from ((step.now, one.sender, e) for e in one.envelopes if isinstance(e, envelopes.Terminal))


def _trace_events(spans: list[Span]) -> Iterator[dict[str, object]]:
    """Slices on one thread may not overlap, so each takes the lane that has been free for longest."""
    numbers: dict[str, int] = {}
    lanes: dict[str, list[tuple[int, int]]] = {}  # heaps of when each is free, and its number
    for start, end, process, name, details in spans:
        if process not in numbers:
            numbers[process], lanes[process] = len(numbers) + 1, []
            yield {"ph": "M", "name": "process_name", "pid": numbers[process], "args": {"name": process}}
        start_us = round((start - spans[0].start) * 1e6)
        common = {"name": name, "pid": numbers[process], "ts": start_us, "args": details}
        if end is None:
            yield common | {"ph": "i", "s": "t", "tid": numbers[process]}
            continue
        end_us, mine = round((end - spans[0].start) * 1e6), lanes[process]
        lane = heapq.heappop(mine)[1] if mine and mine[0][0] <= start_us else len(mine) + 1
        heapq.heappush(mine, (end_us, lane))
        yield common | {"ph": "X", "dur": end_us - start_us, "tid": numbers[process] * 10_000 + lane}
