"""INKREEL_SIMULATIONS=5000 runs more worlds, and INKREEL_SEED other ones."""

import os

import pytest
from hypothesis import HealthCheck, Phase, given, seed, settings

from inkreel.actors.scheduler.shell import Shell
from inkreel.actors.scheduler.workers import Workers
from inkreel.schemas import envelopes
from tests.simulator.oracle import BrokenInvariantError
from tests.simulator.scenario import plans, play, seeds

WORLDS = int(os.environ.get("INKREEL_SIMULATIONS", "25"))
pytestmark = pytest.mark.timeout(300 + WORLDS)


def simulate(worlds, phases, start=0):
    @seed(start)
    @settings(
        max_examples=worlds,
        phases=phases,
        deadline=None,
        database=None,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    @given(plans, seeds)
    def world(plan, network_seed):
        play(plan, network_seed)

    world()


def test_invariants_hold_at_each_step_and_everything_settles_once_faults_stop():
    simulate(WORLDS, [Phase.generate, Phase.shrink], int(os.environ.get("INKREEL_SEED", "0")))


def test_a_seed_gives_the_same_log_again():
    plan = [(("weather", 0.4, 0.3, 3), 0), (("submit", "clip", "a", "target"), 40), (("kill_worker", 0), 40)]
    assert play(plan, 1).disk.entries == play(plan, 1).disk.entries != play(plan, 2).disk.entries


def test_a_target_that_was_frozen_with_the_core_is_routed_alike_in_a_rerun():
    """A segment ends between the last submission and its result. The target's `form` is a default."""
    kill, slow, cancel = ("kill_worker", 0), ("submit", "slow", "a", None), ("control", "cancel", 0)
    actions = [kill, kill, *[slow] * 8, cancel, slow, slow, cancel, kill, cancel, *[slow] * 5, ("burst", "quick", "a")]
    actions += [slow, ("submit", "slow", "b", None), ("submit", "picture", "a", "target")]
    world = play([(action, 3) for action in actions], 0)
    assert list(world.canvas.values()).count(1) == 1


def return_credit_on_accepted(monkeypatch):
    event = Workers.event

    def planted(self, address, envelope):
        event(self, address, envelope)
        if isinstance(envelope, envelopes.Accepted) and (unit := self.unit_of(address, envelope)):
            unit.worker.used, unit.cost = unit.worker.used - unit.cost, 0

    monkeypatch.setattr(Workers, "event", planted)


def apply_an_old_generation(monkeypatch):
    def planted(self, address, envelope):
        units = (unit for worker in self._workers.values() for unit in worker.units.values())
        return next((unit for unit in units if unit.id == envelope.task_id), None)

    monkeypatch.setattr(Workers, "unit_of", planted)


def acknowledge_before_the_append(monkeypatch):
    commit = Shell._commit

    def planted(self, core, decisions):
        for address in [address for address in decisions.sends if address.startswith("client")]:
            self._link.send(address, decisions.sends.pop(address))
        commit(self, core, decisions)

    monkeypatch.setattr(Shell, "_commit", planted)


@pytest.mark.parametrize(
    ("plant", "caught_as"),
    [
        (return_credit_on_accepted, "More is outstanding than the worker's credit"),
        (apply_an_old_generation, "An old generation took effect|More is outstanding"),
        (acknowledge_before_the_append, "acknowledged before it is durable"),
    ],
)
def test_a_planted_bug_is_caught(monkeypatch, plant, caught_as):
    plant(monkeypatch)
    with pytest.raises(BrokenInvariantError, match=caught_as):
        simulate(400, [Phase.generate])
