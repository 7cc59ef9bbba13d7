"""Measuring this machine."""

import signal
import tempfile
import time
from pathlib import Path
from typing import Any

import click
import msgspec

from inkreel.ops.bench import CASES, case
from inkreel.ops.cli.common import Call, command, complain, print_json, safe
from inkreel.schemas.errors import InkreelError


@command()
@click.argument("names", metavar="[CASE]...", nargs=-1, type=click.Choice(list(CASES)))
@click.option("--list", "listing", is_flag=True, help="Say what each case measures, and run none.")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path),
    help="Also measure this picture, clip or canvas.",
)
@click.option("--runs", default=5, type=click.IntRange(1), metavar="N", help="Runs in a median.  [default: 5]")
@click.option(
    "--clip-seconds",
    "clip_s",
    default=100.0,
    type=click.FloatRange(2, 36_000),
    metavar="S",
    help="The length of the long clip.  [default: 10]",
)
@click.option(
    "--scratch",
    type=click.Path(exists=True, file_okay=False, writable=True),
    help="Work under this folder, on the disk to be measured.  [default: the temporary folder]",
)
def bench(call: Call, names: tuple[str, ...], listing: bool, scratch: str | None, **settings: Any) -> None:
    """Measure speed and memory beside peers and floors, in scratch workspaces. By default it runs every case."""
    from inkreel.ops.bench.versions import machine

    if listing:
        about = {name: case(name).__doc__ for name in names or CASES}
        call.report(about, "\n".join(f"{name:14} {text}" for name, text in about.items()))
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that peers and scratch folders go too
    results = {name: _run(call, name, scratch, settings) for name in names or CASES}
    if call.as_json:
        print_json({"machine": machine(), "runs": settings["runs"], "cases": results})
    if any("error" in result for result in results.values()):
        raise SystemExit(1)


def _run(call: Call, name: str, scratch: str | None, settings: dict[str, Any]) -> dict[str, Any]:
    """A case that can't run fails alone. A missed target is a result, and not a failure."""
    from inkreel.ops.bench.bench import Bench

    click.echo(f"{name}: {case(name).__doc__}", err=call.as_json)
    began, result = time.monotonic(), dict[str, Any](figures=[])
    with tempfile.TemporaryDirectory(prefix="inkreel-bench-", dir=scratch) as folder:
        try:
            for figure in case(name)(Bench(Path(folder).resolve(), **settings)):
                click.echo(safe(f"  {figure}"), err=call.as_json)
                result["figures"].append(msgspec.to_builtins(figure) | {"ratio": figure.ratio, "met": figure.met})
        except InkreelError as error:
            complain(error.problem)
            result["error"] = error.problem
    return result | {"seconds": round(time.monotonic() - began, 1)}
