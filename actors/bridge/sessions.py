"""One client for each session in use."""

import asyncio
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from inkreel.actors.client.parts import ClientParts
from inkreel.schemas import limits


class Sessions:
    """Only the event loop's thread uses it."""

    def __init__(self, connect: Callable[[str], ClientParts]) -> None:
        self._connect = connect
        self._clients: dict[str, ClientParts] = {}  # the least recently used first
        self._users: Counter[str] = Counter()

    @contextmanager
    def client(self, session: str) -> Iterator[ClientParts]:
        client = self._clients.pop(session) if session in self._clients else self._connect(session)
        self._clients[session] = client
        self._users[session] += 1
        try:
            yield client
        finally:
            self._users -= Counter([session])
            idle = [name for name in self._clients if name not in self._users]
            for name in idle[: -limits.MAX_IDLE_SESSIONS]:
                asyncio.get_running_loop().run_in_executor(None, self._clients.pop(name).session.close)
