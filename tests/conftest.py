import signal
import uuid

import pytest

from inkreel.schemas.host import BridgeOptions
from tests.bridges import ALLOWED_ORIGIN
from tests.hosts import Host
from tests.races import RaceServer

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# These begin first, so that no worker is left alone with a long file at the end. Quick unit tests come last.
SLOWEST = (
    "tests/conformance/test_formats.py",
    "tests/recovery/test_soak.py",
    "tests/actors/lib/tracing/test_sweep.py",
    "tests/actors/cluster/",
    "tests/actors/bridge/",
    "tests/release/",
    "tests/recovery/",
    "tests/ops/",
    "tests/conformance/",
    "tests/actors/committer/",
)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    def rank(item):
        return next((place for place, path in enumerate(SLOWEST) if item.nodeid.startswith(path)), len(SLOWEST))

    items.sort(key=rank)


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


@pytest.fixture(scope="session")
def race_server():
    with RaceServer() as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def _served_folder(_shared_host, race_server, tmp_path_factory):
    """Adds a bridge to the shared host."""
    folder = tmp_path_factory.mktemp("served").resolve()
    bridge = BridgeOptions(folders=(str(folder),), allow_origins=(ALLOWED_ORIGIN, race_server.origin))
    _shared_host.start(tracers=2, warm=True, bridge=bridge)
    return folder
