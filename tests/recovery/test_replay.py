"""`ops replay` and `ops doctor`, on copies of what one real host left behind."""

import json
import mmap
import shutil
from pathlib import Path

import msgspec
import pytest

from inkreel.actors.scheduler.dispatch import Dispatch
from inkreel.eventlog.fold import recover
from inkreel.eventlog.log import Log, event_key
from inkreel.eventlog.pages import DATA, open_pages
from inkreel.eventlog.records import seal
from inkreel.eventlog.refold import Audit
from inkreel.eventlog.state import State
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.doctor.checks import open_sound_log
from inkreel.ops.doctor.repair import repair
from inkreel.ops.replay.check import check
from inkreel.ops.replay.rerun import rerun
from inkreel.schemas import events, limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import Order, Product, Step
from tests.clips import numbered_clip
from tests.hosts import Host, until
from tests.recovery.peers import events_of, runs

FRAMES = 40


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    """A clip, small and large tasks, and one that a killed scheduler left interrupted."""
    folder = tmp_path_factory.mktemp("past")
    host = Host(folder / "workspace").start()
    try:
        host.clip = host.client.wait(host.client.trace(numbered_clip(folder / "clip.mp4", FRAMES), folder / "a.svg").id)
        host.gate = host.client.submit("gate-once", str(folder / "gate")).id
        until(lambda: runs(folder / "gate"))
        host.kill("scheduler")
        for size_bytes in (*range(20), 9000):
            host.client.submit("echo", bytes(size_bytes)).result()
    finally:
        host.close()
    return host


@pytest.fixture
def copy(past, tmp_path):
    return Workspace(shutil.copytree(past.workspace, tmp_path / "copy", symlinks=True))


def tasks_in(workspace):
    return dict(State(Log.of(workspace)).tasks.scan())


def position_of(past, kind):
    return next(at for at, _, event in past.client.log.read() if type(event) is kind and event.task == past.clip.id)


def change(workspace, key, how):
    with open_pages(workspace.log) as env, env.begin(write=True) as transaction:
        record = how(transaction.get(key))
        transaction.put(key, record) if record else transaction.delete(key)


def rot(workspace, key):
    """In every copy that the file holds."""
    with open_pages(workspace.log) as env, env.begin() as transaction:
        record = transaction.get(key)
    data = workspace.log / DATA
    data.write_bytes(data.read_bytes().replace(record, record[:-1] + bytes([record[-1] ^ 1])))


def test_the_state_at_any_position(past):
    (then,) = past.json("replay", "--at", position_of(past, events.Stepped))["tasks"]
    assert (then["id"], then["execution"], then["step"], then["done"]) == (past.clip.id, "running", "write", FRAMES)
    assert past.json("replay")["tasks"] == past.json("tasks")
    assert past.json("replay", "--session", "other")["tasks"] == []
    assert "no_such_task" in past.ops("replay", past.clip.id, "--session", "other", code=1).stderr
    assert "ends at position" in past.ops("replay", "--at", 10**6, code=2).stderr


def test_a_story_crosses_processes(past):
    story = past.ops("replay", past.gate).stdout
    for words in ("submitted gate-once", "started on tracer-", "hoststarted epoch 2", "unknown outcome"):
        _, found, story = story.partition(words)
        assert found


def test_the_log_grows_with_time_and_not_with_frames(past):
    progress = events_of(past, past.clip.id, events.Progressed)
    seconds = past.clip.updated_at - past.clip.submitted_at
    assert len(progress) <= 2 + seconds / limits.PROGRESS_S + seconds / limits.CHECKPOINT_S
    assert len(events_of(past, past.clip.id)) - len(progress) <= 10


def test_a_timeline_has_each_step_and_part_and_no_two_slices_overlap(past, tmp_path):
    past.ops("replay", past.clip.id, "--timeline", tmp_path / "trace.json")
    traced = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    processes = {event["pid"]: event["args"]["name"].partition("-")[0] for event in traced if event["ph"] == "M"}
    slices = [event for event in traced if event["ph"] == "X"]
    seen = [(processes[event["pid"]], event["name"].split()[0]) for event in slices]
    assert set(seen) == {("decoder", "trace"), ("tracer", "part"), ("exporter", "write")}
    assert 2 <= seen.count(("tracer", "part")) <= FRAMES + 1  # stretches, and the search for motion
    free_at = {}
    for event in slices:
        assert event["ts"] >= free_at.get(event["tid"], 0)
        free_at[event["tid"]] = event["ts"] + event["dur"]


def test_a_rerun_makes_the_same_decisions_and_notices_a_core_that_does_not(past, monkeypatch):
    report = past.json("replay", "--rerun")
    assert [(segment["steps"] > 0, segment["fault"]) for segment in report["segments"]] == [(True, "")] * 2
    monkeypatch.setattr(Dispatch, "send_start", lambda *_: None)
    assert "decides otherwise" in next(rerun(past.client.log, past.client.workspace.recordings)).fault


@pytest.mark.parametrize(
    ("wrong", "why"),
    [
        ([events.Submitted("t", Order((Step("a"),)))], "exists already"),
        ([events.Started("t", "w", False, False)], "has not ended"),
        ([events.Generated("t", 0, Product())], "last step"),
        ([events.Stepped("t", 0, Product())] * 2, "not from an attempt"),
        ([events.HostStarted(2), events.Stepped("t", 0, Product())], "not from an attempt"),
        ([events.HostStarted(2), events.Returned("t", 0, "")], "recorded as not having run"),
        ([events.HostStopped()], "while a task runs"),
        ([events.Requeued("t", "")], "can't happen"),
    ],
)
def test_a_history_that_breaks_an_invariant_is_named(tmp_path, wrong, why):
    opening = [events.HostStarted(1), events.Submitted("t", Order((Step("a"), Step("b"))))]
    log, audit = Log.of(Workspace(tmp_path)), Audit()
    log.append(0.0, [*opening, events.Started("t", "w", False, False), *wrong], ())
    audit.advance(log, log.position())
    assert [(at, why in fault) for at, fault in audit.broken.items()] == [(log.position(), True)]


def test_doctor_names_a_damaged_event_and_its_repair_loses_no_task(past, copy):
    position = position_of(past, events.Stepped)
    rot(copy, event_key(position))
    named = f"event {position} is damaged"
    assert named in past.ops("replay", "--check", "--workspace", copy.root, code=1).stdout
    assert named in past.ops("replay", "--workspace", copy.root, code=1).stderr
    advice = past.ops("doctor", "--workspace", copy.root, code=1).stdout
    assert named in advice and "ops doctor --repair" in advice
    report = past.json("doctor", "--repair", "--workspace", copy.root)
    assert (report["repair"]["lost"][0], report["repair"]["restored"]) == (position, [past.clip.id])
    assert {finding["subject"] for finding in report["findings"]} >= {"log", "snapshot", "artifacts", "codecs", "disk"}
    assert Path(report["repair"]["old_file"]).exists()
    assert tasks_in(copy) == tasks_in(past.client.workspace)


@pytest.mark.parametrize("how", [lambda _: None, lambda record: record[:-1], "resealed"])
def test_a_wrong_snapshot_is_named_and_rebuilt(past, copy, how):
    key = f"task/{past.clip.id}".encode()
    forged = msgspec.msgpack.encode(msgspec.structs.replace(past.clip, done=1))
    change(copy, key, (lambda _: seal(key, forged)) if how == "resealed" else how)
    (fault,) = check(Log.of(copy)).faults
    assert key.decode() in fault
    assert repair(copy).lost == []
    assert tasks_in(copy) == tasks_in(past.client.workspace)


def test_a_host_rebuilds_a_snapshot_that_it_cannot_read_but_never_passes_over_missing_events(past, copy, caplog):
    rot(copy, b"host/")
    (log := Log.of(copy)).append(0.0, (), recover(log).take_changes())
    assert "row host/ is damaged" in caplog.text
    assert check(log).faults == []
    last = log.position()
    log.close()
    change(copy, event_key(last), lambda _: None)
    with pytest.raises(InkreelError, match=f"events {last} to {last} are missing"):
        recover(Log.of(copy))


@pytest.mark.parametrize("damage", ["cut", "zeroed", "headless"])
def test_a_broken_file_is_named_without_a_crash_and_what_is_whole_in_it_is_saved(past, copy, damage):
    original = list(past.client.log.read())
    shutil.rmtree(copy.log)
    copy.log.mkdir()
    log = Log.of(copy)  # written afresh, so that the early events are sure to lie in the early pages
    log.append_timed([entry[1:] for entry in original], ())
    log.append(0.0, (), recover(log).take_changes())
    log.close()
    whole, page_bytes = (copy.log / DATA).read_bytes(), mmap.PAGESIZE
    start = whole[: 3 * page_bytes]
    broken = {"cut": start, "zeroed": start.ljust(len(whole), b"\0")}
    broken["headless"] = bytes(2 * page_bytes) + whole[2 * page_bytes :]
    (copy.log / DATA).write_bytes(broken[damage])
    assert "log_damaged" in past.ops("tasks", "--workspace", copy.root, code=1).stderr
    with pytest.raises(InkreelError, match="log_damaged"):
        open_sound_log(copy)
    done = repair(copy)
    log = Log.of(copy)
    assert (done.end_known, done.events > len(done.lost), check(log).faults) == (False, True, [])
    assert all(entry in original for entry in list(log.read())[: done.events] if entry.position not in done.lost)
    assert bool(recover(log).tasks.live) == (past.session in State(log).host.held_sessions)
    if damage == "headless":
        assert tasks_in(copy) == tasks_in(past.client.workspace)


def test_a_repair_is_refused_while_another_program_has_the_log_open(past, copy):
    rot(copy, event_key(1))
    held = Log.of(copy)
    assert "log_in_use" in past.ops("doctor", "--repair", "--workspace", copy.root, code=1).stderr
    held.close()


def test_doctor_names_a_task_whose_file_is_damaged(past, copy):
    (copy.store / past.clip.order.inputs[0]).write_bytes(b"rot")
    findings = past.json("doctor", "--workspace", copy.root, code=1)["findings"]
    (fault,) = [finding for finding in findings if finding["verdict"] == "fault"]
    assert fault["message"].startswith(f"Task {past.clip.id}: its input")
