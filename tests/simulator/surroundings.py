"""Stand-ins for the clock, the broker and the disk. Everything above them is the real code."""

import heapq
from itertools import count

import msgspec

from inkreel.broker.header import Header
from inkreel.broker.link import Message
from inkreel.eventlog.faults import UnusableLogError
from inkreel.eventlog.log import Entry
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas.envelopes import PROTOCOL
from inkreel.schemas.events import AnyEvent

_EVENT = msgspec.msgpack.Decoder(AnyEvent)


class Killed(BaseException):
    """The process that is running ends here."""


class Clock:
    """In place of the `time` module."""

    def __init__(self):
        self.now, self.skew = 1000.0, 1.8e9

    def monotonic(self):
        return self.now

    def time(self):
        self.skew += 1e-6  # as with a real clock, no two readings are the same
        return self.now + self.skew

    def time_ns(self):
        return int(self.time() * 1e9)

    def process_time(self):
        return 0.0

    thread_time = process_time


class Network:
    """Worse than the broker: it also repeats and reorders. But a message that bounces was never delivered."""

    def __init__(self, clock, random):
        self._clock, self._random = clock, random
        self._serials = count()
        self.inboxes = {}
        self.calm()

    def calm(self):
        self.loss = self.repeat = self.delay_s = self.down_until = 0.0

    def has_shortcut(self):
        return self._random.random() < 0.5

    def break_down(self, for_s):
        self.down_until = self._clock.now + for_s
        for inbox in self.inboxes.values():
            inbox.clear()

    def send(self, sender, receiver, body):
        if self._clock.now < self.down_until:
            return False
        chance = self._random.random
        if receiver not in self.inboxes or chance() < self.loss / 4:
            self._post(sender, Header(PROTOCOL, receiver, "gone"), body)
        elif chance() >= self.loss:
            for _ in range(1 + (chance() < self.repeat)):
                self._post(receiver, Header(PROTOCOL, sender), body)
        return True

    def _post(self, address, header, body):
        due = self._clock.now + self.delay_s * self._random.random() ** 3
        heapq.heappush(self.inboxes[address], (due, next(self._serials), Message(header, body)))

    def arrived(self, address):
        inbox = self.inboxes[address]
        while inbox and inbox[0][0] <= self._clock.now:
            yield heapq.heappop(inbox)[2]


class Link:
    def __init__(self, network, address):
        self._network, self.address = network, address
        network.inboxes[address] = []

    def send(self, address, envelopes):
        return self._network.send(self.address, address, msgspec.msgpack.encode(envelopes))

    def take_shortcut(self):
        pass

    def send_by_shortcut(self, address, body):
        return self._network.has_shortcut() and self._network.send(self.address, address, body)

    def receive(self, timeout_s):
        return self._network.arrived(self.address)

    def wake(self):
        pass

    def close(self):
        del self._network.inboxes[self.address]


class Disk(MemorySnapshot):
    """In place of the log."""

    def __init__(self, clock, on_entry):
        super().__init__()
        self._clock, self._on_entry = clock, on_entry
        self.entries = []
        self.full_until = 0.0
        self.kill = None  # "before" or "after" the next append

    def first(self):
        return 1

    def position(self):
        return len(self.entries)

    def read(self, after=0):
        return iter(self.entries[after:])

    def append(self, time, events, rows, after):
        assert after == len(self.entries)
        kill, self.kill = self.kill, None
        if kill == "before":
            raise Killed
        if self._clock.now < self.full_until:
            raise UnusableLogError("disk_full", "The disk is full.")
        self.apply(rows)
        for event in events:
            self.entries.append(Entry(len(self.entries) + 1, time, _EVENT.decode(msgspec.msgpack.encode(event))))
            self._on_entry(self.entries[-1])
        if kill == "after":
            raise Killed

    def release_dead_readers(self):
        pass

    take_over = release_dead_readers
