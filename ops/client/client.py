"""The Python client: one object with the methods of its parts, and keywords in place of the planner's requests."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Self, Unpack

from inkreel.actors.client.inspection import Reported
from inkreel.actors.client.parts import ClientParts
from inkreel.actors.client.session import Session, Steps
from inkreel.broker.client import Connection
from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import explain
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.client.hosting import Hosting
from inkreel.ops.host.launcher import Launcher
from inkreel.schemas import submissions as asked
from inkreel.schemas.delivery import Target
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.media import MediaInfo
from inkreel.schemas.options import Value
from inkreel.schemas.submissions import Input, Media, Output, PathLike, Scheduling
from inkreel.schemas.tasks import DEFAULT_SESSION

# The host refuses for the same reasons at the swap, so a program meets them in one place: the future.
_REFUSED_OUTPUT = ("output_exists", "output_is_input", "output_not_file")


class Drawing(Scheduling, total=False):
    """The keywords of `render_canvas`, which docs/reference/rendering.md describes."""

    page: str | None
    layers: Sequence[str] | None
    select: Sequence[str] | None
    scale: float | None
    max_size: int | None
    padding: float | None
    background: str | None
    theme: str | None


class Client:
    """Submits and controls the tasks of one session. It is thread-safe, and starts a host when it needs one.

    With an `output` the host writes that file, or a file in that folder. Without one it keeps the file for
    `read_output`. `settings` are those of `schemas.settings`, by name.
    """

    def __init__(
        self,
        workspace: PathLike | None = None,
        session: str = DEFAULT_SESSION,
        *,
        start_host: bool = True,
        ephemeral: bool = False,
        on_host_start: Callable[[], None] = lambda: None,
    ) -> None:
        """With `ephemeral`, a host that this client starts ends when the client has closed and the work is done."""
        self.workspace = Workspace(workspace)
        self.launcher = Launcher(self.workspace, start_host, ephemeral, on_host_start)
        self.parts = ClientParts(own := Session(self.workspace, session, self.launcher))
        self.session, self.store, self.log = own.name, own.store, own.log
        self.state, self.ask, self.ingest = own.state, own.ask, own.ingest

        tasks = self.parts.tasks
        self.task, self.tasks, self.result, self.events = tasks.get, tasks.all, tasks.result, tasks.events
        self.watch, self.control, self.move, self.cancel_all = tasks.watch, tasks.control, tasks.move, tasks.cancel_all
        self.cancel, self.pause, self.resume = tasks.cancel, tasks.pause, tasks.resume
        self.retry, self.restart = tasks.retry, tasks.restart
        self.pause_queue, self.resume_queue = tasks.pause_queue, tasks.resume_queue
        self.queue_is_paused, self.clean = tasks.queue_is_paused, tasks.clean

        canvases = self.parts.canvases
        self.read_canvas, self.edit_canvas, self.save_canvas_as = canvases.read, canvases.edit, canvases.save_as
        self.undo, self.redo, self.commits = canvases.undo, canvases.redo, canvases.commits

        deliveries = self.parts.deliveries
        self.target, self.retarget, self.source_of = deliveries.target, deliveries.retarget, deliveries.source_of
        self.wait, self.apply, self.discard = deliveries.wait, deliveries.apply, deliveries.discard
        self.observed = deliveries.observed

        self.fidelity, self.render_result = self.parts.inspection.fidelity, self.parts.inspection.render_result

        hosting = Hosting(own, tasks, self.launcher)
        self.start_host, self.stop_host = hosting.start_host, hosting.stop_host
        self.status, self.scheduler_status = hosting.status, hosting.scheduler_status

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Accepted tasks go on."""
        self.parts.session.close()

    @property
    def connection(self) -> Connection:
        return self.parts.session.connection

    def submit(self, kind: str, args: object = None, **scheduling: Unpack[Scheduling]) -> TaskFuture:
        """Returns at once."""
        return self.parts.session.submit([(kind, args)], scheduling)

    def submit_steps(self, steps: Steps, **scheduling: Unpack[Scheduling]) -> TaskFuture:
        """One task that runs each kind in turn."""
        return self.parts.session.submit(steps, scheduling)

    def trace(
        self,
        source: Media,
        output: PathLike | None = None,
        *,
        force: bool = False,
        target: Target | None = None,
        label: str = "",
        after: str | None = None,
        supersede: str | None = None,
        key: str | None = None,
        listed: bool = True,
        wait_for_space: bool = False,
        **settings: Value,
    ) -> TaskFuture:
        """Returns once the input has been copied in.

        With neither an `output` nor a `format` it keeps just the drawings, to be exported later. A `target` also puts
        them on a canvas. A TIFF of several pages becomes a task for each, and the result lists them as `pages`.
        """
        scheduling = _scheduling(label, after, supersede, key, listed, wait_for_space)
        request = asked.TraceRequest(
            Input(source, label), settings, target, output=_output(output, force), scheduling=scheduling
        )
        return self._submit(request)

    def export(
        self,
        task_id: str,
        output: PathLike | None = None,
        *,
        force: bool = False,
        label: str = "",
        after: str | None = None,
        supersede: str | None = None,
        key: str | None = None,
        listed: bool = True,
        wait_for_space: bool = False,
        **settings: Value,
    ) -> TaskFuture:
        """Another format of a trace, which need not have finished yet. That trace is all that it waits for."""
        scheduling = _scheduling(label, after, supersede, key, listed, wait_for_space)
        request = asked.ExportRequest(task_id, settings, output=_output(output, force), scheduling=scheduling)
        return self._submit(request)

    def export_bundle(
        self,
        bundle: Media,
        output: PathLike | None = None,
        *,
        force: bool = False,
        label: str = "",
        after: str | None = None,
        supersede: str | None = None,
        key: str | None = None,
        listed: bool = True,
        wait_for_space: bool = False,
        **settings: Value,
    ) -> TaskFuture:
        scheduling = _scheduling(label, after, supersede, key, listed, wait_for_space)
        request = asked.ExportRequest(Input(bundle), settings, output=_output(output, force), scheduling=scheduling)
        return self._submit(request)

    def frames(
        self,
        source: Media,
        folder: PathLike,
        *,
        force: bool = False,
        label: str = "",
        after: str | None = None,
        supersede: str | None = None,
        key: str | None = None,
        listed: bool = True,
        wait_for_space: bool = False,
        **settings: Value,
    ) -> TaskFuture:
        """PNG files and a manifest. It takes the settings that choose frames and pixels."""
        scheduling = _scheduling(label, after, supersede, key, listed, wait_for_space)
        request = asked.FramesRequest(Input(source), settings, output=_output(folder, force), scheduling=scheduling)
        return self._submit(request)

    def poster(
        self,
        source: Media,
        output: PathLike | None = None,
        *,
        label: str = "",
        after: str | None = None,
        supersede: str | None = None,
        key: str | None = None,
        listed: bool = True,
        wait_for_space: bool = False,
        **settings: Value,
    ) -> TaskFuture:
        """One PNG: the frame on screen at `start`."""
        scheduling = _scheduling(label, after, supersede, key, listed, wait_for_space)
        return self._submit(asked.PosterRequest(Input(source), settings, output=_output(output), scheduling=scheduling))

    def probe(self, source: Media) -> MediaInfo:
        """Waits for the answer."""
        return checked(
            self._submit(asked.ProbeRequest(Input(source), scheduling={"listed": False})).result(), MediaInfo
        )

    def render_canvas(
        self, canvas: PathLike, output: PathLike | None = None, *, format: str | None = None, **named: Unpack[Drawing]
    ) -> TaskFuture:
        """Draws a page as it is now. The result has the fields of `RenderedCanvas`."""
        options = {name: value for name, value in named.items() if name not in Scheduling.__annotations__}
        scheduling = checked({name: value for name, value in named.items() if name not in options}, Scheduling)
        return self._submit(asked.RenderRequest(canvas, format, options, output=_output(output), scheduling=scheduling))

    def pack_canvas(
        self, canvas: PathLike, output: PathLike | None = None, *, force: bool = False, **scheduling: Unpack[Scheduling]
    ) -> TaskFuture:
        where = None if output is None else Output(output, force)
        return self._submit(asked.PackRequest(canvas, output=where, scheduling=scheduling))

    def unpack_canvas(self, pack: PathLike, folder: PathLike, **scheduling: Unpack[Scheduling]) -> TaskFuture:
        """The result has the fields of `Unpacked`."""
        return self._submit(asked.UnpackRequest(pack, folder, scheduling=scheduling))

    def report(self, task_ids: Sequence[str], output: PathLike | None = None, *, force: bool = False) -> Reported:
        """Waits for the figures, then has the picture drawn."""
        return self.parts.inspection.report(task_ids, Output(output, force) if output else None)

    def read_output(self, future: TaskFuture) -> bytes:
        """The file of a task that was given a format and no output path."""
        if not (digest := future.result().get("file")):
            raise InkreelError("no_output", "The task kept no file.", "Give it a format, and no output.")
        return self.store.read(digest)

    def _submit(self, request: asked.Request) -> TaskFuture:
        try:
            return self.parts.planner.submit(request)
        except OSError as error:
            raise explain(error) from None
        except InkreelError as error:
            if error.code not in _REFUSED_OUTPUT:
                raise
            refused = TaskFuture(lambda _: Future())
            refused.set_exception(error)
            return refused


def _output(path: PathLike | None, force: bool = False) -> Output | None:
    return None if path is None else Output(path, force, explicit=True)


def _scheduling(
    label: str, after: str | None, supersede: str | None, key: str | None, listed: bool, wait_for_space: bool
) -> Scheduling:
    return Scheduling(
        label=label, after=after, supersede=supersede, key=key, listed=listed, wait_for_space=wait_for_space
    )
