"""Opens the port, says where it is, and serves."""

import asyncio
import os
import socket
import time
from contextlib import suppress
from ipaddress import ip_address

import msgspec
import uvicorn

from inkreel.actors.bridge.app import make_app
from inkreel.actors.bridge.bridge import Bridge, HostStatus
from inkreel.actors.client.session import HostStarter
from inkreel.eventlog.files import explain, replace_file
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.host import BridgeNotice, BridgeOptions

_RETRY_S = 0.05
_PARTING_S = 1  # for requests under way when the bridge is stopped
_EXPIRY_SPACING_S = 600.0


def serve(workspace: Workspace, options: BridgeOptions, starter: HostStarter, host_status: HostStatus) -> None:
    _claim(workspace)
    last_port = _last_port(workspace)

    def announce(port: int, url: str, problem: Problem | None = None) -> None:
        notice = BridgeNotice(os.getpid(), options, port, url, problem)
        replace_file(workspace.bridge_notice, msgspec.json.encode(notice))

    # A bridge that can't open keeps trying, and does not end: that would take the host and its work down with it.
    while True:
        try:
            bridge, listener = Bridge(workspace, options, starter, host_status), _listen(options, last_port)
            break
        except (InkreelError, OSError) as error:
            announce(last_port, "", explain(error).problem)
            time.sleep(limits.RESEND_S)
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    address, port = listener.getsockname()[:2]
    config = uvicorn.Config(
        make_app(bridge, options, address, port),
        http="h11",
        ws="websockets-sansio",
        ws_max_size=2 * limits.SOCKET_CREDIT_BYTES,
        ws_per_message_deflate=False,  # it would compress one shared page again for each subscriber
        lifespan="off",
        log_config=None,
        log_level="error",  # at "info" uvicorn logs addresses, and one of them holds the token
        access_log=False,
        proxy_headers=False,
        server_header=False,
        limit_concurrency=limits.MAX_CONNECTIONS,
        timeout_graceful_shutdown=_PARTING_S,
    )
    announce(port, _url(address, port))
    asyncio.run(_run(bridge, uvicorn.Server(config), listener))


async def _run(bridge: Bridge, server: uvicorn.Server, listener: socket.socket) -> None:
    serving = asyncio.create_task(server.serve([listener]))
    while not serving.done():
        await asyncio.to_thread(bridge.uploads.expire)
        await asyncio.wait([serving], timeout=_EXPIRY_SPACING_S)
    await serving


def _claim(workspace: Workspace) -> None:
    """A bridge with other options may still be leaving."""
    deadline = time.monotonic() + limits.SILENCE_S
    while not workspace.claim("bridge"):
        if time.monotonic() > deadline:
            raise InkreelError("already_running", "This workspace already has a bridge.")
        time.sleep(_RETRY_S)


def _last_port(workspace: Workspace) -> int:
    try:
        return msgspec.json.decode(workspace.bridge_notice.read_bytes(), type=BridgeNotice).port
    except (FileNotFoundError, msgspec.DecodeError):
        return 0


def _listen(options: BridgeOptions, last_port: int) -> socket.socket:
    """The last port is tried first, so that open pages and bookmarks find the bridge again."""
    family = socket.AF_INET6 if ":" in options.bind else socket.AF_INET
    with suppress(OSError, TypeError):
        if last_port and not options.port:
            return socket.create_server((options.bind, last_port), family=family)
    try:
        return socket.create_server((options.bind, options.port), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        message = f"The bridge can't listen on {options.bind} port {options.port}: {cause}."
        raise InkreelError("port_unavailable", message, "Choose another --port or --bind.") from None


def _url(address: str, port: int) -> str:
    host = ip_address(address)
    if host.is_unspecified:
        host = ip_address("::1" if host.version == 6 else "127.0.0.1")
    return f"http://[{host}]:{port}" if host.version == 6 else f"http://{host}:{port}"
