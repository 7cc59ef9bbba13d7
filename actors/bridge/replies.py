"""JSON and errors as the bridge sends them."""

import json
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

import msgspec
from starlette.requests import ClientDisconnect
from starlette.responses import PlainTextResponse, Response

from inkreel.eventlog.files import explain
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.fields import invalid

T = TypeVar("T")

# Any other code is a refusal that the state of a task or a file explains: 409.
_STATUS = {
    400: ("invalid", "bad_operation", "bad_digest", "bad_cursor"),
    401: ("unauthorized",),
    403: ("forbidden", "bad_host", "bad_origin", "outside_folders"),
    404: ("not_found", "no_such_task", "no_such_upload", "no_such_commit", "no_such_frame", "canvas_missing"),
    413: ("request_too_large",),
    429: ("queue_full", "too_many_uploads"),
    500: ("internal",),
    503: ("no_host", "host_stopped", "host_silent", "client_closed"),
    507: ("disk_full",),
}
_STATUS_OF = {code: status for status, codes in _STATUS.items() for code in codes}


def encode(data: object) -> str:
    # The standard encoder escapes the bytes of a file name that are not UTF-8, where msgspec's refuses them.
    return json.dumps(data, separators=(",", ":"), default=_plain)


def _plain(value: object) -> object:
    return os.fsdecode(value) if isinstance(value, os.PathLike) else msgspec.to_builtins(value)


def reply(data: object, status: int = 200) -> Response:
    return Response(encode(data), status, media_type="application/json")


def refusal(problem: Problem, *, as_text: bool = False) -> Response:
    status = _STATUS_OF.get(problem.code, 409)
    response = PlainTextResponse(str(problem), status) if as_text else reply({"error": problem}, status)
    if status == 401:
        response.headers["www-authenticate"] = "Bearer"
    return response


def decode(text: str | bytes | msgspec.Raw, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(text, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise invalid(error) from None


@contextmanager
def explained() -> Iterator[None]:
    """Whatever goes wrong becomes an InkreelError, so that every caller gets an answer."""
    try:
        yield
    except InkreelError:
        raise
    except ClientDisconnect:
        raise invalid("it was cut short") from None
    except OSError as error:
        raise explain(error) from None
    except Exception as error:
        logging.getLogger(__name__).exception("A request failed")
        raise InkreelError("internal", f"The bridge failed with {type(error).__name__}.", "See host.log.") from None
