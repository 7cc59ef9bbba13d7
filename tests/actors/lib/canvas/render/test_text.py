import pytest
from PIL import ImageOps

from inkreel.actors.lib.canvas.render.text import fonts
from tests.actors.lib.canvas.render.pages import draw, node

WRAPPED = "html=1;whiteSpace=wrap;"
pytestmark = pytest.mark.skipif(
    bool(fonts.choose("Helvetica", False, False).missing), reason="no font with Helvetica's widths is installed"
)


def ink(label, style=""):
    """The box, in page units, of the pixels that a label paints."""
    picture = draw(node("a", (0, 0, 200, 100), f"html=1;strokeColor=none;{style}", label))
    return ImageOps.invert(picture.image.convert("L")).getbbox()


@pytest.mark.parametrize(
    ("label", "style", "lines"),
    [
        ("Add to cart", WRAPPED, ["Add to", "cart"]),
        ("Add to cart", "", ["Add to cart"]),
        ("incomprehensibilities", WRAPPED, ["incomprehensibilities"]),
        ("well-meaning", WRAPPED, ["well-", "meaning"]),
        ("<div>a</div><div><br></div>b<br>c &amp;  d\ne", WRAPPED, ["a", "b", "c & d", "e"]),
        ("<ol><li>a</li>\n<li>b</li></ol>", "html=1", ["1.\xa0a", "2.\xa0b"]),
        ("<b>plain</b>\ntext", "", ["<b>plain</b>", "text"]),
        ('<script>x()</script><a href="javascript:x()" onclick="x()">safe</a>', "html=1", ["safe"]),
    ],
)
def test_lines(label, style, lines):
    picture = draw(node("a", (0, 0, 60, 30), style, label))
    assert picture.lines("a") == lines
    assert "x()" not in picture.svg


def test_fonts_reach_the_pixels():
    def width(label, style=""):
        left, _, right, _ = ink(label, style)
        return right - left

    assert width("illicit", "fontSize=24") == pytest.approx(2 * width("illicit"), abs=2)
    assert width("illicit", "fontFamily=Courier New") == pytest.approx(7 * 7.2, abs=2)
    assert width("<b>illicit</b>") == width("illicit", "fontStyle=1") > width("illicit")
    assert width('<font style="font-size: 18pt">illicit</font>') == width("illicit", "fontSize=24")


def test_alignment():
    assert ink("H", "align=left;verticalAlign=top")[:2] == pytest.approx((3, 10), abs=1)
    assert ink("H", "align=right;verticalAlign=bottom")[2:] == pytest.approx((198, 94), abs=1)
    assert ink("H", "verticalLabelPosition=bottom;verticalAlign=top")[1] == pytest.approx(110, abs=1)
    left, top, right, bottom = ink("upwards", "horizontal=0")
    assert bottom - top > 3 * (right - left)


def test_missing_fonts_and_characters_are_listed():
    picture = draw(node("a", style="fontFamily=No Such Font", label="a"), node("b", label="b\U0003fffd"))
    assert picture.info.missing_fonts == ("No Such Font", "U+3FFFD")


def test_other_scripts_wrap_and_read_in_their_own_order():
    picture = draw(node("zh", (0, 0, 52, 60), WRAPPED, "一二三四。五六"), node("mixed", label="abc שלום مرحبا"))
    if picture.info.missing_fonts:
        pytest.skip("no Chinese, Hebrew or Arabic font is installed")
    assert picture.lines("zh") == ["一二三", "四。五六"]
    assert [line.strip("\u202b\u202c ") for line in picture.lines("mixed")] == ["abc", "مرحبا", "שלום"]


def test_placeholders():
    cell = node("", label="").replace('id="" ', "")
    wrapper = f'<object id="a" label="%who% on %pagenumber%, 5% or 6%" who="Ada" placeholders="1">{cell}</object>'
    assert draw(wrapper).lines("a") == ["Ada on 1, 5% or 6%"]


def test_overflow_is_clipped_only_on_request():
    def spills(style):
        picture = draw(node("a", (0, 0, 60, 20), f"strokeColor=none;{style}", "H\nH\nH\nH"), padding=30)
        return ImageOps.invert(picture.image.convert("L")).getbbox()[3] + picture.info.origin[1] > 21

    assert spills("") and not spills("overflow=hidden")
