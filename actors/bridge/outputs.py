"""The file that a task has made, or will make."""

import mimetypes
from pathlib import PurePath
from typing import NamedTuple

import msgspec

from inkreel.actors.planner.pages import name_and_page, page_mark
from inkreel.schemas.jobs import WriteOutput
from inkreel.schemas.settings import EXTENSIONS
from inkreel.schemas.tasks import Task

_EXTENSIONS = {"poster": ".png", "render-result": ".png", "report": ".png", "sound": ".mp3", "pack": ".zip"}


class Output(NamedTuple):
    name: str
    step: int

    @property
    def media_type(self) -> str:
        return mimetypes.guess_type(f"file{PurePath(self.name).suffix}")[0] or "application/octet-stream"


def output_of(task: Task) -> Output | None:
    last = task.order.steps[step := max(0, len(task.order.steps) - 1 - (task.order.steps[-1].kind == "show"))]
    extension = _EXTENSIONS.get(last.kind)
    if last.kind == "write":
        extension = EXTENSIONS[msgspec.msgpack.decode(last.args, type=WriteOutput).writing.format]
    elif last.kind == "render-canvas":
        extension = f".{msgspec.msgpack.decode(last.args).get('format', 'svg')}"
    name, page = name_and_page(task.order.label)
    stem = (PurePath(name).stem or task.id) + page_mark(page)
    return Output(stem + extension, step) if extension else None
