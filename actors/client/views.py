"""A task as plain data, the same on the command line, over HTTP and over MCP."""

import os
from typing import Any

import msgspec

from inkreel.schemas.errors import Spelling, respell
from inkreel.schemas.tasks import Task


def _as_written(mention: str) -> None:
    return None


def task_view(task: Task, spelling: Spelling = _as_written) -> dict[str, Any]:
    steps = task.order.steps
    return {
        "id": task.id,
        "kind": steps[0].kind,
        "label": task.order.label,
        "execution": task.execution,
        "delivery": task.delivery,
        "generation": task.generation,
        "sequence": task.sequence,
        "done": task.done,
        "total": task.total,
        "step": None if task.execution == "generated" else steps[len(task.products)].kind,
        "step_progress": task.later and {"done": task.later.done, "total": task.later.total},
        "stopping": task.stopping,
        "outcome": task.outcome,
        "error": msgspec.to_builtins(task.problem and task.problem.spelled(spelling)),
        "note": respell(task.note, spelling),
        "outputs": [
            {"path": os.fsdecode(written.path), "size_bytes": written.size_bytes}
            for product in task.products
            for written in product.written
        ],
        "placement": placement_view(task, spelling),
        "after": task.order.after,
        "rank": task.rank,
        "cpu_s": round(task.cpu_s, 4),
        "submitted_at": task.submitted_at,
        "updated_at": task.updated_at,
    }


def placement_view(task: Task, spelling: Spelling = _as_written) -> dict[str, Any] | None:
    placement = task.placement
    if (target := placement.target if placement else task.order.target) is None:
        return None
    notice = placement.shown.notice if placement else ""
    if placement and task.delivery == "applied" and task.reel not in (None, placement.shown.reel):
        notice = "The canvas shows the result from before the restart. Undo it and apply it to replace it."
    return {
        "canvas": target.canvas,
        "page": target.page,
        "layer": target.layer,
        "source": target.source,
        "as": target.form,
        "node": target.node(task.id),
        "reason": msgspec.to_builtins(placement and placement.problem and placement.problem.spelled(spelling)),
        "vanished": bool(placement and placement.vanished),
        "notice": notice,
    }
