"""A running bridge, called as an integrator would call it."""

import io
import json
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode, urlsplit

import av
import numpy as np
from PIL import Image, ImageDraw
from websockets.sync.client import connect

ALLOWED_ORIGIN = "http://app.localhost:1"
MARKUP = "<img src=x onerror=alert(1)><script>alert(2)<\\script>\"'&amp;"


class Answer(NamedTuple):
    status: int
    headers: object
    content: bytes

    def json(self):
        return json.loads(self.content)

    @property
    def code(self):
        return self.json()["error"]["code"]


class Web:
    def __init__(self, host, folder=None):
        bridge = host.client.status()["bridge"]
        self.host, self.client, self.folder = host, host.client, folder
        self.url, self.token = bridge["url"], Path(bridge["token_file"]).read_text()

    def connection(self):
        return HTTPConnection(urlsplit(self.url).netloc, timeout=120)

    def target(self, route, **query):
        given = {name: value for name, value in ({"session": self.host.session} | query).items() if value is not None}
        return f"{route}?{urlencode(given, doseq=True)}"

    def request(self, method, route, body=None, headers=None, **query):
        """A header that is None is left out."""
        headers = {"Authorization": f"Bearer {self.token}"} | (headers or {})
        connection = self.connection()
        content = json.dumps(body, default=str).encode() if isinstance(body, dict) else body
        connection.request(method, self.target(route, **query), content, {k: v for k, v in headers.items() if v})
        response = connection.getresponse()
        answer = Answer(response.status, response.headers, response.read())
        connection.close()
        return answer

    def ok(self, method, route, body=None, headers=None, **query):
        answer = self.request(method, route, body, headers, **query)
        assert answer.status < 300, (answer.content, self.host.output())
        return answer.json() if answer.headers["content-type"] == "application/json" else answer.content

    def get(self, route, **query):
        return self.ok("GET", route, **query)

    def post(self, route, body=None, **query):
        return self.ok("POST", route, body, **query)

    def upload(self, content, name="input.png"):
        upload = self.post("/api/uploads", {"name": name, "size": len(content)})
        return self.ok("PATCH", f"/api/uploads/{upload['id']}", content, {"Upload-Offset": "0"})["id"]

    def run(self, **order):
        task = self.post("/api/tasks", order, wait=120)
        assert task["execution"] == "generated", task
        return task

    def socket(self, route, query=None, **options):
        options.setdefault("additional_headers", {"Authorization": f"Bearer {self.token}"})
        return connect(f"ws{self.url[4:]}{self.target(route, **query or {})}", proxy=None, max_size=None, **options)


def picture(color="crimson", size=96):
    image = Image.new("RGB", (size, size), "white")
    ImageDraw.Draw(image).ellipse((size / 8, size / 8, size * 7 / 8, size * 7 / 8), color)
    ImageDraw.Draw(image).rectangle((size * 3 / 8, size * 3 / 8, size * 5 / 8, size * 5 / 8), "navy")
    image.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def clip(frames=6, rate=4):
    """An MP4 of a square that moves, with a tone."""
    with av.open(file := io.BytesIO(), "w", format="mp4") as output:
        video = output.add_stream("libx264", rate=rate, width=128, height=96, options={"crf": "10"})
        audio = output.add_stream("aac", rate=48_000, layout="mono")
        for index in range(frames):
            image = Image.new("RGB", (128, 96), "white")
            ImageDraw.Draw(image).rectangle((8 + 4 * index % 80, 24, 40 + 4 * index % 80, 64), "teal")
            output.mux(video.encode(av.VideoFrame.from_image(image)))
        samples = np.sin(np.arange(48_000 * frames // rate, dtype=np.float32) / 20)[None] / 4
        tone = av.AudioFrame.from_ndarray(samples, "fltp", "mono")
        tone.sample_rate, tone.pts = 48_000, 0
        output.mux([*audio.encode(tone), *video.encode(), *audio.encode()])
    return file.getvalue()
