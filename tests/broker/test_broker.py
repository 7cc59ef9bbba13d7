"""The broker and the link, at each point where ZeroMQ's defaults would lose or revive a message."""

import subprocess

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
