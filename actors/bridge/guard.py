"""What every request passes first: the checks of its Host, its Origin and its token."""

import math
import socket
import time
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkreel.actors.bridge.replies import refusal
from inkreel.actors.bridge.tokens import Access, Tokens
from inkreel.eventlog.files import digest_of
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.fields import Name, checked
from inkreel.schemas.host import BridgeOptions
from inkreel.schemas.tasks import DEFAULT_SESSION

_PUBLIC = "/protocol/"  # an import can't carry a token, and the module is no secret
_COOKIE_S = 400 * 86_400
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob: data:; "
    "media-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# Users' content. Even in a tab of its own it has no script and no origin.
_DATA_POLICY = "sandbox; default-src 'none'; img-src data:; media-src 'self'; frame-ancestors 'none'"


class Guard:
    """Leaves `access` and `session` in the connection's state."""

    def __init__(self, app: ASGIApp, tokens: Tokens, options: BridgeOptions, address: str, port: int) -> None:
        self._app, self._tokens, self._origins = app, tokens, options.allow_origins
        self._cookie = f"inkreel-{port}"  # a browser shares cookies between ports
        self._is_public = not ip_address(address).is_loopback
        self._names = {"localhost", options.bind.lower(), *(urlsplit(origin).hostname for origin in self._origins)}
        if self._is_public:
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["content-security-policy"] = _DATA_POLICY if scope["path"].startswith("/api") else _PAGE_POLICY
                headers["x-content-type-options"] = "nosniff"
                headers["referrer-policy"] = "same-origin"
                headers.setdefault("cache-control", "no-cache, private")
            await send(message)

        try:
            app = self._admit(HTTPConnection(scope)) or self._app
        except InkreelError as error:
            app = refusal(error.problem, as_text=scope["path"] == "/")
        await app(scope, receive, send_with_headers)

    def _admit(self, connection: HTTPConnection) -> Response | None:
        headers, path = connection.headers, connection.scope["path"]
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._is_mine(host):
            raise InkreelError("bad_host", "The bridge does not go by that name.", "Use the address that it printed.")
        same_origin = origin in (None, f"http://{host}", f"https://{host}")
        if not same_origin and origin not in self._origins:
            raise InkreelError("bad_origin", "That site may not call the bridge.", "See `ops start --allow-origin`.")
        if path.startswith(_PUBLIC):
            return None
        if path == "/" and "token" in connection.query_params:
            return self._sign_in(connection)
        # Another port of this machine is the same site to a cookie, and its <img> sends no Origin.
        own_page = same_origin and (path == "/" or headers.get("sec-fetch-site", "none") in ("none", "same-origin"))
        named, token = connection.query_params.get("session"), _bearer(connection)
        access = self._access(token or (self._cookie_for(connection, named) if own_page else ""))
        if path == "/" and not token and named is None and access.session is not None:
            return _to_page(connection, access)
        session = (access.session or DEFAULT_SESSION) if named is None else named
        if access.session not in (None, session):
            raise InkreelError("forbidden", "This token is for another session.")
        connection.state.access, connection.state.session = access, checked(session, Name)
        return None

    def _is_mine(self, host: str) -> bool:
        """A name of someone else's could be pointed at this machine. A bare address can't."""
        name = (host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]).lower()
        try:
            return name in self._names or ip_address(name).is_loopback or self._is_public
        except ValueError:
            return False

    def _access(self, token: str) -> Access:
        if access := self._tokens.access(token):
            return access
        remedy = "Open the address that `ops address` prints, or send the token as `Authorization: Bearer`."
        raise InkreelError("unauthorized", "Inkreel needs a valid token.", remedy)

    def _cookie_for(self, connection: HTTPConnection, session: str | None) -> str:
        """Of the tokens that the browser holds, the widest that opens the session. Any will do if none is named."""
        held = [token for name, token in sorted(connection.cookies.items()) if name.partition(".")[0] == self._cookie]
        for token in held:
            if (access := self._tokens.access(token)) and (session is None or access.session in (None, session)):
                return token
        return ""

    def _sign_in(self, connection: HTTPConnection) -> Response:
        """Moves the token from the address bar to a cookie. Each session has its own, so that tabs stay apart."""
        access = self._access(token := connection.query_params["token"])
        name = self._cookie if access.session is None else f"{self._cookie}.{digest_of(access.session.encode())[:16]}"
        response = _to_page(connection, access)
        valid_s = math.ceil(min(_COOKIE_S, access.expires_at - time.time()))
        response.set_cookie(name, token, valid_s, httponly=True, samesite="lax")
        return response


def _to_page(connection: HTTPConnection, access: Access) -> Response:
    """The page takes its session from its address."""
    url = connection.url.remove_query_params("token")
    if access.session is not None:
        url = url.include_query_params(session=access.session)
    return RedirectResponse(f"/?{url.query}" if url.query else "/", 303)


def _bearer(connection: HTTPConnection) -> str:
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    offered = connection.scope.get("subprotocols", ())
    return next((name.removeprefix("bearer.") for name in offered if name.startswith("bearer.")), "")
