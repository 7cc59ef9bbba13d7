"""Tools for pictures and clips: what they hold, their frames, and their traces."""

from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from inkreel.ops.mcp.tasks import Waiting, follow
from inkreel.ops.mcp.tool import Arguments, Call, Crop, FilePath, Reply, Seconds, TaskId, about, tool
from inkreel.schemas.delivery import Target
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import Options
from inkreel.schemas.settings import Format, OutputSettings, Preset, Sampling, Tracing

Overwrite = Annotated[bool, about("Replace a file that Inkreel did not write.")]
OutputFormat = Annotated[Format, about('Default: from the extension. "frames" is a folder of SVG files.')]
Output = Annotated[str, about("The file to write: .svg, .json (Lottie), .html, .mp4, .webm, .gif or .zip (bundle).")]
MaxBytes = Annotated[int | str, about('Lower the quality until the file fits: 200000 or "200kB".')]


class Into(Arguments, frozen=True, kw_only=True):
    """Where on a canvas the result lands, as the node "ink-<task id>"."""

    canvas: Annotated[str, about("A .drawio file, which is created if absent.")]
    page: Annotated[str, about("An id or a name. Default: the first.")] | None = None
    layer: str | None = None
    source: Annotated[str, about("An image or clip node. It is what gets traced if there is no input.")] | None = None
    position: Annotated[tuple[float, float], about("[x, y]. Default: beside the source, or free space.")] | None = None
    width: float | None = None


class ProbeMedia(Arguments, frozen=True, kw_only=True):
    input: FilePath


class Sampled(Waiting, frozen=True, kw_only=True):
    start: Seconds | None = None
    end: Seconds | None = None
    fps: Annotated[float | str, about("Frames a second. Default: every source frame.")] | None = None
    count: Annotated[int, about("This many frames, evenly spread.")] | None = None
    at: Annotated[float | list[float | str], about("Only the frames at these seconds. One is a still.")] | None = None
    crop: Crop | None = None
    max_size: Annotated[int, about("Shrink until the longer side has at most this many pixels.")] | None = None
    overwrite: Overwrite = False


class ExtractFrames(Sampled, frozen=True, kw_only=True):
    input: FilePath
    folder: Annotated[str, about("Gets frame-000001.png and so on, and manifest.json with their times.")]
    scenes: Annotated[bool, about("One frame for each scene.")] | None = None


class Trace(Sampled, frozen=True, kw_only=True):
    input: FilePath | None = None
    output: Output | None = None
    format: OutputFormat | None = None
    into: Into | None = None
    preset: Preset | None = None
    colors: Annotated[int, about("At most this many colours. Fewer give a smaller file.")] | None = None
    palette: Annotated[list[str], about("Only these colours, as #rrggbb.")] | None = None
    detail: Annotated[float, about("From 0, small and smooth, to 1, faithful. Default: 0.5.")] | None = None
    remove_background: Literal["none", "border", "all"] | None = None
    layering: Literal["stacked", "cutout"] | None = None
    min_feature: Annotated[float, about("Drop features smaller than this many pixels.")] | None = None
    max_bytes: MaxBytes | None = None


class Export(Waiting, frozen=True, kw_only=True):
    task: TaskId
    output: Output
    format: OutputFormat | None = None
    size: Annotated[int | str, about('For video: the longer side in pixels, "1920x1080" or "4k".')] | None = None
    width: Annotated[str, about('An SVG\'s width, such as "80mm".')] | None = None
    draw_on: Annotated[bool, about("Make a still's SVG draw itself.")] | None = None
    max_bytes: MaxBytes | None = None
    overwrite: Overwrite = False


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
    source, folder = call.path(args.input), call.path(args.folder)
    future = call.client.frames(source, folder, force=args.overwrite, **_settings(args, Sampling))
    return follow(call, future.id, args.wait_s)


@tool()
def trace(call: Call, args: Trace) -> Reply:
    """Turns a picture, a crop of it, one frame or a whole clip into vector art. Returns a task.

    The result is written to `output`, placed `into` a canvas, or only kept, for look, export and place_result.
    A finished task has `fidelity`: psnr (dB; 30 is close, 40 near exact), ssim (1 is exact), and the nodes and
    size_bytes of one frame's SVG. To tune, trace again with other detail, colors or preset, and compare.
    """
    source: Path | bytes | None = None if args.input is None else call.path(args.input)
    if source is None and not (args.into and args.into.source):
        raise InkreelError("invalid", "There is nothing to trace.", "Give input, or into with a source node.")
    output = None if args.output is None else call.output(args.output, args.format, args.overwrite)
    settings = _settings(args, Sampling, Tracing, OutputSettings)
    Options.of(**settings)  # refuses before a canvas is created
    if args.into:
        settings["target"] = target = _target(call, args.into)
        if source is None:
            source = call.client.source_of(target)
            settings["label"] = f"{args.into.source} in {args.into.canvas}"
    assert source is not None
    source = call.path(str(source)) if isinstance(source, Path) else source
    return follow(call, call.client.trace(source, output, force=args.overwrite, **settings).id, args.wait_s)


@tool()
def export(call: Call, args: Export) -> Reply:
    """Writes a traced result in another format, without tracing again. Returns a task."""
    output = call.output(args.output, args.format, args.overwrite)
    future = call.client.export(args.task, output, force=args.overwrite, **_settings(args, OutputSettings))
    return follow(call, future.id, args.wait_s)


@tool()
def place_result(call: Call, args: PlaceResult) -> Reply:
    """Puts a finished trace on a canvas: one that was only kept, met a conflict, or was undone."""
    call.client.task(args.task)  # refuses before a canvas is created
    call.client.apply(args.task, _target(call, args.into))
    return follow(call, args.task, 0)


def _settings(args: Arguments, *kinds: type[msgspec.Struct]) -> dict[str, Any]:
    names = {name for kind in kinds for name in kind.__struct_fields__}
    return {name: value for name, value in msgspec.structs.asdict(args).items() if name in names and value is not None}


def _target(call: Call, into: Into) -> Target:
    wish = msgspec.structs.asdict(into)
    return call.client.target(call.path(wish.pop("canvas")), **wish)
