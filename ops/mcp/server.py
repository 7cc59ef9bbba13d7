"""The tools over MCP's stdio transport."""

import base64
import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
import msgspec
from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from inkreel.actors.client.parts import ClientParts
from inkreel.eventlog.files import explain, printable
from inkreel.eventlog.folders import Folders
from inkreel.ops.client import Client
from inkreel.ops.mcp import canvases, media, tasks
from inkreel.ops.mcp.schema import input_schema
from inkreel.ops.mcp.tool import Call, Reply, Tool, for_agents
from inkreel.schemas.canvas import check_operations
from inkreel.schemas.errors import InkreelError

TOOLS = {tool.name: tool for module in (canvases, media, tasks) for tool in vars(module).values() if type(tool) is Tool}

_INSTRUCTIONS = (
    "Inkreel turns images and video into vector art, and edits .drawio canvases while other people may be editing "
    "them too. Change a canvas only through apply_operations, never by writing its file, and check the outcome with "
    "look. Work that takes long goes on without you: keep its task id and call wait_task. Folders: {folders}."
)


def serve(client: Client, roots: Sequence[Path]) -> None:
    listed = ", ".join(map(printable, roots))
    folders = Folders(roots, client.workspace, f"Use a path in {listed}.")
    planner = ClientParts(client.parts.session, folders).planner

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in TOOLS.values()])

    async def call_tool(context: ServerRequestContext[Any], asked: types.CallToolRequestParams) -> types.CallToolResult:
        call = Call(client, folders, planner, _Progress(context))
        # The client blocks. An abandoned call only stops waiting: its task is the host's.
        reply = await anyio.to_thread.run_sync(_run, call, asked.name, asked.arguments or {}, abandon_on_cancel=True)
        return _result(reply)

    server = Server(
        "inkreel",
        version=version("inkreel"),
        instructions=_INSTRUCTIONS.format(folders=listed),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)


class _Progress:
    """Passes on only what has risen, as the protocol requires."""

    def __init__(self, context: ServerRequestContext[Any]) -> None:
        self._session, self._reported = context.session, -1.0

    def __call__(self, done: float, total: float | None, message: str) -> None:
        anyio.from_thread.check_cancelled()
        if done > self._reported:
            self._reported = done
            anyio.from_thread.run(self._session.report_progress, done, total, message)


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.read_only, open_world_hint=False)
    schema = input_schema(tool.arguments)
    return types.Tool(name=tool.name, description=tool.description, input_schema=schema, annotations=hints)


def _run(call: Call, name: str, arguments: dict[str, Any]) -> Reply:
    try:
        if name not in TOOLS:
            raise InkreelError("unknown_tool", f"There is no tool {name!r}.", f"Use one of {', '.join(TOOLS)}.")
        return TOOLS[name].run(call, _checked(TOOLS[name], arguments))
    except (InkreelError, OSError) as error:
        problem = explain(error).problem
        return Reply({"error": problem.spelled(for_agents)}, failed=True)


def _checked(tool: Tool, arguments: dict[str, Any]) -> object:
    given = {name: value for name, value in arguments.items() if value is not None}
    if "operations" in given:  # this check's message names the operations that exist
        check_operations(given["operations"])
    try:
        return msgspec.convert(given, tool.arguments)
    except msgspec.ValidationError as error:
        fields = input_schema(tool.arguments)["properties"].items()
        names = ", ".join(name + (f" ({'|'.join(field['enum'])})" if "enum" in field else "") for name, field in fields)
        message = f"The arguments are not valid: {error}."
        raise InkreelError("invalid", message, f"{tool.name} takes: {names}.") from None


def _result(reply: Reply) -> types.CallToolResult:
    text = json.dumps(reply.data, ensure_ascii=False, separators=(",", ":"), default=msgspec.to_builtins)
    text = text.encode(errors="replace").decode()  # a file's name need not be UTF-8
    content: list[types.ContentBlock] = [types.TextContent(type="text", text=text)]
    if reply.picture is None:
        return types.CallToolResult(content=content, structured_content=json.loads(text), is_error=reply.failed)
    # No structured content here: some clients show the model that alone, and would drop the picture.
    data = base64.b64encode(reply.picture.content).decode()
    image = types.ImageContent(type="image", data=data, mime_type=reply.picture.media_type)
    return types.CallToolResult(content=[image, *content])
