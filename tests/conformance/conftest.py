import uuid

import pytest

from tests.browser import chromium  # noqa: F401
from tests.hosts import Host


@pytest.fixture(scope="module")
def client(_shared_host):
    session = Host(_shared_host.workspace, uuid.uuid4().hex)
    yield session.client
    session.client.close()


@pytest.fixture(scope="module")
def open_page(chromium, tmp_path_factory):  # noqa: F811
    """One page is used again and again, because opening one costs more than most comparisons."""
    page = chromium.new_page()
    (blank := tmp_path_factory.mktemp("page") / "blank.html").write_text("")

    def opened(size):
        page.set_viewport_size({"width": size[0], "height": size[1]})
        page.emulate_media(reduced_motion="no-preference")
        page.goto(blank.as_uri())  # a file is a secure context, which ImageDecoder needs
        return page

    return opened
