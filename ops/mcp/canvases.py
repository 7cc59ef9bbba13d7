"""Tools that read, edit and show canvases."""

from typing import Annotated, Any

import msgspec

from inkreel.broker.futures import TaskFuture
from inkreel.ops.mcp.pictures import fitted
from inkreel.ops.mcp.tasks import outcome
from inkreel.ops.mcp.tool import Arguments, Call, Crop, FilePath, Reply, Seconds, TaskId, about, tool
from inkreel.schemas.canvas import Operation, map_paths
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.render import Theme
from inkreel.schemas.submissions import Input, PosterRequest

PageName = Annotated[str, about("A page's id or name. Default: the first.")]

_LOOK_SCALE = 2  # small diagrams are enlarged, so that their labels can be read
_LOOK_PADDING = 10
_NOT_FOR_READING = ("bounds", "routes", "file", "size_bytes")
_VIEW_OPTIONS = {
    "canvas": {"page", "layers", "select", "theme", "background"},
    "task": {"at", "crop", "background"},
    "input": {"at", "crop", "source_page"},
}


class ReadCanvas(Arguments, frozen=True, kw_only=True):
    canvas: FilePath
    page: PageName | None = None
    offset: Annotated[int, about("Skip this many nodes and edges.", ge=0, le=2**31)] = 0
    limit: Annotated[int, about("Return at most this many nodes and edges.", ge=1, le=10_000)] = 150


class ApplyOperations(Arguments, frozen=True, kw_only=True):
    canvas: FilePath
    operations: list[Operation]
    revision: Annotated[str, about("The revision that you last saw. Without it, edit whatever is newest.")] | None = (
        None
    )
    create: Annotated[bool, about("Create the canvas if it is absent.")] = False


class Undo(Arguments, frozen=True, kw_only=True):
    commit: Annotated[str, about("The commit that apply_operations returned, or the id of a task that was placed.")]
    redo: Annotated[bool, about("Reverse an earlier undo of it.")] = False


class Look(Arguments, frozen=True, kw_only=True):
    canvas: FilePath | None = None
    task: TaskId | None = None
    input: FilePath | None = None
    page: PageName | None = None
    layers: Annotated[list[str], about("Only these layers, by id or name.")] | None = None
    select: Annotated[list[str], about("Only these cells, their children and the edges between them.")] | None = None
    theme: Theme | None = None
    at: Seconds | None = None
    crop: Crop | None = None
    source_page: Annotated[int, about("Of a TIFF, counted from 1.")] | None = None
    background: Annotated[str, about('A CSS colour, or "none".')] | None = None
    max_size: Annotated[int, about("The picture's longer side in pixels.", ge=16, le=4096)] = 1200


@tool(read_only=True)
def read_canvas(call: Call, args: ReadCanvas) -> Reply:
    """Returns a .drawio file's revision, its pages, and one page's layers, nodes and edges, without image data."""
    path = call.path(args.canvas)
    info = call.client.read_canvas(path)
    one = info if args.page is None else call.client.read_canvas(path, args.page)
    page = one.pages[0]
    end = args.offset + args.limit
    edges = page.edges[max(args.offset - len(page.nodes), 0) : max(end - len(page.nodes), 0)]
    data = {
        "revision": one.revision,
        "writable": info.writable,
        "pages": [{"id": p.id, "name": p.name, "nodes": len(p.nodes), "edges": len(p.edges)} for p in info.pages],
        "page": page.id,
        "layers": page.layers,
        "nodes": page.nodes[args.offset : end],
        "edges": edges,
    }
    return Reply(data | ({"next_offset": end} if end < len(page.nodes) + len(page.edges) else {}))


@tool()
def apply_operations(call: Call, args: ApplyOperations) -> Reply:
    """Edits a canvas: all of the operations, or none. Returns the new revision, the new ids, and a commit for undo.

    Positions are page coordinates. Give a new node an id to connect it in the same call. A style is draw.io's, such
    as "ellipse;fillColor=#dae8fc". Edits that others made since `revision` are merged, unless they clash.
    """
    operations = [map_paths(operation, lambda text: str(call.path(text))) for operation in args.operations]
    if not (path := call.path(args.canvas)).exists() and not args.create:
        raise InkreelError("canvas_missing", f"{path} does not exist.", "Correct the path, or set create to true.")
    committed = call.client.edit_canvas(path, operations, args.revision, create=args.create)
    return Reply(msgspec.structs.asdict(committed))


@tool()
def undo(call: Call, args: Undo) -> Reply:
    """Reverses one edit, or takes one placed result off its canvas, and leaves all later edits alone."""
    client = call.client
    commit = client.state().commits.get(args.commit) if args.commit.isascii() and 0 < len(args.commit) <= 64 else None
    if commit is None:
        remedy = "Give the commit that apply_operations returned, or the id of a task whose delivery is applied."
        raise InkreelError("no_such_commit", f"There is no commit {args.commit!r} to reverse.", remedy)
    call.path(commit.canvas)
    return Reply(msgspec.structs.asdict((client.redo if args.redo else client.undo)(args.commit)))


@tool(read_only=True)
def look(call: Call, args: Look) -> Reply:
    """Returns a picture of one of three things: a PNG or, if that would be too large, a JPEG or a smaller PNG.

    `canvas`: a page, or a selection of it. `task`: a traced result, at a time, and enlarged with `crop`.
    `input`: a source picture or a clip's frame, to compare with its trace.
    """
    given = msgspec.to_builtins(args)
    given.pop("max_size", None)
    subjects = [name for name in _VIEW_OPTIONS if given.pop(name, None) is not None]
    if len(subjects) != 1:
        raise InkreelError("invalid", "look shows one thing at a time.", "Give one of canvas, task and input.")
    if stray := given.keys() - (allowed := _VIEW_OPTIONS[subjects[0]]):
        remedy = f"With {subjects[0]}, use {', '.join(sorted(allowed))} and max_size."
        raise InkreelError("invalid", f"{min(stray)} has no meaning here.", remedy)
    future = _draw(call, args, given)
    facts = {key: value for key, value in outcome(call, future).items() if key not in _NOT_FOR_READING and value != []}
    picture = fitted(call.client.read_output(future))
    if picture.size:
        if "scale" in facts:
            facts["scale"] *= picture.size[0] / facts["width"]
        facts["width"], facts["height"] = picture.size
    return Reply(facts, picture)


def _draw(call: Call, args: Look, view: dict[str, Any]) -> TaskFuture:
    client = call.client
    if args.canvas is not None:
        view |= {"scale": _LOOK_SCALE, "padding": _LOOK_PADDING, "max_size": args.max_size}
        return client.render_canvas(call.path(args.canvas), format="png", **view)
    if args.input is not None:
        settings = {"start": args.at, "crop": args.crop, "source_page": args.source_page, "max_size": args.max_size}
        return call.planner.submit(PosterRequest(Input(args.input), settings, scheduling={"listed": False}))
    task = client.task(args.task or "")
    if task.execution != "generated":
        remedy = "Trace again." if task.ended else "Call wait_task first."
        raise InkreelError("wrong_state", f"Task {task.id} is {task.execution}, and has no result.", remedy)
    return client.render_result(task.id, **view, size=args.max_size)
