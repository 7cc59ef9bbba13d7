"""A task as plain data, the same on the command line, over HTTP and over MCP."""

import os
from typing import Any

import msgspec

from inkreel.schemas.tasks import Task


def task_view(task: Task) -> dict[str, Any]:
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
        "error": msgspec.to_builtins(task.problem),
        "note": task.note,
        "outputs": [
            {"path": os.fsdecode(written.path), "size_bytes": written.size_bytes}
            for product in task.products
            for written in product.written
        ],
        "after": task.order.after,
        "rank": task.rank,
        "cpu_s": round(task.cpu_s, 4),
        "submitted_at": task.submitted_at,
        "updated_at": task.updated_at,
    }
