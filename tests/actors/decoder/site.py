"""The real trace handler, with a pool of any breadth whose parts are traced on the spot, a frame at a time."""

import itertools
import shutil
import threading

import msgspec

from inkreel.actors.decoder.trace import trace
from inkreel.actors.pool import portable
from inkreel.actors.pool.buffers import Buffers
from inkreel.actors.pool.parking import Parking
from inkreel.actors.pool.stretches import Reached
from inkreel.actors.worker.perform import perform
from inkreel.actors.worker.work import Work
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import envelopes
from inkreel.schemas.envelopes import Job, Need, Reply, Start
from inkreel.schemas.jobs import Trace
from inkreel.schemas.reels import Reel
from inkreel.schemas.settings import Sampling, Tracing


class Site:
    role = "decoder"

    def __init__(self, folder, clip):
        self.workspace = Workspace(folder / "workspace")
        self.store, self.buffers, self.news = Store(self.workspace), Buffers(self.workspace), threading.Condition()
        self.source = self.store.put(clip.read_bytes())
        self.next_number = itertools.count(1).__next__
        self._handlers = {handler.kind: handler for handler in portable.handlers(self._computed)}

    def run(self, checkpoint=None, stop_at=None, breadth=1, parks=True, remembers=False, colors=None, **sampling):
        """It is canceled when it asks for one part more than `stop_at`. Unless it `remembers`, no memo saves work."""
        if not remembers:
            shutil.rmtree(self.workspace.memos)
            self.workspace.memos.mkdir()
        self.kinds, self.steadied, self.notes = [], 0, []
        self._stop_at, self._breadth, self._parking = stop_at, breadth, Parking(breadth if parks else 0)
        args = msgspec.msgpack.encode(Trace(self.source, Sampling(**sampling), Tracing(colors=colors)))
        job = Job("trace", args, checkpoint=checkpoint, grant=Need(2**30, True), window=8)
        self._work = Work(self, Start(payload=job))
        return perform(trace, self._work).payload

    def cels(self, **how):
        return self.store.load(self.run(**how).product.reel, Reel).cels

    @property
    def parts(self):
        return len(self.kinds)

    def post(self, envelope):
        if isinstance(envelope, envelopes.Progressing):
            self.notes += filter(None, [envelope.payload.note])
        elif isinstance(envelope, envelopes.Ask):
            self._work.answer(("ask", envelope.sequence), Reply(0, msgspec.msgpack.encode(self._breadth)))
        elif self.parts == self._stop_at:
            self._work.cancel()
        else:
            self._perform(envelope.payload)

    def _perform(self, order):
        self.kinds.append(order.kind)
        finish = perform(self._handlers[order.kind], Work(self, Start(payload=Job(order.kind, order.args)))).payload
        if order.kind == "trace-window" and finish.product:
            self.steadied += msgspec.msgpack.decode(finish.product.value, type=Reached).costs.steadied
        self._work.answer(("part", order.index), finish)

    def _computed(self, work, data):
        return portable.compute(work.job.kind, work.job.args, data, portable.Venue(work.check, self._parking, 0))
