import pytest

from tests.canvases import SAMPLE, picture
from tests.hosts import Host


@pytest.fixture(scope="module")
def _lone_host(tmp_path_factory):
    lone = Host(tmp_path_factory.mktemp("lone"))
    yield lone
    lone.close()


@pytest.fixture
def lone(_lone_host):
    """A host with one tracer, which a module's tests may stop and whose workspace they may clean."""
    return _lone_host.start(warm=True)


@pytest.fixture
def canvas(tmp_path):
    (path := tmp_path / "board.drawio").write_bytes(SAMPLE)
    return path


@pytest.fixture
def image(tmp_path):
    return picture(tmp_path / "image.png")
