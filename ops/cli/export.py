"""`ops export`, `ops frames`, `ops poster` and `ops probe`."""

import sys
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import is_zipfile

import click

from inkreel.eventlog.files import printable
from inkreel.eventlog.outputs import unedited
from inkreel.ops.cli.batch import Item, batch, check_stream
from inkreel.ops.cli.common import Call, command, options
from inkreel.ops.cli.naming import STANDARD, is_stream, recorded_as
from inkreel.ops.cli.settings import sampling_options, writing_options
from inkreel.ops.client import Client
from inkreel.ops.client.tracing import target_of
from inkreel.schemas.errors import InkreelError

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
@_running
def export(call: Call, saved: str, output: str, detach: bool, quiet: bool, **named: Any) -> None:
    """Write a traced result in another format, from its task, an earlier output of it, or a bundle."""
    call.quiet, client, path = quiet, call.client, Path(saved)
    where = None if check_stream(call, output, not detach and named["format"] != "frames") else output
    task = _task_of(client, saved)
    target, *_ = target_of(output, client.task(task).order.label if task else saved, named["format"])
    with batch(call, detach=detach) as tasks:
        if task:
            future = client.export(task, where, wait_for_space=True, **named)
        else:
            future = client.export_bundle(_opened(path), where, wait_for_space=True, **named)
        tasks.add(Item(path, target, future))


def _task_of(client: Client, saved: str) -> str | None:
    """None for a bundle."""
    path = Path(saved)
    if is_stream(path) or path.suffix.lower() == ".zip":
        return None
    if not path.exists():
        return None if path.suffix else saved
    if written := unedited(client.state(), recorded_as(path, "frames" if path.is_dir() else "svg")):
        if client.state().tasks.get(written.task) is None:
            message = f"The drawings behind {printable(path)} have been cleaned away."
            raise InkreelError("no_such_task", message, "Trace the source again. A bundle keeps them for good.")
        return written.task
    if is_zipfile(path):
        return None
    message = f"{printable(path)} is not a bundle, nor an output of this workspace that is still as written."
    raise InkreelError("not_a_result", message, "To trace a picture or a clip, use `ops trace`.")


@command()
@_input
@click.option("-o", "--output", metavar="DIR", required=True, type=click.Path(file_okay=False, path_type=Path))
@sampling_options
@_running
def frames(call: Call, source: Path, output: Path, detach: bool, quiet: bool, **named: Any) -> None:
    """Save a clip's frames as PNG files, with a manifest of their times."""
    call.quiet = quiet
    if output == STANDARD:
        raise click.UsageError("Frames go into a folder. For one frame on standard output, use `ops poster`.")
    with batch(call, detach=detach) as tasks:
        tasks.add(Item(source, output, call.client.frames(_opened(source), output, wait_for_space=True, **named)))


@command()
@_input
@click.option("-o", "--output", metavar="OUT.png", required=True, type=click.Path(dir_okay=False, path_type=Path))
@click.option("--at", "start", metavar="S", help="The time, in seconds or M:SS.  [default: 0]")
@click.option("--max-size", type=click.IntRange(1), metavar="PX", help="Scale the longer side down to this.")
def poster(call: Call, source: Path, output: Path, **named: Any) -> None:
    """Save one frame as PNG."""
    if not (streamed := check_stream(call, str(output), True)) and output.suffix.lower() != ".png":
        raise click.UsageError("The output must end in .png, or be -.")
    with batch(call) as tasks:
        future = call.client.poster(_opened(source), None if streamed else output, **named)
        tasks.add(Item(source, output, future))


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
