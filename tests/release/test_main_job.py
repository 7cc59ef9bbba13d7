"""The main job as a user runs it, with every result looked at by programs from outside the installation.

INKREEL_OPS names the `ops` command of the installation under test. `.ci/check-install` makes such installations.
"""

import base64
import io
import json
import os
import subprocess
from collections import Counter
from fractions import Fraction
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import ezdxf
import numpy as np
import pytest
from PIL import Image, ImageDraw
from websockets.sync.client import connect

from inkreel.schemas.settings import FORMATS
from tests.browser import chromium  # noqa: F401
from tests.clips import write_clip
from tests.conformance.conftest import open_page  # noqa: F401
from tests.conformance.readers import Frame, Viewing
from tests.conformance.table import ROWS
from tests.hosts import OPS

SIZE, RATE, FRAMES = (160, 96), 10, 4
MOST_WRONG = 0.004  # of the pixels. One frame differs from the next in over ten times as many.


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


@pytest.mark.parametrize("form", [name for name in FORMATS if name != "dxf"])
@pytest.mark.parametrize(("source", "count"), [("picture.png", 1), ("clip.mp4", FRAMES)])
def test_a_picture_and_a_clip_look_right_in_every_format(installed, open_page, source, count, form):  # noqa: F811
    """Each format is read by the first of its readers in the conformance suite."""
    output = installed.folder / f"{Path(source).stem}-{form}{FORMATS[form].extension}"
    installed.ops("trace", source, "-o", output, "--format", form)
    reader = next(row.reader for row in ROWS if row.format == form)
    frames = [Frame(number, Fraction(number, RATE), Fraction(number + 1, RATE), True) for number in range(count)]
    pictures = reader(Viewing(output, frames, SIZE, lambda: open_page(SIZE)))
    for frame, pixels in zip(frames, pictures, strict=True):
        if not (frame.number and FORMATS[form].is_still):
            assert_shows(Image.fromarray(pixels), frame.number)


def test_a_sticker_is_recoloured_and_cut(installed):
    installed.ops("trace", "picture.png", "-o", "cut.dxf", "--recolor", "ivory=none", "--outline", "2mm")
    cuts = ezdxf.readfile(installed.folder / "cut.dxf").modelspace()
    assert sorted(Counter(cut.dxf.layer for cut in cuts).values()) == [1, 2, 3]  # the cut line, the ring and the bars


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
