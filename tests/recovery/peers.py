"""Peers that say exactly what a test tells them to, over the real broker."""

import subprocess
import time
import uuid
from collections import deque

import msgspec

from inkreel.broker.link import Link, new_address
from inkreel.schemas import envelopes
from inkreel.schemas.envelopes import SCHEDULER, Finish
from inkreel.schemas.requests import GetStatus
from inkreel.schemas.tasks import Product
from tests.hosts import until


class Peer:
    def __init__(self, workspace, address, hears):
        self.link, self._hears = Link(workspace, address), list[hears]
        self.heard, self.sender = deque(), None

    def send(self, address, *sent):
        until(lambda: self.link.send(address, sent))

    def listen(self):
        for header, body in self.link.receive(0.05):
            if not header.bounce:
                self.sender = header.address
                self.heard += msgspec.msgpack.decode(body, type=self._hears)

    def expect(self, kind):
        """The first of that kind. Others stay in `heard`."""
        deadline = time.monotonic() + 120
        while (found := next((one for one in self.heard if isinstance(one, kind)), None)) is None:
            assert time.monotonic() < deadline, self.heard
            self.listen()
        self.heard.remove(found)
        return found


class Puppet(Peer):
    """A tracer with a kind of its own. A process stands in for it, for the scheduler to watch and to kill."""

    def __init__(self, host):
        super().__init__(host.client.workspace, new_address("tracer"), envelopes.ToWorker)
        self._host, self.kind, self._asked = host, uuid.uuid4().hex, 0
        self.process = subprocess.Popen(["sleep", "600"])

    def __enter__(self):
        self.epoch = self._host.client.scheduler_status().epoch
        self.hello()
        self.catch_up()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        until(lambda: self.status() is None)
        if self.link:
            self.link.close()

    def hello(self, *units):
        standing = envelopes.Standing("tracer", self.process.pid, 1, (envelopes.Offer(self.kind, True),), True, units)
        self.send(SCHEDULER, envelopes.Hello(generation=self.epoch, payload=standing))

    def tell(self, kind, start, sequence, *payload):
        named = {"payload": payload[0]} if payload else {}
        self.send(SCHEDULER, kind(task_id=start.task_id, generation=start.generation, sequence=sequence, **named))

    def finish(self, start, value, sequence=9, **made):
        self.tell(envelopes.Result, start, sequence, Finish(product=Product(msgspec.msgpack.encode(value), **made)))

    def catch_up(self):
        """Returns once the scheduler has acted on all that was sent, and all that it sent in reply is here."""
        for _ in range(2):  # a step's starts follow its answers
            self._asked += 1
            self.send(SCHEDULER, envelopes.Ask(sequence=self._asked, payload=GetStatus()))
            self.expect(envelopes.Answer)

    def starts(self):
        self.catch_up()
        return [self.expect(envelopes.Start) for one in list(self.heard) if isinstance(one, envelopes.Start)]

    def status(self):
        workers = self._host.client.scheduler_status().workers
        return next((worker for worker in workers if worker.pid == self.process.pid), None)


def events_of(host, task_id, *kinds):
    """All of them, if no kind is named."""
    mine = (entry.event for entry in host.client.log.read() if getattr(entry.event, "task", None) == task_id)
    return [event for event in mine if not kinds or isinstance(event, kinds)]


def runs(gate):
    path = gate.with_name(f"{gate.name}.runs")
    return len(path.read_text().split()) if path.exists() else 0
