"""`ops mcp`."""

from importlib.util import find_spec
from pathlib import Path

import click

from inkreel.ops.cli.common import Call, command
from inkreel.schemas.errors import InkreelError


@command()
@click.option(
    "--root",
    "roots",
    metavar="DIR",
    multiple=True,
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    help="A folder whose files the agent may read and write. Repeatable.  [default: the current folder]",
)
def mcp(call: Call, roots: tuple[Path, ...]) -> None:
    """Serve Inkreel's tools to an AI agent, over MCP on standard input and output."""
    if find_spec("mcp") is None:
        raise InkreelError("mcp_missing", "The MCP SDK is not installed.", "Install Inkreel with its `mcp` extra.")
    # MCP clients often start their servers in / or at home, which nobody means to hand over whole.
    if not roots and Path.home().resolve().is_relative_to(Path.cwd()):
        raise InkreelError("invalid", f"{Path.cwd()} is too wide to be the default.", "Name a folder with --root.")
    from inkreel.ops.mcp.server import serve

    serve(call.client, roots or (Path.cwd(),))
