"""Watches the wire and the disk, and keeps its own books, so that it believes nothing that the core says of itself."""

import msgspec

from inkreel.actors.scheduler import inputs, reader
from inkreel.eventlog.refold import Audit
from inkreel.schemas import envelopes, events, limits
from inkreel.schemas.kinds import CATALOGUE
from tests.simulator.scripts import SLOTS, reel_of


class BrokenInvariantError(AssertionError):
    pass


class Oracle:
    def __init__(self):
        self.audit = Audit()
        self.faults = []
        self._outstanding = {}  # by worker, then generation: the least credit that the unit can have cost
        self._newest = {}  # the generation last sent, for each task
        self._returned = set()

    def require(self, holds, fault):
        """Noted and not raised, because a worker would take an exception for its unit's own."""
        if not holds:
            self.faults.append(fault)

    def logged(self, entry):
        event = entry.event
        self.audit.take(entry)
        self.faults += self.audit.broken.values()
        if isinstance(event, events.HostStarted):
            self._outstanding.clear()
        elif isinstance(event, events.Progressed):
            self._require_newest(event.task, int(event.progress.note))
        elif isinstance(event, events.Stepped | events.Generated) and not event.task.startswith("clean"):
            self._require_newest(event.task, msgspec.msgpack.decode(event.product.value))
        elif isinstance(event, events.Inherited):
            earlier = self._task(self._task(event.task).order.after)
            own = earlier.execution == "generated" or event.product.reel == reel_of(earlier.id)
            self.require(own, "A task began before the one that it waits for had a result.")

    def sent(self, address, sent, taken):
        for envelope in sent:
            if isinstance(envelope, envelopes.Receipt):
                self.require(self._task(envelope.payload), "A task is acknowledged before it is durable.")
            elif isinstance(envelope, envelopes.Start):
                self._started(address, envelope, taken)
            elif isinstance(envelope, envelopes.Welcome):
                self.require(envelope.generation == self.audit.state.host.epoch, "An epoch is used before durable.")

    def _started(self, address, start, taken):
        job, book = start.payload, self._outstanding.setdefault(address, {})
        if start.task_id.count("/") == 1 and job.task:
            self.require(self._task(job.task), "A unit is sent before its task is durable.")
            self._newest[job.task] = start.generation
        if taken and start.generation not in self._returned:
            heavy = job.kind in CATALOGUE or job.kind == "once"
            book[start.generation] = limits.SLOT_CREDIT if heavy else 1
            credit = SLOTS[address.partition("-")[0]] * limits.SLOT_CREDIT
            self.require(sum(book.values()) <= credit, "More is outstanding than the worker's credit.")

    def received(self, message):
        match reader.read(message):
            case inputs.Unsent(address, ended):
                pass
            case inputs.Received(address, received):
                ended = [envelope.generation for envelope in received if isinstance(envelope, envelopes.Terminal)]
            case problem:
                raise BrokenInvariantError(problem)
        self._returned.update(ended)
        for generation in ended:
            self._outstanding.get(address, {}).pop(generation, None)

    def _require_newest(self, task_id, generation):
        self.require(generation == self._newest.get(task_id), "An old generation took effect.")

    def _task(self, task_id):
        return self.audit.state.tasks.get(task_id)
