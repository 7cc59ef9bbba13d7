"""Results on their way to a canvas, and the writes that change canvases."""

from pathlib import PurePath

from msgspec.structs import replace

from inkreel.eventlog.fold.rules import IllegalEventError, changes_task, folds, illegal
from inkreel.eventlog.state import State, canvas_key
from inkreel.schemas import events
from inkreel.schemas.cleaning import MediaFile
from inkreel.schemas.commits import Commit, KnownCanvas
from inkreel.schemas.delivery import Placement
from inkreel.schemas.tasks import Delivery, Task

# To each state, from these. Only `Routed` makes a result pending.
LEGAL: dict[Delivery, tuple[Delivery, ...]] = {
    "none": ("discarded",),
    "pending": ("pending",),
    "applied": ("pending", "conflict", "undone"),
    "conflict": ("pending", "applied"),
    "undone": ("applied", "conflict"),
    "discarded": ("pending", "conflict", "undone"),
}


@changes_task(events.Routed, "generated")
def _routed(state: State, task: Task, event: events.Routed) -> None:
    watch_node(state, task, False)
    task.delivery = "pending"
    task.placement = Placement(event.target, event.shown, task.sequence)
    state.reprieve(event.shown.files)


@changes_task(events.Delivered)
def _delivered(state: State, task: Task, event: events.Delivered) -> None:
    if task.placement is None or task.delivery not in LEGAL[event.delivery]:
        raise illegal(event, task)
    task.delivery, task.placement = event.delivery, replace(task.placement, problem=event.problem)
    watch_node(state, task, task.delivery == "applied" or task.placement.vanished)
    if event.delivery == "none":
        task.placement = None


def watch_node(state: State, task: Task, watched: bool) -> None:
    """Keeps `placed`, the results whose nodes the committer looks for."""
    if task.placement is None:
        return
    path = task.placement.target.canvas
    key = f"{canvas_key(path)}/{task.id}"
    if watched != (state.placed.get(key) is not None):
        state.placed.put(key, task.id if watched else None)
        known = state.canvases.get(canvas_key(path)) or KnownCanvas(path, task.updated_at)
        results = known.results + (1 if watched else -1)
        state.canvases.put(canvas_key(path), KnownCanvas(path, task.updated_at, results))


@folds(events.WriteBegun)
def _write_begun(state: State, event: events.WriteBegun, time: float) -> None:
    write = event.write
    if state.open_write is not None:
        raise IllegalEventError(f"{event} comes while {state.open_write} is open")
    state.writes.put("", write)
    known = state.canvases.get(canvas_key(write.canvas)) or KnownCanvas(write.canvas, time)
    state.canvases.put(canvas_key(write.canvas), replace(known, updated_at=time))
    for reference in write.media:
        path = PurePath(write.canvas).parent / reference
        paths = row.paths if (row := state.media.get(path.name)) else ()
        state.media.put(path.name, MediaFile(tuple(dict.fromkeys((*paths, str(path)))), state.host.position))
        state.reprieve([path.name])
    for change in write.changes:
        state.reprieve(change.files)
        for name in change.needs:
            if row := state.media.get(name):
                state.media.put(name, replace(row, leased_at=state.host.position))


@folds(events.WriteEnded)
def _write_ended(state: State, event: events.WriteEnded, time: float) -> None:
    if (write := state.open_write) is None:
        raise IllegalEventError(f"{event} comes with no write open")
    state.writes.put("", None)
    for change in write.changes if event.happened else ():
        state.commits.put(change.commit, Commit(write.canvas, write.alias, change, write.report, write.by, time))
