"""What a tool is, and what it may use while it runs."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar, cast, get_type_hints

import msgspec
from msgspec import Meta, Struct, defstruct
from msgspec.structs import asdict

from inkreel.actors.planner.planner import Planner
from inkreel.eventlog.folders import Folders
from inkreel.ops.client import Client
from inkreel.ops.mcp.pictures import Picture
from inkreel.schemas.options import OPTIONS, Option, Value, options_of
from inkreel.schemas.settings import Settings

_TOOL_FOR = {
    "tasks": "list_tasks",
    "apply": "place_result",
    "canvas read": "read_canvas",
    "trace": "trace",
    "undo": "undo",
    "frames": "extract_frames",
    "cancel": "cancel_task",
    "canvas apply": "apply_operations",
}


def for_agents(mention: str) -> str | None:
    """MCP's spelling of what an error or a note mentions: a tool for a command, and `overwrite` for `force`."""
    words = mention.split()
    if words[:1] == ["ops"]:
        if words[1:2] == ["export"] and len(words) > 2:
            return f"`export` with task {words[2]}"
        tool = _TOOL_FOR.get(" ".join(words[1:3])) or _TOOL_FOR.get(" ".join(words[1:2]))
        return tool and f"`{tool}`"
    return "`overwrite`" if mention == "force" else None


def about(text: str, **limits: Any) -> Meta:
    return Meta(description=text, **limits)


FilePath = Annotated[str, about("A path under the server's folders; a relative one starts at the first.", min_length=1)]
TaskId = Annotated[str, about("A task's id.")]
Seconds = Annotated[float | str, about('Seconds from the first frame: 1.5, "1:05.2" or "1001/30000".')]
Crop = Annotated[tuple[int, int, int, int], about("[x, y, width, height] in pixels.")]


class Arguments(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    pass


SomeArguments = TypeVar("SomeArguments", bound=Arguments)


def with_settings(*kinds: type[Settings]) -> Callable[[type[SomeArguments]], type[SomeArguments]]:
    """Extends a tool's arguments with a field for each of those settings.

    The fields take any value, because the planner checks them in the settings' own words. Only the schema is typed.
    """
    fields = [(option.name, Annotated[Any, _described(option)], None) for option in options_of(*kinds)]

    def extend(base: type[SomeArguments]) -> type[SomeArguments]:
        return cast(type[SomeArguments], defstruct(base.__name__, fields, bases=(base,), frozen=True, kw_only=True))

    return extend


def _described(option: Option) -> Meta:
    form = option.setting.form
    json_type = (
        form.json_type if form else option.plain_type if option.choices else Annotated[option.plain_type, option.bounds]
    )
    notes = [
        option.setting.help,
        f"Give {form.wanted}." if form else "",
        f"Default: {option.unset}." if option.unset else "",
    ]
    return Meta(description=" ".join(filter(None, notes)), extra_json_schema=msgspec.json.schema(json_type))


def settings_in(args: Arguments) -> dict[str, Value]:
    return {name: value for name, value in asdict(args).items() if name in OPTIONS and value is not None}


class Reply(NamedTuple):
    data: dict[str, Any]
    picture: Picture | None = None
    failed: bool = False


@dataclass(frozen=True)
class Call:
    client: Client
    folders: Folders
    planner: Planner  # keeps to those folders
    progress: Callable[[float, float | None, str], None]  # raises once the agent has given up on the call

    def path(self, text: str) -> Path:
        """The real path, with links followed, if it lies under one of the folders."""
        return self.folders.resolve(text)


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
