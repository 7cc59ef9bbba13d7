import pytest

from tests.canvases import SAMPLE, picture


@pytest.fixture
def canvas(tmp_path):
    (path := tmp_path / "board.drawio").write_bytes(SAMPLE)
    return path


@pytest.fixture
def image(tmp_path):
    return picture(tmp_path / "image.png")
