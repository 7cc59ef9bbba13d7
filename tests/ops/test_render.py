import psutil
import pytest
from PIL import Image

from inkreel.actors.lib.canvas.files import read
from inkreel.actors.lib.canvas.render.raster import to_png
from inkreel.schemas.errors import InkreelError
from tests.actors.lib.canvas.render.pages import RED, model, node
from tests.hosts import is_gone, until


@pytest.fixture
def canvas(tmp_path):
    path = tmp_path / "plan.drawio"
    path.write_text(model(node("a", (10, 10, 99, 49), "fillColor=#ff0000"), node("b", (200, 0, 9, 9), "shape=odd")))
    return path


def test_the_command_writes_a_png_and_reports(host, canvas):
    out = canvas.with_suffix(".png")
    report = host.json("canvas", "render", canvas, "-o", out, "--select", "a", "--scale", 2)
    with Image.open(out) as image:
        assert (image.size, image.convert("RGBA").getpixel((100, 50))) == ((200, 100), RED)
    assert (report["bounds"], report["revision"]) == ({"a": [10, 10, 99, 49]}, read(canvas).revision)
    assert "drawn as boxes: odd" in host.ops("canvas", "render", canvas, "-o", out).stderr


def test_the_revision_is_frozen_at_submission(host, canvas):
    host.client.pause_queue()
    future = host.client.render_canvas(canvas, listed=True)
    assert host.client.task(future.id).execution == "queued"
    canvas.write_text(model())
    host.client.resume_queue()
    assert b'data-cell="a"' in host.client.read_output(future)


@pytest.mark.parametrize(
    ("output", "options", "code"),
    [
        ("out.jpg", {}, "invalid"),
        ("out.png", {"scale": 0}, "invalid"),
        ("out.png", {"page": "nine"}, "page_missing"),
        ("out.png", {"select": ["nine"]}, "cell_missing"),
        ("plan.drawio", {"format": "svg"}, "output_is_input"),
    ],
)
def test_refusals_write_nothing(host, canvas, output, options, code):
    before = canvas.read_bytes()
    with pytest.raises(InkreelError) as refusal:
        host.client.render_canvas(canvas, canvas.with_name(output), **options).result()
    assert (refusal.value.code, list(canvas.parent.iterdir()), canvas.read_bytes()) == (code, [canvas], before)


def test_a_long_render_is_canceled_without_losing_its_tracer(host, canvas):
    canvas.write_text(model(*(node(f"n{i}", (0, 0, 5000, 5000), "gradientColor=#ff0000") for i in range(100))))
    tracers = [psutil.Process(pid) for pid in host.pids("tracer")]
    future = host.client.render_canvas(canvas, format="png")
    (resvg,) = until(lambda: [child for tracer in tracers for child in tracer.children()])
    future.cancel()
    assert host.client.wait(future.id).execution == "canceled"
    assert is_gone(resvg.pid) and not any(is_gone(tracer.pid) for tracer in tracers)


def test_a_failure_of_resvg_names_its_cause():
    with pytest.raises(InkreelError, match=r"could not draw.*ValueError"):
        to_png("<svg", 1, 1)
