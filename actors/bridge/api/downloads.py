"""The files that tasks have made: one, a folder's, or a whole batch's."""

import os
import re
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
from starlette.responses import FileResponse, Response, StreamingResponse

from inkreel.actors.bridge.api.call import Call, Routes
from inkreel.actors.bridge.archives import Member, Names, zipped
from inkreel.actors.bridge.outputs import Output, output_of
from inkreel.actors.lib.drawing.manifest import Manifest
from inkreel.eventlog.files import printable
from inkreel.eventlog.outputs import FRAME_NAME, listed_frames
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import MANIFEST
from inkreel.schemas.tasks import Task

routes = Routes()


@routes.on("GET", "/api/tasks/{task_id}/file")
def file(call: Call, task_id: str) -> Response:
    task, output = _finished(call, task_id)
    if output.is_folder:
        return _zip(_members(call, task, output, Names()), output.name)
    return download(_path_of(call, task, output), output.name, output.media_type)


@routes.on("GET", "/api/batches/{batch}/file")
def batch_file(call: Call, batch: str) -> Response:
    """A batch is the tasks whose keys begin with its name and a slash."""
    tasks = [task for task in call.client.tasks.all() if (task.order.key or "").startswith(f"{batch}/")]
    tasks.sort(key=_place_in_batch)  # a small file's order can overtake that of a large one
    made = [(task, output) for task in tasks if task.execution == "generated" and (output := output_of(task))]
    if not made:
        raise InkreelError("no_file", "No task of that batch has a file to download.", "Wait for them.")
    names = Names()
    members = [member for task, output in made for member in _members(call, task, output, names)]
    first = Path(made[0][1].name).stem
    return _zip(members, f"{first}-and-{len(made) - 1}-more.zip" if len(made) > 1 else f"{first}.zip")


@routes.on("GET", "/api/tasks/{task_id}/stills")
def stills(call: Call, task_id: str) -> dict[str, Any]:
    path = _existing(_folder_of(call, task_id) / MANIFEST)
    try:
        manifest = msgspec.json.decode(call.bridge.folders.resolve(path).read_bytes(), type=Manifest)
    except (msgspec.DecodeError, UnicodeError):
        raise _gone(MANIFEST) from None
    return {
        "width": manifest.width,
        "height": manifest.height,
        "duration": manifest.duration,
        "source_start": manifest.start,
        "times": [frame.t for frame in manifest.frames],
        "names": [frame.file for frame in manifest.frames],
    }


@routes.on("GET", "/api/tasks/{task_id}/stills/{name}")
def still(call: Call, task_id: str, name: str) -> Response:
    if not FRAME_NAME.fullmatch(name):
        raise InkreelError("no_such_frame", "No frame has such a name.", "Take one from the list of stills.")
    return FileResponse(_existing(call.bridge.folders.resolve(_folder_of(call, task_id) / name)))


def download(path: Path, name: str, media_type: str) -> Response:
    return FileResponse(_existing(path, name), media_type=media_type, filename=name)


def _place_in_batch(task: Task) -> list[int | str]:
    """By its key, in which 2 comes before 10."""
    pieces = re.split("([0-9]+)", task.order.key or "")
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def _finished(call: Call, task_id: str) -> tuple[Task, Output]:
    task = call.client.tasks.get(task_id)
    if task.execution != "generated" or not (output := output_of(task)):
        raise _no_file(task)
    return task, output


def _path_of(call: Call, task: Task, output: Output) -> Path:
    """A folder is known by its manifest."""
    if written := task.products[output.step].written:
        return call.bridge.folders.resolve(os.fsdecode(written[0].path))
    if not (digest := call.client.tasks.result(task, output.step).get("file")):
        raise _no_file(task)
    return call.bridge.store.path(digest)


def _folder_of(call: Call, task_id: str) -> Path:
    task, output = _finished(call, task_id)
    if not output.is_folder:
        raise InkreelError("no_file", f"Task {task_id} made no folder of frames.", "Name a task of the kind frames.")
    return _path_of(call, task, output).parent


def _members(call: Call, task: Task, output: Output, names: Names) -> list[Member]:
    """All are looked for first, because a zip that has begun can no longer be refused."""
    path = _path_of(call, task, output)
    if not output.is_folder:
        return [Member(names.new(output.name), _existing(path, output.name))]
    folder = _existing(path, printable(path.parent.name)).parent
    inside = names.new(printable(folder.name))
    return [
        Member(f"{inside}/{name}", _existing(call.bridge.folders.resolve(folder / name)))
        for name in (*listed_frames(folder), MANIFEST)
    ]


def _zip(members: list[Member], name: str) -> Response:
    headers = {"content-disposition": f"attachment; filename*=utf-8''{quote(name, safe='')}"}
    return StreamingResponse(zipped(members), headers=headers, media_type="application/zip")


def _existing(path: Path, name: str = "") -> Path:
    if not path.is_file():
        raise _gone(name or printable(path.name))
    return path


def _gone(name: str) -> InkreelError:
    return InkreelError("not_found", f"{name} is no longer there.", "`ops restart` makes it again.")


def _no_file(task: Task) -> InkreelError:
    return InkreelError("no_file", f"Task {task.id} has no file to download.", "Wait for it, or export a format.")
