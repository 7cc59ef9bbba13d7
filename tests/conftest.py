import signal
import uuid

import pytest

from tests.hosts import Host

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def _shared_host(tmp_path_factory):
    shared = Host(tmp_path_factory.mktemp("workspace")).start(tracers=2, warm=True)
    yield shared
    shared.close()


@pytest.fixture
def host(_shared_host):
    """A session of its own on a running host. Starting a host is slow, so prefer this, and kill nothing in it."""
    session = Host(_shared_host.workspace, uuid.uuid4().hex)
    yield session
    for task in session.client.tasks(unlisted=True):
        if not task.ended:
            session.client.cancel_all([session.client.watch(task.id)])
    session.client.close()


@pytest.fixture
def own_host(tmp_path_factory):
    """A new workspace with no host yet."""
    own = Host(tmp_path_factory.mktemp("own"))
    yield own
    own.close()
