"""The bridge's options for `ops start`, its address, and tokens for integrators."""

from pathlib import Path
from typing import Any
from urllib.parse import urlencode, urlsplit

import click

from inkreel.actors.bridge.tokens import Tokens
from inkreel.ops.cli.common import Call, command, options
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import checked
from inkreel.schemas.host import BridgeOptions
from inkreel.schemas.tasks import DEFAULT_SESSION

_DEFAULT_PORTS = {"http": 80, "https": 443}


def _origin(text: str) -> str:
    """As a browser writes it in the Origin header."""
    parts = urlsplit(text.lower())
    if parts.scheme not in _DEFAULT_PORTS or not parts.hostname or parts.path.strip("/") or set(text) & set("*@?#"):
        raise ValueError(f"{text!r} is not an origin such as https://example.com:8443")
    host = f"[{parts.hostname}]" if ":" in parts.hostname else parts.hostname.encode("idna").decode()
    return f"{parts.scheme}://{host}" + ("" if parts.port in (None, _DEFAULT_PORTS[parts.scheme]) else f":{parts.port}")


bridge_options = options(
    click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="P", help="[default: 0, any free one]"),
    click.option("--bind", default="127.0.0.1", metavar="ADDRESS", help="Where to listen.  [default: 127.0.0.1]"),
    click.option(
        "--allow-origin",
        "allow_origins",
        type=_origin,
        metavar="URL",
        multiple=True,
        help="Let this site call the API.",
    ),
    click.option(
        "--folder",
        "folders",
        type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
        multiple=True,
        help="Let the page and the API reach the files under it.",
    ),
    click.option("--no-bridge", is_flag=True, help="Open no port."),
)


def take_bridge_options(named: dict[str, Any]) -> BridgeOptions | None:
    given = {name: named.pop(name) for name in BridgeOptions.__struct_fields__}
    given["folders"] = [str(folder) for folder in given["folders"]]
    return None if named.pop("no_bridge") else checked(given, BridgeOptions)


def invitation(client: Client, status: dict[str, Any]) -> str:
    return f"\nOpen {_link(client, status['bridge']['url'])}" if status["bridge"] else ""


def _link(client: Client, url: str) -> str:
    session = {} if client.session == DEFAULT_SESSION else {"session": client.session}
    return f"{url}/?{urlencode(session | {'token': Tokens(client.workspace).full})}"


@command()
def address(call: Call) -> None:
    """Print the page's address again, with its token."""
    if not (bridge := call.client.status()["bridge"]):
        raise InkreelError("no_bridge", "No bridge is running in this workspace.", "Run `ops start`.")
    link = _link(call.client, bridge["url"])
    call.report({"address": link}, link)


@command()
@click.option(
    "--hours", type=click.FloatRange(0, 1e6, min_open=True), help="How long it is valid.  [default: for good]"
)
def token(call: Call, hours: float | None) -> None:
    """Print a token that opens only the session given with --session."""
    made = Tokens(call.client.workspace).for_session(call.client.session, hours and hours * 3600)
    call.report({"token": made, "session": call.client.session}, made)
