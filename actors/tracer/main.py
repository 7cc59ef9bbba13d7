from collections.abc import Iterable

from inkreel.actors.lib.jit.ahead.builders import compile_in_background
from inkreel.actors.lib.jit.ahead.listing import is_compiled
from inkreel.actors.tracer.fidelity import draw_report, measure_reel
from inkreel.actors.tracer.render import render_canvas, render_result
from inkreel.actors.worker.handlers import Handler, load_handlers
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace


def run(workspace: Workspace, handlers: Iterable[str] = (), import_folder: str | None = None) -> None:
    users = [handler for name in handlers for handler in load_handlers(name, import_folder)]
    worker = Worker(workspace, "tracer", [render_canvas, render_result, measure_reel, draw_report, *users])
    if not is_compiled():
        compile_in_background()
    worker.prepare(_built_in)
    worker.run()


def _built_in() -> list[Handler]:
    from PIL import Image

    from inkreel.actors.lib.tracing.warming import warm_up
    from inkreel.actors.pool import portable
    from inkreel.actors.tracer.pictures import pack_frame

    Image.preinit()  # loads the readers of GIF and PNG, which a window of an animation needs
    if is_compiled():  # or the first picture would wait for kernels that it has no use for
        warm_up()
    return [*portable.handlers(portable.computed_here), pack_frame]
