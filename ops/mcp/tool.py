"""What a tool is, and what it may use while it runs."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_type_hints

from msgspec import Meta, Struct

from inkreel.eventlog.folders import Folders
from inkreel.eventlog.outputs import unedited
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError

_TOOL_FOR = {
    "tasks": "list_tasks",
    "apply": "place_result",
    "canvas read": "read_canvas",
    "trace": "trace",
    "undo": "undo",
}
_COMMAND = re.compile(f"`ops ({'|'.join(_TOOL_FOR)})[^`]*`")
_FLAG = re.compile(r"(?<!\S)--([a-z][a-z-]*)")


def for_agents(problem: dict[str, str]) -> dict[str, str]:
    """Remedies are written for the command line. This names tools and arguments instead."""
    remedy = _COMMAND.sub(lambda command: _TOOL_FOR[command[1]], problem.get("remedy", ""))
    remedy = _FLAG.sub(lambda flag: "overwrite" if flag[1] == "force" else flag[1].replace("-", "_"), remedy)
    return problem | {"remedy": remedy}


def about(text: str, **limits: Any) -> Meta:
    return Meta(description=text, **limits)


FilePath = Annotated[str, about("A path under the server's folders; a relative one starts at the first.", min_length=1)]
TaskId = Annotated[str, about("A task's id.")]
Seconds = Annotated[float | str, about('Seconds from the first frame: 1.5, "1:05.2" or "1001/30000".')]
Crop = Annotated[tuple[int, int, int, int], about("[x, y, width, height] in pixels.")]


class Arguments(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


class Reply(NamedTuple):
    data: dict[str, Any]
    png: bytes | None = None
    failed: bool = False


@dataclass(frozen=True)
class Call:
    client: Client
    folders: Folders
    progress: Callable[[float, float | None, str], None]  # raises once the agent has given up on the call

    def path(self, text: str) -> Path:
        """The real path, with links followed, if it lies under one of the folders."""
        return self.folders.resolve(text)

    def output(self, text: str, format: str | None, overwrite: bool) -> Path:
        path = self.path(text)
        if format != "frames" and (path.is_dir() or text.endswith("/")):
            raise InkreelError("output_not_file", f"{text} is a folder.", 'Name a file, or give format "frames".')
        if path.is_file() and not overwrite and not unedited(self.client.state(), path):
            message = f"{text} exists, and Inkreel did not write it or it has been edited since."
            raise InkreelError("output_exists", message, "Choose another output, or set overwrite to true.")
        return path


Function = Callable[[Call, Any], Reply]


class Tool(NamedTuple):
    name: str
    description: str
    arguments: type
    run: Function
    read_only: bool


def tool(*, read_only: bool = False) -> Callable[[Function], Tool]:
    """Makes `function(call, args)` a tool. Its docstring, and the type of `args`, are what the model reads."""

    def make(function: Function) -> Tool:
        description = " ".join((inspect.getdoc(function) or "").split())
        return Tool(function.__name__, description, get_type_hints(function)["args"], function, read_only)

    return make
