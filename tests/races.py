"""Serves the protocol's race tests to a browser, and collects its verdicts. It is the bridge's allowed origin."""

import json
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import SimpleQueue

from inkreel.actors import bridge

_TESTS = Path(__file__).parent
_PROTOCOL = Path(bridge.__file__).with_name("protocol")
CASES = json.loads((_TESTS / "protocol_cases.json").read_text())


class RaceServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.origin, self.bridge, self._reports = f"http://127.0.0.1:{self.server_port}", {}, SimpleQueue()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def prepare(self, web, gate):
        token = web.post("/api/tokens", {"session": web.host.session})["token"]
        self.bridge = {"url": web.url, "token": token, "gate": str(gate)}

    def check(self):
        """Waits for the browser, and returns how many cases it passed: all of them."""
        verdicts = self._reports.get(timeout=280)["verdicts"]
        failures = [f"{name}: {verdict}" for name, verdict in verdicts.items() if verdict != "passed"]
        assert not failures, "\n".join(failures)
        assert len(verdicts) > len(CASES["messages"]) + len(CASES["stories"])
        return len(verdicts)


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        folder = _PROTOCOL if path.startswith("/protocol/") else _TESTS / "actors/bridge/races"
        return str(folder / Path(path).name)

    def do_GET(self):
        if data := {"/cases.json": CASES, "/bridge.json": self.server.bridge}.get(self.path):
            self._answer(json.dumps(data).encode())
        else:
            super().do_GET()

    def do_POST(self):
        if self.path == "/verdicts":
            self.server._reports.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._answer(b"")

    def _answer(self, content):
        self.send_response(200)
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
