"""The protocol's races, and the page's uploads, downloads and canvas, in other browsers. Run by `make browsers`."""

import base64
import io
import os
import platform
import subprocess
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from PIL import Image

from inkreel.eventlog.files import digest_of
from tests.actors.bridge.test_page_canvas import SHAPES
from tests.bridges import clip, picture
from tests.browser import CHROMIUM
from tests.drivers import Firefox, WebKit, running
from tests.hosts import until

PIECE_BYTES = 8 * 2**20  # of the page's uploads


@contextmanager
def _racing(name, server, home):
    if name == "chromium":
        # Its proxy is the tests' own server, so that its errands at start-up reach nothing else.
        options = ["--headless", "--no-sandbox", f"--user-data-dir={home}", f"--proxy-server={server.origin}"]
        with running(CHROMIUM, *options, "--remote-debugging-port=0", server.origin, home=home):
            yield subprocess.run([CHROMIUM, "--version"], capture_output=True, text=True, check=True).stdout.strip()
    else:
        with {"firefox": Firefox, "webkit": WebKit}[name].start(home, server.server_port) as browser:
            browser.visit(server.origin)
            yield browser.build


@pytest.mark.parametrize("name", ["chromium", "firefox", "webkit"])
def test_races(name, web, race_server, tmp_path, capsys):
    race_server.prepare(web, tmp_path / "gate")
    with _racing(name, race_server, tmp_path) as build, capsys.disabled():
        print(f"\nbrowser {name}: {build}", flush=True)
        print(f"{race_server.check()} cases passed on {platform.platform()}")


class Visitor:
    def __init__(self, browser, folder):
        self.browser, self._folder = browser, folder

    def sees(self, selector, count=1):
        until(lambda: self.browser.evaluate(f'document.querySelectorAll("{selector}").length') == count)

    def picks(self, files):
        for name, content in files.items():
            (self._folder / name).write_bytes(content)
        self.browser.pick(*(self._folder / name for name in files))

    def clicks(self, selector):
        self.sees(selector)
        self.browser.click(selector)

    def downloads(self, selector, name):
        self.clicks(selector)
        saved = self.browser.home / name

        def is_saved():
            self.browser.confirm_saving()
            time.sleep(0.5)  # WebKit's dialog would take a second Return as leave to replace the file
            return saved.exists() and saved.stat().st_size

        self.browser.evaluate("document.activeElement.blur()")  # or a Return that comes too early would click again
        until(is_saved)
        return saved.read_bytes()

    def shot(self, name):
        if folder := os.environ.get("INKREEL_SCREENSHOTS"):
            path = Path(folder, f"{type(self.browser).__name__.lower()}-{name}.png")
            path.write_bytes(base64.b64decode(self.browser.screenshot()))


@pytest.fixture(params=[Firefox, WebKit], ids=["firefox", "webkit"])
def visitor(request, web, race_server, tmp_path):
    (home := tmp_path / "home").mkdir()
    with request.param.start(home, race_server.server_port) as browser:
        browser.visit(web.url + web.target("/", token=web.token))
        (visitor := Visitor(browser, tmp_path)).sees("body[data-ready]")
        yield visitor
        visitor.shot("last")


def test_pictures_go_up_and_come_down_singly_and_as_a_zip(visitor, web):
    visitor.picks({"café.png": picture()})
    visitor.sees(".studio .both[aria-busy=false]")
    visitor.sees(".studio .swatch", 3)
    visitor.clicks(".studio .views button")
    until(lambda: visitor.browser.evaluate('document.querySelector(".studio .nodes").textContent') == "12 nodes")
    visitor.shot("outline")
    expected = web.client.read_output(web.client.trace(picture(), format="svg", listed=False))
    assert visitor.downloads(".studio .sidebar .primary", "café.svg") == expected

    padded = picture("teal") + os.urandom(2 * PIECE_BYTES)
    visitor.picks({"small.png": picture(), "large.png": padded})
    visitor.sees(".chip", 2)
    archive = zipfile.ZipFile(io.BytesIO(visitor.downloads(".studio .sidebar .primary", "small-and-1-more.zip")))
    assert (archive.namelist(), archive.read("small.svg")) == (["small.svg", "large.svg"], expected)
    assert digest_of(padded) in {digest for task in web.client.tasks() for digest in task.order.inputs}


def test_a_clip_goes_up_plays_and_comes_down_with_a_grabbed_frame(visitor):
    visitor.picks({"clip.mp4": clip(frames=8)})
    visitor.sees(".studio .both[aria-busy=false]")
    visitor.shot("clip")
    visitor.clicks("[aria-label='Trace and play']")
    visitor.sees(".result .compare[data-frame='3'] .motion")
    visitor.shot("playing")
    assert b"<animate" in visitor.downloads(".result .sidebar .primary", "clip.svg")
    visitor.clicks("[aria-label='Grab this frame']")
    number = int(visitor.browser.evaluate('document.querySelector(".result .compare").dataset.frame')) + 1
    original = visitor.downloads("[role=menuitem]:nth-child(2)", f"clip-{number}.png")
    assert Image.open(io.BytesIO(original)).size == (128, 96)


def test_a_canvas_is_drawn_takes_a_traced_picture_and_is_edited_and_downloaded(visitor, web):
    path = web.folder / "c.drawio"
    web.client.edit_canvas(path, SHAPES, create=True)
    visitor.browser.visit(web.url + web.target("/", canvas=path))
    visitor.sees("[data-cell]", 3)
    visitor.picks({"dot.png": picture()})
    visitor.sees("[data-cell] image")
    visitor.clicks("[data-cell='a']")
    visitor.sees("[data-selected='a']")
    visitor.shot("canvas")
    visitor.clicks("[aria-label='Delete (Del)']")
    visitor.sees("[data-cell]", 2)
    visitor.clicks("[aria-label='Undo (Ctrl+Z)']")
    visitor.sees("[data-cell]", 4)
    visitor.clicks(".file")
    assert visitor.downloads("[role=menuitem]:nth-child(3)", "c.drawio") == path.read_bytes()
