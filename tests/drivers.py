"""Firefox and WebKit as they are installed, driven by their own protocols. Playwright drives only its own builds.

Each driver has a `build`, and can `visit`, `evaluate`, `pick` files and `click`. Downloads land in its `home`.
"""

import ctypes
import itertools
import json
import os
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from operator import itemgetter

from websockets.sync.client import connect

from tests.hosts import until

PICKER = "body > input[type=file]"
_RETURN_KEYSYM = 0xFF0D


@contextmanager
def running(*command, home, **environment):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    environment = os.environ | environment | {"HOME": str(home)}
    process = subprocess.Popen(command, cwd=home, env=environment, start_new_session=True, **quiet)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _await_listener(port):
    def answers():
        with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
            return True

    until(answers)


def _clicking(browser, selector):
    """At the element's middle. WebKit's driver won't click on an SVG group by its name."""
    box = f"JSON.stringify(document.querySelector({json.dumps(selector)}).getBoundingClientRect())"
    x, y, width, height = itemgetter("x", "y", "width", "height")(json.loads(browser.evaluate(box)))
    move = {"type": "pointerMove", "x": round(x + width / 2), "y": round(y + height / 2)}
    steps = [move, {"type": "pointerDown", "button": 0}, {"type": "pointerUp", "button": 0}]
    return [{"type": "pointer", "id": "mouse", "parameters": {"pointerType": "mouse"}, "actions": steps}]


class Firefox:
    """Over WebDriver BiDi."""

    @classmethod
    @contextmanager
    def start(cls, home, proxy_port):
        """Its proxy is the tests' own server, so that its errands at start-up reach nothing else."""
        preferences = {"network.proxy.type": 1, "network.trr.mode": 5, "network.connectivity-service.enabled": False}
        for scheme in ("http", "ssl"):
            preferences |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": proxy_port}
        preferences |= {"browser.download.folderList": 2, "browser.download.dir": str(home)}
        (profile := home / "profile").mkdir()
        lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items())
        (profile / "user.js").write_text("".join(lines))
        port = _free_port()
        options = ["--headless", "--no-remote", "--profile", profile, f"--remote-debugging-port={port}"]
        with running("firefox-esr", *options, home=home):
            _await_listener(port)
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None, open_timeout=120) as link:
                yield cls(link, home)

    def __init__(self, link, home):
        self._link, self._serials, self.home = link, itertools.count(), home
        capabilities = self._ask("session.new", capabilities={})["capabilities"]
        self.build = f"Mozilla Firefox {capabilities['browserVersion']}"
        self._tab = self._ask("browsingContext.create", type="tab")["context"]

    def _ask(self, method, **params):
        self._link.send(json.dumps({"id": next(self._serials), "method": method, "params": params}))
        answer = json.loads(self._link.recv(timeout=120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def _evaluated(self, expression):
        answer = self._ask("script.evaluate", expression=expression, target={"context": self._tab}, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def _element(self, selector):
        return {"sharedId": self._evaluated(f"document.querySelector({json.dumps(selector)})")["sharedId"]}

    def visit(self, url):
        self._ask("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def evaluate(self, expression):
        return self._evaluated(expression).get("value")

    def pick(self, *paths):
        self._ask("input.setFiles", context=self._tab, element=self._element(PICKER), files=list(map(str, paths)))

    def click(self, selector):
        self._ask("input.performActions", context=self._tab, actions=_clicking(self, selector))
        self._ask("input.releaseActions", context=self._tab)

    def confirm_saving(self):
        """Firefox does not ask."""

    def screenshot(self):
        return self._ask("browsingContext.captureScreenshot", context=self._tab)["data"]


class WebKit:
    """WebKitGTK's MiniBrowser over WebDriver, on a screen of its own."""

    @classmethod
    @contextmanager
    def start(cls, home, proxy_port):
        """It has no errands, and so needs no proxy."""
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
            try:
                display, port = f":{screen.stdout.readline().strip()}", _free_port()
                with running("WebKitWebDriver", f"--port={port}", home=home, DISPLAY=display):
                    _await_listener(port)
                    yield cls(port, display, home)
            finally:
                screen.terminate()

    def __init__(self, port, display, home):
        self._port, self._display, self._route, self.home = port, display, "/session", home
        session = self._ask("", capabilities={})
        self._route = f"/session/{session['sessionId']}"
        self.build = "WebKitGTK {browserName} {browserVersion}".format_map(session["capabilities"])
        self._ask("/window/rect", x=0, y=0, width=1280, height=900)

    def _ask(self, route, method="POST", **body):
        connection = HTTPConnection("127.0.0.1", self._port, timeout=120)
        connection.request(method, self._route + route, json.dumps(body) if method == "POST" else None)
        response = connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value
        return value

    def _element(self, selector):
        (name,) = self._ask("/element", using="css selector", value=selector).values()
        return f"/element/{name}"

    def visit(self, url):
        self._ask("/url", url=url)

    def evaluate(self, expression):
        return self._ask("/execute/sync", script=f"return {expression}", args=[])

    def pick(self, *paths):
        self._ask(f"{self._element(PICKER)}/value", text="\n".join(map(str, paths)))

    def click(self, selector):
        self._ask("/actions", actions=_clicking(self, selector))

    def confirm_saving(self):
        """Presses Return on the screen itself, because WebDriver does not reach the dialog that asks where to save."""
        x11, xtest = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        x11.XOpenDisplay.restype = ctypes.c_void_p
        screen = ctypes.c_void_p(x11.XOpenDisplay(self._display.encode()))
        for is_down in (True, False):
            xtest.XTestFakeKeyEvent(screen, x11.XKeysymToKeycode(screen, _RETURN_KEYSYM) & 0xFF, is_down, 0)
        x11.XCloseDisplay(screen)

    def screenshot(self):
        return self._ask("/screenshot", "GET")
