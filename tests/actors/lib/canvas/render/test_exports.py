"""The renderer against pictures that draw.io itself exported."""

import re

import numpy as np
import pytest
from lxml import etree
from PIL import Image

from inkreel.actors.lib.canvas.document import Document
from tests.actors.lib.canvas.render.pages import Picture
from tests.corpus import CORPUS, needs_corpus

pytestmark = needs_corpus
FOLDER = CORPUS / "drawio"


def points_of(path):
    return np.array(re.findall(r"-?[\d.]+", path), float).reshape(-1, 2)


def exported_box(element):
    def get(*names):
        return np.array([float(element.get(name)) for name in names])

    if element.tag.endswith("rect"):
        return get("x", "y", "width", "height")
    if element.tag.endswith("ellipse"):
        return np.r_[get("cx", "cy") - get("rx", "ry"), 2 * get("rx", "ry")]
    points = points_of(element.get("d"))
    return np.r_[points.min(0), np.ptp(points, axis=0)]


def corners(points):
    """Without the points that lie on a straight stretch, give or take draw.io's rounding."""
    before, after = points[1:-1] - points[:-2], points[2:] - points[1:-1]
    aside = abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]) / np.hypot(*(before + after).T)
    return points[np.r_[True, aside > 1, True]]


def exported_outlines(path, ids):
    svg = etree.parse(path)
    if groups := svg.xpath("//*[@data-cell-id]"):
        return {group.get("data-cell-id"): group.find("{*}g/*[@fill]") for group in groups}
    # Older exports carry no ids: take them in order, leaving out the arrowheads.
    outlines = [e for e in svg.find("{*}g") if e.get("fill") and not (e.get("fill") == "none" and "Z" in e.get("d"))]
    return dict(zip(ids, outlines, strict=True))


@pytest.mark.parametrize(
    ("canvas", "export", "border", "counts"),
    [
        ("ara-flow.drawio", "ara-flow.export.svg", 0, (41, 3)),
        ("fetching-page-cors.drawio", "fetching-page-cors.export.svg", 20, (44, 10)),
        ("flowchart.drawio.svg", "flowchart.drawio.svg", 0, (6, 5)),
    ],
)
def test_shapes_and_routes_match(canvas, export, border, counts):
    picture = Picture((FOLDER / canvas).read_bytes(), padding=border)
    info, shapes, routes = picture.info, [], []
    shift = np.array(info.origin) + 0.5
    outlines = exported_outlines(FOLDER / export, info.bounds)
    for cell, box in info.bounds.items():
        if (theirs := outlines[cell]) is None:
            continue
        if cell in info.routes:
            ours = points_of(picture.find(cell, "path")[0].get("d")) - shift
            routes.append(abs(corners(ours) - corners(points_of(theirs.get("d")))).max())
        else:
            shapes.append(abs(np.array(box) - [*shift, 0, 0] - exported_box(theirs)).max())
    assert (len(shapes), len(routes)) == counts
    assert max(shapes + routes) <= 0.5


def test_pixels_match_the_png_export():
    theirs = Image.open(FOLDER / "infographic-rockpool.drawio.png").convert("RGB")
    ours = Picture((FOLDER / "infographic-rockpool.drawio").read_bytes()).image.convert("RGB").crop(theirs.getbbox())
    difference = abs(np.asarray(ours.reduce(4), float) - np.asarray(theirs.reduce(4))).max(axis=2)
    assert (difference > 64).mean() < 0.02


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.drawio")), ids=lambda path: path.stem)
def test_every_edge_and_shape_of_a_visible_layer_is_drawn(path):
    data = path.read_bytes()
    for page in Document.parse(data).pages:
        cells = page.model.xpath(".//mxCell[@vertex='1' or @edge='1']")
        drawn = len(Picture(data, page=page.id).info.bounds)
        assert 0 < drawn <= len(cells)
        assert drawn == len(cells) or page.model.xpath(".//*[@visible='0' or @collapsed='1']")
