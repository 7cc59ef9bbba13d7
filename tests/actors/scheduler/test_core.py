"""Narrow orders of events, which a random world is not sure to find."""

import msgspec
import pytest

from inkreel.actors.scheduler import recording
from inkreel.actors.scheduler.core import Core
from inkreel.actors.scheduler.inputs import Died, Received, Refuse, Unsent
from inkreel.actors.scheduler.invariants import violations
from inkreel.eventlog.files import disk_full
from inkreel.eventlog.state import State
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas import envelopes, events, limits, requests
from inkreel.schemas.fields import packed
from inkreel.schemas.tasks import Order, Progress, Step


class Driven:
    def __init__(self):
        self.snapshot, self.now = MemorySnapshot(), 0.0
        self.core = Core(State(self.snapshot), self.now)
        self.hello(slots=2)

    def step(self, *arrived, after_s=0.0):
        self.now += after_s
        return self.core.step(self.now, arrived)

    def tell(self, sender, *received):
        return self.step(Received(sender, list(received)))

    def hello(self, slots):
        standing = envelopes.Standing("tracer", 2, slots, (envelopes.Offer("work", True),))
        return self.tell("worker", envelopes.Hello(generation=1, payload=standing))

    def submit(self, task_id, **how):
        """The starts that follow."""
        return starts(self.tell("client", envelopes.Submit(task_id=task_id, payload=Order((Step("work"),), **how))))

    def report(self, kind, start, sequence, payload, worker="worker"):
        named = {"task_id": start.task_id, "generation": start.generation, "sequence": sequence}
        return self.tell(worker, kind(**named, payload=payload))

    def control(self, task_id, action):
        ask = envelopes.Ask(payload=requests.Control("default", task_id, action))
        return self.tell(f"asker of {action}", ask).sends[f"asker of {action}"][0].payload.problem


def starts(decisions, worker="worker"):
    return [sent for sent in decisions.sends.get(worker, ()) if isinstance(sent, envelopes.Start)]


@pytest.fixture
def driven():
    return Driven()


def test_a_client_that_was_forgotten_sees_a_gap_even_if_some_of_what_follows_is_lost(driven):
    seen = driven.tell("client", envelopes.Ping(), envelopes.Ping()).sends["client"][-1].sequence
    driven.step(Unsent("client", []))
    assert driven.tell("client", envelopes.Ping()).sends["client"][0].sequence > seen + 1


def test_the_newest_of_three_waits_until_the_one_that_is_running_has_stopped(driven):
    (oldest,) = driven.submit("a", supersede="key")
    assert driven.submit("b", supersede="key") == driven.submit("c", supersede="key") == []
    assert driven.control("a", "restart").code == "superseded"
    assert [start.task_id for start in starts(driven.report(envelopes.Canceled, oldest, 2, envelopes.Finish()))] == [
        "c/0"
    ]


def test_a_worker_that_is_draining_gets_nothing_in_the_place_of_what_it_ends(driven):
    (running,) = driven.submit("a")
    driven.hello(slots=0)
    assert starts(driven.report(envelopes.Canceled, running, 2, envelopes.Finish())) == []


def test_a_full_disk_refuses_all_new_work_but_cleaning(driven):
    driven.step(Refuse(disk_full().problem))
    for task_id, kind, answer in (("a", "work", envelopes.Failed), ("b", "clean", envelopes.Receipt)):
        submit = envelopes.Submit(task_id=task_id, payload=Order((Step(kind, packed({})),)))
        assert type(driven.tell("client", submit).sends["client"][0]) is answer


def test_after_a_decoder_dies_under_two_clips_and_a_picture_no_picture_waits_for_a_clip(driven):
    standing = envelopes.Standing("decoder", 3, 8, (envelopes.Offer("trace", True),))

    def trace(task_id):
        order = Order((Step("trace", packed({"source": "0" * 64})),))
        return starts(driven.tell("client", envelopes.Submit(task_id=task_id, payload=order)), "decoder")

    driven.tell("decoder", envelopes.Hello(generation=1, payload=standing))
    for task_id in ("one", "two"):
        deferral = envelopes.Finish(ran=False, need=envelopes.Need(1, stream=True))
        driven.report(envelopes.Failed, *trace(task_id), 2, deferral, "decoder")
    trace("suspect")
    driven.submit("takes-the-singles-turn")
    driven.step(Died("decoder", 0.0))
    (first,) = starts(driven.tell("next", envelopes.Hello(generation=1, payload=standing)), "next")
    (second,) = starts(driven.report(envelopes.Result, first, 2, envelopes.Finish(), "next"), "next")
    assert (first.task_id, second.task_id) == ("suspect/0", "one/0")
    driven.report(envelopes.Progressing, second, 2, Progress(1), "next")
    trace("new")
    assert driven.core.context.state.tasks.live["new"].execution == "preparing"


def test_a_grant_grows_in_place_while_there_is_room_and_nobody_earlier_waits(driven):
    standing = envelopes.Standing("decoder", 3, 8, (envelopes.Offer("trace", True),))
    driven.tell("decoder", envelopes.Hello(generation=1, payload=standing))

    def window_for(task_id, item_bytes):
        order = Order((Step("trace", packed({"source": "0" * 64})),))
        (start,) = starts(driven.tell("client", envelopes.Submit(task_id=task_id, payload=order)), "decoder")
        asked = driven.report(envelopes.Ask, start, start.generation, requests.Enlarge(item_bytes, True), "decoder")
        window = msgspec.msgpack.decode(asked.sends["decoder"][0].payload.value)
        if not window:
            deferral = envelopes.Finish(ran=False, need=envelopes.Need(item_bytes, stream=True))
            driven.report(envelopes.Failed, start, 2, deferral, "decoder")
        assert not list(violations(driven.core))
        return window

    assert window_for("first", limits.MIB) == 8
    assert window_for("huge", limits.LANE_BYTES) == 0
    assert window_for("would-fit", limits.MIB) == 0


def test_progress_that_says_nothing_new_is_not_logged(driven):
    (start,) = driven.submit("a")
    logged = [driven.report(envelopes.Progressing, start, 2 + n, Progress(n // 5)).events for n in range(10)]
    assert sum(map(len, logged)) == 2


def test_a_suspend_does_not_use_up_a_cancels_deadline_and_the_cpu_time_of_a_killed_worker_is_recorded(driven):
    driven.submit("a")
    driven.control("a", "cancel")
    assert driven.step(after_s=3600).kills == []
    assert driven.step(after_s=limits.CANCEL_DEADLINE_S).kills == ["worker"]
    interrupted, canceled = driven.step(Died("worker", 1.5)).events
    assert (interrupted.cpu_s, interrupted.blamed, type(canceled)) == (1.5, False, events.Canceled)


def test_the_recording_stays_within_its_bound_and_a_torn_end_is_left_off(driven, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SEGMENT_BYTES", 2000)
    monkeypatch.setattr(limits, "MAX_RECORDING_BYTES", 16_000)
    recorder = recording.Recorder(tmp_path / "recordings", driven.snapshot)
    arrived = [Received("client", [envelopes.Ping()])]
    for number in range(2001):
        if number % 50 == 0 and number < 2000:
            recorder.rotate(driven.core)
        recorder.record(0.0, arrived, driven.step(*arrived))
        assert sum(path.stat().st_size for path in recording.segments(tmp_path / "recordings")) <= 16_000
    recorder.close()
    newest = recording.segments(tmp_path / "recordings")[-1]
    whole = len(list(recording.read_segment(newest)[1]))
    newest.write_bytes(newest.read_bytes()[:-1])
    assert (int(newest.stem) > 30, len(list(recording.read_segment(newest)[1]))) == (True, whole - 1)
