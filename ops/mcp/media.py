"""Tools for pictures and clips: what they hold, their frames, and their traces."""

from typing import Annotated

import msgspec

from inkreel.ops.mcp.tasks import Waiting, follow, follow_submitted
from inkreel.ops.mcp.tool import Arguments, Call, FilePath, Reply, TaskId, about, settings_in, tool, with_settings
from inkreel.schemas.settings import FORMATS, OutputSettings, Sampling, Tracing
from inkreel.schemas.submissions import ExportRequest, FramesRequest, Input, Into, Output, TraceRequest

_FILE_KINDS = ", ".join(f"{format.extension} ({format.title})" for format in FORMATS.values() if format.extension)
OutputPath = Annotated[str, about(f"The file to write, or a folder for it: {_FILE_KINDS}.", min_length=1)]


class Overwriting(Waiting, frozen=True, kw_only=True):
    overwrite: Annotated[bool, about("Replace a file that Inkreel did not write, as it is now.")] = False


class ProbeMedia(Arguments, frozen=True, kw_only=True):
    input: FilePath


@with_settings(Sampling)
class ExtractFrames(Overwriting, frozen=True, kw_only=True):
    input: FilePath
    folder: Annotated[str, about("Gets frame-000001.png and so on, and manifest.json with their times.")]


@with_settings(Sampling, Tracing, OutputSettings)
class Trace(Overwriting, frozen=True, kw_only=True):
    input: FilePath | None = None
    output: OutputPath | None = None
    into: Into | None = None


@with_settings(OutputSettings)
class Export(Overwriting, frozen=True, kw_only=True):
    task: TaskId
    output: OutputPath


class PlaceResult(Arguments, frozen=True, kw_only=True):
    task: TaskId
    into: Into


@tool(read_only=True)
def probe_media(call: Call, args: ProbeMedia) -> Reply:
    """Says what a picture or clip holds: its size as shown, duration, frame rate, frames, sound and transparency."""
    return Reply(msgspec.structs.asdict(call.client.probe(call.path(args.input))))


@tool()
def extract_frames(call: Call, args: ExtractFrames) -> Reply:
    """Writes a clip's frames as PNG files. Choose them with one of fps, count, at and scenes. Returns a task."""
    request = FramesRequest(Input(args.input), settings_in(args), output=Output(args.folder, args.overwrite))
    return follow_submitted(call, call.planner.submit(request), args.wait_s)


@tool()
def trace(call: Call, args: Trace) -> Reply:
    """Turns a picture, a crop of it, one frame or a whole clip into vector art. Returns a task.

    The result is written to `output`, placed `into` a canvas, or only kept, for look, export and place_result.
    A finished task has `fidelity`: psnr (dB; 30 is close, 40 near exact), ssim (1 is exact), and the nodes and
    size_bytes of one frame's SVG, and the palette, whose colours `recolor` can replace.
    To tune, trace again with other detail, colors or preset, and compare.
    """
    source = None if args.input is None else Input(args.input)
    output = None if args.output is None else Output(args.output, args.overwrite)
    request = TraceRequest(source, settings_in(args), args.into, output=output)
    return follow_submitted(call, call.planner.submit(request), args.wait_s)


@tool()
def export(call: Call, args: Export) -> Reply:
    """Writes a traced result in another format, without tracing again. Returns a task."""
    request = ExportRequest(args.task, settings_in(args), output=Output(args.output, args.overwrite))
    return follow_submitted(call, call.planner.submit(request), args.wait_s)


@tool()
def place_result(call: Call, args: PlaceResult) -> Reply:
    """Puts a finished trace on a canvas: one that was only kept, met a conflict, or was undone."""
    call.client.task(args.task)  # refuses before a canvas is created
    call.client.apply(args.task, call.planner.target(args.into))
    return follow(call, args.task, 0)
