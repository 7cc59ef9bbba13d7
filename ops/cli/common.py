"""What every command shares: its options, its client, and how it reports."""

import errno
import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, wraps
from itertools import takewhile
from typing import TYPE_CHECKING, Any

import click
import msgspec

from inkreel.eventlog.files import explain
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError, Problem, respell
from inkreel.schemas.options import OPTIONS
from inkreel.schemas.tasks import DEFAULT_SESSION

if TYPE_CHECKING:
    from inkreel.ops.cli.compiling import CompilingNotice

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]

_SUSPICIOUS_S = 1.0  # a shorter wait needs no explaining
_OTHER_FIELDS = ("force", "into", "output", "position", "source")  # that errors mention, beside the settings


def flag_of(field: str) -> str:
    return "--" + field.replace("_", "-")


def as_option(mention: str) -> str | None:
    """The command line's spelling of what an error or a note mentions."""
    field, _, value = mention.partition("=")
    return f"{flag_of(field)} {value}".strip() if field in OPTIONS or field in _OTHER_FIELDS else None


class Call:
    """One run of a command."""

    def __init__(self, workspace: str | None, session: str, ephemeral: bool, as_json: bool) -> None:
        self.workspace, self.session, self.ephemeral, self.as_json = workspace, session, ephemeral, as_json
        self.quiet = False
        self._began = time.monotonic()

    @cached_property
    def client(self) -> Client:
        return Client(self.workspace, self.session, ephemeral=self.ephemeral, on_host_start=self._announce_host)

    def report(self, data: object, text: str) -> None:
        if self.as_json:
            print_json(data)
        elif text:
            click.echo(safe(text))

    def say(self, text: str) -> None:
        """An aside, which is never part of the output."""
        if not self.quiet:
            # The progress display stands in for sys.stderr while it shows.
            click.echo(safe(respell(text, as_option)), file=sys.stderr)

    def close(self) -> None:
        if self.ephemeral and "client" in vars(self) and (host := self.client.launcher.process):
            status = self.client.scheduler_status()
            self.client.close()
            if not (status and status.busy):
                host.wait()

    @cached_property
    def compiling(self) -> "CompilingNotice":
        from inkreel.ops.cli.compiling import CompilingNotice

        return CompilingNotice(self.say)

    def explain_wait(self) -> None:
        """Says that code is being compiled. On a terminal, the progress bar shows how far that has come."""
        if self.quiet or time.monotonic() < self._began + _SUSPICIOUS_S:
            return
        from inkreel.actors.lib.jit.cache import is_compiling

        with suppress(InkreelError):  # only the host needs a cache
            if is_compiling():
                tell = self.compiling.explain if sys.stderr.isatty() else self.compiling.count
                tell()

    def _announce_host(self) -> None:
        self.say(f"Started a host, which exits {'with this command' if self.ephemeral else 'after ten idle minutes'}.")


class _Command(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if ctx.resilient_parsing:  # the shell is asking how to go on
            from inkreel.ops.cli.completion import offer_values

            offer_values(self)
        # An option whose value may be left out takes the next word only if that is one of its choices.
        for option in self.params:
            if isinstance(option, click.Option) and not option.is_flag and isinstance(option.flag_value, str):
                choices = option.type.choices if isinstance(option.type, click.Choice) else ()
                for index, word in enumerate(takewhile("--".__ne__, args)):
                    if word in option.opts and not any(following in choices for following in args[index + 1 :][:1]):
                        args[index] = f"{word}={option.flag_value}"
        return super().parse_args(ctx, args)


def command(name: str | None = None) -> Callable[[Callable[..., None]], click.Command]:
    """Makes `function(call, **its_own_options)` a command with the common options and error reporting."""

    def make(function: Callable[..., None]) -> click.Command:
        @wraps(function)
        def run(workspace: str | None, session: str, ephemeral: bool, as_json: bool, **options: Any) -> None:
            workspace = workspace or click.get_current_context().find_root().params.get("workspace")
            call = Call(workspace, session, ephemeral, as_json)
            try:
                function(call, **options)
            except (InkreelError, OSError) as error:
                if isinstance(error, OSError) and error.errno == errno.EPIPE:
                    raise
                problem = explain(error).problem
                if as_json:
                    print_json({"error": problem})
                complain(problem)
                raise SystemExit(2 if problem.code == "invalid" else 1) from None
            finally:
                call.close()

        made = click.command(name or function.__name__, cls=_Command)(run)
        made.params += [
            click.Option(
                ["--workspace"], metavar="DIR", help="Where tasks and results are kept.  [env: OPS_WORKSPACE]"
            ),
            click.Option(["--session"], default=DEFAULT_SESSION, envvar="OPS_SESSION", help="Whose tasks these are."),
            click.Option(["--ephemeral"], is_flag=True, help="A host that this command starts ends with it."),
            click.Option(["--json", "as_json"], is_flag=True, help="Report as JSON."),
        ]
        return made

    return make


def options(*decorators: Decorator) -> Decorator:
    """Several options as one decorator."""

    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def print_json(data: object) -> None:
    import json

    # The standard encoder escapes the bytes of a file name that are not UTF-8, where msgspec's refuses them.
    click.echo(json.dumps(data, indent=2, default=_plain))


def _plain(value: object) -> object:
    if isinstance(value, Problem):
        value = value.spelled(as_option)
    return os.fsdecode(value) if isinstance(value, bytes | os.PathLike) else msgspec.to_builtins(value)


def complain(problem: Problem) -> None:
    click.echo(safe(f"ops: {problem.spelled(as_option)}"), file=sys.stderr)


_CONTROLS = dict.fromkeys((*range(9), *range(11, 32), *range(127, 160)), "�")


def safe(text: str) -> str:
    """Names of files and tasks must not steer the terminal."""
    return text.encode(errors="replace").decode().translate(_CONTROLS)


def human_size(size_bytes: int) -> str:
    for unit, factor in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size_bytes >= factor:
            return f"{size_bytes / factor:.1f} {unit}"
    return f"{size_bytes} B"
