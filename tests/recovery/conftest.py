import uuid

import pytest

from inkreel.ops.replay.check import check
from tests.hosts import Host
from tests.recovery.peers import Puppet


@pytest.fixture(scope="session")
def _rough_host(tmp_path_factory):
    shared = Host(tmp_path_factory.mktemp("rough"))
    yield shared
    shared.close()


@pytest.fixture
def rough(_rough_host):
    """A session on a host with one tracer, in which tests may kill. Each must leave a sound log."""
    _rough_host.start(tracers=1, warm=True)
    session = Host(_rough_host.workspace, uuid.uuid4().hex)
    yield session
    unfinished = [task.id for task in session.client.tasks() if not task.ended]
    session.client.cancel_all(map(session.client.watch, unfinished))
    for task_id in unfinished:
        session.client.wait(task_id)
    session.client.close()
    assert check(session.client.log).faults == []


@pytest.fixture
def puppet(rough):
    with Puppet(rough) as worker:
        yield worker
