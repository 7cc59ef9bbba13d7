"""What needs the clock or many crashes, on the pure core with workers played by the test."""

import pytest

from inkreel.actors.scheduler import inputs
from inkreel.actors.scheduler.core import Core
from inkreel.eventlog.state import State
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas import envelopes, limits
from inkreel.schemas.commits import CanvasWrite, Change, Committed
from inkreel.schemas.delivery import Shown, Target
from inkreel.schemas.fields import packed
from inkreel.schemas.requests import BeginWrite, Discard
from inkreel.schemas.tasks import Order, Product, Step

DIGEST = "0" * 64


class Stage:
    def __init__(self):
        self.now, self.asked, self.events = 1e9, 0, []
        self.core = Core(State(MemorySnapshot()), self.now)

    def step(self, *arrived, after_s=0.1):
        self.now += after_s
        decisions = self.core.step(self.now, arrived)
        self.events += decisions.events
        return [envelope for sent in decisions.sends.values() for envelope in sent]

    def hello(self, address, role, kind):
        standing = envelopes.Standing(role, 2, 1, (envelopes.Offer(kind, True),))
        return self.step(inputs.Received(address, [envelopes.Hello(generation=1, payload=standing)]))

    def ask(self, address, request, **unit):
        self.asked += 1
        sent = self.step(inputs.Received(address, [envelopes.Ask(sequence=self.asked, payload=request, **unit)]))
        return next(envelope.payload.problem for envelope in sent if isinstance(envelope, envelopes.Answer))

    @property
    def task(self):
        return self.core.context.state.tasks.get("t")


def start_in(sent):
    return next(envelope for envelope in sent if isinstance(envelope, envelopes.Start))


@pytest.fixture
def stage():
    """The task "t" has a result that is pending."""
    stage, order = Stage(), Order((Step("show", packed({})),), target=Target(canvas="/c.drawio"))
    stage.hello("exporter", "exporter", "show")
    start = start_in(stage.step(inputs.Received("client", [envelopes.Submit(task_id="t", payload=order)])))
    finish = envelopes.Finish(product=Product(reel=DIGEST, shown=Shown(DIGEST, DIGEST, 1, 1)))
    result = envelopes.Result(task_id=start.task_id, generation=start.generation, sequence=2, payload=finish)
    stage.step(inputs.Received("exporter", [result]))
    assert (stage.task.delivery, stage.task.settled) == ("pending", False)
    return stage


def begin_write(stage):
    """Returns what the committer would do next."""
    start = start_in(stage.hello("committer", "committer", "deliver"))
    change = Change("t", "place", "default", attempt=stage.task.placement.attempt)
    write = CanvasWrite("/c.drawio", None, "before", "/staged", (change,), Committed("/c.drawio", "after"))
    return lambda: stage.ask("committer", BeginWrite(write), task_id=start.task_id, generation=start.generation)


def test_a_discard_that_comes_first_stops_the_write(stage):
    write = begin_write(stage)
    assert stage.ask("client", Discard("default", "t")) is None
    assert write().code == "write_stale"


def test_a_write_that_comes_first_stops_the_discard(stage):
    assert begin_write(stage)() is None
    assert stage.ask("client", Discard("default", "t")).code == "wrong_state"


def test_a_delivery_that_keeps_killing_the_committer_becomes_a_conflict(stage):
    for number in range(limits.MAX_CRASHES):
        assert stage.task.delivery == "pending"
        start_in(stage.hello(f"committer-{number}", "committer", "deliver"))
        stage.step(inputs.Died(f"committer-{number}", 0.0))
    assert (stage.task.execution, stage.task.delivery) == ("generated", "conflict")
