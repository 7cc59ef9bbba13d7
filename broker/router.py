"""The broker: it passes each message to the address in its header, or back to its sender. It holds no state."""

import time
from contextlib import suppress
from functools import lru_cache

import zmq

from inkreel.broker.header import Bounce, Header
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError


def run(workspace: Workspace) -> None:
    # A second bind to one path would succeed, and leave two brokers.
    if not workspace.claim("broker"):
        raise InkreelError("already_running", "This workspace already has a broker.")
    socket = zmq.Context().socket(zmq.ROUTER)
    socket.router_mandatory = True  # or a full queue drops silently
    socket.router_handover = True  # a new scheduler takes over the old one's address
    socket.hwm = limits.MAX_QUEUED_MESSAGES
    socket.maxmsgsize = 4 * limits.MAX_MESSAGE_BYTES  # past this the peer is disconnected without a word
    socket.linger = 0
    socket.rcvtimeo = round(limits.HEARTBEAT_S * 1000)
    socket.bind(f"ipc://{workspace.socket()}")
    look_at = 0.0
    while True:
        if time.monotonic() >= look_at:
            look_at = time.monotonic() + limits.HEARTBEAT_S
            _keep_reachable(socket, workspace)
        try:
            sender, header, body = socket.recv_multipart()
            receiver, forwarded = _route(sender, header)
        except (ValueError, zmq.Again):
            continue
        too_large = len(body) > limits.MAX_MESSAGE_BYTES
        if bounce := "too_large" if too_large else _send(socket, receiver, forwarded, body):
            _send(socket, sender, Header.parse(header)._replace(bounce=bounce).pack(), b"" if too_large else body)


def _keep_reachable(socket: zmq.SyncSocket, workspace: Workspace) -> None:
    """Systems sweep old files out of /tmp. Connections that are open outlive that, but no new one could be made."""
    with suppress(OSError, zmq.ZMQError):  # the sweep may still be going on
        if not (path := workspace.socket()).is_socket():
            socket.bind(f"ipc://{path}")


@lru_cache(maxsize=1024)
def _route(sender: bytes, frame: bytes) -> tuple[bytes, bytes]:
    header = Header.parse(frame)
    forwarded = Header(header.protocol, sender.decode()).pack()
    Header.parse(forwarded)  # receivers trust what comes from here
    return header.address.encode(), forwarded


_MORE = int(zmq.SNDMORE | zmq.NOBLOCK)


def _send(socket: zmq.SyncSocket, receiver: bytes, header: bytes, body: bytes) -> Bounce | None:
    try:
        socket.send(receiver, _MORE)
    except zmq.ZMQError as error:
        return "full" if error.errno == zmq.EAGAIN else "gone"
    socket.send(header, _MORE)
    socket.send(body)
    return None
