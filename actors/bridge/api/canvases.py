"""Finding, reading, drawing and editing the canvases under the bridge's folders."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec.structs import asdict, replace
from starlette.concurrency import run_in_threadpool
from starlette.responses import FileResponse, Response

from inkreel.actors.bridge.api.call import Call, Routes
from inkreel.actors.bridge.api.downloads import download
from inkreel.eventlog.folders import Folders
from inkreel.schemas import limits
from inkreel.schemas.canvas import CanvasInfo, check_operations, map_paths
from inkreel.schemas.commits import Committed, OwnCommits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import Name, TaskId, checked, invalid
from inkreel.schemas.render import PictureFormat, RenderOptions, Theme
from inkreel.schemas.settings import Settings
from inkreel.schemas.submissions import RenderRequest

routes = Routes()

_SUFFIXES = (".drawio", ".drawio.svg", ".drawio.png", ".drawio.xml")
_VIEW_TRIES = 5
_UPLOAD = "upload:"


class Which(Settings, frozen=True):
    path: str
    page: str | None = None


class Viewing(Which, frozen=True):
    theme: Theme = "light"


class Drawing(RenderOptions, frozen=True, kw_only=True):
    path: str
    format: PictureFormat = "svg"


class Keyed(Settings, frozen=True):
    key: Name | None = None


class Edit(Keyed, frozen=True, kw_only=True):
    path: str
    operations: tuple[Any, ...] = ()
    revision: str | None = None
    create: bool = False
    after: OwnCommits = ()


class Made(Settings, frozen=True):
    path: str
    commits: OwnCommits


class SaveAs(Keyed, frozen=True, kw_only=True):
    to: str
    path: str | None = None
    upload: str | None = None


@routes.on("GET", "/api/canvases")
def list_canvases(call: Call) -> dict[str, Any]:
    folders, found = call.bridge.folders, {}
    for entry in islice(_entries(folders), limits.MAX_SEARCHED_FILES):
        with suppress(OSError):
            if entry.name.lower().endswith(_SUFFIXES) and folders.holds(path := Path(entry.path).resolve()):
                found[path] = entry.stat().st_mtime
    newest_first = sorted(found, key=found.__getitem__, reverse=True)
    return {"canvases": [{"path": path, "modified": found[path]} for path in newest_first]}


@routes.on("GET", "/api/canvas")
def read(call: Call) -> CanvasInfo:
    which = call.query(Which)
    return call.client.canvases.read(call.bridge.folders.resolve(which.path), which.page)


@routes.on("GET", "/api/canvas/file")
def file(call: Call) -> Response:
    path = call.bridge.folders.resolve(call.query(Which).path)
    call.client.canvases.read(path)  # no other kind of file leaves this way
    return download(path, path.name, "application/octet-stream")


@routes.on("GET", "/api/canvas/picture")
async def picture(call: Call) -> Response:
    options = asdict(call.query(Drawing))
    path, format = call.bridge.folders.resolve(options.pop("path")), options.pop("format")
    drawn = await call.promptly(lambda: call.client.planner.submit(RenderRequest(path, format, options)))
    media_type = "image/png" if format == "png" else "image/svg+xml"
    return FileResponse(call.bridge.store.path(drawn["file"]), media_type=media_type)


@routes.on("GET", "/api/canvas/view")
async def view(call: Call) -> dict[str, Any]:
    """One page's cells and its picture, both of one revision. A page that has gone gives way to the first."""
    viewing = call.query(Viewing)
    path = call.bridge.folders.resolve(viewing.path)

    async def look() -> dict[str, Any] | None:
        stamp, info = stamp_of(path), await run_in_threadpool(call.client.canvases.read, path)
        page = next((page for page in info.pages if page.id == viewing.page), info.pages[0])
        options = {"page": page.id, "theme": viewing.theme, "background": "none"}
        drawn = await call.promptly(lambda: call.client.planner.submit(RenderRequest(path, "svg", options)))
        if drawn["revision"] != info.revision:
            return None
        svg = await run_in_threadpool(call.bridge.store.read, drawn.pop("file"))
        pages = [{"id": other.id, "name": other.name} for other in info.pages]
        return {**drawn, **asdict(info), "pages": pages, "page": page, "stamp": stamp, "svg": svg.decode()}

    for _ in range(_VIEW_TRIES):
        if seen := await look():
            return seen
    raise InkreelError("canvas_busy", f"{path.name} keeps changing.", "Try again in a moment.")


@routes.on("POST", "/api/canvas/edit")
def edit(call: Call) -> Committed:
    body, resolve = call.body(Edit), call.bridge.folders.resolve

    def locate(name: str) -> str:
        return str(path_of(name.removeprefix(_UPLOAD)) if name.startswith(_UPLOAD) else resolve(name))

    with _uploads(call) as path_of:
        operations = [map_paths(one, locate) for one in check_operations(body.operations)]
        return call.client.canvases.edit(
            resolve(body.path), operations, body.revision, create=body.create, key=body.key, after=body.after
        )


@routes.on("POST", "/api/canvas/save-as")
def save_as(call: Call) -> Committed:
    body, folders = call.body(SaveAs), call.bridge.folders
    if (body.path is None) == (body.upload is None):
        raise invalid("give either `path` or `upload`")
    with _uploads(call) as path_of:
        source = path_of(body.upload or "") if body.path is None else folders.resolve(body.path)
        media_from = folders.roots if body.upload else ()
        return call.client.canvases.save_as(source, folders.resolve(body.to), key=body.key, media_from=media_from)


@routes.on("GET", "/api/canvas/commits")
def commits(call: Call) -> dict[str, Any]:
    rows = call.client.canvases.commits(call.bridge.folders.resolve(call.query(Which).path))
    return {"commits": [{"commit": row.change.commit, "undone": row.undone, "time": row.updated_at} for row in rows]}


@routes.on("POST", "/api/canvas/overwritten")
def overwritten(call: Call) -> dict[str, Any]:
    made = call.body(Made)
    revision, commits = call.client.canvases.overwritten(call.bridge.folders.resolve(made.path), made.commits)
    return {"revision": revision, "commits": commits}


@routes.on("POST", "/api/commits/{commit}/undo")
def undo(call: Call, commit: str) -> Committed:
    return call.client.canvases.undo(reachable_commit(call, commit), key=call.body(Keyed).key)


@routes.on("POST", "/api/commits/{commit}/redo")
def redo(call: Call, commit: str) -> Committed:
    return call.client.canvases.redo(reachable_commit(call, commit), key=call.body(Keyed).key)


def reachable_commit(call: Call, commit: str) -> str:
    """The command line may have committed to a canvas anywhere."""
    row = call.client.session.state().commits.get(checked(commit, TaskId))
    if row and row.change.session == call.client.session.name:
        call.bridge.folders.resolve(row.canvas)
    return commit


def stamp_of(path: Path) -> str:
    """It changes whenever the file does."""
    try:
        status = path.stat()
    except OSError:
        return ""
    return f"{status.st_ino}-{status.st_size}-{status.st_mtime_ns}"


@contextmanager
def _uploads(call: Call) -> Iterator[Callable[[str], Path]]:
    """Gives a way from an upload's id to its stored file. A refusal calls that file by the upload's name."""
    names: dict[Path, str] = {}

    def path_of(upload_id: str) -> Path:
        path, name = call.bridge.uploads.stored(call.client.session.name, upload_id)
        names[path] = name or "The upload"
        return path

    try:
        yield path_of
    except InkreelError as error:
        message = error.problem.message
        for path, name in names.items():
            message = message.replace(str(path), name).replace(path.name, name)
        raise InkreelError.of(replace(error.problem, message=message)) from None


def _entries(folders: Folders) -> Iterator[os.DirEntry[str]]:
    """Breadth first, so that a bound on the search spares what is near the top."""
    waiting = deque(map(str, folders.roots))
    while waiting:
        with suppress(OSError), os.scandir(waiting.popleft()) as entries:
            for entry in entries:
                if not entry.name.startswith(".") and entry.name != "node_modules":
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
                    yield entry
