"""Sending results to canvases."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from msgspec import msgpack, structs

from inkreel.actors.client.canvases import Canvases, spellings
from inkreel.actors.client.session import Session
from inkreel.actors.client.tasks import Tasks
from inkreel.schemas import requests
from inkreel.schemas.delivery import VANISHED, PlacedAs, Show, Target
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.jobs import WriteOutput
from inkreel.schemas.settings import OutputSettings
from inkreel.schemas.submissions import PathLike
from inkreel.schemas.tasks import Order, Task


def ordered_writing(order: Order) -> OutputSettings:
    """The output settings with which a task was asked for."""
    for step in order.steps:
        if step.kind == "write":
            return msgpack.decode(step.args, type=WriteOutput).writing
        if step.kind == "show":
            return msgpack.decode(step.args, type=Show).writing
    return OutputSettings()


class Deliveries:
    def __init__(self, session: Session, tasks: Tasks, canvases: Canvases) -> None:
        self._session, self._tasks, self._canvases = session, tasks, canvases

    def target(
        self,
        canvas: PathLike,
        *,
        page: str | None = None,
        layer: str | None = None,
        source: str | None = None,
        position: tuple[float, float] | None = None,
        width: float | None = None,
        form: PlacedAs | None = None,
        replace: bool | None = None,
    ) -> Target:
        """Freezes where a result should land, for `trace(..., target=)` and `apply`. An absent canvas is created."""
        from inkreel.actors.lib.canvas import files, results

        path, alias = spellings(canvas)
        wish = Target(canvas=path, alias=alias, page=page, layer=layer, source=source, position=position, width=width)
        wish = checked(structs.replace(wish, form=form or "picture", replace=bool(replace)), Target)
        _check_replacing(wish)
        if not os.path.lexists(path) and (page, layer, source) == (None, None, None):
            self._canvases.edit(canvas, [], create=True)
        try:
            return results.freeze(files.load(Path(path))[1], wish)
        except InkreelError as error:
            if error.code == "canvas_half_written" and source is None:
                return wish
            raise

    def source_of(self, target: Target) -> Path | bytes:
        """The picture or clip in a target's source node, to give to `trace`."""
        from inkreel.actors.lib.canvas import files, results

        return results.source_content(files.load(Path(target.canvas))[1], target)

    def wait(self, task_id: str, timeout: float | None = None) -> Task:
        """A delivery that was waiting is tried once more, because what held it up may just have gone."""
        if (task := self._tasks.get(task_id)).awaits_delivery and task.settled:
            self._session.ask(requests.Recheck(self._session.name, task_id), type(None))
        return self._tasks.wait(task_id, timeout)

    def apply(self, task_id: str, target: Target | None = None, timeout: float | None = None) -> Task:
        """Places a result, by default where it was meant to go. Returns once that has gone as far as it can."""
        task = self._tasks.get(task_id)
        if task.execution != "generated" or task.reel is None:
            raise InkreelError("wrong_state", f"Task {task_id} has no traced result to apply.", "Wait for it.")
        target = target or self.retarget(task)
        shown = task.placement.shown if task.placement else task.shown
        if shown is None or shown.reel != task.reel or bool(shown.cells) != (target.form == "shapes"):
            show = Show.of(ordered_writing(task.order), target.form)
            chore = self._session.submit(
                [("show", show)], {"after": task_id, "label": task.order.label, "listed": False}
            )
            chore.result(timeout)
            shown = self._tasks.get(chore.id).shown
            assert shown is not None
        self._session.ask(requests.Apply(self._session.name, task_id, target, shown), type(None))
        return self._tasks.wait(task_id, timeout)

    def retarget(self, task: Task, **changes: object) -> Target:
        """A task's own target as it stands now, without a source or layer that has gone, and with these changes."""
        from inkreel.actors.lib.canvas import files, results

        if task.placement is None:
            raise InkreelError("no_target", f"Task {task.id} was not meant for a canvas.", "Name one with `into`.")
        wish = task.placement.target
        if changes.get("page") is not None:
            wish = structs.replace(wish, layer=None, source=None, replace=False)
        wish = checked(
            structs.replace(wish, **{name: value for name, value in changes.items() if value is not None}), Target
        )
        _check_replacing(wish)
        return results.refreeze(files.load(Path(wish.canvas))[1], wish, keep_layer=changes.get("layer") is not None)

    def discard(self, task_id: str) -> Task:
        """Gives up a result that is not on its canvas, so that the cleaner may free it."""
        self._tasks.get(task_id)
        self._session.ask(requests.Discard(self._session.name, task_id), type(None))
        return self._tasks.get(task_id)

    def observed(self, tasks: Iterable[Task]) -> Iterator[Task]:
        """The tasks with their nodes looked for just now. A running host logs the same within seconds."""
        ids_on = cache(_ids_on)
        for task in tasks:
            placement = task.placement
            watched = placement and (task.delivery == "applied" or placement.vanished)
            if placement and watched and (ids := ids_on(placement.target.canvas)) is not None:
                there = placement.target.node(task.id) in ids
                if there == placement.vanished:
                    if (newest := self._tasks.get(task.id)).sequence != task.sequence:
                        # Since this task was read, an undo may have taken the node, or the host logged the change.
                        (task,) = self.observed([newest])
                    else:
                        placement = structs.replace(placement, problem=None if there else VANISHED)
                        task = structs.replace(task, delivery="applied" if there else "conflict", placement=placement)
            yield task


def _check_replacing(wish: Target) -> None:
    if wish.replace and (wish.source is None or wish.position or wish.width):
        message = "A result that replaces a node takes that node's place and size."
        raise InkreelError(
            "invalid", message, "Name the node as `source`, and give no `position` or `width`.", "replace"
        )


def _ids_on(canvas: str) -> set[str] | None:
    from inkreel.actors.lib.canvas import files, results

    with suppress(InkreelError):
        return results.cell_ids(files.read(Path(canvas)).parse())
    return None
