import json
import subprocess
import sys

import pytest

from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import events, limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.host import HostOptions
from tests.hosts import is_gone, until
from tests.recovery.peers import events_of, runs


def test_two_commands_that_start_a_host_at_once_share_one(own_host):
    commands = [own_host.popen("start", "--detach", "--tracers", "0", "--no-bridge", "--json") for _ in range(2)]
    first, second = ({actor["pid"] for actor in json.loads(one.communicate()[0])["actors"]} for one in commands)
    assert first == second
    assert own_host.client.state().host.epoch == 1


def test_an_actor_that_keeps_failing_stops_the_host_and_says_so(own_host, tmp_path):
    (module := tmp_path / "doomed.py").write_text("import os\nos._exit(7)\n")
    with pytest.raises(InkreelError, match=f"tracer failed {limits.MAX_FALSE_STARTS} times in a row"):
        own_host.client.start_host(HostOptions(tracers=1, handlers=(str(module),), lifetime="permanent"))
    assert not own_host.client.workspace.has_host()


def test_stop_ends_even_a_spinning_worker_and_the_task_goes_on_at_the_next_start(rough, tmp_path):
    future = rough.client.submit("spin", str(tmp_path / "spin.runs"))
    until(lambda: runs(tmp_path / "spin"))
    pids = rough.pids()
    rough.ops("stop")
    until(lambda: all(map(is_gone, pids)))
    assert future.exception().code == "host_stopped"
    assert not any(event.blamed for event in events_of(rough, future.id, events.Interrupted))
    assert rough.client.task(future.id).execution == "interrupted"
    rough.start()
    until(lambda: runs(tmp_path / "spin") == 2)


def test_a_lock_never_names_its_former_holder(tmp_path):
    workspace = Workspace(tmp_path)
    (workspace.run / "scheduler.lock").write_text(f"{1:10}")
    assert workspace.holder("scheduler") is None
    halfway = "import os, sys; os.lockf(os.open(sys.argv[1], os.O_RDWR), os.F_LOCK, 1); print(flush=True); input()"
    command = [sys.executable, "-c", halfway, workspace.run / "scheduler.lock"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as claimer:
        claimer.stdout.readline()
        assert workspace.holder("scheduler") == 0
        claimer.communicate(b"\n")
