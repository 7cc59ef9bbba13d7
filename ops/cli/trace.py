"""`ops trace`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from inkreel.eventlog.files import digest_file, explain, printable
from inkreel.eventlog.outputs import listed_files, not_ours, unedited
from inkreel.eventlog.state import State
from inkreel.ops.cli.batch import Item, batch
from inkreel.ops.cli.common import Call, command
from inkreel.ops.cli.naming import STANDARD, Input, Names, find_inputs, recorded_as
from inkreel.ops.cli.settings import (
    order_options,
    sampling_options,
    take_placing,
    target_options,
    tracing_options,
    writing_options,
)
from inkreel.ops.client import Client
from inkreel.ops.client.tracing import destination_for, recipe_of
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import Options, format_of
from inkreel.schemas.tasks import Written

_NOT_MEDIA = frozenset({"media_unsupported", "media_empty"})


@command()
@click.argument("inputs", nargs=-1, type=click.Path(readable=False, path_type=Path))
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="A file, a folder ending in /, or -.  [default: beside the input, or none with --into]",
)
@click.option("--force", is_flag=True, help="Replace outputs that Inkreel did not write, or that were edited.")
@click.option(
    "--report", is_flag=False, flag_value="", metavar="[=OUT.png]", help="Also draw source, result and error."
)
@target_options
@writing_options
@sampling_options
@tracing_options
@order_options
def trace(
    call: Call, inputs: tuple[Path, ...], output: str | None, force: bool, detach: bool, quiet: bool, **named: Any
) -> None:
    """Trace pictures, clips or folders of them. An INPUT of - is standard input."""
    call.quiet = quiet
    how = {name: named.pop(name) for name in ("after", "supersede", "key")}
    report = named.pop("report")
    into, placing = take_placing(named)
    if not inputs and not placing["source"]:
        raise click.UsageError("Missing argument 'INPUTS...'.")
    if into and not output and (report is not None or named["format"] not in (None, "svg")):
        raise click.UsageError("With --into, --report and --format need an output as well.")
    single = not inputs or (len(inputs) == 1 and not inputs[0].is_dir())
    if output is None and inputs == (STANDARD,) and not into:
        output = "-"
    exact = output is not None and single and _names_the_output(output, named["format"])
    if output == "-" and (not single or detach or call.as_json or named["format"] == "frames"):
        raise click.UsageError("Standard output takes one file, and no --detach or --json.")
    if report is not None and (detach or output == "-"):
        raise click.UsageError("--report takes neither --detach nor standard output. Use `ops report TASK` afterwards.")
    if not single and (how["key"] or how["supersede"]):
        raise click.UsageError("--key and --supersede take one input.")
    if output and exact and named["format"] is None:
        named["format"] = format_of(output)
    options = Options.of(**named)

    client, folder = call.client, Path(output) if output else None
    state = client.state()
    skipped = {client.workspace.root, *([folder.resolve()] if folder else [])}
    found = find_inputs(inputs, state, skipped) if inputs else find_inputs((STANDARD,), state, skipped)
    if not found:
        raise InkreelError("no_inputs", f"There is no picture or clip in {printable(inputs[0])}.")
    if into and (not inputs or any(source.path == STANDARD or source.path.exists() for source in found)):
        how["target"] = client.target(into, **placing)
    content = None if inputs else client.source_of(how["target"])
    names = Names(state, found, folder, options.writing.format)
    replace = force or (exact and options.writing.format != "frames")
    targets = [folder if exact or (into and not folder) else names.output_for(source) for source in found]
    if report is not None:
        from inkreel.ops.cli.report import TraceReport

        report = TraceReport(call, report, [source.path for source in found], list(filter(None, targets)), force)
    reuse = not (force or report or into or any(how.values()))
    with batch(call, len(found), detach) as tasks:
        for source, target in zip(found, targets, strict=True):
            harmless = _NOT_MEDIA if source.guessed else frozenset()
            item = Item(source.path if inputs else None, target, harmless=harmless, to_canvas=bool(into))
            try:
                if reuse and target and (written := _unchanged(state, source, target, options)):
                    item.task, item.result, item.unchanged = written.task, {"size_bytes": written.size_bytes}, True
                else:
                    _submit(client, item, source, content, options, replace, how)
            except (InkreelError, OSError) as error:
                item.error = (error if isinstance(error, InkreelError) else explain(error)).problem
            tasks.add(item)
        if report:
            report.add_to(tasks)


def _names_the_output(output: str, format: str | None) -> bool:
    return output == "-" or format == "frames" or not (output.endswith(os.sep) or Path(output).is_dir())


def _unchanged(state: State, source: Input, target: Path, options: Options) -> Written | None:
    if STANDARD in (source.path, target) or not source.path.is_file():
        return None
    written = unedited(state, recorded_as(target, options.writing.format))
    if not written or written.recipe != recipe_of(digest_file(source.path), options):
        return None
    frames = listed_files(state, target.resolve()) if options.writing.format == "frames" else {}
    whole = all((target / name).is_file() and digest_file(target / name) == digest for name, digest in frames.items())
    return written if whole else None


def _submit(
    client: Client,
    item: Item,
    source: Input,
    content: Path | bytes | None,
    options: Options,
    replace: bool,
    how: dict[str, Any],
) -> None:
    """`content` is the picture of a canvas's node, which stands in for standard input."""
    piped, target = source.path == STANDARD, item.output
    # The exporter decides in the end. This only saves waiting for a long trace that could not be written.
    if target and target != STANDARD and (path := recorded_as(target, options.writing.format)).exists():
        if not piped and source.path.exists() and path.samefile(source.path):
            raise InkreelError("output_is_input", f"{printable(target)} is the input.", "Choose another output.")
        if not replace and not unedited(client.state(), path):
            raise not_ours(path)
    digest = client.ingest(content if content is not None else sys.stdin.buffer if piped else source.path)
    origin = None if piped else source.path.resolve()
    destination = (
        None if not target or target == STANDARD else destination_for(target, origin, digest, options, replace)
    )
    label = (
        f"node {how['target'].source}" if content is not None else "standard input" if piped else printable(source.path)
    )
    item.future = client.trace_stored(
        digest, options, destination, write=bool(target), label=label, wait_for_space=True, **how
    )
