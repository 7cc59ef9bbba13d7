"""The four front ends behind one interface, each driven as its users drive it."""

import json
from contextlib import contextmanager
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from inkreel.ops import InkreelError
from tests.hosts import OPS


class Submitted(NamedTuple):
    tasks: list[str] | tuple[()] = ()
    error: dict | None = None


class CommandLine:
    naming_gives_leave = True

    def __init__(self, host):
        self.host = host

    def spelled(self, field):
        return f"--{field.replace('_', '-')}"

    def trace(self, source, output, force=False, **settings):
        words = [
            self.spelled(name) + ("" if value is True else f"={_typed(value)}") for name, value in settings.items()
        ]
        command = self.host.popen("trace", source, "-o", output, "--detach", "--json", *["--force"] * force, *words)
        rows = json.loads(command.communicate()[0])
        error = (rows if isinstance(rows, dict) else rows[0])["error"]
        return Submitted(error=error) if error else Submitted([row["task"] for row in rows])


def _typed(value):
    return ",".join(map(str, value)) if isinstance(value, list) else value


class Python:
    naming_gives_leave = True

    def __init__(self, host):
        self.host = host

    def spelled(self, field):
        return f"`{field}`"

    def trace(self, source, output, force=False, **settings):
        try:
            future = self.host.client.trace(source, output, force=force, **settings)
            return Submitted([page.id for page in getattr(future, "pages", [future])])
        except InkreelError as error:
            return Submitted(error={name: getattr(error.problem, name) for name in error.problem.__struct_fields__})


class Http(Python):
    naming_gives_leave = False

    def __init__(self, web):
        self.web = web

    def trace(self, source, output, force=False, **settings):
        order = {"path": source, "output": output, "force": force, "settings": settings}
        answer = self.web.request("POST", "/api/tasks", order).json()
        return Submitted(answer.get("pages", [answer["id"]])) if "id" in answer else Submitted(error=answer["error"])


class Mcp:
    naming_gives_leave = False

    def __init__(self, portal, session):
        self.portal, self.session = portal, session

    def spelled(self, field):
        return "`overwrite`" if field == "force" else f"`{field}`"

    def trace(self, source, output, force=False, **settings):
        arguments = {"input": str(source), "output": str(output), "overwrite": force, "wait_s": 0} | settings
        answer = self.portal.call(self.session.call_tool, "trace", arguments).structured_content
        if "id" not in answer:
            return Submitted(error=answer["error"])
        return Submitted([page["id"] for page in answer.get("pages", [answer])])

    def schemas(self):
        return {tool.name: tool.input_schema for tool in self.portal.call(self.session.list_tools).tools}


@contextmanager
def mcp_server(host, folder):
    server = StdioServerParameters(command=OPS, args=["mcp", "--root", str(folder)], env=host.env)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as session:
        yield Mcp(portal, session)
