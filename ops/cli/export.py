"""`ops export`, `ops frames`, `ops poster` and `ops probe`."""

import sys
from fractions import Fraction
from pathlib import Path
from typing import Any, BinaryIO

import click

from inkreel.ops.cli.batch import Item, batch
from inkreel.ops.cli.common import Call, command, options
from inkreel.ops.cli.naming import STANDARD
from inkreel.ops.cli.settings import sampling_options, writing_options
from inkreel.ops.client.exporting import target_of

_input = click.argument("source", metavar="INPUT", type=click.Path(readable=False, allow_dash=True, path_type=Path))
_running = options(
    click.option("--force", is_flag=True, help="Replace outputs that Inkreel did not write, or that were edited."),
    click.option("--detach", is_flag=True, help="Print the task's id and return. The host does the rest."),
    click.option("-q", "--quiet", is_flag=True, help="Print only errors."),
)


@command()
@click.argument("saved", metavar="TASK|BUNDLE")
@click.option("-o", "--output", metavar="OUT", required=True, help="A file, a folder ending in /, or -.")
@writing_options
@_running
def export(call: Call, saved: str, output: str, detach: bool, quiet: bool, **named: Any) -> None:
    """Write a traced result in another format, from its task or from a bundle."""
    call.quiet, client, path = quiet, call.client, Path(saved)
    is_bundle = path == STANDARD or path.is_file() or bool(path.suffix)
    if output == "-" and (detach or call.as_json or named["format"] == "frames"):
        raise click.UsageError("Standard output takes one file, and no --detach or --json.")
    target, _ = target_of(output, saved if is_bundle else client.task(saved).order.label, named["format"])
    where = None if output == "-" else output
    with batch(call, detach=detach) as tasks:
        if is_bundle:
            future = client.export_bundle(_opened(path), where, wait_for_space=True, **named)
        else:
            future = client.export(saved, where, wait_for_space=True, **named)
        tasks.add(Item(path, target, future))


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
    if output.suffix.lower() != ".png" and (output != STANDARD or call.as_json):
        raise click.UsageError("The output must end in .png, or be - without --json.")
    with batch(call) as tasks:
        future = call.client.poster(_opened(source), None if output == STANDARD else output, **named)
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
