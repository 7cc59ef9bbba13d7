import subprocess
import sys

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms

from inkreel.actors.lib.media.source import Source
from inkreel.actors.lib.media.tiff import page_count
from inkreel.schemas.errors import InkreelError
from tests.clips import read

LEVELS = np.array([[0, 51, 102, 255]])
THUMBNAIL, PAGE, MASK = 1, 2, 4


def write(path, *pictures, **how):
    """Each picture is its width, which is also its grey level, and its subfile type."""
    with tifffile.TiffWriter(path, **how) as file:
        for width, kind in pictures:
            pixels = np.ones((8, width), bool) if kind == MASK else np.full((8, width), width, np.uint8)
            file.write(pixels, subfiletype=kind, photometric="mask" if kind == MASK else "minisblack", metadata=None)
    return path


@pytest.mark.parametrize("how", [{}, {"byteorder": ">"}, {"bigtiff": True}])
def test_pages_are_not_thumbnails_or_masks(tmp_path, how):
    pictures = (4, THUMBNAIL), (30, 0), (30, MASK), (15, THUMBNAIL), (40, PAGE), (5, PAGE | THUMBNAIL), (50, PAGE)
    path = write(tmp_path / "a", *pictures, **how)
    assert page_count(path) == 3
    for page, width in [(None, 30), (1, 30), (2, 40), (3, 50)]:
        with Source(path, page=page) as source:
            assert (source.info.pages, source.info.width) == (3, width)
        assert (read(path, source_page=page)[0].pixels == (width, width, width, 255)).all()
    with pytest.raises(InkreelError, match=r"no page 4: the file has 3.*page_outside"):
        read(path, source_page=4)


def test_other_files_have_one_page(tmp_path):
    Image.new("L", (2, 2)).save(tmp_path / "a.gif")
    (tmp_path / "b").write_bytes(b"II*\0\1")
    assert page_count(tmp_path / "a.gif") == page_count(tmp_path / "b") == 1
    with pytest.raises(InkreelError, match="page_outside"):
        read(tmp_path / "a.gif", source_page=2)


def test_a_page_that_was_cut_off_is_not_forgotten(tmp_path):
    path = write(tmp_path / "a", (30, 0), (40, 0))
    with tifffile.TiffFile(path) as file:
        second = file.pages[1].offset
    path.write_bytes(path.read_bytes()[:second])
    assert page_count(path) == 2 and read(path)
    with pytest.raises(InkreelError, match="cut short"):
        read(path, source_page=2)


def test_a_page_does_not_inherit_the_profile_of_the_first(tmp_path):
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = profile[blue], profile[red]
    with tifffile.TiffWriter(path := tmp_path / "a") as file:
        for icc in (bytes(profile), None):
            file.write(np.full((8, 8, 3), (255, 0, 0), np.uint8), iccprofile=icc, metadata=None)
    assert [read(path, source_page=page)[0].pixels[0, 0, :3].argmax() for page in (1, 2)] == [2, 0]


def test_counting_pages_needs_no_numpy(tmp_path):
    program = (
        "import sys; from inkreel.actors.lib.media.tiff import *; print(page_count(Path(sys.argv[1])), *sys.modules)"
    )
    words = subprocess.check_output([sys.executable, "-c", program, write(tmp_path / "a", (8, 0), (9, 0))], text=True)
    assert words.split()[0] == "2" and not {"numpy", "av"} & set(words.split())


@pytest.mark.parametrize("tags", [[(50706, "B", 4, (1, 4, 0, 0))], []], ids=["DNG", "NEF"])
def test_a_raw_photo_is_not_taken_for_its_thumbnail(tmp_path, tags):
    with tifffile.TiffWriter(path := tmp_path / "a") as file:
        file.write(np.zeros((8, 8, 3), np.uint8), subfiletype=THUMBNAIL, subifds=1, extratags=tags)
        file.write(np.zeros((64, 64), np.uint16), photometric="cfa")
    assert page_count(path) == 1
    with pytest.raises(InkreelError, match=r"raw picture.*Export it"):
        Source(path)


@pytest.mark.parametrize(
    ("dpi", "orientation", "size"),
    [
        ((204, 98), 1, (100, 104)),
        ((204, 196), 1, (100, 52)),
        ((204, 391), 1, (192, 50)),
        ((204, 98), 6, (104, 100)),
        ((300, 299.9), 1, (100, 50)),
        ((300, 1), 1, (100, 50)),
        ((0, 72), 1, (100, 50)),
    ],
)
def test_unequal_resolutions_are_evened_out(tmp_path, dpi, orientation, size):
    Image.new("1", (100, 50), 1).save(tmp_path / "a.tif", dpi=dpi, compression="group4", tiffinfo={274: orientation})
    assert read(tmp_path / "a.tif")[0].pixels.shape == (size[1], size[0], 4)


@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(
    ("kind", "white"),
    [
        ("<u2", 65535),
        (">u2", 65535),
        ("<i4", 255),
        ("<i4", 65535),
        ("<u4", 255),
        ("<u4", 2**32 - 1),
        ("<f4", 1),
        ("<f4", 255),
        ("<f4", 65535),
    ],
)
def test_deep_grey_is_scaled_from_its_own_white(tmp_path, kind, white, compression):
    tifffile.imwrite(tmp_path / "a", (LEVELS * white / 255).astype(kind), compression=compression)
    assert (read(tmp_path / "a")[0].pixels[..., 0] == LEVELS).all()


def test_a_highlight_does_not_darken_a_float_picture(tmp_path):
    tifffile.imwrite(tmp_path / "a", np.float32([[0, 0.2, 0.4, 90]]))
    assert (read(tmp_path / "a")[0].pixels[..., 0] == LEVELS).all()


def test_deep_grey_may_count_from_white(tmp_path):
    tifffile.imwrite(tmp_path / "a", np.uint16(65535 - LEVELS * 257), photometric="miniswhite")
    assert (read(tmp_path / "a")[0].pixels[..., 0] == LEVELS).all()
