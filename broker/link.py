"""A process's connection to the broker. Sending never blocks, and the protocol above makes up for any loss."""

import os
import select
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import msgspec
import zmq

from inkreel.broker.header import Header
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.envelopes import PROTOCOL, Envelope

# As plain numbers: arithmetic on pyzmq's enums costs as much as a send.
_MORE, _NOBLOCK, _READABLE = int(zmq.SNDMORE | zmq.NOBLOCK), int(zmq.NOBLOCK), int(zmq.POLLIN)
_RECONNECT_MS = 10

_parse = lru_cache(maxsize=1024)(Header.parse)


class Message(NamedTuple):
    header: Header
    body: bytes


def new_address(role: str) -> str:
    """A new one for each connection, so that nothing meant for its predecessor reaches it."""
    return f"{role}-{os.getpid()}-{os.urandom(3).hex()}"


class Link:
    """One thread uses it. Any thread, or a signal handler, may `wake` that one."""

    def __init__(self, workspace: Workspace, address: str) -> None:
        self.address = address
        path = workspace.socket()
        self._socket: zmq.SyncSocket = zmq.Context.instance().socket(zmq.DEALER)
        self._socket.set(zmq.ROUTING_ID, address.encode())
        self._socket.set(zmq.IMMEDIATE, 1)  # or stale messages would be delivered after an outage
        self._socket.set_hwm(limits.MAX_QUEUED_MESSAGES)
        self._socket.set(zmq.RECONNECT_IVL, _RECONNECT_MS)
        self._socket.connect(f"ipc://{path}")
        self._woken, self.waker = os.pipe()
        os.set_blocking(self.waker, False)
        self._poll = select.poll()
        self._poll.register(self._woken, select.POLLIN)
        self._poll.register(self._socket.fileno(), select.POLLIN)

    def send(self, address: str, envelopes: Sequence[Envelope]) -> bool:
        """False if the broker is away or behind."""
        body = msgspec.msgpack.encode(envelopes)
        too_much = len(body) > limits.MAX_MESSAGE_BYTES or len(envelopes) > limits.MAX_ENVELOPES
        if too_much and (half := len(envelopes) // 2):
            first = self.send(address, envelopes[:half])
            return self.send(address, envelopes[half:]) or first
        try:
            self._socket.send(_header_to(address), _MORE)
            self._socket.send(body, _NOBLOCK)
        except zmq.Again:
            return False
        return True

    def receive(self, timeout_s: float, at_most: int = 256) -> Iterator[Message]:
        """What has arrived, once something has or `wake` was called."""
        # ZeroMQ's descriptor signals only changes, so the socket is asked before each wait.
        for descriptor, _ in () if self._readable() else self._poll.poll(max(0.0, timeout_s) * 1000):
            if descriptor == self._woken:
                os.read(descriptor, 4096)
        room_bytes = limits.MAX_MESSAGE_BYTES
        while at_most and room_bytes > 0 and self._readable():
            message = Message(_parse(self._socket.recv()), self._socket.recv())
            at_most, room_bytes = at_most - 1, room_bytes - len(message.body)
            yield message

    def _readable(self) -> bool:
        return bool(int(self._socket.get(zmq.EVENTS)) & _READABLE)

    def wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self.waker, b"\0")

    def close(self, linger_s: float = 0.0) -> None:
        self._socket.close(linger=round(linger_s * 1000))
        os.close(self._woken)
        os.close(self.waker)


@lru_cache(maxsize=1024)
def _header_to(address: str) -> bytes:
    return Header(PROTOCOL, address).pack()
