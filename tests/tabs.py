"""The page in Chromium, driven as a person would drive it. With INKREEL_SCREENSHOTS=DIR, `shot` saves pictures."""

import base64
import os
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

from tests.hosts import until

PATIENCE_MS = 120_000
_POLL_MS = 40

_DELIVER = """([how, name, base64, x, y]) => {
    const data = new DataTransfer();
    data.items.add(new File([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))], name));
    const common = { bubbles: true, cancelable: true };
    if (how === "paste") document.body.dispatchEvent(new ClipboardEvent("paste", { ...common, clipboardData: data }));
    else document.elementFromPoint(x, y).dispatchEvent(
        new DragEvent("drop", { ...common, dataTransfer: data, clientX: x, clientY: y }));
}"""
_HIDE = """(hidden) => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@contextmanager
def window(chromium, web):
    """Gives a way to open tabs. A script error, a dialog or a request to anywhere else fails the test."""
    expect.set_options(timeout=PATIENCE_MS)
    context, faults = chromium.new_context(viewport={"width": 1280, "height": 760}), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("weberror", lambda error: faults.append(error.error.stack))
    context.on("dialog", lambda dialog: (dialog.type == "beforeunload" or faults.append(dialog), dialog.accept()))
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    context.on("request", lambda sent: sent.url.startswith((web.url, "blob:", "data:")) or faults.append(sent.url))
    try:
        yield lambda **query: Tab(context.new_page(), web, **query)
    finally:
        context.close()
    assert not faults


class Tab:
    def __init__(self, page, web, view="canvas", canvas="c.drawio", **query):
        self.page, self.web, self.path = page, web, canvas and web.folder / canvas
        self.keys, self.mouse, self.find = page.keyboard, page.mouse, page.locator
        page.goto(f"{web.url}{web.target('/', **{'token': web.token, 'canvas': self.path} | query)}#{view}")
        page.wait_for_selector("body[data-ready]")

    def reload(self):
        self.page.reload()
        self.page.wait_for_selector("body[data-ready]")

    def until(self, condition):
        """Keeps the browser's events coming meanwhile."""
        return until(lambda: condition() or self.page.wait_for_timeout(_POLL_MS), PATIENCE_MS / 1000)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True).locator("visible=true")

    def item(self, name):
        return self.page.get_by_role("menuitem", name=name)

    def task(self, text):
        return self.find(".task", has_text=text)

    def expect_status(self, text, status):
        expect(self.task(text)).to_have_attribute("data-status", status)

    def act(self, text, action):
        self.task(text).hover()
        self.button(action, self.task(text)).click()

    def cell(self, cell_id):
        return self.find(f'[data-cell="{cell_id}"]')

    def middle(self, cell_id):
        box = self.until(self.cell(cell_id).bounding_box)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, dx, dy):
        self.mouse.move(*start)
        self.mouse.down()
        self.mouse.move(start[0] + dx, start[1] + dy, steps=2)
        self.mouse.up()

    def pick(self, name, content):
        self.page.set_input_files("input[type=file]", {"name": name, "mimeType": "", "buffer": content})

    def choose(self, button, files):
        """Through the file dialog that a button opens."""
        with self.page.expect_file_chooser() as dialog:
            button.click()
        dialog.value.set_files([{"name": name, "mimeType": "", "buffer": content} for name, content in files.items()])

    def drop(self, name, content, x, y):
        self.page.evaluate(_DELIVER, ["drop", name, base64.b64encode(content).decode(), x, y])

    def paste(self, name, content):
        self.page.evaluate(_DELIVER, ["paste", name, base64.b64encode(content).decode()])

    def hide(self, hidden=True):
        self.page.evaluate(_HIDE, hidden)

    def downloaded(self, click):
        with self.page.expect_download() as download:
            click()
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()

    def nodes(self, page=0):
        """As they are in the file."""
        return {node.id: node for node in self.web.client.read_canvas(self.path).pages[page].nodes}

    def shot(self, name):
        if folder := os.environ.get("INKREEL_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"))
