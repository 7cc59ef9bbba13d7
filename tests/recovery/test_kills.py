"""Processes die, and the work goes on."""

import os
import signal
import sys
import time

import numpy as np
import psutil
import pytest

from inkreel.ops import Client
from inkreel.schemas import events, limits
from inkreel.schemas.errors import InkreelError
from tests.clips import numbered, write_clip
from tests.hosts import is_gone, until
from tests.recovery.peers import events_of, runs

FRAMES = 40


def test_a_result_made_while_the_broker_is_dead_reaches_the_waiting_client(rough, tmp_path):
    gate = tmp_path / "gate"
    future = rough.client.submit("gate-once", str(gate))
    until(lambda: runs(gate))
    broker = psutil.Process(*rough.pids("broker"))
    broker.suspend()  # so that it dies holding these
    gate.touch()
    submitted_meanwhile = rough.client.submit("echo", 2)
    broker.kill()
    assert (future.result(), submitted_meanwhile.result(), runs(gate)) == ("through", 2, 1)
    assert events_of(rough, future.id, events.Interrupted) == []


def test_a_new_scheduler_fences_and_reruns_under_the_same_workers_and_paused_stays_paused(rough, tmp_path):
    gate, workers = tmp_path / "gate", rough.pids("decoder")
    future = rough.client.submit("gate", str(gate))
    paused = rough.client.submit("echo", 1)
    until(lambda: runs(gate))
    rough.client.pause(paused.id)
    rough.kill("scheduler")
    until(lambda: runs(gate) == 2)
    gate.touch()
    assert future.result() == "through"
    assert (len(events_of(rough, future.id, events.Interrupted)), rough.client.task(future.id).generation) == (1, 2)
    assert until(lambda: rough.pids("decoder")) == workers
    assert rough.client.task(paused.id).execution == "paused"
    rough.client.resume(paused.id)
    assert paused.result() == 1


def test_work_that_is_not_idempotent_is_left_as_unknown_until_it_is_retried(rough, tmp_path):
    gate = tmp_path / "gate"
    future = rough.client.submit("gate-once", str(gate))
    until(lambda: runs(gate))
    rough.kill("tracer")
    assert future.exception().code == "outcome_unknown"
    gate.touch()
    assert (rough.client.submit("echo", 1).result(), runs(gate)) == (1, 1)
    rough.client.retry(future.id)
    assert (rough.client.wait(future.id).execution, runs(gate)) == ("generated", 2)


def test_a_poison_input_fails_its_own_task_and_none_that_shared_its_worker(rough, tmp_path):
    for future in [rough.client.submit("crash-on", None) for _ in range(200)]:  # it is now known to be quick
        future.result()
    rough.client.pause_queue()
    poison = str(tmp_path / "poison.runs")
    futures = [rough.client.submit("crash-on", poison if number == 10 else None) for number in range(30)]
    rough.client.resume_queue()
    assert [future.exception() and future.exception().code for future in futures].count(None) == 29
    assert futures[10].exception().code == "worker_crashed"
    assert sum(event.blamed for event in events_of(rough, futures[10].id, events.Interrupted)) == limits.MAX_CRASHES


def test_a_unit_that_stalls_costs_its_worker_its_life(rough):
    (tracer,), future = rough.pids("tracer"), rough.client.submit("stall")
    until(lambda: events_of(rough, future.id, events.Interrupted))
    assert is_gone(tracer)


class Turnstile:
    """The pool takes stretches and single tasks in turn, so with one tracer each gate lets one frame by."""

    def __init__(self, host, folder):
        self._host, self._folder, self._gates = host, folder, []
        host.client.submit("shorten-turns").result()
        self.turn()

    def turn(self):
        self._gates.append(self._folder / f"turn-{len(self._gates)}")
        assert self._host.client.submit("gate-once", str(self._gates[-1])).id
        for earlier in self._gates[-2:-1]:
            earlier.touch()
        until(lambda: runs(self._gates[-1]))

    def open(self):
        self._gates[-1].touch()


def new_clip(folder):
    """No host has seen its frames."""
    tint = np.frombuffer(os.urandom(3), np.uint8) // 2 + 100
    return write_clip(folder / "clip.mp4", [np.minimum(numbered(number), tint) for number in range(1, FRAMES + 1)])


def test_a_clip_goes_on_from_its_checkpoint_after_the_whole_host_is_killed(rough, host, tmp_path):
    clip, turnstile = new_clip(tmp_path), Turnstile(rough, tmp_path)
    waiting = rough.popen("trace", clip, "-o", tmp_path / "disturbed.svg")
    task = until(lambda: next((task for task in rough.client.tasks() if task.order.label), None)).id
    until(lambda: any(rough.client.workspace.buffers.iterdir()))
    time.sleep(limits.CHECKPOINT_S)  # the next frame then brings a checkpoint
    while not rough.client.task(task).checkpoint:
        turnstile.turn()

    # The turnstile's future would start the next host, before the test has looked at the dead one.
    rough.client.close()
    rough.client = Client(rough.workspace, rough.session)
    waiter, processes = psutil.Process(waiting.pid), [psutil.Process(pid) for pid in rough.pids()]
    waiter.suspend()
    for process in processes:
        process.suspend()
    processes[0].kill()  # the supervisor
    for process in processes[1:] if sys.platform != "linux" else ():
        process.resume()
    until(lambda: all(is_gone(process.pid) for process in processes))
    assert rough.json("show", task)["execution"] == "interrupted"
    before = len(events_of(rough, task))
    waiter.resume()
    waiting.communicate()

    assert waiting.returncode == 0
    after = events_of(rough, task)[before:]
    resumed = next(event.progress for event in after if isinstance(event, events.Progressed))
    assert (type(after[0]), 0 < resumed.done < FRAMES, resumed.note) == (events.Interrupted, True, "")
    assert rough.client.task(task).note == ""
    host.client.trace(clip, tmp_path / "undisturbed.svg").result()
    assert (tmp_path / "disturbed.svg").read_bytes() == (tmp_path / "undisturbed.svg").read_bytes()
    until(lambda: not any(rough.client.workspace.buffers.iterdir()))


def test_a_dead_decoder_leaves_no_buffers_and_gives_back_its_budget(rough, tmp_path):
    turnstile = Turnstile(rough, tmp_path)
    clip = rough.client.trace(new_clip(tmp_path))
    buffers = until(lambda: list(rough.client.workspace.buffers.iterdir()))
    rough.kill("decoder")
    until(lambda: not any(buffer.exists() for buffer in buffers))
    turnstile.open()
    assert clip.result()["frames"] == FRAMES
    status = rough.client.status()
    assert [lane["used"] for lane in (*status["budget"].values(), *status["credit"].values())] == [0] * 4


@pytest.mark.skipif(sys.platform != "linux", reason="it needs prlimit and /dev/full")
def test_a_log_that_cannot_grow_holds_work_with_a_clear_message_and_stays_whole(rough, tmp_path):
    assert rough.client.submit("append", {"path": "/dev/full", "text": "x"}).exception().code == "disk_full"
    gate = tmp_path / "gate"
    running = rough.client.submit("gate", str(gate))
    until(lambda: events_of(rough, running.id, events.Progressed))
    scheduler = psutil.Process(*rough.pids("scheduler"))
    unlimited = scheduler.rlimit(psutil.RLIMIT_FSIZE)
    scheduler.rlimit(psutil.RLIMIT_FSIZE, (1, unlimited[1]))
    try:
        with pytest.raises(InkreelError, match=r"File too large.*go on by themselves"):
            rough.client.submit("echo", 1).result()
        assert running.exception().code == "log_unusable"
        assert not rough.client.workspace.reserve.exists()
        gate.touch()
    finally:
        scheduler.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    until(lambda: rough.client.task(running.id).execution == "generated")
    until(rough.client.workspace.reserve.exists)
    assert scheduler.is_running()


def test_awaited_submissions_on_a_shortcut_are_each_there_once_whenever_the_scheduler_dies(rough):
    client, futures = rough.client, []
    for _ in range(2):
        for _ in range(3 * limits.SHORTCUT_AFTER_MESSAGES):
            futures.append(client.submit("double", len(futures)))
            assert client.task(futures[-1].id)  # readers see only what has been committed
        assert client.connection._link._shortcuts
        scheduler = client.workspace.holder("scheduler")
        futures.append(client.submit("double", len(futures)))
        os.kill(scheduler, signal.SIGKILL)
    assert [future.result() for future in futures] == [2 * number for number in range(len(futures))]
    assert [task.id for task in client.tasks()] == [future.id for future in futures]
