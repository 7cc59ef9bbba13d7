"""Canvases in draw.io's own viewer, beside our rendering and the drawing itself."""

import os
import re
from pathlib import Path

import pytest
from lxml import etree
from msgspec.structs import replace

from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.editor import Editor
from inkreel.actors.lib.canvas.pictures import SVG, Picture
from inkreel.actors.lib.canvas.render.page import render
from inkreel.actors.lib.canvas.results import add_result
from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.finishing.colors import color_at
from inkreel.actors.lib.finishing.framing import Box, reframed
from inkreel.actors.lib.finishing.page import page_of
from inkreel.actors.lib.stills.cells import cells_of
from inkreel.schemas.delivery import Target
from inkreel.schemas.render import RenderOptions
from inkreel.schemas.settings import OutputSettings
from tests.conformance.likeness import errors
from tests.conformance.scenes import Scene
from tests.conformance.table import VECTOR
from tests.drawings import decoded, rendered

SIZE = (480, 400)
_DRAW = """xml => {
    const model = mxUtils.parseXml(xml).documentElement, graph = new Graph(document.querySelector('div'));
    new mxCodec(model.ownerDocument).decode(model, graph.getModel());
}"""


def flat_scene(seed):
    """On a ground with room around it, in flat paints, since draw.io has no gradients like ours."""
    scene = Scene(seed)
    drawing = reframed(scene.still(40).poster, Box(-8000, -8000, 40000, 32000), None)
    ground = Shape(scene.grid.rectangle((240, 200), SIZE), 0xF4F0E8FF)
    return replace(drawing, shapes=(ground, *(replace(one, paint=color_at(one.paint, 0)) for one in drawing.shapes)))


def placed(drawing, form):
    editor = Editor(Document.blank("page"), Path("plan.drawio"))
    native = cells_of(page_of(drawing, OutputSettings(), None)) if form == "shapes" else None
    target = Target(canvas="plan.drawio", position=(0, 0))
    add_result(editor, target, "result", Picture(write_svg(drawing), SVG, *SIZE), None, native)
    editor.finish()
    return editor.document


@pytest.mark.parametrize("seed", range(2))
def test_our_rendering_of_the_cells_shows_the_drawing(seed):
    svg, _ = render(placed(drawing := flat_scene(seed), "shapes"), RenderOptions(), lambda: None)
    assert VECTOR.allows(
        errors(rendered(svg.encode())[1 : SIZE[1] - 1, 1 : SIZE[0] - 1], rendered(drawing)[1:-1, 1:-1])
    )


@pytest.mark.parametrize("form", ["shapes", "picture"])
def test_drawios_viewer_shows_the_drawing(open_page, form):
    if "DRAWIO_VIEWER" not in os.environ:
        pytest.skip("DRAWIO_VIEWER does not name draw.io's viewer-static.min.js")
    page, drawing = open_page(SIZE), flat_scene(0)
    page.route(re.compile("^http"), lambda route: route.abort())  # it would fetch its math library
    page.set_content('<body style="margin: 0"><div style="width: 100vw; height: 100vh; overflow: hidden"></div>')
    page.add_script_tag(path=os.environ["DRAWIO_VIEWER"])
    page.evaluate(_DRAW, etree.tostring(placed(drawing, form).pages[0].model, encoding="unicode"))
    page.wait_for_load_state("networkidle")
    assert VECTOR.allows(errors(decoded(page.screenshot())[1:-1, 1:-1], rendered(drawing)[1:-1, 1:-1]))
