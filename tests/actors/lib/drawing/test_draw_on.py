from io import BytesIO

import numpy as np
import resvg_py
from PIL import Image

from inkreel.actors.lib.drawing.draw_on import DURATION_S, draw_on_svg
from inkreel.actors.lib.drawing.model import Drawing, Linear, Stop, Stroke
from inkreel.actors.lib.drawing.svg import write_svg
from tests.browser import chromium  # noqa: F401
from tests.drawings import shape

SPECKS = tuple(shape(f"M{2 * (n % 50)} {90 + 2 * (n // 50)}h1v1h-1z", 0x008000FF) for n in range(200))
FADE = Linear(0, 0, 100, 0, (Stop(0, 0xFF0000FF), Stop(1, 0x0000FF80)))
SHAPES = (
    shape("M70 70h9v9h-9z", 0x00000080),
    shape("M5 5h60v60h-60z", FADE),
    shape("M70 9l20 40", 0xFF, Stroke(3)),
    *SPECKS,
)
DRAWING = Drawing(100, 100, 1, SHAPES)


def test_a_viewer_without_animation_shows_the_still():
    for drawing in (DRAWING, Drawing(5, 5, 1, ())):
        files = (draw_on_svg(drawing).decode(), write_svg(drawing).decode())
        assert len({resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True) for svg in files}) == 1


def test_a_browser_starts_blank_draws_large_shapes_first_and_ends_on_the_still(chromium):  # noqa: F811
    page = chromium.new_page(viewport={"width": 100, "height": 100})

    def at(svg, t):
        page.set_content(f'<body style="margin:0">{svg.decode()}')
        page.evaluate(
            "t => { const svg = document.querySelector('svg'); svg.pauseAnimations(); svg.setCurrentTime(t) }", t
        )
        return np.asarray(Image.open(BytesIO(page.screenshot())).convert("RGB"))

    still, replay = at(write_svg(DRAWING), 0), draw_on_svg(DRAWING)
    assert at(replay, 0).min() == 255
    early = at(replay, 1.01)
    assert np.array_equal(early[10:60, 10:60], still[10:60, 10:60]) and early[96:].min() == 255
    assert np.array_equal(at(replay, DURATION_S + 0.01), still)
