import pytest

from tests.bridges import Web
from tests.browser import chromium  # noqa: F401
from tests.tabs import window


@pytest.fixture
def web(_served_folder, host):
    """A session of its own, with a folder of its own under the one that is served."""
    (folder := _served_folder / host.session).mkdir()
    return Web(host, folder)


@pytest.fixture
def open_tab(chromium, web):  # noqa: F811
    with window(chromium, web) as opener:
        yield opener
