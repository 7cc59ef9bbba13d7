"""What the shell offers for a value that Click takes for plain text. The value's placeholder in the help decides."""

import re
from contextlib import suppress
from typing import Any

import click
from click.shell_completion import CompletionItem
from click.types import StringParamType

from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError

_FILE_PLACEHOLDERS = frozenset({"CANVAS", "COLORS", "DIR", "FILE", "MODULE", "NEW", "OUT"})
_OFFERED_TASKS = 50


class _FileName(StringParamType):
    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        return [CompletionItem(incomplete, type="file")]


class _TaskId(StringParamType):
    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> list[CompletionItem]:
        """The newest first. They are read from the log, so no host starts."""
        given: dict[str, Any] = ctx.params
        workspace = given["workspace"] or ctx.find_root().params["workspace"]
        with suppress(InkreelError, OSError), Client(workspace, given["session"]) as client:
            tasks = [task for task in client.tasks() if task.id.startswith(incomplete)][-_OFFERED_TASKS:]
            return [CompletionItem(task.id, help=" ".join(task.order.label.split())) for task in reversed(tasks)]
        return []


def offer_values(command: click.Command) -> None:
    for param in command.params:
        if isinstance(param.type, StringParamType):
            placeholders = set(re.findall("[A-Z]+", param.metavar or str(param.name).upper()))
            if placeholders & _FILE_PLACEHOLDERS:
                param.type = _FileName()
            elif "TASK" in placeholders:
                param.type = _TaskId()
