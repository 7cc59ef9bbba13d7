"""The broker and the link, at each point where ZeroMQ's defaults would lose or revive a message."""

import select
import socket
import subprocess

import msgspec
import pytest
import zmq

from inkreel.broker.header import Header
from inkreel.broker.link import Link
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.envelopes import PROTOCOL, Ack, Ping
from tests.hosts import OPS, until


class Broker:
    def __init__(self, folder):
        self.workspace, self._links = Workspace(folder / ("deep" * 50)), []  # far past what a socket's path holds
        self.start()

    def start(self):
        self.process = subprocess.Popen([OPS, "actor", "broker", "--workspace", self.workspace.root])

    def kill(self):
        self.process.kill()
        self.process.wait()

    def link(self, address):
        self._links.append(link := Link(self.workspace, address))
        echo(link)
        return link

    def close(self):
        self.kill()
        for link in self._links:
            link.close()  # with messages unsent, which by default would hang
        self.workspace.socket().unlink()


def echo(link):
    """What has come for it, up to a message from itself."""
    until(lambda: link.send(link.address, []))
    messages = []
    until(lambda: messages.extend(link.receive(1)) or any(header.address == link.address for header, _ in messages))
    return [message for message in messages if message.header.address != link.address]


@pytest.fixture
def broker(tmp_path):
    running = Broker(tmp_path)
    yield running
    running.close()


def test_every_message_is_delivered_or_bounced(broker):
    sender, deaf = broker.link("sender"), broker.link("deaf")
    sender.send("nobody", [Ping()])
    assert [message.header.bounce for message in echo(sender)] == ["gone"]
    sent, bounces = 0, []
    while not bounces:
        sent += sum(sender.send("deaf", [Ack(payload=(0,) * 1000)]) for _ in range(100))
        bounces = [message.header.bounce for message in echo(sender)]
    delivered = []
    until(lambda: delivered.extend(deaf.receive(1, at_most=sent)) or len(delivered) + len(bounces) >= sent)
    assert (set(bounces), len(delivered) + len(bounces)) == ({"full"}, sent)


def test_a_successor_takes_over_an_address_and_long_lists_are_split(broker):
    sender = broker.link("sender")
    with zmq.Context.instance().socket(zmq.DEALER) as old:
        old.routing_id, old.reconnect_ivl, old.linger = b"scheduler", -1, 0
        old.connect(f"ipc://{broker.workspace.socket()}")
        old.send_multipart([Header(PROTOCOL, "scheduler").pack(), b""])
        old.recv_multipart()
        new = broker.link("scheduler")
        sender.send("scheduler", [Ping()] * (limits.MAX_ENVELOPES + 1))
        echo(sender)
        assert len(echo(new)) == 2


def test_nothing_is_kept_for_after_an_outage(broker):
    link = broker.link("link")
    broker.kill()
    until(lambda: not link.send("nobody", [Ping()]))
    broker.start()
    assert echo(link) == []


def test_a_socket_that_is_swept_away_comes_back(broker):
    early = broker.link("early")
    broker.workspace.socket().unlink()
    broker.link("late").send("early", [Ping()])
    assert until(lambda: list(early.receive(1)))[0].header.address == "late"


@pytest.fixture
def shortcut(broker):
    """A scheduler and a client, each of which has had a message by the other's shortcut."""
    scheduler, client = broker.link("scheduler"), broker.link("client")
    scheduler.offer_shortcuts()
    client.take_shortcut()
    for sender, receiver in ((client, scheduler), (scheduler, client)):
        assert sender.send_by_shortcut(receiver.address, b"body")
        assert heard(receiver, 1) == [(Header(PROTOCOL, sender.address), b"body")]
    return scheduler, client


def heard(link, count):
    messages = []
    until(lambda: messages.extend(link.receive(1)) or len(messages) >= count)
    return messages


def test_a_shortcut_needs_no_broker(broker, shortcut):
    scheduler, client = shortcut
    broker.kill()
    assert client.send("scheduler", [Ping()])
    assert len(heard(scheduler, 1)) == 1


@pytest.mark.parametrize("length", [10_000, limits.MAX_SHORTCUT_BYTES], ids=["too many", "too long"])
def test_what_does_not_fit_a_shortcut_goes_through_the_broker_and_nothing_is_lost_or_doubled(shortcut, length):
    scheduler, client = shortcut
    for number in range(100):
        assert scheduler.send("client", [Ack(sequence=number, payload=(0,) * length)])
    assert not scheduler.send_by_shortcut("client", b"")
    assert client.send("scheduler", [Ping()])  # it has yet to hear that the shortcut has ended
    numbers = [msgspec.msgpack.decode(body)[0]["sequence"] for _, body in heard(client, 100)]
    assert sorted(numbers) == list(range(100))
    assert len(heard(scheduler, 1)) == 1


@pytest.mark.parametrize("nonsense", [b"\1\0\0\0\0?", b"\0\xff\xff\xff\xff"], ids=["no header", "4 GiB"])
def test_a_shortcut_that_carries_nonsense_is_closed(broker, shortcut, nonsense):
    scheduler, _ = shortcut
    with socket.socket(socket.AF_UNIX) as stranger:
        stranger.connect(str(broker.workspace.shortcut_socket()))
        stranger.sendall(nonsense)
        until(lambda: list(scheduler.receive(0.01)) or select.select([stranger], [], [], 0)[0])
        assert stranger.recv(1) == b""
