"""Pictures of canvases and of traced results."""

from pathlib import Path
from typing import Any

from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import printable, real_path
from inkreel.ops.client.base import BaseClient, PathLike
from inkreel.ops.client.tracing import destination_at
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked


class RenderingClient(BaseClient):
    def render_canvas(
        self, canvas: PathLike, output: PathLike | None = None, *, format: str | None = None, **named: Any
    ) -> TaskFuture:
        """Draws a page as it is now. `named` holds the fields of `RenderOptions`, and keywords of `submit_steps`.

        The result has the fields of `RenderedCanvas`. Without an `output`, `read_output` gives the picture.
        """
        from inkreel.actors.lib.canvas import files
        from inkreel.schemas.render import RenderCanvas, RenderOptions

        given = {name: named.pop(name) for name in RenderOptions.__struct_fields__ if name in named}
        options = checked({name: value for name, value in given.items() if value is not None}, RenderOptions)
        format = format or (Path(output).suffix.lower().removeprefix(".") if output else "svg")
        if format not in ("svg", "png"):
            raise InkreelError("invalid", "A canvas is drawn only as SVG or PNG.", "Name a .svg or .png file.")
        snapshot, document = files.load(path := real_path(canvas))
        document.page(options.page)  # refuses a wrong page before a host is started for it
        destination = destination_at(output, bytes(path), True) if output else None
        job = RenderCanvas(self.ingest(snapshot.data), options, "png" if format == "png" else "svg", destination)
        how = {"label": printable(canvas), "listed": output is not None} | named
        return self.submit("render-canvas", job, inputs=[job.canvas], **how)

    def render_result(self, task_id: str, **view: Any) -> TaskFuture:
        """A PNG of one frame of a trace, for `read_output`. `view` holds the fields of `RenderResult`."""
        from inkreel.schemas.render import RenderResult

        label = self.task(task_id).order.label
        return self.submit("render-result", checked(view, RenderResult), after=task_id, label=label, listed=False)
