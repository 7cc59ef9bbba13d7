"""The routes and the page, behind the guard."""

from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from inkreel.actors.bridge.api import canvases, downloads, host, results, settings, tasks, uploads
from inkreel.actors.bridge.bridge import Bridge
from inkreel.actors.bridge.guard import Guard
from inkreel.actors.bridge.replies import refusal
from inkreel.actors.bridge.sockets import socket_routes
from inkreel.schemas.errors import Problem
from inkreel.schemas.host import BridgeOptions

_HERE = Path(__file__).parent


def make_app(bridge: Bridge, options: BridgeOptions, address: str, port: int) -> ASGIApp:
    subjects = (uploads, downloads, results, tasks, canvases, settings, host)
    routes = [
        *(route for subject in subjects for route in subject.routes.bound_to(bridge)),
        *socket_routes(bridge),
        Mount("/protocol", StaticFiles(directory=_HERE / "protocol")),
        Mount("/", StaticFiles(directory=_HERE / "page", html=True)),
    ]
    app = Starlette(routes=routes, exception_handlers={HTTPException: _unrouted})
    # Without credentials: another origin shows a token, and never the cookie.
    return CORSMiddleware(
        Guard(app, bridge.tokens, options, address, port),
        allow_origins=options.allow_origins,
        allow_methods=("GET", "POST", "PATCH", "DELETE"),
        allow_headers=("Authorization", "Content-Digest", "Range", "If-Range", "Upload-Offset"),
        expose_headers=("Content-Disposition", "Content-Range", "ETag"),
    )


def _unrouted(request: Request, error: Exception) -> Response:
    remedy = "docs/reference/http.md lists the routes."
    return refusal(Problem("not_found", "Nothing answers to that method and path.", remedy))
