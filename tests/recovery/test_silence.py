"""Telling a wedged process from a sleeping machine."""

import os
import runpy
import time
from pathlib import Path
from unittest.mock import patch

import psutil
import pytest

from inkreel.schemas import events, limits
from tests.hosts import Host, is_gone, until
from tests.recovery.peers import events_of, runs

IMPATIENT = Path(__file__).with_name("impatient")


@pytest.fixture(scope="module")
def _impatient_host(tmp_path_factory):
    host = Host(tmp_path_factory.mktemp("impatient"))
    with patch.dict(os.environ, PYTHONPATH=str(IMPATIENT)):
        host.start()
    yield host
    host.close()


@pytest.fixture
def impatient(_impatient_host):
    return _impatient_host.start(warm=True)


def test_a_suspended_machine_is_not_mistaken_for_dead_workers(impatient, tmp_path):
    with patch.object(limits, "SILENCE_S"):
        runpy.run_path(IMPATIENT / "sitecustomize.py")
        silence_s = limits.SILENCE_S
    gate = tmp_path / "gate"
    future = impatient.client.submit("gate-watched", str(gate))
    until(lambda: runs(gate))
    processes = [psutil.Process(pid) for pid in impatient.pids()]
    for process in processes:
        process.suspend()
    time.sleep(silence_s + 1)
    for process in processes:  # the scheduler before the workers, which is the order that tempts it
        process.resume()
    gate.touch()
    assert (future.result(), runs(gate)) == ("through", 1)
    assert impatient.pids() == [process.pid for process in processes]


def test_a_wedged_worker_is_replaced_and_its_unit_runs_again(impatient, tmp_path):
    gate = tmp_path / "gate"
    future = impatient.client.submit("gate", str(gate))
    until(lambda: runs(gate))
    (tracer,) = impatient.pids("tracer")
    psutil.Process(tracer).suspend()
    gate.touch()
    assert (future.result(), is_gone(tracer)) == ("through", True)
    assert "stopped answering" in events_of(impatient, future.id, events.Interrupted)[0].reason


def test_a_wedged_scheduler_is_replaced_and_so_is_a_worker_that_the_new_one_never_hears_from(impatient):
    wedged = [psutil.Process(*impatient.pids(role)) for role in ("scheduler", "exporter")]
    for process in wedged:
        process.suspend()
    assert impatient.client.submit("echo", 1).result() == 1
    until(lambda: all(is_gone(process.pid) for process in wedged) and impatient.pids("exporter"))
