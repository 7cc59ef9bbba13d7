"""The real worker and broker, against a scheduler that the test plays."""

import itertools
import subprocess
import sys

import msgspec
import pytest

from inkreel.broker import link
from inkreel.broker.header import Header
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import envelopes, limits
from inkreel.schemas.envelopes import EPOCH_SHIFT, SCHEDULER, Accepted, Hello, Job, Result, Start
from tests.hosts import HANDLERS, OPS, until
from tests.recovery.peers import Peer, runs

_WORKER = """
import sys
from inkreel.actors.worker.handlers import load_handlers
from inkreel.actors.worker.loop import Worker
from inkreel.eventlog.workspace import Workspace
Worker(Workspace(sys.argv[1]), "tracer", load_handlers(sys.argv[2], None)).run()
"""


class Scheduler(Peer):
    def __init__(self, workspace):
        super().__init__(workspace, SCHEDULER, envelopes.ToScheduler)
        self.process = subprocess.Popen([sys.executable, "-c", _WORKER, workspace.root, HANDLERS])
        self._serials = itertools.count(1)

    def welcome(self, epoch):
        self.epoch = epoch
        self.send(self.sender, envelopes.Welcome(generation=epoch))
        until(lambda: self.expect(Hello).generation == epoch)

    def start_of(self, kind, args):
        job = Job(kind, msgspec.msgpack.encode(args))
        return Start(task_id="task/0", generation=self.epoch << EPOCH_SHIFT | next(self._serials), payload=job)

    def command(self, *commands):
        self.send(self.sender, *commands)

    def ending_of(self, start):
        return until(lambda: (event := self.expect(envelopes.Terminal)).generation == start.generation and event)


@pytest.fixture
def scheduler(tmp_path):
    workspace = Workspace(tmp_path / "workspace")
    broker = subprocess.Popen([OPS, "actor", "broker", "--workspace", workspace.root])
    played = Scheduler(workspace)
    try:
        played.expect(Hello)
        played.welcome(1)
        yield played
    finally:
        for process in (played.process, broker):
            process.kill()
            process.wait()
        played.link.close()
        workspace.socket().unlink()


def test_a_duplicate_start_runs_once_and_its_result_is_repeated_until_acknowledged(scheduler, tmp_path):
    gate = tmp_path / "gate"
    start = scheduler.start_of("gate", str(gate))
    scheduler.command(start, start)
    scheduler.expect(Accepted)
    scheduler.command(start)
    gate.touch()
    assert scheduler.expect(Result) == scheduler.expect(Result)
    cancel = envelopes.Cancel(task_id=start.task_id, generation=start.generation)
    last = scheduler.start_of("echo", 1)
    scheduler.command(envelopes.Ack(payload=(start.generation,)), start, cancel, last)
    scheduler.ending_of(last)
    until(lambda: scheduler.expect(Hello).payload.units == (last.generation,))
    assert runs(gate) == 1
    assert not any(isinstance(event, envelopes.Canceled | envelopes.Failed) for event in scheduler.heard)


def test_a_burst_far_past_credit_is_handed_back_and_accepted_work_drains(scheduler, tmp_path):
    gate = tmp_path / "gate"
    scheduler.command(first := scheduler.start_of("gate", str(gate)))
    until(lambda: runs(gate))
    waiting = {start.generation: start for start in (scheduler.start_of("echo", 1) for _ in range(300))}
    scheduler.command(*waiting.values())
    while waiting:
        rejection = scheduler.expect(envelopes.Failed)
        assert (rejection.payload.ran, rejection.payload.problem.code) == (False, "queue_full")
        waiting.pop(rejection.generation, None)
    assert sum(isinstance(event, Accepted) for event in scheduler.heard) == limits.SLOT_CREDIT
    gate.touch()
    assert isinstance(scheduler.ending_of(first), Result)


def test_a_new_epoch_voids_old_work_and_dispose_drains(scheduler, tmp_path):
    scheduler.command(scheduler.start_of("gate", str(tmp_path / "old")))
    late = scheduler.start_of("gate", str(tmp_path / "late"))
    until(lambda: runs(tmp_path / "old"))
    scheduler.welcome(2)
    scheduler.heard.clear()
    until(lambda: scheduler.expect(Hello).payload.slots)
    scheduler.command(late, new := scheduler.start_of("gate", str(tmp_path / "new")))
    until(lambda: runs(tmp_path / "new"))
    scheduler.command(envelopes.Dispose())
    ending = scheduler.expect(envelopes.Terminal)
    assert (type(ending), ending.generation, runs(tmp_path / "late")) == (envelopes.Canceled, new.generation, 0)
    assert scheduler.process.wait() == 0


def test_a_worker_leaves_a_scheduler_of_another_version(scheduler, monkeypatch):
    monkeypatch.setattr(link, "_header_naming", lambda address: Header(4, address).pack())
    scheduler.command(scheduler.start_of("echo", 1))
    assert scheduler.process.wait() == 1
