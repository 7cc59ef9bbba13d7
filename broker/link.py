"""A process's connection to the broker. Sending never blocks, and the protocol above makes up for any loss."""

import os
import select
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import msgspec
import zmq

from inkreel.broker.header import Header
from inkreel.broker.shortcut import Shortcut
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.envelopes import PROTOCOL, SCHEDULER, Envelope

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
        # ZeroMQ's descriptor signals only changes, and a send may swallow that signal. So after either, it is asked.
        self._signal: int = self._socket.fileno()
        self._may_be_readable = True
        self._woken, self.waker = os.pipe()
        os.set_blocking(self.waker, False)
        self._poll = select.poll()
        self._poll.register(self._woken, select.POLLIN)
        self._poll.register(self._signal, select.POLLIN)
        self._shortcut_path = workspace.shortcut_socket()
        self._listener: socket.socket | None = None
        self._shortcuts: dict[int, Shortcut] = {}  # by descriptor
        self._shortcut_to: dict[str, Shortcut] = {}  # by the other end's address

    def offer_shortcuts(self) -> None:
        """For the workspace's one scheduler."""
        self._shortcut_path.unlink(missing_ok=True)
        self._listener = socket.socket(socket.AF_UNIX)
        self._listener.setblocking(False)
        self._listener.bind(str(self._shortcut_path))
        self._listener.listen()
        self._poll.register(self._listener, select.POLLIN)

    def take_shortcut(self) -> None:
        """To the scheduler, if it offers one and this link has none."""
        if not self._shortcuts:
            shortcut = Shortcut(socket.socket(socket.AF_UNIX))
            if shortcut.socket.connect_ex(str(self._shortcut_path)):
                shortcut.close()
            else:
                self._add(shortcut)
                self._shortcut_to[SCHEDULER] = shortcut

    def send(self, address: str, envelopes: Sequence[Envelope]) -> bool:
        """False if the broker is away or behind."""
        body = msgspec.msgpack.encode(envelopes)
        too_much = len(body) > limits.MAX_MESSAGE_BYTES or len(envelopes) > limits.MAX_ENVELOPES
        if too_much and (half := len(envelopes) // 2):
            first = self.send(address, envelopes[:half])
            return self.send(address, envelopes[half:]) or first
        if self.send_by_shortcut(address, body):
            return True
        self._may_be_readable = True
        try:
            self._socket.send(_header_naming(address), _MORE)
            self._socket.send(body, _NOBLOCK)
        except zmq.Again:
            return False
        return True

    def send_by_shortcut(self, address: str, body: bytes) -> bool:
        """False if there is none, or the message did not fit. Any thread may call it."""
        shortcut = self._shortcut_to.get(address)
        return shortcut is not None and shortcut.send(_header_naming(self.address), body)

    def receive(self, timeout_s: float, at_most: int = 256) -> Iterator[Message]:
        """What has arrived, once something has or `wake` was called."""
        deadline, woken = time.monotonic() + timeout_s, False
        while not woken:
            wait_s = 0.0 if self._readable() else max(0.0, deadline - time.monotonic())
            messages: list[Message] = []
            ready = self._poll.poll(wait_s * 1000)
            for descriptor, _ in ready:
                if descriptor == self._woken:
                    woken = bool(os.read(descriptor, 4096))
                elif descriptor == self._signal:
                    self._may_be_readable = True
                elif descriptor in self._shortcuts:
                    messages += self._from_shortcut(descriptor)
                else:
                    self._accept_shortcut()
            messages += self._from_broker(at_most)
            if messages or not ready or not wait_s:
                yield from messages
                return

    def wake(self) -> None:
        with suppress(BlockingIOError):
            os.write(self.waker, b"\0")

    def close(self, linger_s: float = 0.0) -> None:
        for descriptor in list(self._shortcuts):
            self._remove(descriptor)
        if self._listener:
            self._shortcut_path.unlink(missing_ok=True)
            self._listener.close()
        self._socket.close(linger=round(linger_s * 1000))
        os.close(self._woken)
        os.close(self.waker)

    def _readable(self) -> bool:
        self._may_be_readable = self._may_be_readable and bool(int(self._socket.get(zmq.EVENTS)) & _READABLE)
        return self._may_be_readable

    def _from_broker(self, at_most: int) -> Iterator[Message]:
        room_bytes = limits.MAX_MESSAGE_BYTES
        while at_most and room_bytes > 0 and self._readable():
            message = Message(_parse(self._socket.recv()), self._socket.recv())
            at_most, room_bytes = at_most - 1, room_bytes - len(message.body)
            yield message

    def _from_shortcut(self, descriptor: int) -> Iterator[Message]:
        shortcut = self._shortcuts[descriptor]
        try:
            for header, body in shortcut.receive():
                message = Message(_parse(header), body)
                self._shortcut_to[message.header.address] = shortcut
                yield message
        except ValueError:  # it is not a header
            shortcut.ended = True
        if shortcut.ended:
            self._remove(descriptor)

    def _accept_shortcut(self) -> None:
        assert self._listener is not None
        with suppress(OSError):
            connection, _ = self._listener.accept()
            if len(self._shortcuts) < limits.MAX_SHORTCUTS:
                self._add(Shortcut(connection))
            else:
                connection.close()

    def _add(self, shortcut: Shortcut) -> None:
        self._shortcuts[shortcut.socket.fileno()] = shortcut
        self._poll.register(shortcut.socket, select.POLLIN)

    def _remove(self, descriptor: int) -> None:
        shortcut = self._shortcuts.pop(descriptor)
        self._shortcut_to = {address: other for address, other in self._shortcut_to.items() if other is not shortcut}
        self._poll.unregister(descriptor)
        shortcut.close()


@lru_cache(maxsize=1024)
def _header_naming(address: str) -> bytes:
    return Header(PROTOCOL, address).pack()
