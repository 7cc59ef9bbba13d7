"""The file that a task has made, or will make."""

import mimetypes
import os
from pathlib import PurePath
from typing import Any, NamedTuple

import msgspec

from inkreel.actors.planner.pages import name_and_page, page_mark
from inkreel.eventlog.files import printable
from inkreel.eventlog.store import Store
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import WriteOutput
from inkreel.schemas.settings import EXTENSIONS
from inkreel.schemas.tasks import Task

_EXTENSIONS = {
    "poster": ".png",
    "render-result": ".png",
    "report": ".png",
    "proof": ".svg",
    "sound": ".mp3",
    "pack": ".zip",
}


class Output(NamedTuple):
    name: str
    step: int
    format: str
    is_folder: bool = False  # it is downloaded as a zip

    @property
    def media_type(self) -> str:
        return mimetypes.guess_type(f"file{PurePath(self.name).suffix}")[0] or "application/octet-stream"


class Summary(NamedTuple):
    size_bytes: int | None = None  # None until the file has been made, and once it has been cleaned away
    notes: tuple[str, ...] = ()


def output_of(task: Task) -> Output | None:
    last = task.order.steps[step := max(0, len(task.order.steps) - 1 - (task.order.steps[-1].kind == "show"))]
    name, page = name_and_page(task.order.label)
    stem = (PurePath(name).stem or task.id) + page_mark(page)
    extension = _EXTENSIONS.get(last.kind)
    if last.kind == "frames":
        return Output(f"{_folder_name(task, step) or stem}.zip", step, "png", is_folder=True)
    if last.kind == "write":
        format = msgspec.msgpack.decode(last.args, type=WriteOutput).writing.format
        if format == "frames":
            return Output(f"{_folder_name(task, step) or stem}.zip", step, format, is_folder=True)
        return Output(stem + EXTENSIONS[format], step, format)
    if last.kind == "render-canvas":
        extension = f".{msgspec.msgpack.decode(last.args).get('format', 'svg')}"
    return Output(stem + extension, step, extension[1:]) if extension else None


def summary_of(task: Task, output: Output | None, store: Store) -> Summary:
    if output is None or task.execution != "generated":
        return Summary()
    product = task.products[output.step]
    try:
        result: dict[str, Any] = msgspec.msgpack.decode(store.value_of(product))
        if product.written:
            size_bytes = result.get("size_bytes", product.written[0].size_bytes)
        else:
            size_bytes = store.path(result["file"]).stat().st_size if result.get("file") else None
    except (OSError, InkreelError):
        return Summary()
    return Summary(size_bytes, tuple(result.get("notes", ())))


def _folder_name(task: Task, step: int) -> str:
    written = task.products[step].written if step < len(task.products) else ()
    return printable(PurePath(os.fsdecode(written[0].path)).parent.name) if written else ""
