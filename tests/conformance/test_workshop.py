"""What printers, cutters and plotters get, read back by PDFium, Ghostscript and ezdxf."""

import io
import re
from contextlib import closing

import ezdxf
import ezdxf.path
import numpy as np
import pypdfium2
import pytest
import shapely
from lxml import etree
from msgspec.structs import replace
from PIL import Image
from scipy import ndimage

from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.polygons import polygons_of
from inkreel.actors.lib.finishing.colors import colors_in
from inkreel.actors.lib.finishing.framing import Box, reframed
from inkreel.actors.lib.finishing.recolor import Recoloring
from inkreel.actors.lib.stills.writing import Still, write_stills
from inkreel.ops import vectorize
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.options import settings_of
from inkreel.schemas.settings import OutputSettings
from tests.clips import write_clip
from tests.conformance.likeness import errors, over_white
from tests.conformance.readers import separations, through_ghostscript, through_pdfium
from tests.conformance.scenes import COLORS, SIZE, Scene
from tests.conformance.table import VECTOR
from tests.drawings import decoded, rendered
from tests.vectors import drawn, traced, traced_by_regions

GRID = Grid(100)
WHITE, RED, BLUE = 0xFFFFFFFF, 0xD02020FF, 0x2040C0FF
GROUND = Shape(GRID.rectangle((100, 50), (200, 100)), WHITE)
# A ring whose counter is a white patch, and a rounded bar that a smaller disc overlaps. They span 20.25 to 180.
BADGE = Drawing(
    200,
    100,
    100,
    (
        GROUND,
        Shape(GRID.circle((50.25, 50), 30), RED),
        Shape(GRID.circle((50.25, 50), 12), WHITE),
        Shape(GRID.rectangle((140, 50), (80, 30), 6), BLUE),
        Shape(GRID.circle((140, 35), 10), RED),
    ),
)
ARTWORK = '<rect width="200" height="200" fill="#fff"/><circle cx="60" cy="60" r="40" fill="#d02020"/>'


def written(drawing, format, dpi=None, **settings):
    writing = settings_of(OutputSettings, {"format": format, **settings})
    notes = write_stills([Still(lambda: drawing, dpi)], writing, file := io.BytesIO(), lambda: None)
    return file.getvalue(), notes


def entities_of(dxf):
    document = ezdxf.read(io.StringIO(dxf.decode(), newline=None))
    audit = document.audit()
    assert (audit.errors, audit.fixes, document.units) == ([], [], ezdxf.units.MM)
    return list(document.modelspace())


def line_of(entity):
    return shapely.LineString([point.vec2 for point in ezdxf.path.make_path(entity).flattening(0.002)])


def sizes_mm(pdf):
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        return np.array([page.get_size() for page in document]) * 25.4 / 72


def opaque_scene(seed):
    """Flat paint only, so that every edge can be told from the picture."""
    drawing = Scene(seed).still(25).poster
    return replace(drawing, shapes=tuple(replace(one, paint=COLORS[at % 5]) for at, one in enumerate(drawing.shapes)))


def test_eps_without_transparency_is_exact_and_says_nothing(tmp_path):
    drawing = Scene(5).still(60).poster
    solid = (one for one in drawing.shapes if all(color & 255 == 255 for color in colors_in(one.paint)))
    opaque = replace(drawing, shapes=tuple(solid))
    eps, notes = written(opaque, "eps")
    (tmp_path / "out.eps").write_bytes(eps)
    assert VECTOR.allows(errors(through_ghostscript(tmp_path / "out.eps", SIZE), over_white(rendered(opaque))))
    assert notes == []
    assert "no transparency" in written(drawing, "eps")[1][0]


def test_eps_blends_a_shadow_with_each_of_hundreds_of_shapes_under_it(tmp_path):
    dots = [Shape(GRID.circle((x, y), 3), RED) for x in range(20, 181, 8) for y in range(20, 81, 6)]
    shaded = replace(BADGE, shapes=(*dots, Shape(GRID.circle((100, 50), 90), 0x00000060)))
    (tmp_path / "out.eps").write_bytes(written(shaded, "eps")[0])
    expected = over_white(rendered(shaded))
    assert VECTOR.allows(errors(through_ghostscript(tmp_path / "out.eps", expected.shape[1::-1]), expected))


def test_dxf_has_true_circles_and_arcs_on_a_layer_for_each_colour():
    entities = entities_of(written(BADGE, "dxf", width="200mm")[0])
    circles = {(one.dxf.layer, *one.dxf.center.vec2, one.dxf.radius) for one in entities if one.dxftype() == "CIRCLE"}
    assert circles == {("color-d02020", 50.25, 50, 30), ("color-d02020", 50.25, 50, 12), ("color-d02020", 140, 65, 10)}
    (bar,) = (one for one in entities if one.dxf.layer == "color-2040c0")
    radii = [arc.dxf.radius for arc in bar.virtual_entities() if arc.dxftype() == "ARC"]
    assert radii == pytest.approx([6] * 4, abs=0.05)
    assert line_of(bar).length == pytest.approx(2 * (68 + 18) + 12 * np.pi - 20, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_dxf_cuts_every_edge_that_shows_and_none_twice(seed):
    drawing = opaque_scene(seed)
    lines = list(map(line_of, entities_of(written(drawing, "dxf", width=f"{SIZE[0]}mm")[0])))
    every = shapely.MultiLineString(lines)
    assert shapely.union_all(shapely.buffer(lines, 0.05, cap_style="flat")).area > 0.99 * 0.1 * every.length
    picture = rendered(drawing, width=4 * SIZE[0]).astype(int)
    is_edge = (ndimage.maximum_filter(picture, (3, 3, 1)) - ndimage.minimum_filter(picture, (3, 3, 1))).max(axis=2) > 60
    x, y = (shapely.get_coordinates(every.segmentize(0.2)) * (4, -4) + (0, 4 * SIZE[1])).T
    inside = (x > 4) & (x < 4 * SIZE[0] - 4) & (y > 4) & (y < 4 * SIZE[1] - 4)
    is_cut = np.zeros_like(is_edge)
    is_cut[y[inside].astype(int), x[inside].astype(int)] = True
    assert is_edge[is_cut].mean() > 0.995
    assert ndimage.binary_dilation(is_cut, iterations=4)[8:-8, 8:-8][is_edge[8:-8, 8:-8]].mean() > 0.995


def test_trim_makes_the_artwork_itself_as_wide_as_asked_in_every_format():
    settings, height = {"trim": True, "width": "80mm"}, 80 * 60 / 159.75
    assert sizes_mm(written(BADGE, "pdf", **settings)[0])[0] == pytest.approx([80, height], abs=0.001)
    box = re.search(rb"HiResBoundingBox: 0 0 (\S+) (\S+)", written(BADGE, "eps", **settings)[0])
    assert [float(side) * 25.4 / 72 for side in box.groups()] == pytest.approx([80, height], abs=0.001)
    cuts = [line_of(one) for one in entities_of(written(BADGE, "dxf", **settings)[0])]
    header = ezdxf.read(io.StringIO(written(BADGE, "dxf", **settings)[0].decode(), newline=None)).header
    assert [*header["$EXTMIN"], *header["$EXTMAX"]] == pytest.approx([0, 0, 0, 80, height, 0], abs=0.001)
    assert len(cuts) == 4  # the ground's rectangle is not among them
    assert shapely.total_bounds(cuts) == pytest.approx([0, 0, 80, height], abs=0.01)
    svg = etree.fromstring(written(BADGE, "svg", **settings)[0])
    assert (svg.get("width"), svg.get("viewBox")) == ("80mm", "0 0 15975 6000")
    assert decoded(written(BADGE, "png", trim=True)[0]).shape == (60, 160, 4)


def test_trimming_moves_gradients_and_transformed_groups_along():
    scene = Scene(2).still(12).poster
    shown = rendered(reframed(scene, Box(3000, 2000, 30000, 22000), None))
    assert VECTOR.allows(errors(shown, rendered(scene)[20:220, 30:300]))


def test_an_outline_is_one_smooth_line_at_its_distance_in_a_spot_colour(tmp_path):
    settings = {"trim": True, "width": "80mm", "outline": "3mm"}
    entities = entities_of(written(BADGE, "dxf", **settings)[0])
    (cut,) = (one for one in entities if one.dxf.layer == "CutContour")
    artwork = shapely.union_all([line_of(one) for one in entities if one.dxf.layer in ("color-d02020", "color-2040c0")])
    left, _, right, _ = line_of(cut).bounds
    assert cut.closed and shapely.Polygon(line_of(cut)).contains(artwork)
    assert (line_of(cut).distance(artwork), right - left) == pytest.approx((3, 86), abs=0.12)
    steps = np.diff(shapely.get_coordinates(line_of(cut).simplify(0.002)) @ (1, 1j))
    assert np.degrees(np.abs(np.angle(steps[1:] / steps[:-1]))).max() < 15
    (tmp_path / "out.pdf").write_bytes(written(BADGE, "pdf", **settings)[0])
    assert "CutContour" in separations(tmp_path / "out.pdf")
    labels = etree.fromstring(written(BADGE, "svg", **settings)[0]).xpath("*/@*[local-name() = 'label']")
    assert labels == ["1 artwork", "2 CutContour"]


def test_an_outline_goes_around_hundreds_of_loose_dots_and_those_inside_a_ring():
    dots = [Shape(GRID.circle((x, y), 1), RED) for x in range(20, 181, 8) for y in range(20, 81, 4)]
    ring = Shape(GRID.circle((100, 50), 20), BLUE, GRID.stroke(2))
    entities = entities_of(written(replace(BADGE, shapes=(*dots, ring)), "dxf", width="200mm", outline="5mm")[0])
    (cut,) = (line_of(one) for one in entities if one.dxf.layer == "CutContour")
    assert np.ptp(shapely.get_coordinates(cut), axis=0) == pytest.approx([172, 72], abs=0.3)
    assert shapely.Polygon(cut).area == pytest.approx(cut.convex_hull.area, rel=0.03)


def test_a_removed_colour_leaves_an_island_in_its_hole_and_a_hole_in_that():
    circles = [Shape(GRID.circle((100, 50), radius), RED, GRID.stroke(8)) for radius in (36, 16)]
    shown = rendered(Recoloring(["#d02020=none"]).drawing(replace(BADGE, shapes=(GROUND, *circles))))
    assert shown[50, [150, 136, 126, 116, 100], 3].tolist() == [255, 0, 255, 0, 255]


def test_a_removed_colour_leaves_holes_and_not_what_it_covered():
    shown = rendered(Recoloring(["#ffffff=none", "#2040c0=#00ff00"], BADGE).drawing(BADGE))
    assert [shown[50, x].tolist() for x in (5, 50, 25, 170)] == [[0] * 4, [0] * 4, [208, 32, 32, 255], [0, 255, 0, 255]]
    shown = rendered(Recoloring(["#d02020=none"], BADGE).drawing(BADGE))
    assert (shown[40, 140, 3], shown[50, 140, 3], shown[50, 50, 3], shown[50, 25, 3]) == (0, 255, 255, 0)


def blotches(seed):
    """Red, blue and white areas that wind around one another."""
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(120, 160, 3)), (6, 6, 0))
    return np.array([list(color.to_bytes(4)) for color in (RED, BLUE, WHITE)], np.uint8)[noise.argmax(axis=2)]


@pytest.mark.parametrize("removed", [RED, BLUE, WHITE])
def test_a_removed_colour_with_long_outlines_is_clear_exactly_where_it_showed(removed):
    drawing = traced_by_regions(blotches(0), palette=["#d02020", "#2040c0", "white"])
    before = rendered(drawing)
    after = rendered(Recoloring([f"#{removed >> 8:06x}=none"], drawing).drawing(drawing))
    for color in (RED, BLUE, WHITE):
        inside = ndimage.binary_erosion((before == list(color.to_bytes(4))).all(axis=2))
        assert np.unique(after[inside], axis=0).tolist() == [[0] * 4 if color == removed else list(color.to_bytes(4))]


@pytest.mark.parametrize("settings", [{"preset": "cut"}, {"preset": "pixel", "layering": "cutout"}])
def test_merged_sheets_have_no_cut_between_them(settings):
    drawing = traced(blotches(1), colors=3, **settings)
    merged = Recoloring(["#d02020=#2040c0"], drawing).drawing(drawing)

    def rings(shapes):
        polygons = polygons_of([one for one in shapes if one.paint != WHITE], 1)
        return list(map(shapely.LinearRing, np.split(polygons.points, polygons.starts[1:-1])))

    area = shapely.Polygon()
    for piece in shapely.make_valid(shapely.polygons(rings(drawing.shapes))):
        area = area.symmetric_difference(piece)
    sliver = 0.2 * drawing.scale
    outline = area.buffer(sliver, join_style="mitre").buffer(-sliver, join_style="mitre").boundary
    assert shapely.length(rings(merged.shapes)).sum() == pytest.approx(outline.length, rel=0.01)
    assert outline.length < 0.9 * shapely.length(rings(drawing.shapes)).sum()


def test_a_scan_keeps_its_size_and_its_pages_become_one_pdf(client, tmp_path):
    first = Image.fromarray(drawn(ARTWORK)).convert("RGB")
    first.save(tmp_path / "scan.tif", dpi=(100, 100), save_all=True, append_images=[first.crop((0, 0, 150, 110))])
    task = client.trace(tmp_path / "scan.tif", tmp_path / "scan.pdf", recolor={"#d02020": "navy"})
    assert [each["color"] for each in task.result()["palette"]] == ["#ffffff", "#000080"]
    assert sizes_mm(tmp_path / "scan.pdf") == pytest.approx(np.array([first.size, (150, 110)]) * 0.254, abs=0.001)
    assert through_pdfium(tmp_path / "scan.pdf", 150, 1)[60, 60].tolist() == [0, 0, 128, 255]
    client.export(task.id, tmp_path / "second.png", frame=2, size=300).result()
    with Image.open(tmp_path / "second.png") as png:
        assert (png.size, round(png.info["dpi"][0])) == ((300, 220), 200)
    with pytest.raises(InkreelError, match=r"no colour like #00ff00.*#ffffff, #d02020"):
        client.export(task.id, tmp_path / "typo.svg", recolor="lime=red").result()


def test_min_feature_in_millimetres_goes_by_the_size_that_is_cut(client, tmp_path):
    """The bar is 4 px wide: 1 mm at the scan's resolution, 2 mm when the disc and the bar together are 50 mm."""
    bar = '<rect x="116" y="20" width="4" height="80"/>'
    Image.fromarray(drawn(ARTWORK + bar)).convert("RGB").save(tmp_path / "in.png", dpi=(101.6, 101.6))
    for settings, count in (({}, 2), ({"width": "50mm"}, 2), ({"width": "50mm", "trim": True}, 3)):
        cut = client.trace(tmp_path / "in.png", format="dxf", preset="cut", min_feature="1.5mm", **settings)
        assert len(cut.result()["palette"]) == count


def test_a_clip_is_recoloured_and_trimmed_around_all_its_frames(client, tmp_path):
    frames = np.full((3, 96, 128, 3), 255, np.uint8)
    for number, frame in enumerate(frames):
        frame[32:64, 16 + 24 * number : 48 + 24 * number] = (208, 32, 32)
    task = client.trace(write_clip(tmp_path / "in.mp4", list(frames)))
    client.export(task.id, tmp_path / "out.gif", trim=True, recolor="#d02020=blue,white=none").result()
    with Image.open(tmp_path / "out.gif") as gif:
        gif.seek(2)
        last = np.array(gif.convert("RGBA"))
    assert last.shape[:2] == pytest.approx((32, 80), abs=2)
    assert (last[16, 64].tolist(), last[16, 16, 3]) == ([0, 0, 255, 255], 0)
    assert "first of 3 frames" in client.export(task.id, tmp_path / "out.pdf").result()["notes"][0]


@pytest.mark.parametrize("pens", [["black"], ["black", "red", "blue"]])
def test_each_pen_is_a_numbered_layer_and_its_strokes_stay_single_lines(tmp_path, pens):
    lines = (f'<path d="M20 {30 + 40 * at}h160" stroke="{pen}" stroke-width="5"/>' for at, pen in enumerate(pens))
    svg = vectorize(drawn("".join(lines)), preset="centerline", palette=pens)
    labels = etree.fromstring(svg).xpath("*[@*[local-name() = 'groupmode'] = 'layer']/@*[local-name() = 'label']")
    assert [label.split()[0] for label in labels] == ["1", "2", "3"][: len(pens)]
    assert svg.save(tmp_path / "plot.dxf") == []
    assert [len(line) for line in entities_of((tmp_path / "plot.dxf").read_bytes())] == [2] * len(pens)
