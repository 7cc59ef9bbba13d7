"""A relay on loopback that counts the bytes which pass between a program and a server."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

_CHUNK_BYTES = 1 << 20


class Meter:
    def __init__(self, server_address: str) -> None:
        server = urlsplit(server_address)
        self._server = str(server.hostname), server.port or 0
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"tcp://127.0.0.1:{self._listener.getsockname()[1]}"
        self._chunks: tuple[list[int], list[int]] = [], []
        threading.Thread(target=self._accept, daemon=True).start()

    def passed_bytes(self) -> tuple[int, int]:
        """To the server, and back."""
        return sum(self._chunks[0]), sum(self._chunks[1])

    def close(self) -> None:
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.create_connection(self._server)
                for way in ((near, far, self._chunks[0]), (far, near, self._chunks[1])):
                    threading.Thread(target=_relay, args=way, daemon=True).start()


def _relay(source: socket.socket, target: socket.socket, chunks: list[int]) -> None:
    with suppress(OSError), target:
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(_CHUNK_BYTES):
            chunks.append(len(chunk))
            target.sendall(chunk)
