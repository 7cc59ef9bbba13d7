"""A plain socket between a busy client and the scheduler, for the same messages that the broker would carry.

Through the broker a request and its answer wake twelve threads, which takes as long as a synced commit. Here they wake
two. A shortcut queues nothing: a message that does not fit goes through the broker, and so does every later one.
"""

import socket
import struct
import threading
from collections.abc import Iterator
from contextlib import suppress

from inkreel.schemas import limits

_SIZES = struct.Struct("!BI")  # of the header and the body that follow


class Shortcut:
    """Any thread may send."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setblocking(False)
        self.socket = connection
        self.ended = False  # nothing more will come
        self._received = bytearray()
        self._sending = threading.Lock()

    def send(self, header: bytes, body: bytes) -> bool:
        """After a False it sends nothing more, but what the other end has sent can still be received."""
        message = _SIZES.pack(len(header), len(body)) + header + body
        with self._sending:
            with suppress(OSError):
                if len(body) <= limits.MAX_SHORTCUT_BYTES and self.socket.send(message) == len(message):
                    return True
            with suppress(OSError):
                self.socket.shutdown(socket.SHUT_WR)  # the other end drops a message that is cut short
        return False

    def close(self) -> None:
        with self._sending:
            self.socket.close()

    def receive(self) -> Iterator[tuple[bytes, bytes]]:
        """The header and body of each message that is now whole. Call it when the socket is readable."""
        try:
            chunk = self.socket.recv(limits.MAX_SHORTCUT_BYTES)
        except OSError:
            chunk = b""
        self.ended = not chunk
        received = self._received
        received += chunk
        while len(received) >= _SIZES.size:
            header_bytes, body_bytes = _SIZES.unpack_from(received)
            body_at = _SIZES.size + header_bytes
            self.ended |= body_bytes > limits.MAX_SHORTCUT_BYTES
            if self.ended or len(received) < body_at + body_bytes:
                return
            yield bytes(received[_SIZES.size : body_at]), bytes(received[body_at : body_at + body_bytes])
            del received[: body_at + body_bytes]
