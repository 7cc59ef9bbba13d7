import base64
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from inkreel.actors.lib.canvas.render.arrowheads import KNOWN
from inkreel.actors.lib.canvas.render.routing.route import ROUTERS
from inkreel.actors.lib.canvas.render.shapes.catalog import SHAPES
from inkreel.schemas.errors import InkreelError
from tests.actors.lib.canvas.render.pages import BLACK, BLUE, RED, WHITE, Picture, draw, edge, model, node
from tests.animations import Tile, apng, gif, webp
from tests.canvases import compress_page

HIDDEN_LAYER = '<mxCell id="notes" value="Notes" parent="0" visible="0"/>'


def red_picture(kind="PNG"):
    Image.new("RGB", (4, 4), "red").save(data := io.BytesIO(), kind)
    return data.getvalue()


def embedded(kind, data):
    return f"shape=image;imageAspect=0;image=data:image/{kind},{base64.b64encode(data).decode()}"


def test_fill_stroke_and_opacity():
    picture = draw(
        node("a", style="fillColor=#ff0000;strokeColor=#0000ff"),
        node("b", (200, 0, 50, 50), "fillColor=#000000;opacity=50"),
    )
    assert (picture.at(50, 30), picture.at(0, 30), picture.at(150, 30)) == (RED, BLUE, WHITE)
    assert picture.at(225, 25)[0] == pytest.approx(127, abs=1)


def test_gradient_runs_in_its_direction():
    picture = draw(node("a", style="fillColor=#ff0000;gradientColor=#0000ff;gradientDirection=west"))
    assert picture.at(97, 30) == pytest.approx(RED, abs=10)
    assert picture.at(3, 30) == pytest.approx(BLUE, abs=10)


def test_dashes_grow_with_the_stroke():
    picture = draw(edge("e", (0, 0), (100, 0), "dashed=1;dashPattern=4 2;strokeWidth=3;endArrow=none"))
    assert [picture.at(x, 0) for x in (6, 15, 24)] == [BLACK, WHITE, BLACK]


@pytest.mark.parametrize(
    ("style", "wide_end"),
    [
        ("", (4, 10)),
        ("flipH=1", (96, 10)),
        ("direction=north", (10, 96)),
        ("direction=north;flipV=1", (10, 4)),
        ("rotation=90", (10, 4)),
    ],
)
def test_direction_flips_and_rotation(style, wide_end):
    picture = draw(node("a", (0, 0, 100, 100), f"triangle;fillColor=#ff0000;{style}"))
    assert picture.at(*wide_end) == RED
    assert picture.at(100 - wide_end[0], 100 - wide_end[1]) == WHITE


@pytest.mark.parametrize(
    ("page", "options", "expected"),
    [
        ("", {}, WHITE),
        ('background="#ff0000"', {}, RED),
        ('background="#ff0000"', {"background": "blue"}, BLUE),
        ('background="#ff0000"', {"background": "none"}, (0, 0, 0, 0)),
        ("", {"theme": "dark"}, (18, 18, 18, 255)),
    ],
)
def test_background(page, options, expected):
    assert Picture(model(node("a"), attributes=page), padding=10, **options).at(-5, -5) == expected


def test_dark_theme_has_the_colours_of_drawio():
    picture = draw(
        node("a", style="fillColor=#fff2cc"),
        node("b", (200, 0, 9, 9), "fillColor=light-dark(#fff, rgb(255, 0, 0))"),
        theme="dark",
    )
    assert (picture.at(50, 30), picture.at(0, 30), picture.at(204, 4)) == ((40, 29, 0, 255), WHITE, RED)


def test_scale_padding_and_max_size():
    cell = node("a", (-300, 200, 99, 49))
    padded = draw(cell, scale=2, padding=10)
    assert (padded.image.size, padded.info.origin) == ((240, 140), (-310.5, 189.5))
    assert draw(cell, scale=2, max_size=50).image.size == (50, 25)


def test_selection_takes_children_and_the_edges_between():
    cells = node("a", (10, 10, 100, 60)), node("child", (5, 5, 10, 10), parent="a"), node("b", (200, 10, 50, 60))
    picture = draw(
        *cells, node("far", (900, 900, 9, 9)), edge("ab", "a", "b"), edge("out", "a", "far"), select=("a", "b")
    )
    assert picture.tree.xpath("*/@data-cell") == list(picture.info.bounds) == ["a", "child", "b", "ab"]
    assert picture.info.bounds["child"] == (15, 15, 10, 10)
    assert (picture.info.width, picture.info.height) == (241, 61)


def test_hidden_things_stay_hidden_unless_their_layer_is_named():
    cells = (
        node("a"),
        node("off", extra='visible="0"'),
        HIDDEN_LAYER,
        node("note", parent="notes"),
        edge("e", "a", "note"),
    )
    assert list(draw(*cells).info.bounds) == ["a"]
    assert list(draw(*cells, layers=("Notes",)).info.bounds) == ["note"]


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"page": "nine"}, "page_missing"),
        ({"layers": ("nine",)}, "layer_missing"),
        ({"select": ("nine",)}, "cell_missing"),
        ({"select": ("note",)}, "selection_hidden"),
        ({"background": "blurple"}, "bad_background"),
        ({"scale": 100, "padding": 10_000}, "render_too_large"),
    ],
)
def test_wrong_options_are_refused(options, code):
    with pytest.raises(InkreelError) as refusal:
        draw(node("a"), HIDDEN_LAYER, node("note", parent="notes"), **options).at(0, 0)
    assert refusal.value.code == code


def test_unknown_shape_is_a_labelled_box():
    picture = draw(
        node("a", style="shape=mxgraph.aws4.lambda_function"), node("b", style="shape=stencil(!)", label="Mine")
    )
    assert picture.info.unknown_shapes == ("mxgraph.aws4.lambda_function", "stencil")
    assert (picture.lines("a"), picture.lines("b"), picture.at(0, 30)) == (["lambda function"], ["Mine"], BLACK)


@pytest.mark.parametrize("ending", [b"", b"<close/>"])
def test_freehand_stencil_is_filled_with_ink(ending):
    outline = b'<path><move x="0" y="0"/><line x="100" y="0"/><line x="0" y="100"/>%s</path><fillstroke/>' % ending
    packed = compress_page(b"<shape><foreground>%s</foreground></shape>" % outline)
    picture = draw(node("a", style=f"lineShape=1;shape=stencil({packed})"))
    assert (picture.at(10, 10), picture.at(90, 50)) == (BLACK, WHITE)


def test_swimlane_fills_only_its_title():
    picture = draw(
        node("a", (0, 0, 200, 100), "swimlane;horizontal=0;startSize=30;fillColor=#ff0000"), background="blue"
    )
    assert (picture.at(15, 50), picture.at(100, 50)) == (RED, BLUE)


@pytest.mark.parametrize(
    ("kind", "data"),
    [
        ("png", red_picture()),
        ("bmp", red_picture("BMP")),
        (
            "svg+xml",
            b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1 1"><path d="M0 0H1V1H0" fill="red"/></svg>',
        ),
    ],
)
def test_embedded_pictures_show(kind, data):
    assert draw(node("a", style=embedded(kind, data))).at(50, 30) == RED


@pytest.mark.parametrize("kind", ["gif", "png", "webp"])
@pytest.mark.parametrize("frames", [1, 2])
@pytest.mark.parametrize("left", [0, 10])
def test_an_animation_shows_its_first_frame_where_a_browser_does(kind, frames, left):
    size, shape = (20, 12), (12, 20 - left)
    tiles = [Tile(np.zeros(shape, int) if kind == "gif" else np.full((*shape, 4), RED, np.uint8), left)] * frames
    data = {
        "gif": lambda: gif(size, tiles, bytes(RED[:3]) * 4),
        "png": lambda: apng(size, tiles, fallback=np.full((12, 20, 4), 255, np.uint8)),
        "webp": lambda: webp(size, tiles),
    }[kind]()
    picture = draw(node("a", style=embedded(kind, data)), background="blue")
    assert picture.at(20, 30) + picture.at(80, 30) == pytest.approx((BLUE if left else RED) + RED, abs=1)


@pytest.mark.parametrize("name", ['id="a"', ""])
def test_cells_with_a_repeated_id_or_none_are_all_drawn(name):
    cells = node("a", (0, 0, 40, 40), "fillColor=#ff0000"), node("a", (60, 0, 40, 40), "fillColor=#0000ff")
    picture = draw(*(cell.replace('id="a"', name) for cell in cells))
    assert (picture.at(20, 20), picture.at(80, 20)) == (RED, BLUE)


def test_a_photo_is_turned_upright():
    photo = Image.new("RGB", (32, 16), "blue")
    photo.paste("red", (0, 0, 16, 16))
    (exif := Image.Exif())[0x0112] = 6  # its left side is the top
    photo.save(data := io.BytesIO(), "JPEG", exif=exif)
    picture = draw(node("a", style=embedded("jpeg", data.getvalue())))
    assert picture.at(90, 5) == pytest.approx(RED, abs=8)
    assert picture.at(10, 55) == pytest.approx(BLUE, abs=8)


def test_a_photo_with_broken_exif_shows():
    Image.new("RGB", (32, 16), "red").save(data := io.BytesIO(), "JPEG", exif=b"Exif\0\0nonsense", dpi=(72, 72))
    assert draw(node("a", style=embedded("jpeg", data.getvalue()))).at(50, 30) == pytest.approx(RED, abs=8)


def test_linked_files_are_never_read(tmp_path):
    (path := tmp_path / "red.png").write_bytes(red_picture())
    nested = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 4 4"><image href="{path}" width="4" height="4"/></svg>'
    )
    picture = draw(
        node("link", style=f"shape=image;image={path}"),
        node("nested", style=embedded("svg+xml", nested.encode())),
        node("label", style="html=1", label=f'<img src="{path}">'),
        node("damaged", style=embedded("png", b"nonsense")),
    )
    assert picture.info.skipped_images == ("damaged", "label", "link")
    assert str(path) not in picture.svg
    assert RED not in [color for _, color in picture.image.getcolors(10_000)]


def test_background_page_is_drawn_behind():
    front = model(node("a", (200, 0, 9, 9)), attributes='backgroundImage=\'{"src":"data:page/id,back"}\'')
    back = model(node("mark", style="fillColor=#ff0000"))
    picture = Picture(f'<mxfile><diagram id="front">{front}</diagram><diagram id="back">{back}</diagram></mxfile>')
    assert (picture.at(50, 30), picture.tree.xpath("//@data-cell")) == (RED, ["a"])


def test_deep_nesting_and_circular_references():
    chain = [node(f"n{i}", (1, 0, 5, 5), parent=f"n{i - 1}" if i else "1") for i in range(2000)]
    circles = node("p", parent="q"), node("q", parent="p"), edge("e", "n0", "f"), edge("f", "n0", "e")
    bounds = draw(*chain, *circles).info.bounds
    assert (len(bounds), bounds["n1999"][0]) == (2000, 2000)


ODD = st.sampled_from(["0", "1", "-7", "0.5", "1e300", "1e-300", "NaN", "", "auto", "north", '"><script>', "url(x)"])
KEYS = st.sampled_from(
    "size arcSize rounded rotation direction strokeWidth fillColor gradientColor gradientDirection dashed dashPattern "  # noqa: SIM905
    "fontSize fontFamily fontStyle exitX exitY jettySize endSize curved jumpStyle jumpSize startSize shadow image "
    "horizontal labelWidth spacing perimeterSpacing linecap opacity boundedLbl width".split()
)
STYLES = st.dictionaries(KEYS, ODD, max_size=12).map(lambda style: "".join(f";{k}={v}" for k, v in style.items()))
LABELS = st.lists(
    st.sampled_from(["a ", "<b>", "</div>", "<li>", "<font size=''>", "&#1;", "中", "\n", "<br>", "<td>"])
)
BOXES = st.tuples(
    ODD.filter(lambda text: '"' not in text), st.just(0), st.sampled_from([0, 40]), st.sampled_from([0, 40])
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(*(st.sampled_from(sorted(names)) for names in (SHAPES, ROUTERS, KNOWN)), STYLES, LABELS, BOXES)
def test_any_style_gives_inert_well_formed_svg(shape, router, head, style, label, box):
    picture = draw(
        node('"><a', box, f"shape={shape};html=1;whiteSpace=wrap{style}", "".join(label)),
        node("b", box, "ellipse"),
        node("c", (0, 0, 40, 40), "rhombus"),
        edge("e", "b", "c", f"edgeStyle={router};endArrow={head}{style}", label="x"),
    )
    tags = {element.tag.rpartition("}")[2] for element in picture.tree.iter()}
    assert tags <= {"svg", "defs", "g", "path", "rect", "text", "tspan", "linearGradient", "stop", "clipPath"}
    for path in picture.tree.xpath("//@d | //@transform | //@viewBox"):
        assert "nan" not in path and "inf" not in path
    assert "url(x)" not in picture.tree.xpath("//@fill | //@stroke")
