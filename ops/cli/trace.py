"""`ops trace`."""

import sys
from pathlib import Path
from typing import Any, NamedTuple

import click
from msgspec.structs import replace

from inkreel.actors.planner.planner import Planner
from inkreel.actors.planner.plans import Plan
from inkreel.eventlog.files import explain, printable, real_path
from inkreel.ops.cli.batch import Item, batch, check_stream
from inkreel.ops.cli.common import Call, command
from inkreel.ops.cli.inputs import STANDARD, Found, find_inputs, is_stream, quickest_order
from inkreel.ops.cli.settings import (
    order_options,
    sampling_options,
    take_placing,
    take_scheduling,
    target_options,
    tracing_options,
    writing_options,
)
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import format_of
from inkreel.schemas.settings import EXTENSIONS
from inkreel.schemas.submissions import Input, Into, Output, Scheduling, TraceRequest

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
    scheduling = take_scheduling(named)
    report = named.pop("report")
    into, placing = take_placing(named)
    single = not inputs or (len(inputs) == 1 and not inputs[0].is_dir())
    if output is None and single and inputs and is_stream(inputs[0]) and not into:
        output = "-"
    streamed = check_stream(call, output, single and not detach and named["format"] != "frames")
    needs_output = report is not None or named["format"] not in (None, "svg")
    _refuse(
        (not inputs and not placing["source"], "Missing argument 'INPUTS...'."),
        (output == "", "The output's name is empty."),
        (not single and _looks_like_a_file(output), f"Several inputs need a folder. If {output} is one, end it in /."),
        (not single and (scheduling["key"] or scheduling["supersede"]), "--key and --supersede take one input."),
        (not single and placing["replace"], "--replace takes one input."),
        (into and not output and needs_output, "With --into, --report and --format need an output as well."),
        (report is not None and (detach or streamed), "--report needs a file, and no --detach. Use `ops report TASK`."),
    )
    if output and streamed:
        named["format"] = named["format"] or format_of(output)
    planner = call.client.parts.planner
    given = Output(output, force, explicit=True, naming="given" if single else "inside") if output else None
    options = planner.options(named, given)
    found = _find(call, inputs, output)
    readable = any(source.path == STANDARD or source.path.exists() for source in found)
    # It is frozen once for the whole batch. An input that is missing must not leave a new canvas behind.
    placing = {name: value for name, value in placing.items() if value is not None}
    target = planner.target(Into(into, **placing), scheduling, options.writing.width_px) if into and readable else None
    planner.spare(source.path for source in found)

    def jobs_for(source: Found) -> list[_Job]:
        where = None if streamed or (into and not given) else _output_for(source, given, force)
        how: Scheduling = (
            {**scheduling, "label": "standard input"} if inputs and source.path == STANDARD else scheduling
        )
        item = Item(source.path if inputs else None, to_canvas=bool(into))
        item.harmless = _NOT_MEDIA if source.guessed else frozenset()
        try:
            plans = planner.plan(
                TraceRequest(_input(source) if inputs else None, named, target, output=where, scheduling=how)
            )
        except (InkreelError, OSError) as error:
            return [_Job(replace(item, error=explain(error).problem), None)]
        if output and streamed:
            if len(plans) > 1:
                call.say(f"This is the first of {len(plans)} pages. Choose another with `source_page`.")
            return [_Job(replace(item, output=Path(output)), plans[0])]
        return [_Job(replace(item, output=plan.slot.path if plan.slot else None), plan) for plan in plans]

    jobs = [jobs_for(source) for source in found]
    items = [job.item for pages in jobs for job in pages]
    if report is not None and (outputs := [item.output for item in items if item.output]):
        from inkreel.ops.cli.report import TraceReport

        report = TraceReport(call, report, [source.path for source in found], outputs, force)
    reuse = not (force or report or into or scheduling["after"] or scheduling["supersede"] or scheduling["key"])

    with batch(call, len(items), detach) as tasks:
        tasks.expect(items)
        # Results go onto a canvas in the order of their tasks.
        for index in range(len(found)) if into or detach else quickest_order(found):
            for job in jobs[index]:
                _begin(planner, job, reuse)
            tasks.conclude_finished()
        if report and outputs:
            report.add_to(tasks)


class _Job(NamedTuple):
    item: Item
    plan: Plan | None  # None if it was refused


def _find(call: Call, inputs: tuple[Path, ...], output: str | None) -> list[Found]:
    skipped = {call.client.workspace.root, *([real_path(output)] if output else [])}
    found = find_inputs(inputs or (STANDARD,), call.client.state(), skipped)
    if not found:
        raise InkreelError("no_inputs", f"There is no picture or clip in {printable(inputs[0])}.")
    return found


def _input(source: Found) -> Input:
    return Input(sys.stdin.buffer, "stdin") if source.path == STANDARD else Input(source.path)


def _output_for(source: Found, given: Output | None, force: bool) -> Output:
    if given is None:
        return Output(source.path.parent, force, naming="beside")
    return replace(given, path=Path(given.path, source.subfolder)) if given.naming == "inside" else given


def _begin(planner: Planner, job: _Job, reuse: bool) -> None:
    item, plan = job
    try:
        if plan and reuse and (written := planner.unchanged(plan)):
            item.task, item.result, item.unchanged = written.task, {"size_bytes": written.size_bytes}, True
        elif plan:
            item.future = planner.start(plan)
    except (InkreelError, OSError) as error:
        item.error = explain(error).problem


def _refuse(*rules: tuple[object, str]) -> None:
    for broken, message in rules:
        if broken:
            raise click.UsageError(message)


def _looks_like_a_file(output: str | None) -> bool:
    return bool(output and output.lower().endswith(_ENDINGS) and not Path(output).is_dir())
