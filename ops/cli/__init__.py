"""The `ops` command. A subcommand's module is imported only when it runs, so that help and completion are quick."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem


class Listed(NamedTuple):
    module: str  # in this package, which defines the command under its name
    summary: str


SECTIONS = {
    "Everyday": {
        "trace": Listed("trace", "Trace pictures, clips or folders of them."),
        "export": Listed("export", "Write a traced result in another format or size."),
        "start": Listed("host", "Run the host, and print the web page's address."),
        "stop": Listed("host", "End the host. Unfinished tasks go on at its next start."),
        "tasks": Listed("tasks", "List your tasks."),
    },
    "Pictures and clips": {
        "probe": Listed("export", "Say what a file holds."),
        "poster": Listed("export", "Save one frame of a clip as PNG."),
        "frames": Listed("export", "Save a clip's frames as PNG files."),
        "report": Listed("report", "Measure results against their sources."),
    },
    "Tasks": {
        "show": Listed("tasks", "Show one task, with its outputs and colours."),
        "wait": Listed("tasks", "Wait until a task is finished."),
        "cancel": Listed("control", "Stop a task."),
        "pause": Listed("control", "Hold a task, or the whole queue."),
        "resume": Listed("control", "Let a task or the queue go on."),
        "retry": Listed("control", "Run a failed or canceled task on from its checkpoint."),
        "restart": Listed("control", "Run any task again, from its beginning."),
        "move": Listed("control", "Give a task another place in the queue."),
    },
    "draw.io canvases": {
        "canvas": Listed("canvas", "Read, edit, draw or pack a .drawio file."),
        "apply": Listed("delivery", "Place a result on a canvas."),
        "discard": Listed("delivery", "Give up a result that was not placed."),
        "undo": Listed("delivery", "Reverse a commit to a canvas."),
        "redo": Listed("delivery", "Make an undone commit again."),
    },
    "Programs and agents": {
        "mcp": Listed("mcp", "Serve tools to an AI agent."),
        "address": Listed("bridge", "Print the web page's address again."),
        "token": Listed("bridge", "Print a token for the HTTP API."),
        "submit": Listed("tasks", "Run a task of your own kind."),
    },
    "Upkeep": {
        "status": Listed("host", "Show the host's processes."),
        "clean": Listed("delivery", "Free the disk space that nothing needs."),
        "doctor": Listed("recovery", "Check the workspace, the codecs and the disk."),
        "replay": Listed("recovery", "Look back through the log."),
        "actor": Listed("host", "Run one of the host's processes by hand."),
        "bench": Listed("bench", "Measure speed and memory on this machine."),
        "soak": Listed("recovery", "Check that random kills lose nothing."),
    },
}
COMMANDS = {name: listed for section in SECTIONS.values() for name, listed in section.items()}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in COMMANDS:
            command: click.Command = getattr(import_module(f"{__name__}.{COMMANDS[cmd_name].module}"), cmd_name)
            return command
        if not ctx.resilient_parsing:
            ctx.fail(f"There is no command {cmd_name!r}. {_suggestion(cmd_name)}".strip())
        return None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, COMMANDS))
        for title, section in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), listed.summary) for name, listed in section.items()])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list["CompletionItem"]:
        from click.shell_completion import CompletionItem

        names = [name for name in COMMANDS if name.startswith(incomplete)]
        options = click.Command.shell_complete(self, ctx, incomplete)  # a group's own would import every command
        return [CompletionItem(name, help=COMMANDS[name].summary) for name in names] + options


def _suggestion(word: str) -> str:
    import shlex
    from difflib import get_close_matches

    if word == "help":
        return "Did you mean `ops --help`?"
    if alike := get_close_matches(word.lower(), COMMANDS, n=2, cutoff=0.7):
        return f"Did you mean {' or '.join(f'`ops {name}`' for name in alike)}?"
    if os.path.exists(word) and word.isprintable():  # noqa: PTH110
        return f"To trace it, use `ops trace {shlex.quote(word)}`."
    return ""


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="Begin with `ops trace logo.png`. `ops COMMAND --help` lists a command's options.",
)
@click.option("--workspace", metavar="DIR", hidden=True)
@click.version_option(package_name="inkreel", message="Inkreel %(version)s")
def ops(workspace: str | None) -> None:
    """Inkreel turns images and video into vector art, and never loses the work."""
