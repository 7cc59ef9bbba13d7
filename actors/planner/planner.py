"""Checks a request, names its outputs and builds its steps."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from msgspec.structs import replace

from inkreel.actors.client.canvases import spellings
from inkreel.actors.client.deliveries import Deliveries
from inkreel.actors.client.session import Session, Steps
from inkreel.actors.client.tasks import Tasks
from inkreel.actors.outputs.recipes import ordered_recipe
from inkreel.actors.planner.claims import destination_of
from inkreel.actors.planner.pages import PagesFuture, for_page, name_and_page
from inkreel.actors.planner.plans import Plan, unchanged_output
from inkreel.actors.planner.slots import Slot, Slots, Subject
from inkreel.actors.planner.sources import Source
from inkreel.broker.futures import TaskFuture
from inkreel.eventlog.files import current_umask, printable, real_path
from inkreel.eventlog.folders import Folders
from inkreel.eventlog.state import session_key
from inkreel.schemas import submissions as asked
from inkreel.schemas.commits import Pack, Unpack
from inkreel.schemas.delivery import Show, Target
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.jobs import Destination, Fit, Grab, Probe, Trace, WriteOutput
from inkreel.schemas.options import Options, Value, format_of, settings_of
from inkreel.schemas.settings import EXTENSIONS, OutputSettings, Sampling
from inkreel.schemas.submissions import Input, Into, Output, PathLike, Request, Scheduling, Stored
from inkreel.schemas.tasks import Order, OutputRecord


class Planner:
    """Thread-safe. With `folders`, every path that a request names, or that is chosen for it, must lie under them."""

    def __init__(self, session: Session, tasks: Tasks, deliveries: Deliveries, folders: Folders | None) -> None:
        self._session, self._tasks, self._deliveries, self._folders = session, tasks, deliveries, folders
        self._slots = Slots(session, folders)

    def submit(self, request: Request) -> TaskFuture:
        """Returns once the input has been copied in."""
        plans = iter(self.plan(request))
        try:
            futures = [self.start(plan) for plan in plans]
        finally:
            self._abandon(plans)
        return futures[0] if len(futures) == 1 else PagesFuture(futures)

    def plan(self, request: Request) -> list[Plan]:
        """One for each task: several only for a document of several pages. Each holds its output's name."""
        match request:
            case asked.TraceRequest():
                return self._trace(request)
            case asked.ExportRequest():
                return [self._export(request)]
            case asked.FramesRequest():
                return [self._grab("frames", request, request.settings, "")]
            case asked.PosterRequest():
                return [self._grab("poster", request, {"count": 1, **request.settings}, ".png")]
            case asked.ProbeRequest():
                source = self._source(request.input)
                return [Plan(lambda: [("probe", Probe(source.digest))], _labelled(request, source.label), source)]
            case asked.SoundRequest():
                scheduling = _labelled(request, self._tasks.get(request.task).order.label)
                return [Plan(lambda: [("sound", {})], {**scheduling, "after": request.task})]
            case asked.RenderRequest():
                return [self._render(request)]
            case asked.PackRequest():
                return [self._pack(request)]
            case asked.UnpackRequest():
                job = Unpack(bytes(self._real(request.pack)), spellings(self._real(request.folder))[0], current_umask())
                return [Plan(lambda: [("unpack", job)], _labelled(request, _name_of(request.pack)))]
        raise TypeError(request)

    def start(self, plan: Plan) -> TaskFuture:
        try:
            inputs = [plan.source.digest] if plan.source else []
            inputs += plan.slot.stored_files if plan.slot else []
            future = self._session.submit(plan.steps(), plan.scheduling, inputs, plan.target)
        except BaseException:
            self._abandon([plan])
            raise
        if slot := plan.slot:
            future.add_done_callback(lambda _: self._slots.release(slot))
        return future

    def unchanged(self, plan: Plan) -> OutputRecord | None:
        """The output's record, if it is what the plan would write and no older task is still going to replace it."""
        record = unchanged_output(self._session, plan)
        claims = self._slots.claims.on(Path(os.fsdecode(plan.slot.destination.path))) if record and plan.slot else []
        return record if len(claims) == 1 else None

    def spare(self, inputs: Iterable[Path]) -> None:
        """Keeps the names of a batch's inputs from being chosen for its outputs."""
        self._slots.claims.spare(inputs)

    def report_slot(self, output: Output) -> Slot:
        """Leave is given now, though a report is drawn only once its traces have been measured."""
        self._slots.release(slot := self._slots.take(output, Subject("report", None, ".png")))
        return slot

    def options(self, settings: Mapping[str, Value], output: Output | None) -> Options:
        return Options.of(**self._with_format(settings, output))

    def target(self, into: Into, scheduling: Scheduling | None = None, width: float | None = None) -> Target:
        """A repeat must be the very same order, though the canvas may have changed since the first."""
        canvas = self._folders.resolve(into.canvas) if self._folders else into.canvas
        earlier = self._repeated(scheduling or {})
        target = earlier.target if earlier else None
        if target and (Path(target.canvas), target.position) == (real_path(canvas), into.position):
            return target
        width = width if into.width is None and not into.replace else into.width
        return self._deliveries.target(
            canvas,
            page=into.page,
            layer=into.layer,
            source=into.source,
            position=into.position,
            width=width,
            form=into.form,
            replace=into.replace,
        )

    def _trace(self, request: asked.TraceRequest) -> list[Plan]:
        options, into = self.options(request.settings, request.output), request.into
        if request.input:
            source = self._source(request.input)
        elif into and into.source:
            into = self.target(into, request.scheduling, options.writing.width_px) if isinstance(into, Into) else into
            source = self._source(Input(self._deliveries.source_of(into), f"node {into.source}"))
        else:
            raise InkreelError("invalid", "There is nothing to trace.", "Give an input, or `into` with a source node.")
        scheduling = _labelled(request, source.label)
        # A preview, which is unlisted, shows just one page.
        one_page = options.sampling.source_page or (None if scheduling.get("listed", True) else 1)
        if _is_one_document(request, options):
            one_page = 1
        plans: list[Plan] = []
        try:
            for page in [one_page] if one_page else range(1, source.page_count() + 1):
                plans.append(self._trace_page(request, source, options, scheduling, page, bool(plans)))
            if isinstance(into, Into):
                assert source.digest  # an input that can't be read must not leave a new canvas behind
                into = self.target(into, scheduling, options.writing.width_px)
        except BaseException:
            self._abandon(plans)
            raise
        if into is None:
            return plans
        later = replace(into, position=None, replace=False)  # so that the pages don't cover one another
        return [_onto_canvas(plan, later if index else into) for index, plan in enumerate(plans)]

    def _trace_page(
        self,
        request: asked.TraceRequest,
        source: Source,
        options: Options,
        scheduling: Scheduling,
        page: int,
        follows_page: bool,
    ) -> Plan:
        if page > 1:
            options = options._replace(sampling=replace(options.sampling, source_page=page))
            scheduling = for_page(scheduling, page)
        slot = self._slot(request, source, EXTENSIONS[options.writing.format], scheduling, page, follows_page)
        writes = slot is not None or request.settings.get("format") is not None

        def steps() -> Steps:
            all_pages = _is_one_document(request, options) and source.page_count() > 1
            sized = OutputSettings(width=options.writing.width, trim=options.writing.trim)
            has_length = isinstance(options.tracing.min_feature, str)
            trace = Trace(source.digest, options.sampling, options.tracing, all_pages, sized if has_length else None)
            yield ("fit", Fit(options.writing, trace)) if options.writing.most_bytes else ("trace", trace)
            if writes:
                destination = replace(slot.destination, recipe=ordered_recipe(source.digest, options)) if slot else None
                yield "write", WriteOutput(options.writing, destination)

        return Plan(steps, scheduling, source, slot, options)

    def _export(self, request: asked.ExportRequest) -> Plan:
        # An export samples nothing, so its `fps` can only be the output's.
        settings = {**request.settings}
        if (fps := settings.pop("fps", None)) is not None:
            settings["output_fps"] = fps
        writing = settings_of(OutputSettings, self._with_format(settings, request.output))
        extension, bundle = EXTENSIONS[writing.format], None
        if isinstance(request.result, Input):
            bundle = self._source(request.result)
            scheduling = _labelled(request, bundle.label)
            slot = self._slot(request, bundle, extension, scheduling)
        else:
            traced = self._tasks.get(request.result).order
            scheduling = {**_labelled(request, traced.label), "after": request.result}
            name, page = name_and_page(traced.label)
            slot = self._take(request.output, Subject(name, self._origin_of(traced, name), extension, page), scheduling)

        def steps() -> Steps:
            if bundle:
                yield "unbundle", Probe(bundle.digest)
            if writing.most_bytes:
                yield "fit", Fit(writing)
            yield "write", WriteOutput(writing, _destination(slot))

        return Plan(steps, scheduling, bundle, slot)

    def _grab(
        self,
        kind: str,
        request: asked.FramesRequest | asked.PosterRequest,
        settings: Mapping[str, Value],
        extension: str,
    ) -> Plan:
        if not extension and request.output is None:
            raise InkreelError("invalid", "Frames go into a folder.", "Name one as the `output`.", "output")
        sampling, source = settings_of(Sampling, settings), self._source(request.input)
        slot = self._slot(request, source, extension, scheduling := _labelled(request, source.label))
        return Plan(lambda: [(kind, Grab(source.digest, sampling, _destination(slot)))], scheduling, source, slot)

    def _render(self, request: asked.RenderRequest) -> Plan:
        from inkreel.actors.lib.canvas import files
        from inkreel.schemas.render import PictureFormat, RenderCanvas, RenderOptions

        output = request.output
        options = checked({name: value for name, value in request.options.items() if value is not None}, RenderOptions)
        format = request.format or (Path(output.path).suffix.lower().removeprefix(".") if output else "svg")
        if format not in ("svg", "png"):
            raise InkreelError("invalid", "A canvas is drawn only as SVG or PNG.", "Name a .svg or .png file.")
        picture: PictureFormat = "png" if format == "png" else "svg"
        snapshot, document = files.load(path := self._real(request.canvas))
        document.page(options.page)  # refuses a wrong page before a host is started for it
        source = self._source(Input(snapshot.data))
        scheduling: Scheduling = {"listed": output is not None, **_labelled(request, printable(request.canvas))}
        slot = self._take(output, Subject(os.fspath(request.canvas), bytes(path), f".{format}"), scheduling)

        def steps() -> Steps:
            return [("render-canvas", RenderCanvas(source.digest, options, picture, _destination(slot)))]

        return Plan(steps, scheduling, source, slot)

    def _pack(self, request: asked.PackRequest) -> Plan:
        path, scheduling = spellings(self._real(request.canvas))[0], _labelled(request, _name_of(request.canvas))
        # A pack keeps the canvas's own extension in its name, as in plan.drawio.zip.
        slot = self._take(request.output, Subject(f"{scheduling['label']}.zip", os.fsencode(path), ".zip"), scheduling)
        return Plan(lambda: [("pack", Pack(path, _destination(slot)))], scheduling, None, slot)

    def _source(self, given: Input) -> Source:
        return Source(self._session, given, self._folders)

    def _real(self, file: PathLike | Stored) -> Path:
        if isinstance(file, Stored):
            return self._session.store.path(file.digest)
        return self._folders.resolve(file) if self._folders else real_path(file)

    def _with_format(self, settings: Mapping[str, Value], output: Output | None) -> Mapping[str, Value]:
        if settings.get("format") is None and output and self._slots.is_one_file(output):
            return {**settings, "format": format_of(output.path)}
        return settings

    def _slot(
        self,
        request: Request,
        source: Source,
        extension: str,
        scheduling: Scheduling,
        page: int = 1,
        follows_page: bool = False,
    ) -> Slot | None:
        if request.output is None:
            return None
        return self._take(
            request.output, Subject(source.name, source.origin, extension, page, follows_page), scheduling
        )

    def _take(self, output: Output | None, subject: Subject, scheduling: Scheduling) -> Slot | None:
        if output is None:
            return None
        earlier = self._repeated(scheduling)
        return self._slots.take(output, subject, destination_of(earlier) if earlier else None)

    def _repeated(self, scheduling: Scheduling) -> Order | None:
        """The order that this session has already submitted with the same key."""
        if not isinstance(key := scheduling.get("key"), str):
            return None
        state = self._session.state()
        task_id = state.idempotency_keys.get(session_key(self._session.name, printable(key)))
        return task.order if task_id and (task := state.tasks.get(task_id)) else None

    def _origin_of(self, traced: Order, name: str) -> bytes | None:
        """What `Source.origin` was for an earlier task's input, as far as its order tells."""
        if (destination := destination_of(traced)) and destination.source:
            return destination.source
        if not self._folders and os.path.isfile(name):  # noqa: PTH113
            return bytes(real_path(name))
        return bytes(self._session.store.path(traced.inputs[0])) if traced.inputs else None

    def _abandon(self, plans: Iterable[Plan]) -> None:
        for plan in plans:
            if plan.slot:
                self._slots.release(plan.slot)


def _is_one_document(request: asked.TraceRequest, options: Options) -> bool:
    """Whether all pages of the input go into one file."""
    return options.writing.format == "pdf" and not options.sampling.source_page and not request.into


def _labelled(request: Request, label: str) -> Scheduling:
    return {**request.scheduling, "label": request.scheduling.get("label") or label}


def _onto_canvas(plan: Plan, target: Target) -> Plan:
    show = Show.of(plan.options.writing if plan.options else OutputSettings(), target.form)
    return plan._replace(steps=lambda: [*plan.steps(), ("show", show)], target=target)


def _destination(slot: Slot | None) -> Destination | None:
    return slot.destination if slot else None


def _name_of(file: PathLike | Stored) -> str:
    return "" if isinstance(file, Stored) else printable(file)
