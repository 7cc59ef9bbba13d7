import pytest

from inkreel.eventlog.fold import fold
from inkreel.eventlog.state import SNAPSHOT_VERSION, State
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas import events
from inkreel.schemas.errors import Problem
from inkreel.schemas.tasks import Order, Product, Progress, Step

STARTED, DONE = events.Started("t", "worker", True, False), events.Generated("t", 0, Product())
RERUN = STARTED, events.Interrupted("t", 0, "Its tracer died."), events.Requeued("t", "It is safe to repeat.")


def folded(*happened):
    state = State(MemorySnapshot())
    for event in happened:
        fold(state, event, 0.0)
    return state


@pytest.mark.parametrize(
    ("then", "note"),
    [
        ((), "Its tracer died."),
        ((STARTED, DONE), ""),
        ((STARTED, events.Failed("t", 0, Problem("bad", "Bad."))), ""),
        ((events.Canceled("t", 0),), ""),
        ((STARTED, events.Progressed("t", Progress(1, note="It started over.")), DONE), "It started over."),
    ],
)
def test_an_interruption_is_noted_only_until_the_task_moves_on(then, note):
    assert folded(events.Submitted("t", Order((Step("kind"),))), *RERUN, *then).tasks.get("t").note == note


def test_a_log_that_an_older_version_trimmed_is_not_rebuilt_at_every_start():
    (older := folded()).host.snapshot_version = 1
    assert folded(events.Rebased(dict(older.take_changes()), {})).host.snapshot_version == SNAPSHOT_VERSION
