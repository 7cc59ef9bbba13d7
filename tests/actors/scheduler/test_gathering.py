"""Quick units leave in batches while a client runs ahead of their results, and at once otherwise."""

from itertools import count

import pytest

from inkreel.actors.scheduler.core import Core
from inkreel.actors.scheduler.inputs import Received
from inkreel.eventlog.state import State
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas import envelopes, limits
from inkreel.schemas.tasks import Order, Step


class Pool:
    """One worker, which reports each unit's result along with the next message."""

    def __init__(self):
        self.now, self.ids, self.results = 0.0, map(str, count()), []
        self.core = Core(State(MemorySnapshot()), self.now)
        offers = (envelopes.Offer("quick", True), envelopes.Offer("other", True))
        self.step(
            Received("worker", [envelopes.Hello(generation=1, payload=envelopes.Standing("tracer", 2, 4, offers))])
        )

    def step(self, *arrived, after_s=0.0):
        """The units that are started."""
        self.now += after_s
        results, self.results = self.results, []
        self.sends = self.core.step(self.now, [*arrived, *([Received("worker", results)] if results else [])]).sends
        starts = [sent for sent in self.sends.get("worker", ()) if isinstance(sent, envelopes.Start)]
        self.results = [
            envelopes.Result(task_id=start.task_id, generation=start.generation, sequence=2, payload=envelopes.Finish())
            for start in starts
        ]
        return len(starts)

    def submit(self, kind="quick", ahead=True, after_s=0.0001):
        submit = envelopes.Submit(task_id=next(self.ids), payload=Order((Step(kind),)), ahead=ahead)
        started = self.step(Received("client", [submit]), after_s=after_s)
        assert isinstance(self.sends["client"][0], envelopes.Receipt)
        return started


@pytest.fixture
def pool():
    """With a batch about to begin."""
    pool = Pool()
    assert {pool.submit() for _ in range(limits.GATHER_AFTER_SUBMISSIONS - 1)} == {1}
    return pool


def test_a_batch_leaves_when_it_is_full(pool):
    started = [pool.submit() for _ in range(2 * limits.SLOT_CREDIT)]
    assert started == 2 * ([0] * (limits.SLOT_CREDIT - 1) + [limits.SLOT_CREDIT])


def test_a_batch_leaves_when_it_is_old(pool):
    assert [pool.submit(after_s=limits.GATHER_S * 0.6) for _ in range(3)] == [0, 0, 3]


def test_a_batch_leaves_when_the_client_pauses_and_the_next_unit_is_not_held(pool):
    assert [pool.submit(), pool.submit(), pool.step(), pool.submit()] == [0, 0, 2, 1]


def test_a_client_that_waits_for_each_result_is_never_held_up(pool):
    assert {pool.submit(ahead=False) for _ in range(100)} == {1}


def test_a_unit_of_another_kind_is_not_held(pool):
    assert [pool.submit(), pool.submit("other")] == [0, 1]
