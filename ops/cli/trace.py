"""`ops trace`."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from inkreel.eventlog.files import digest_file, explain, printable, real_path
from inkreel.eventlog.outputs import listed_files, not_ours, recipe_with, unedited
from inkreel.ops.cli.batch import Item, batch, check_stream
from inkreel.ops.cli.common import Call, command
from inkreel.ops.cli.naming import STANDARD, Input, Names, find_inputs, is_stream, quickest_order, recorded_as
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
from inkreel.schemas.settings import EXTENSIONS
from inkreel.schemas.tasks import OutputRecord

_ENDINGS = tuple(filter(None, EXTENSIONS.values()))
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
    single = not inputs or (len(inputs) == 1 and not inputs[0].is_dir())
    if output is None and single and inputs and is_stream(inputs[0]) and not into:
        output = "-"
    streamed = check_stream(call, output, single and not detach and named["format"] != "frames")
    exact = output is not None and single and _names_the_output(output, named["format"])
    needs_output = report is not None or named["format"] not in (None, "svg")
    _refuse(
        (not inputs and not placing["source"], "Missing argument 'INPUTS...'."),
        (output == "", "The output's name is empty."),
        (not single and _looks_like_a_file(output), f"Several inputs need a folder. If {output} is one, end it in /."),
        (not single and (how["key"] or how["supersede"]), "--key and --supersede take one input."),
        (into and not output and needs_output, "With --into, --report and --format need an output as well."),
        (report is not None and (detach or streamed), "--report needs a file, and no --detach. Use `ops report TASK`."),
    )
    if output and exact and named["format"] is None:
        named["format"] = format_of(output)
    options = Options.of(**named)

    client, folder = call.client, Path(output) if output else None
    state = client.state()
    skipped = {client.workspace.root, *([real_path(folder)] if folder else [])}
    found = find_inputs(inputs, state, skipped) if inputs else find_inputs((STANDARD,), state, skipped)
    if not found:
        raise InkreelError("no_inputs", f"There is no picture or clip in {printable(inputs[0])}.")
    if into and (not inputs or any(source.path == STANDARD or source.path.exists() for source in found)):
        how["target"] = client.target(into, width=options.writing.width_px, **placing)
    content = None if inputs else client.source_of(how["target"])
    names = Names(state, found, folder, options.writing.format)
    replace = force or (exact and options.writing.format != "frames")
    targets = [folder if exact or (into and not folder) else names.output_for(source) for source in found]
    if report is not None:
        from inkreel.ops.cli.report import TraceReport

        report = TraceReport(call, report, [source.path for source in found], list(filter(None, targets)), force)
    reuse = not (force or report or into or any(how.values()))

    def begin(source: Input, item: Item) -> None:
        try:
            if reuse and item.output and (written := _unchanged(client, source, item.output, options)):
                item.task, item.result, item.unchanged = written.task, {"size_bytes": written.size_bytes}, True
            else:
                _submit(client, item, source, content, options, replace, how)
        except (InkreelError, OSError) as error:
            item.error = explain(error).problem

    with batch(call, len(found), detach) as tasks:
        items = []
        for source, target in zip(found, targets, strict=True):
            harmless = _NOT_MEDIA if source.guessed else frozenset()
            items.append(Item(source.path if inputs else None, target, harmless=harmless, to_canvas=bool(into)))
        tasks.expect(items)
        # Results go onto a canvas in the order of their tasks.
        for index in range(len(found)) if into or detach else quickest_order(found):
            begin(found[index], items[index])
            tasks.conclude_finished()
        if report:
            report.add_to(tasks)


def _refuse(*rules: tuple[object, str]) -> None:
    for broken, message in rules:
        if broken:
            raise click.UsageError(message)


def _looks_like_a_file(output: str | None) -> bool:
    return bool(output and output.lower().endswith(_ENDINGS) and not Path(output).is_dir())


def _names_the_output(output: str, format: str | None) -> bool:
    return output == "-" or format == "frames" or not (output.endswith(os.sep) or Path(output).is_dir())


def _unchanged(client: Client, source: Input, target: Path, options: Options) -> OutputRecord | None:
    if is_stream(source.path) or is_stream(target) or not source.path.is_file():
        return None
    state = client.state()
    written = unedited(state, recorded_as(target, options.writing.format))
    if not written or _plainly_changed(client, written, source, options):
        return None
    if written.recipe != _recipe_now(digest_file(source.path), options):
        return None
    frames = listed_files(state, real_path(target)) if options.writing.format == "frames" else {}
    whole = all((target / name).is_file() and digest_file(target / name) == digest for name, digest in frames.items())
    return written if whole else None


def _plainly_changed(client: Client, written: OutputRecord, source: Input, options: Options) -> bool:
    """Told without reading the input, which must then be read anyway to be copied."""
    task = client.state().tasks.get(written.task)
    if not task or not task.order.inputs or not (earlier := client.store.path(task.order.inputs[0])).exists():
        return False
    return written.recipe != _recipe_now(earlier.name, options) or earlier.stat().st_size != source.path.stat().st_size


def _recipe_now(source: str, options: Options) -> str:
    from inkreel.actors.lib.tracing.version import ALGORITHM  # reads the tracer's source, which a first run can skip

    return recipe_with(recipe_of(source, options), ALGORITHM)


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
    piped, target = source.path == STANDARD, None if item.output is None or is_stream(item.output) else item.output
    # The exporter decides in the end. This only saves waiting for a long trace that could not be written.
    if target and (path := recorded_as(target, options.writing.format)).exists():
        if not piped and source.path.exists() and path.samefile(source.path):
            raise InkreelError("output_is_input", f"{printable(target)} is the input.", "Choose another output.")
        if not replace and not unedited(client.state(), path):
            raise not_ours(path)
    digest = client.ingest(content if content is not None else sys.stdin.buffer if piped else source.path)
    origin = None if piped else real_path(source.path)
    destination = destination_for(target, origin, digest, options, replace) if target else None
    label = (
        f"node {how['target'].source}" if content is not None else "standard input" if piped else printable(source.path)
    )
    item.future = client.trace_stored(
        digest, options, destination, write=bool(item.output), label=label, wait_for_space=True, **how
    )
