"""When the scheduler starts the cleaner, on the pure core."""

import msgspec
import pytest

from inkreel.actors.scheduler.core import Core
from inkreel.actors.scheduler.inputs import Received
from inkreel.eventlog.state import State
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas import envelopes, events, limits
from inkreel.schemas.cleaning import TIMED_CLEANING
from inkreel.schemas.host import SchedulerStatus
from inkreel.schemas.requests import GetStatus
from inkreel.schemas.tasks import Order, Step

BEGINNING = 1e9


class Host:
    """A later host of a workspace that is `age_s` old, with a cleaner and a tracer."""

    def __init__(self, age_s):
        state = State(MemorySnapshot())
        Core(state, BEGINNING)
        self.now, self.cleanings, self.starts = BEGINNING + age_s, [], {}
        self.core = Core(state, self.now)
        for role, kind in (("cleaner", "clean"), ("tracer", "work")):
            standing = envelopes.Standing(role, 2, 1, (envelopes.Offer(kind, True),))
            self.tell(role, envelopes.Hello(generation=2, payload=standing))

    def step(self, *arrived, after_s=0.1):
        self.now += after_s
        decisions = self.core.step(self.now, arrived)
        submitted = [event for event in decisions.events if isinstance(event, events.Submitted)]
        self.cleanings += [self.now - BEGINNING for event in submitted if event.order == TIMED_CLEANING]
        sends = decisions.sends.items()
        self.starts |= {address: one for address, sent in sends for one in sent if isinstance(one, envelopes.Start)}
        return decisions

    def tell(self, sender, envelope):
        return self.step(Received(sender, [envelope]))

    def submit(self, task_id):
        self.tell("client", envelopes.Submit(task_id=task_id, payload=Order((Step("work"),))))

    def finish(self, worker):
        start = self.starts.pop(worker)
        named = {"task_id": start.task_id, "generation": start.generation, "sequence": 2}
        self.tell(worker, envelopes.Result(**named, payload=envelopes.Finish(wall_s=1.0)))

    def leave_if_idle(self):
        """Whether it says that it is busy, and whether it leaves."""
        decisions = self.tell("supervisor", envelopes.Ask(payload=GetStatus(stop_if_idle_s=0.0)))
        status = msgspec.msgpack.decode(decisions.sends["supervisor"][0].payload.value, type=SchedulerStatus)
        return status.busy, decisions.exit


def test_an_idle_host_cleans_soon_after_its_start_and_then_hourly():
    host = Host(age_s=5000)
    for _ in range(1900):
        host.step(after_s=2)
    assert host.cleanings == pytest.approx([5120, 8720], abs=3)


def test_a_short_lived_host_cleans_after_its_work_and_before_it_leaves():
    host = Host(age_s=limits.CLEAN_EVERY_S)
    host.submit("first")
    host.submit("second")
    host.finish("tracer")
    assert host.cleanings == []
    host.finish("tracer")
    assert len(host.cleanings) == 1
    assert host.leave_if_idle() == (False, False)  # so a command under `--ephemeral` waits for it
    host.finish("cleaner")
    assert host.leave_if_idle() == (False, True)


def test_a_host_leaves_at_once_if_no_cleaning_is_due():
    host = Host(age_s=60)
    host.submit("only")
    host.finish("tracer")
    assert (host.leave_if_idle(), host.cleanings) == ((False, True), [])
