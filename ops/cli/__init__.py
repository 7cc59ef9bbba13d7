"""The `ops` command. A subcommand's module is imported only when it runs."""

from importlib import import_module

import click

# A command's name, and the module in this package that defines it under that name.
COMMANDS = {
    "trace": "trace",
    "export": "export",
    "frames": "export",
    "poster": "export",
    "probe": "export",
    "report": "report",
    "tasks": "tasks",
    "show": "tasks",
    "wait": "tasks",
    "submit": "tasks",
    "cancel": "control",
    "pause": "control",
    "resume": "control",
    "retry": "control",
    "restart": "control",
    "move": "control",
    "apply": "delivery",
    "discard": "delivery",
    "undo": "delivery",
    "redo": "delivery",
    "canvas": "canvas",
    "clean": "delivery",
    "mcp": "mcp",
    "start": "host",
    "stop": "host",
    "status": "host",
    "actor": "host",
    "address": "bridge",
    "token": "bridge",
    "replay": "recovery",
    "doctor": "recovery",
    "soak": "recovery",
    "bench": "bench",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"{__name__}.{COMMANDS[cmd_name]}"), cmd_name) if cmd_name in COMMANDS else None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.option("--workspace", metavar="DIR", hidden=True)
@click.version_option(package_name="inkreel")
def ops(workspace: str | None) -> None:
    """Turn images and video into vector art, in the background, without ever losing the work."""
