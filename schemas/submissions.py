"""What a front end asks of the planner. The command line, Python, HTTP and MCP all fill in these requests."""

import os
from collections.abc import Mapping
from typing import Annotated, BinaryIO, Literal, TypedDict

from msgspec import Meta, Struct, field

from inkreel.schemas.delivery import PlacedAs, Target
from inkreel.schemas.fields import Digest
from inkreel.schemas.options import Value

PathLike = str | os.PathLike[str]
Media = PathLike | bytes | BinaryIO


class Scheduling(TypedDict, total=False):
    """How a task is named and queued. docs/reference/python.md describes each."""

    label: str
    after: str | None
    supersede: str | None
    key: str | None
    listed: bool
    wait_for_space: bool


class Stored(Struct, frozen=True):
    """A file that is in the workspace's store already."""

    digest: Digest


class Input(Struct, frozen=True):
    content: Media | Stored
    name: str = ""  # stands for the file's name, if it has none


class Output(Struct, frozen=True):
    """Where to write, and what may be replaced there."""

    path: PathLike
    force: bool = False  # leave to replace what is there now
    explicit: bool = False  # the user's own words, so naming a file is leave to replace that file
    # given: this path, but a file's name is chosen if it is a folder or ends in a slash.
    # inside: a name is chosen in this folder, for a folder of frames too.
    # beside: likewise, in the input's own folder.
    # numbered: this path with the first number that makes it new.
    naming: Literal["given", "inside", "beside", "numbered"] = "given"


class Into(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Where on a canvas the result lands, as the node "ink-<task id>"."""

    canvas: Annotated[str, Meta(description="A .drawio file, which is created if absent.")]
    page: Annotated[str, Meta(description="An id or a name. Default: the first.")] | None = None
    layer: str | None = None
    source: Annotated[str, Meta(description="An image or clip node, which is traced if there is no input.")] | None = (
        None
    )
    position: (
        Annotated[tuple[float, float], Meta(description="[x, y]. Default: beside the source, or free space.")] | None
    ) = None
    width: float | None = None
    form: Annotated[PlacedAs, Meta(description="With shapes, a group of cells that can be restyled.")] = field(
        name="as", default="picture"
    )
    replace: Annotated[bool, Meta(description="Put it in the source node, which keeps its id, size and edges.")] = False


class Request(Struct, frozen=True, kw_only=True):
    output: Output | None = None  # without one, a file that is made is kept in the store
    scheduling: Scheduling = {}


class TraceRequest(Request, frozen=True):
    input: Input | None  # None for the picture in the canvas's source node
    settings: Mapping[str, Value] = {}
    into: Into | Target | None = None


class ExportRequest(Request, frozen=True):
    result: str | Input  # a task's id, or a bundle
    settings: Mapping[str, Value] = {}


class FramesRequest(Request, frozen=True):
    input: Input
    settings: Mapping[str, Value] = {}


class PosterRequest(Request, frozen=True):
    input: Input
    settings: Mapping[str, Value] = {}


class ProbeRequest(Request, frozen=True):
    input: Input


class SoundRequest(Request, frozen=True):
    task: str


class RenderRequest(Request, frozen=True):
    canvas: PathLike
    format: str | None = None
    options: Mapping[str, object] = {}  # the fields of `RenderOptions`; None stands for the default


class PackRequest(Request, frozen=True):
    canvas: PathLike | Stored


class UnpackRequest(Request, frozen=True):
    pack: PathLike | Stored
    folder: PathLike
