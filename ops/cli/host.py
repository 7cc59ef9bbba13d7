"""Starting, stopping and inspecting the host."""

import signal
from pathlib import Path
from typing import Any

import click

from inkreel.actors.lib.jit.ahead.builders import compile_all
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.cli.bridge import bridge_options, invitation, take_bridge_options
from inkreel.ops.cli.cluster import about_cluster, dask_option
from inkreel.ops.cli.common import Call, command
from inkreel.ops.client import Client
from inkreel.ops.host.roles import MODULES, play
from inkreel.schemas.host import HostOptions

_handlers_option = click.option(
    "--handlers", metavar="MODULE", multiple=True, help="Register the task kinds in this module or .py file."
)


@command()
@click.option("--detach", is_flag=True, help="Return once the host is ready, and leave it running.")
@click.option("--tracers", type=click.IntRange(0, 1024), metavar="N", help="The pool's size.  [default: one a core]")
@dask_option
@_handlers_option
@bridge_options
def start(call: Call, detach: bool, handlers: tuple[str, ...], **named: Any) -> None:
    """Run the host and print its page's address. If one is running, it takes on these options and stays."""
    named["bridge"] = take_bridge_options(named)
    folder = str(Path.cwd()) if handlers else None
    for name in handlers:
        from inkreel.actors.worker.handlers import load_handlers

        load_handlers(name, folder)
    options = HostOptions(handlers=handlers, import_folder=folder, lifetime="permanent", **named)
    client = Client(call.workspace, call.session)
    client.launcher.tied = not detach  # in the foreground the host ends with this command, however that ends
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        compile_all(call.compiling.count)
        client.start_host(options)
        status = client.status()
        call.report(status, f"The host is ready in {status['workspace']}.{invitation(client, status)}")
        for line in about_cluster(status):
            call.say(line)
        if not detach and client.launcher.process:
            client.launcher.process.wait()
            client.launcher.raise_if_failed()
    except KeyboardInterrupt:
        if client.launcher.process:
            client.stop_host()


@command()
def stop(call: Call) -> None:
    """Checkpoint what is running and end the host. Unfinished tasks go on at the next start."""
    stopped = call.client.stop_host()
    call.report({"stopped": stopped}, "The host has stopped." if stopped else "No host is running.")


@command()
def status(call: Call) -> None:
    """Show the host's processes and credit."""
    found = call.client.status()
    if not found["running"]:
        call.report(found, f"No host is running in {found['workspace']}.")
        return
    lines = [f"Running in {found['workspace']}, with {found['unfinished']} unfinished tasks."]
    for actor in found["actors"]:
        doing = (
            "warming up" if not actor.get("ready", True) else f"{actor['units']} units" if actor.get("units") else ""
        )
        lines.append(f"  {actor['role']:10} {actor['pid']:7}  {doing}".rstrip())
    lines += about_cluster(found)
    if found["bridge"]:
        lines.append(f"The bridge is at {found['bridge']['url']}, and `ops address` prints a link that signs in.")
    if found["queue_paused"]:
        lines.append("The queue is paused.")
    if found["refusing"]:
        lines.append(f"New work is refused: {found['refusing']['message']}")
    call.report(found, "\n".join(lines))


@command()
@click.argument("role", type=click.Choice(list(MODULES)))
@dask_option
@_handlers_option
def actor(call: Call, role: str, handlers: tuple[str, ...], dask: str | None) -> None:
    """Run one actor by hand, such as an extra tracer."""
    if handlers and role != "tracer":
        raise click.UsageError("Only a tracer takes --handlers.")
    if bool(dask) != (role == "cluster"):
        raise click.UsageError("The role cluster needs --dask, and no other takes it.")
    play(role, Workspace(call.workspace), **({"handlers": handlers} if handlers else {"address": dask} if dask else {}))
