"""SVG results inside a page or a canvas, and where they meet a reader's limits."""

import re

import numpy as np
import pytest
from lxml import etree

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.svg.document import animated_svg
from inkreel.actors.lib.drawing.draw_on import draw_on_svg
from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.paths import CLOSE, LINE, MOVE, Path
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.drawing.svg import write_svg
from tests.conformance.likeness import errors
from tests.conformance.readers import through_librsvg
from tests.conformance.scenes import EVEN, SIZE, Scene
from tests.conformance.table import VECTOR
from tests.drawings import decoded, rendered

WRITERS = {
    "still": lambda clip: write_svg(clip.poster),
    "draw-on": lambda clip: draw_on_svg(clip.poster),
    "animated": lambda clip: b"".join(animated_svg(Animation(clip))),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_two_results_in_one_page_keep_their_own_gradients(writer, open_page):
    first, second = (WRITERS[writer](Scene(seed).clip(20, 2, EVEN)).decode() for seed in (1, 2))
    referred_to = [set(re.findall(r"#(\w+)\)", svg)) for svg in (first, second)]
    assert all(referred_to) and not referred_to[0] & referred_to[1]

    def last_of(*files):
        page = open_page(SIZE)
        page.set_content("<style>svg { position: fixed; inset: 0; background: white }</style>" + "".join(files))
        page.evaluate(
            "document.querySelectorAll('svg').forEach(svg => (svg.pauseAnimations(), svg.setCurrentTime(9.05)))"
        )
        return decoded(page.screenshot())

    assert np.array_equal(last_of(first, second), last_of(second))


def test_librsvg_and_libxml2_read_one_shape_full_of_holes():
    """As a dithered scan has. Its path data is over the 10 MB that they allow an attribute, or in a row."""
    count, pitch = 900, 1000
    corners = np.mgrid[:count, :count].reshape(2, -1).T * pitch + 100
    holes = corners[:, None] + np.array([(0, 0), (0, 800), (800, 400)])
    dither = Path(bytes([MOVE, LINE, LINE, CLOSE]) * len(holes), holes.astype(np.int32).tobytes())
    ink = Shape(Path.joined([Path.box(0, 0, count * pitch, count * pitch), dither]), 0x000000FF)
    drawing = Drawing(count, count, pitch, (ink,))
    svg = write_svg(drawing)
    assert sum(len(path.get("d")) for path in etree.fromstring(svg)) > 15_000_000
    # A corner is drawn, because librsvg takes long over the whole.
    shown = through_librsvg(svg, "--zoom", "4", "--page-width", "40", "--page-height", "40")
    corner = Shape(Path.joined([Path.box(0, 0, 10 * pitch, 10 * pitch), dither]), 0x000000FF)
    assert np.abs(shown[..., 3] - render(Drawing(10, 10, pitch, (corner,)), (40, 40))[..., 3].astype(int)).max() < 32


@pytest.mark.parametrize("writer", ["still", "animated"])
def test_a_canvas_shows_a_result_as_its_file_does(writer, client, tmp_path):
    clip = Scene(5).clip(45, 2, EVEN)
    (tmp_path / "result.svg").write_bytes(WRITERS[writer](clip))
    cells = '<root><mxCell id="0"/><mxCell id="1" parent="0"/></root>'
    (tmp_path / "a.drawio").write_text(
        f'<mxfile><diagram id="p"><mxGraphModel>{cells}</mxGraphModel></diagram></mxfile>'
    )
    place = {"x": 0, "y": 0, "width": SIZE[0], "height": SIZE[1]}
    client.edit_canvas(tmp_path / "a.drawio", [{"op": "import_media", "path": str(tmp_path / "result.svg")} | place])
    drawn = client.render_canvas(tmp_path / "a.drawio", tmp_path / "a.png", background="none", scale=2).result()
    left, top = (round(-2 * side) for side in drawn["origin"])
    shown = decoded((tmp_path / "a.png").read_bytes())[top:, left:][: 2 * SIZE[1], : 2 * SIZE[0]]
    assert VECTOR.allows(errors(shown, rendered(clip.poster, width=2 * SIZE[0])))
