"""What the bridge costs: its subscribers' effect on tracing, and its memory in a large upload."""

import json
import os
import selectors
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import psutil

from inkreel.ops.bench.bench import Bench, milliseconds
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.client import Client
from inkreel.schemas import limits
from inkreel.schemas.host import BridgeOptions

_SUBSCRIBERS = 50
_ICONS = 40
_UPLOAD_PIECES = 1024  # of a mebibyte


class Caller:
    def __init__(self, client: Client) -> None:
        status = client.status()
        self.url = status["bridge"]["url"]
        self.token = Path(status["bridge"]["token_file"]).read_text()
        self.process = psutil.Process(next(actor["pid"] for actor in status["actors"] if actor["role"] == "bridge"))

    def call(self, method: str, route: str, body: Any, headers: dict[str, str] | None = None) -> Any:
        connection = HTTPConnection(urlsplit(self.url).netloc)
        connection.request(method, route, body, {"Authorization": f"Bearer {self.token}"} | (headers or {}))
        return json.load(connection.getresponse())

    def subscribe(self, query: str = "") -> socket.socket:
        """A bare socket, so that the subscribers' own parsing is not counted against the bridge."""
        address = urlsplit(self.url)
        peer = socket.create_connection((address.hostname, address.port or 80))
        peer.sendall(
            f"GET /api/events{query} HTTP/1.1\r\nHost: {address.netloc}\r\nAuthorization: Bearer {self.token}\r\n"
            "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
            "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n".encode()
        )
        assert peer.recv(12) == b"HTTP/1.1 101"
        return peer

    def cpu_s(self) -> float:
        return sum(self.process.cpu_times()[:2])


@contextmanager
def _subscribed(caller: Caller) -> Iterator[None]:
    """One of them asks for the whole log and reads none of it."""
    stop = threading.Event()

    def read() -> None:
        while not stop.is_set():
            for key, _ in selector.select(0.05):
                os.read(key.fd, limits.MIB)

    with ExitStack() as stack, selectors.DefaultSelector() as selector:
        stack.enter_context(caller.subscribe("?cursor=0"))
        for _ in range(_SUBSCRIBERS - 1):
            selector.register(stack.enter_context(caller.subscribe()), selectors.EVENT_READ)
        (reader := threading.Thread(target=read)).start()
        try:
            yield
        finally:
            stop.set()
            reader.join()


def subscribers(bench: Bench) -> Iterator[Figure]:
    """Tracing with fifty WebSocket subscribers, one of them stalled, and with none."""
    loads = {"a clip": [bench.inputs.clip()], f"{_ICONS} icons": [bench.inputs.picture() for _ in range(_ICONS)]}
    with bench.host(bridge=BridgeOptions()) as client:
        caller = Caller(client)
        client.pause_queue()  # a backlog of events, large enough to fill the stalled one's buffers
        client.cancel_all([client.submit("backlog", label="x" * 8000) for _ in range(500)])
        client.resume_queue()
        for name, inputs in loads.items():
            yield from _compare(bench, client, caller, name, inputs)


def _compare(bench: Bench, client: Client, caller: Caller, name: str, inputs: list[Path]) -> Iterator[Figure]:
    shares = []

    def alone() -> float:
        detail = bench.new_detail()
        return milliseconds(lambda: [task.result() for task in [client.trace(one, detail=detail) for one in inputs]])

    def cpu_s() -> tuple[float, float]:
        return caller.cpu_s(), sum(sum(psutil.Process(one["pid"]).cpu_times()[:2]) for one in client.status()["actors"])

    def watched() -> float:
        with _subscribed(caller):
            used_s = 0.0
            while used_s != (used_s := caller.cpu_s()):  # until the stalled one's buffers are full
                time.sleep(0.2)
            before, taken_ms, after = cpu_s(), alone(), cpu_s()
        shares.append(100 * (after[0] - before[0]) / (after[1] - before[1]))
        return taken_ms

    alone()
    ours, floor = bench.medians(watched, alone)
    yield Figure(f"{name}, with {_SUBSCRIBERS} subscribers", ours, "ms", Beside("with none", floor), at_most=1.1)
    yield Figure("  the bridge's share of the host's CPU time", sum(shares) / len(shares), "%")


def upload(bench: Bench) -> Iterator[Figure]:
    """The bridge's memory while one request uploads a gibibyte."""
    piece, resident = os.urandom(limits.MIB), []
    with bench.host(tracers=0, bridge=BridgeOptions()) as client:
        caller = Caller(client)

        def pieces() -> Iterator[bytes]:
            for _ in range(_UPLOAD_PIECES):
                resident.append(caller.process.memory_info().rss / limits.MIB)
                yield piece

        made = caller.call("POST", "/api/uploads", json.dumps({"size": _UPLOAD_PIECES * limits.MIB}))
        began = time.perf_counter()
        assert caller.call("PATCH", f"/api/uploads/{made['id']}", pieces(), {"Upload-Offset": "0"})["digest"]
        taken_s = time.perf_counter() - began
        resident.append(caller.process.memory_info().rss / limits.MIB)
    yield Figure(
        "the bridge's peak in a 1 GiB upload", max(resident), "MiB", Beside("before", resident[0]), at_most=1.2
    )
    yield Figure("upload, synced and hashed", _UPLOAD_PIECES / taken_s, "MiB/s")
