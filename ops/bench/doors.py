"""The same five jobs, asked for through each interface. Each returns once its output is a file on the caller's side."""

import base64
import itertools
import json
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import urlencode, urlsplit

from inkreel.ops.bench.bench import OPS, environment, ops
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError

Operations = list[dict[str, Any]]

_WAIT_S = 600
_PICTURE_PX = 1200


class Door(Protocol):
    def trace(self, source: Path, output: Path, detail: float) -> object: ...

    def export(self, task: str, output: Path) -> object: ...

    def frames(self, clip: Path, output: Path) -> object: ...

    def apply(self, canvas: Path, operations: Operations) -> object: ...

    def render(self, canvas: Path, output: Path) -> object: ...


class Python:
    def __init__(self, client: Client) -> None:
        self._client = client

    def trace(self, source: Path, output: Path, detail: float) -> object:
        return self._client.trace(source, output, detail=detail).result()

    def export(self, task: str, output: Path) -> object:
        return self._client.export(task, output).result()

    def frames(self, clip: Path, output: Path) -> object:
        return self._client.frames(clip, output).result()

    def apply(self, canvas: Path, operations: Operations) -> object:
        return self._client.edit_canvas(canvas, operations)

    def render(self, canvas: Path, output: Path) -> object:
        return self._client.render_canvas(canvas, output, max_size=_PICTURE_PX).result()


class CommandLine:
    def __init__(self, client: Client) -> None:
        self._client = client

    def trace(self, source: Path, output: Path, detail: float) -> object:
        return ops(self._client, "trace", source, "-o", output, "--detail", detail)

    def export(self, task: str, output: Path) -> object:
        return ops(self._client, "export", task, "-o", output)

    def frames(self, clip: Path, output: Path) -> object:
        return ops(self._client, "frames", clip, "-o", output)

    def apply(self, canvas: Path, operations: Operations) -> object:
        (listed := canvas.with_suffix(".json")).write_text(json.dumps(operations))
        return ops(self._client, "canvas", "apply", canvas, listed)

    def render(self, canvas: Path, output: Path) -> object:
        return ops(self._client, "canvas", "render", canvas, "-o", output, "--max-size", _PICTURE_PX)


class Http:
    """Media is uploaded and downloaded. Canvases, and a folder of frames, are named by their paths."""

    def __init__(self, client: Client) -> None:
        bridge = client.status()["bridge"]
        self._address = urlsplit(bridge["url"]).netloc
        self._headers = {"Authorization": f"Bearer {Path(bridge['token_file']).read_text().strip()}"}

    def trace(self, source: Path, output: Path, detail: float) -> object:
        settings = {"format": output.suffix[1:], "detail": detail}
        return self._download(self._run(kind="trace", upload=self._upload(source), settings=settings), output)

    def export(self, task: str, output: Path) -> object:
        return self._download(self._run(kind="export", after=task, settings={"format": output.suffix[1:]}), output)

    def frames(self, clip: Path, output: Path) -> object:
        return self._run(kind="frames", upload=self._upload(clip), output=output)

    def apply(self, canvas: Path, operations: Operations) -> object:
        return self._post("/api/canvas/edit", path=canvas, operations=operations)

    def render(self, canvas: Path, output: Path) -> object:
        query = urlencode({"path": canvas, "format": "png", "max_size": _PICTURE_PX})
        return output.write_bytes(self._request("GET", f"/api/canvas/picture?{query}"))

    def _upload(self, path: Path) -> object:
        upload = self._post("/api/uploads", name=path.name, size=path.stat().st_size)["id"]
        self._request("PATCH", f"/api/uploads/{upload}", path.read_bytes(), {"Upload-Offset": "0"})
        return upload

    def _run(self, **order: object) -> object:
        return _generated(self._post(f"/api/tasks?wait={_WAIT_S}", **order))

    def _download(self, task: object, output: Path) -> object:
        return output.write_bytes(self._request("GET", f"/api/tasks/{task}/file"))

    def _post(self, route: str, **body: object) -> Any:
        return json.loads(self._request("POST", route, json.dumps(body, default=str).encode()))

    def _request(self, method: str, route: str, body: bytes = b"", headers: dict[str, str] | None = None) -> bytes:
        with closing(HTTPConnection(self._address)) as connection:
            connection.request(method, route, body, self._headers | (headers or {}))
            response = connection.getresponse()
            content = response.read()
        if response.status >= 300:
            raise InkreelError("bench_failed", f"{method} {route} was refused: {content[:500]!r}")
        return content


class Mcp:
    """It writes the JSON-RPC itself, so that no client library's time is counted."""

    def __init__(self, server: "subprocess.Popen[str]") -> None:
        assert server.stdin and server.stdout
        self._input, self._output, self._numbers = server.stdin, server.stdout, itertools.count(1)
        client = {"name": "ops bench", "version": "1"}
        self._ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send(method="notifications/initialized")

    @classmethod
    @contextmanager
    def serving(cls, client: Client, root: Path) -> Iterator["Mcp"]:
        command = OPS, "mcp", "--root", root, "--workspace", client.workspace.root
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8", env=environment()) as server:
            yield cls(server)

    def trace(self, source: Path, output: Path, detail: float) -> object:
        """The tool also measures the result's fidelity."""
        return self._run("trace", input=source, output=output, detail=detail)

    def export(self, task: str, output: Path) -> object:
        return self._run("export", task=task, output=output)

    def frames(self, clip: Path, output: Path) -> object:
        return self._run("extract_frames", input=clip, folder=output)

    def apply(self, canvas: Path, operations: Operations) -> object:
        return self._tool("apply_operations", canvas=canvas, operations=operations)

    def render(self, canvas: Path, output: Path) -> object:
        picture = self._tool("look", canvas=canvas, max_size=_PICTURE_PX)["image"]
        return output.write_bytes(base64.b64decode(picture["data"]))

    def _run(self, name: str, **arguments: object) -> object:
        return _generated(json.loads(self._tool(name, **arguments, wait_s=_WAIT_S)["text"]["text"]))

    def _tool(self, name: str, **arguments: object) -> dict[str, Any]:
        return {block["type"]: block for block in self._ask("tools/call", name=name, arguments=arguments)["content"]}

    def _ask(self, method: str, **params: object) -> Any:
        self._send(id=next(self._numbers), method=method, params=params)
        answer = json.loads(self._output.readline() or "{}")
        if "result" not in answer or answer["result"].get("isError"):
            raise InkreelError("bench_failed", f"`ops mcp` answered {method} with {str(answer)[:500]}")
        return answer["result"]

    def _send(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message, default=str), file=self._input, flush=True)


def _generated(task: dict[str, Any]) -> object:
    if task["execution"] != "generated":
        raise InkreelError("bench_failed", f"A task ended as {task['execution']}: {task.get('error')}")
    return task["id"]
