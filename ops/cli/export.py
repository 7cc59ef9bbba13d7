"""`ops export`, `ops frames`, `ops poster` and `ops probe`."""

import sys
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import is_zipfile

import click

from inkreel.actors.client.deliveries import ordered_writing
from inkreel.eventlog.files import printable
from inkreel.ops.cli.batch import batch, check_stream
from inkreel.ops.cli.common import Call, command, options
from inkreel.ops.cli.inputs import STANDARD, is_stream
from inkreel.ops.cli.saved import writer_of
from inkreel.ops.cli.settings import sampling_options, setting_option, writing_options
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import OPTIONS, format_of
from inkreel.schemas.settings import FINISHING
from inkreel.schemas.submissions import ExportRequest, FramesRequest, Input, Output, PosterRequest, Scheduling
from inkreel.schemas.tasks import Task

_PATIENT = Scheduling(wait_for_space=True)
_input = click.argument("source", metavar="INPUT", type=click.Path(readable=False, allow_dash=True, path_type=Path))
_running = options(
    click.option("--force", is_flag=True, help="Replace outputs that Inkreel did not write, or that were edited."),
    click.option("--detach", is_flag=True, help="Print the task's id and return. The host does the rest."),
    click.option("-q", "--quiet", is_flag=True, help="Print only errors."),
)


@command()
@click.argument("saved", metavar="TASK|FILE")
@click.option("-o", "--output", metavar="OUT", required=True, help="A file, a folder ending in /, or -.")
@writing_options
@click.option("--fps", metavar="N", help="The same as --output-fps.")
@_running
def export(call: Call, saved: str, output: str, force: bool, detach: bool, quiet: bool, **named: Any) -> None:
    """Write a traced result in another format, from its task, an earlier output of it, or a bundle."""
    call.quiet, path = quiet, Path(saved)
    streamed = check_stream(call, output, not detach and named["format"] != "frames")
    if streamed:
        named["format"] = named["format"] or format_of(output)
    result = _task_of(call.client, saved) or Input(_opened(path))
    where = None if streamed else Output(output, force, explicit=True)
    with batch(call, detach=detach) as tasks:
        request = ExportRequest(result, named, output=where, scheduling=_PATIENT)
        tasks.submit(request, path, Path(output) if streamed else None)
    if isinstance(result, str) and (dropped := _dropped(call.client.task(result), named, output)):
        call.say(f"An export starts from the trace. {printable(path)} had {dropped}, which this one has not.")


def _dropped(task: Task, named: dict[str, Any], output: str) -> str:
    """The finishing that the task was asked for, and that the new format could have had too."""
    earlier = ordered_writing(task.order)
    format = named["format"] or ("svg" if Path(output).is_dir() else format_of(output))
    dropped = (OPTIONS[name] for name in FINISHING if getattr(earlier, name) and not named[name])
    return ", ".join(f"`{one.name}`" for one in dropped if not one.setting.formats or format in one.setting.formats)


def _task_of(client: Client, saved: str) -> str | None:
    """None for a bundle."""
    path = Path(saved)
    if is_stream(path) or path.suffix.lower() == ".zip":
        return None
    if not path.exists():
        return None if path.suffix else saved
    if task_id := writer_of(client, path):
        return task_id
    if is_zipfile(path):
        return None
    message = f"{printable(path)} is not a bundle, nor an output of this workspace that is still as written."
    raise InkreelError("not_a_result", message, "To trace a picture or a clip, use `ops trace`.")


@command()
@_input
@click.option("-o", "--output", metavar="DIR", required=True, type=click.Path(file_okay=False, path_type=Path))
@sampling_options
@_running
def frames(call: Call, source: Path, output: Path, force: bool, detach: bool, quiet: bool, **named: Any) -> None:
    """Save a clip's frames as PNG files, with a manifest of their times."""
    call.quiet = quiet
    if output == STANDARD:
        raise click.UsageError("Frames go into a folder. For one frame on standard output, use `ops poster`.")
    with batch(call, detach=detach) as tasks:
        request = FramesRequest(Input(_opened(source)), named, output=Output(output, force), scheduling=_PATIENT)
        tasks.submit(request, source)


@command()
@_input
@click.option("-o", "--output", metavar="OUT.png", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--at", "start", metavar="S", help="The time, in seconds or M:SS.  [default: 0]")
@options(*(setting_option(OPTIONS[name]) for name in ("crop", "max_size", "source_page")))
def poster(call: Call, source: Path, output: Path, **named: Any) -> None:
    """Save one frame as PNG."""
    if not (streamed := check_stream(call, str(output), True)) and output.suffix.lower() != ".png":
        raise click.UsageError("The output must end in .png, or be -.")
    with batch(call) as tasks:
        where = None if streamed else Output(output, explicit=True)
        tasks.submit(PosterRequest(Input(_opened(source)), named, output=where), source, output if streamed else None)


@command()
@_input
def probe(call: Call, source: Path) -> None:
    """Say what a picture or a clip holds, as a player shows it."""
    info = call.client.probe(_opened(source))
    duration, rate = float(Fraction(info.duration)), info.rate and float(Fraction(info.rate))
    facts = [
        info.format if info.codec == info.format else f"{info.codec} in {info.format}",
        f"{info.width}×{info.height}",
    ]
    if rate:
        facts += [f"{duration:.6g} s", f"{info.frames:,} frames", f"{rate:.4g} fps"]
    facts += ["sound"] * info.has_audio + ["alpha"] * info.has_alpha
    fields = {name: getattr(info, name) for name in info.__struct_fields__}
    call.report(fields | {"duration": duration, "rate": rate}, ", ".join(facts))


def _opened(path: Path) -> Path | BinaryIO:
    return sys.stdin.buffer if path == STANDARD else path
