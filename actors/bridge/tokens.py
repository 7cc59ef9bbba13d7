"""The workspace's token, and tokens signed with it that open one session each."""

import hmac
import math
import os
import secrets
import time
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress
from typing import NamedTuple

from inkreel.eventlog.files import scratch_file, sync
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError

_SECRET_BYTES = 32


class Access(NamedTuple):
    session: str | None = None  # None opens every session
    expires_at: float = math.inf


class Tokens:
    """The token outlives the host, so that an open page goes on after a restart. Deleting it revokes them all."""

    def __init__(self, workspace: Workspace) -> None:
        if not workspace.token.exists():
            with scratch_file(workspace.run) as (scratch, file), suppress(FileExistsError):
                scratch.chmod(0o600)
                file.write(secrets.token_hex(_SECRET_BYTES).encode())
                sync(file)
                os.link(scratch, workspace.token)  # of two that race, the first wins
        self.full = workspace.token.read_text("ascii", "replace").strip()
        if len(self.full) < _SECRET_BYTES or not self.full.isalnum():
            raise InkreelError("token_damaged", f"{workspace.token} holds no token.", "Delete it, and start again.")

    def for_session(self, session: str, valid_s: float | None = None) -> str:
        expires_at = math.ceil(time.time() + valid_s) if valid_s else 0
        claim = f"{urlsafe_b64encode(session.encode()).decode().rstrip('=')}.{expires_at}"
        return f"{claim}.{self._sign(claim)}"

    def access(self, token: str) -> Access | None:
        if not token.isascii():
            return None
        if hmac.compare_digest(token, self.full):
            return Access()
        claim, _, signature = token.rpartition(".")
        if not hmac.compare_digest(signature, self._sign(claim)):
            return None
        session, expires_at = claim.split(".")
        access = Access(urlsafe_b64decode(session + "==").decode(), int(expires_at) or math.inf)
        return access if time.time() < access.expires_at else None

    def _sign(self, claim: str) -> str:
        return hmac.new(self.full.encode(), claim.encode(), "sha256").hexdigest()
