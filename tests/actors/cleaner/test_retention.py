from inkreel.actors.cleaner.retention import take_census
from inkreel.eventlog.state import State
from inkreel.eventlog.store import Store
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.cleaning import Clean
from inkreel.schemas.delivery import VANISHED, Placement, Shown, Target
from inkreel.schemas.tasks import Order, Step, Task

NOW, DAY_S = 1e9, 86_400


def expired(tmp_path, **tasks):
    """Each task is given by its age in days and what sets it apart. Its input has 1,000 bytes."""
    store, snapshot = Store(Workspace(tmp_path)), MemorySnapshot()
    state = State(snapshot)
    for name, (days, order, fields) in tasks.items():
        order = Order((Step("echo"),), inputs=(store.put(name.encode().ljust(1000)),), **order)
        state.tasks.put(name, Task(name, order, 0, 0, NOW - days * DAY_S, **{"execution": "generated"} | fields))
    snapshot.apply(state.take_changes())
    return set(take_census(state, store, Clean(), NOW, lambda: None).tasks)


def conflict(problem=None):
    placement = Placement(Target(canvas="/c"), Shown("0" * 64, "0" * 64, 1, 1), 1, problem)
    return {"delivery": "conflict", "placement": placement}


def test_what_expires_with_age(tmp_path):
    assert expired(
        tmp_path,
        recent=(29, {}, {}),
        old=(31, {}, {}),
        paused=(99, {}, {"execution": "paused"}),
        retryable=(29, {"after": "awaited"}, {"execution": "failed"}),
        awaited=(99, {}, {}),
        unapplied=(99, {}, conflict()),
        vanished=(31, {}, conflict(VANISHED)),
        discarded=(0.05, {}, {"delivery": "discarded"}),
        preview=(0.05, {"listed": False}, {}),
        thumbnail=(0, {"listed": False, "after": "old"}, {}),
        measuring=(0, {"listed": False, "after": "measured"}, {"execution": "queued"}),
        measured=(99, {}, {}),
    ) == {"old", "vanished", "discarded", "preview"}


def test_the_oldest_give_way_when_the_store_is_full_but_never_an_unapplied_result(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "KEEP_BYTES", 1500)
    tasks = {f"day{days}": (days, {}, {}) for days in range(1, 5)}
    assert expired(tmp_path, unapplied=(9, {}, conflict()), **tasks) == {"day3", "day4"}
