import pickle
import re

import numpy as np
import pytest
from PIL import Image

from inkreel import ops
from inkreel.ops import InkreelError, vectorize
from tests.pictures import artwork


def test_every_form_of_one_picture_gives_one_result():
    grey = np.asarray(artwork().convert("L"))
    rgb = np.dstack([grey] * 3)
    opaque = np.full_like(grey, 255)
    forms = [rgb, np.dstack([rgb, opaque]), np.dstack([grey, opaque]), rgb / 255, rgb.astype(np.uint16) * 257]
    assert {vectorize(form) for form in [*forms, np.asfortranarray(rgb)]} == {vectorize(grey)}


@pytest.mark.parametrize(
    "array", [np.zeros(4), np.zeros((0, 4, 3)), np.zeros((4, 4, 5)), np.full((4, 4), 200.0), np.full((4, 4), np.nan)]
)
def test_what_is_not_a_picture_is_refused(array):
    with pytest.raises(InkreelError):
        vectorize(array)


def test_a_setting_that_would_be_ignored_is_refused():
    with pytest.raises(InkreelError):
        vectorize(np.zeros((4, 4), np.uint8), max_size=2)


def test_an_image_with_a_palette_is_traced_in_its_colours():
    indexed = artwork().convert("RGB").quantize(8)
    assert vectorize(indexed) == vectorize(np.asarray(indexed.convert("RGB")))


def test_deep_grey_of_either_byte_order_is_scaled():
    grey = np.asarray(artwork().convert("L"))
    big_endian = (grey.astype(np.uint16) * 257).astype(">u2")
    arrays = [big_endian, big_endian.astype("<u2"), grey.astype(np.int32), np.float32(grey), np.float32(grey / 255)]
    assert {vectorize(form) for form in [big_endian, *map(Image.fromarray, arrays)]} == {vectorize(grey)}


def test_a_file_or_its_bytes_gives_a_string_that_shows_itself_and_saves_in_any_still_format(tmp_path):
    picture = Image.new("RGB", (60, 30), "white")
    picture.paste("red", (10, 5, 40, 20))
    picture.save(tmp_path / "in.png", dpi=(300, 300))
    svg = vectorize(tmp_path / "in.png", recolor={"red": "navy"})
    assert svg == svg._repr_svg_() == vectorize((tmp_path / "in.png").read_bytes(), recolor="red=navy")
    assert svg.palette == pytest.approx({"#ffffff": 0.75, "#000080": 0.25}, abs=0.002)
    pickle.loads(pickle.dumps(svg)).save(tmp_path / "out.png", trim=True, size=120)
    with Image.open(tmp_path / "out.png") as png:
        assert (png.size, png.getpixel((1, 1))) == ((120, 60), (0, 0, 128, 255))
    assert svg.save(tmp_path / "out.pdf") == []
    assert b"[0 0 14.4 7.2]" in (tmp_path / "out.pdf").read_bytes()
    with pytest.raises(InkreelError, match=r"absent\.png"):
        vectorize(tmp_path / "absent.png")
    assert re.fullmatch(r"\d+\.\d+\.\d+.*", ops.__version__)
