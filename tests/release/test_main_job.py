"""The main job as a user runs it, with every result looked at by programs from outside the installation.

INKREEL_OPS names the `ops` command of the installation under test. `.ci/check-install` makes such installations.
"""

import base64
import io
import json
import os
import shutil
import subprocess
import zipfile
from http.client import HTTPConnection
from pathlib import Path
from typing import get_args
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image, ImageDraw
from rlottie_python import LottieAnimation
from websockets.sync.client import connect

from inkreel.schemas.settings import EXTENSIONS, Format
from tests.browser import chromium  # noqa: F401
from tests.clips import write_clip
from tests.hosts import OPS

SIZE, RATE, FRAMES = (160, 96), 10, 4
MOST_WRONG = 0.004  # of the pixels. One frame differs from the next in over ten times as many.

pytestmark = pytest.mark.skipif(
    not (shutil.which("ffmpeg") and shutil.which("rsvg-convert")), reason="ffmpeg or rsvg-convert is not installed"
)


def scene(number):
    """Shapes of one colour in several places, a hole, and a ring that moves."""
    image = Image.new("RGB", (4 * SIZE[0], 4 * SIZE[1]), "ivory")
    draw = ImageDraw.Draw(image)
    for left in (40, 260, 480):
        draw.rectangle((left, 280, left + 119, 351), "navy")
    draw.circle((120 + 120 * number, 130), 96, "crimson")
    draw.circle((120 + 120 * number, 130), 40, "ivory")
    return image.reduce(4)


def assert_shows(image, number):
    assert image.size == SIZE
    wrong = np.abs(np.asarray(image.convert("RGB"), int) - np.asarray(scene(number))).max(axis=2) > 96
    assert wrong.mean() < MOST_WRONG


def by_librsvg(svg):
    return Image.open(io.BytesIO(subprocess.run(["rsvg-convert"], input=svg, capture_output=True, check=True).stdout))


def read_folder(path, count, browser):
    frames = json.loads((path / "manifest.json").read_text())["frames"]
    return [by_librsvg((path / frame["file"]).read_bytes()) for frame in frames]


def read_bundle(path, count, browser):
    return read_folder(zipfile.Path(path), count, browser)


def read_svg(path, count, browser):
    with browser.new_context(viewport={"width": SIZE[0], "height": SIZE[1]}) as context:
        page = context.new_page()
        page.goto(path.as_uri())
        svg = page.evaluate("document.querySelector('svg').outerHTML")
        page.goto("about:blank")  # an HTML player would go on setting the time
        page.set_content(f"<style>svg {{ position: fixed; inset: 0; width: 100%; height: 100% }}</style>{svg}")
        seek = "t => { const svg = document.querySelector('svg'); svg.pauseAnimations(); svg.setCurrentTime(t) }"
        times = [(number + 0.5) / RATE for number in range(count)]
        return [page.evaluate(seek, t) or Image.open(io.BytesIO(page.screenshot())) for t in times]


def read_lottie(path, count, browser):
    with LottieAnimation.from_file(str(path)) as animation:
        rate = animation.lottie_animation_get_framerate()
        return [animation.render_pillow_frame(frame_num=int((number + 0.5) / RATE * rate)) for number in range(count)]


def read_video(path, count, browser):
    command = ["ffmpeg", "-v", "error", "-i", path, "-vsync", "passthrough", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    pixels = np.frombuffer(subprocess.run(command, capture_output=True, check=True).stdout, np.uint8)
    return [Image.fromarray(frame) for frame in pixels.reshape(-1, SIZE[1], SIZE[0], 3)]


# A new format fails its test until it has a reader here.
READERS = {
    "svg": read_svg,
    "html": read_svg,
    "frames": read_folder,
    "bundle": read_bundle,
    "lottie": read_lottie,
    "mp4": read_video,
    "webm": read_video,
    "gif": read_video,
}


class Installation:
    def __init__(self, folder):
        self.folder = folder

    def ops(self, *arguments):
        command = [os.environ.get("INKREEL_OPS", OPS), *arguments, "--workspace", "workspace", "--json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        output = self.folder / "workspace/run/host.log"
        assert done.returncode == 0, (done.stdout, done.stderr, output.exists() and output.read_text())
        return json.loads(done.stdout)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    installation = Installation(folder := tmp_path_factory.mktemp("job"))
    scene(0).save(folder / "picture.png")
    pictures = [np.asarray(scene(number)) for number in range(FRAMES)]
    write_clip(folder / "clip.mp4", pictures, rate=RATE, beep_at=0, crf="10")
    try:
        installation.ops("start", "--detach", "--tracers", "1")
        yield installation
    finally:
        installation.ops("stop")


@pytest.mark.parametrize("form", get_args(Format))
@pytest.mark.parametrize(("source", "count"), [("picture.png", 1), ("clip.mp4", FRAMES)])
def test_a_picture_and_a_clip_look_right_in_every_format(installed, chromium, source, count, form):  # noqa: F811
    output = installed.folder / f"{Path(source).stem}-{form}{EXTENSIONS[form]}"
    installed.ops("trace", source, "-o", output, "--format", form)
    shown = READERS[form](output, count, chromium)
    assert len(shown) == count
    for number, image in enumerate(shown):
        assert_shows(image, number)


def rendered(installed, canvas):
    """Without the half unit of margin that a page has."""
    installed.ops("canvas", "render", canvas, "-o", f"{canvas}.png", "--scale", "2")
    return Image.open(installed.folder / f"{canvas}.png").reduce(2, (1, 1, 2 * SIZE[0] + 1, 2 * SIZE[1] + 1))


def test_a_result_is_placed_on_a_canvas_and_rendered(installed):
    installed.ops("trace", "picture.png", "--into", "plan.drawio")
    assert_shows(rendered(installed, "plan.drawio"), 0)


@pytest.mark.parametrize("form", ["jpeg", "webp"])
def test_a_picture_in_a_canvas_is_rendered(installed, form):
    scene(0).save(picture := io.BytesIO(), form)
    style = f"shape=image;image=data:image/{form},{base64.b64encode(picture.getvalue()).decode()}"
    (installed.folder / f"{form}.drawio").write_text(
        '<mxfile><diagram id="page"><mxGraphModel><root><mxCell id="0"/><mxCell id="1" parent="0"/>'
        f'<mxCell id="2" parent="1" vertex="1" style="{style}"><mxGeometry width="{SIZE[0]}" height="{SIZE[1]}" '
        'as="geometry"/></mxCell></root></mxGraphModel></diagram></mxfile>'
    )
    assert_shows(rendered(installed, f"{form}.drawio"), 0)


def test_the_bridge_serves_its_page_and_its_events(installed):
    installed.ops("trace", "picture.png", "-o", "announced.svg")
    bridge = installed.ops("status")["bridge"]
    address = urlsplit(bridge["url"]).netloc
    headers = {"Authorization": f"Bearer {Path(bridge['token_file']).read_text()}"}
    connection = HTTPConnection(address, timeout=120)
    connection.request("GET", "/", headers=headers)
    assert b"<title>Inkreel</title>" in connection.getresponse().read()
    connection.close()
    with connect(f"ws://{address}/api/events?cursor=0", additional_headers=headers, proxy=None) as events:
        while "result" not in [event["kind"] for event in json.loads(events.recv(120))]:
            pass


def test_the_doctor_finds_nothing_wrong(installed):
    verdicts = {finding["subject"]: finding["verdict"] for finding in installed.ops("doctor")["findings"]}
    assert verdicts.items() >= {"log": "ok", "codecs": "ok", "host": "ok"}.items()
