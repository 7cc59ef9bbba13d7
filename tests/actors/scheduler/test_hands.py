"""A hand's parts stay with the tracer that has its run, and still nothing urgent waits for them."""

import itertools

import pytest

from inkreel.actors.scheduler.invariants import violations
from inkreel.schemas import envelopes, limits, requests
from inkreel.schemas.envelopes import Finish, Offer, PartOrder, Standing
from inkreel.schemas.fields import NIL, packed
from inkreel.schemas.jobs import Trace
from inkreel.schemas.tasks import Order, Product, Progress, Step
from tests.actors.scheduler.test_core import Driven, starts

TRACERS = "left", "right"


class Pool(Driven):
    """Two tracers of one slot each. `running` has what each was last told to start."""

    def __init__(self):
        self.running, self._numbers, self._indices = {}, itertools.count(1), {}
        super().__init__()
        self.hello(slots=0)
        offers = Offer("trace-window", True), Offer("work", True)
        for name in TRACERS:
            self.tell(name, envelopes.Hello(generation=1, payload=Standing("tracer", 2, 1, offers)))
        self.tell("decoder", envelopes.Hello(generation=1, payload=Standing("decoder", 2, 4, (Offer("trace", True),))))

    def step(self, *arrived, after_s=0.0):
        decisions = super().step(*arrived, after_s=after_s)
        self.running |= {name: start for name in TRACERS for start in starts(decisions, name)}
        assert not list(violations(self.core))
        return decisions

    def clip(self, task_id):
        order = Order((Step("trace", packed(Trace("0" * 64))),))
        (lead,) = starts(self.tell("client", envelopes.Submit(task_id=task_id, payload=order)), "decoder")
        self.report(envelopes.Ask, lead, next(self._numbers), requests.Enlarge(1, True), "decoder")
        self._indices[lead.task_id] = itertools.count()
        return lead

    def order(self, lead, hand):
        index = next(self._indices[lead.task_id])
        self.report(envelopes.Part, lead, 0, PartOrder(index, 0, "trace-window", NIL, 0, hand), "decoder")
        return f"{lead.task_id}/{index}"

    def finish(self, name):
        self.report(envelopes.Result, self.running.pop(name), 2, Finish(1, 1, product=Product()), name)

    def place_of(self, unit_id):
        return next((name for name, start in self.running.items() if start.task_id == unit_id), None)


@pytest.fixture
def pool():
    pool = Pool()
    pool.lead = pool.clip("a")
    assert [pool.place_of(pool.order(pool.lead, hand)) for hand in (1, 2)] == list(TRACERS)
    return pool


def test_each_hand_goes_back_to_its_tracer_however_far_one_is_ahead(pool):
    pool.finish("left")
    for _ in range(20):
        pool.finish("right")
        assert pool.place_of(pool.order(pool.lead, 2)) == "right"
    assert pool.place_of(pool.order(pool.lead, 1)) == "left"


def test_a_later_clip_gets_a_tracer_only_when_no_hand_comes_back_to_it(pool):
    later = pool.order(pool.clip("b"), 1)
    pool.finish("left")
    assert pool.place_of(pool.order(pool.lead, 1)) == "left"
    pool.finish("left")
    assert pool.place_of(later) is None
    pool.step(after_s=2 * limits.RETURN_S)
    assert pool.place_of(later) == "left"


def test_other_work_goes_between_stretches_and_the_hand_leaves_if_that_takes_long(pool):
    pool.submit("picture")
    pool.finish("left")
    assert pool.place_of("picture/0") == "left"
    waiting = pool.order(pool.lead, 1)
    pool.finish("right")
    pool.step(after_s=limits.HOME_S / 2)
    assert pool.place_of(waiting) is None
    pool.step(after_s=limits.HOME_S)
    assert pool.place_of(waiting) == "right"


def test_two_hands_that_met_on_one_tracer_part_again(pool):
    pool.submit("picture")
    pool.finish("left")
    moved = pool.order(pool.lead, 1)
    pool.step(after_s=1.5 * limits.HOME_S)
    pool.finish("right")
    pool.step(after_s=2 * limits.RETURN_S)
    assert pool.place_of(moved) == "right"
    pool.finish("left")
    pool.step(after_s=2 * limits.RETURN_S)
    assert pool.place_of(pool.order(pool.lead, 2)) == "left"


def test_the_part_that_the_lead_waits_for_moves_its_task_on(pool):
    pool.report(envelopes.Progressing, pool.lead, 1, Progress(10, 100), "decoder")
    shown = []
    for sequence, (name, done) in enumerate([("right", 70), ("left", 30), ("left", 20), ("left", 101)], 1):
        pool.report(envelopes.Progressing, pool.running[name], sequence, Progress(done), name)
        shown.append(pool.core.context.state.tasks.get("a").done)
    assert (shown, pool.core.context.state.tasks.get("a").total) == ([10, 30, 30, 30], 100)
