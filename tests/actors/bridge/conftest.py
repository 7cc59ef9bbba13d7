import pytest

from inkreel.schemas.host import BridgeOptions
from tests.bridges import ALLOWED_ORIGIN, Web
from tests.browser import chromium  # noqa: F401
from tests.races import RaceServer
from tests.tabs import window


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


@pytest.fixture
def web(_served_folder, host):
    """A session of its own, with a folder of its own under the one that is served."""
    (folder := _served_folder / host.session).mkdir()
    return Web(host, folder)


@pytest.fixture
def open_tab(chromium, web):  # noqa: F811
    with window(chromium, web) as opener:
        yield opener
