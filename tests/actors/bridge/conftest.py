import pytest

from inkreel.schemas.host import BridgeOptions
from tests.bridges import ALLOWED_ORIGIN, Web


@pytest.fixture(scope="session")
def _served_folder(_shared_host, tmp_path_factory):
    """Adds a bridge to the shared host."""
    folder = tmp_path_factory.mktemp("served").resolve()
    bridge = BridgeOptions(folders=(str(folder),), allow_origins=(ALLOWED_ORIGIN,))
    _shared_host.start(tracers=2, warm=True, bridge=bridge)
    return folder


@pytest.fixture
def web(_served_folder, host):
    """A session of its own, with a folder of its own under the one that is served."""
    (folder := _served_folder / host.session).mkdir()
    return Web(host, folder)
