from collections.abc import Iterable

from inkreel.actors.worker.handlers import Handler, load_handlers
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace


def run(workspace: Workspace, handlers: Iterable[str] = (), import_folder: str | None = None) -> None:
    worker = Worker(
        workspace, "tracer", [handler for name in handlers for handler in load_handlers(name, import_folder)]
    )
    worker.prepare(_built_in)
    worker.run()


def _built_in() -> list[Handler]:
    from inkreel.actors.lib.tracing.trace import warm_up
    from inkreel.actors.tracer.frame import trace_frame

    warm_up()
    return [trace_frame]
