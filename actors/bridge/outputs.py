"""The file that a task has made, or will make."""

import mimetypes
from pathlib import PurePath
from typing import NamedTuple

import msgspec

from inkreel.actors.planner.pages import name_and_page, page_mark
from inkreel.eventlog.store import Store
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.jobs import WriteOutput
from inkreel.schemas.settings import EXTENSIONS
from inkreel.schemas.tasks import Task

_EXTENSIONS = {"poster": ".png", "render-result": ".png", "report": ".png", "sound": ".mp3", "pack": ".zip"}


class Output(NamedTuple):
    name: str
    step: int
    format: str

    @property
    def media_type(self) -> str:
        return mimetypes.guess_type(f"file{PurePath(self.name).suffix}")[0] or "application/octet-stream"


def output_of(task: Task) -> Output | None:
    last = task.order.steps[step := max(0, len(task.order.steps) - 1 - (task.order.steps[-1].kind == "show"))]
    extension, format = _EXTENSIONS.get(last.kind), None
    if last.kind == "write":
        format = msgspec.msgpack.decode(last.args, type=WriteOutput).writing.format
        extension = EXTENSIONS[format]
    elif last.kind == "render-canvas":
        extension = f".{msgspec.msgpack.decode(last.args).get('format', 'svg')}"
    name, page = name_and_page(task.order.label)
    stem = (PurePath(name).stem or task.id) + page_mark(page)
    return Output(stem + extension, step, format or extension[1:]) if extension else None


def size_of(task: Task, output: Output, store: Store) -> int | None:
    """None until the file has been made, and once it has been cleaned away."""
    if task.execution != "generated":
        return None
    product = task.products[output.step]
    if product.written:
        return product.written[0].size_bytes
    try:
        stored = msgspec.msgpack.decode(store.value_of(product)).get("file")
        return store.path(stored).stat().st_size if stored else None
    except (OSError, InkreelError):
        return None
