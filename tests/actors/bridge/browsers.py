"""The protocol's race tests in Chromium, Firefox and WebKit. Only `make browsers` runs this file."""

import json
import os
import platform
import signal
import socket
import subprocess
from contextlib import contextmanager, suppress
from http.client import HTTPConnection

import pytest

from tests.browser import CHROMIUM
from tests.hosts import until


@contextmanager
def _running(*command, home):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, env=os.environ | {"HOME": str(home)}, start_new_session=True, **quiet)
    try:
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait()


def _version(program):
    return subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout.strip()


# Chromium's and Firefox's proxy is the tests' own server, so that their errands at start-up reach nothing else.


@contextmanager
def chromium(server, home):
    options = ["--headless", "--no-sandbox", f"--user-data-dir={home}", f"--proxy-server={server.origin}"]
    with _running(CHROMIUM, *options, "--remote-debugging-port=0", server.origin, home=home):
        yield _version(CHROMIUM)


@contextmanager
def firefox(server, home):
    preferences = {"network.proxy.type": 1, "network.trr.mode": 5, "network.connectivity-service.enabled": False}
    for scheme in ("http", "ssl"):
        preferences |= {f"network.proxy.{scheme}": "127.0.0.1", f"network.proxy.{scheme}_port": server.server_port}
    (home / "user.js").write_text("".join(f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items()))
    with _running("firefox-esr", "--headless", "--no-remote", "--profile", home, server.origin, home=home):
        yield _version("firefox-esr")


@contextmanager
def webkit(server, home):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]

    def drive(route, body=None):
        with suppress(ConnectionRefusedError):
            connection = HTTPConnection("127.0.0.1", port, timeout=120)
            connection.request("POST" if body else "GET", route, body and json.dumps(body))
            return json.load(connection.getresponse())

    with _running("xvfb-run", "--auto-servernum", "WebKitWebDriver", f"--port={port}", home=home):
        until(lambda: drive("/status"))
        session = drive("/session", {"capabilities": {}})["value"]
        assert "sessionId" in session, session
        drive(f"/session/{session['sessionId']}/url", {"url": server.origin})
        yield "WebKitGTK {browserName} {browserVersion}".format_map(session["capabilities"])


@pytest.mark.parametrize("browser", [chromium, firefox, webkit])
def test_races(browser, web, race_server, tmp_path, capsys):
    race_server.prepare(web, tmp_path / "gate")
    with browser(race_server, tmp_path) as build, capsys.disabled():
        print(f"\nbrowser {browser.__name__}: {build}", flush=True)
        print(f"{race_server.check()} cases passed on {platform.platform()}")
