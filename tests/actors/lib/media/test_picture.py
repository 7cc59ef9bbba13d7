import struct
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageOps

from inkreel.actors.lib.media.source import Source
from inkreel.schemas.errors import InkreelError
from tests.clips import numbered, numbers, read, write_clip
from tests.corpus import CORPUS, needs_corpus

NOISE = np.random.default_rng(1).integers(0, 255, (24, 40, 3), np.uint8)
KINDS = ["png", "jpg", "gif", "bmp", "tiff", "webp", "avif", "heic"]
pillow_heif.register_heif_opener()


def pixels_of(path, **sampling):
    (frame,) = read(path, **sampling)
    assert frame.pixels.flags.c_contiguous and frame.pixels.flags.writeable
    return frame.pixels


def png(path, size, depth, color_type, rows, **chunks):
    chunks = {"IHDR": struct.pack(">IIBBxxx", *size, depth, color_type), **chunks}
    chunks |= {"IDAT": zlib.compress(b"".join(b"\0" + row for row in rows)), "IEND": b""}
    bodies = [name.encode() + data for name, data in chunks.items()]
    packed = (struct.pack(f">I{len(body)}sI", len(body) - 4, body, zlib.crc32(body)) for body in bodies)
    path.write_bytes(b"\x89PNG\r\n\x1a\n" + b"".join(packed))
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_a_picture_is_known_by_its_content_and_refused_when_cut_short(tmp_path, kind):
    Image.fromarray(numbered(77)).save(tmp_path / f"a.{kind}")
    assert numbers((tmp_path / f"a.{kind}").rename(tmp_path / "wrong.mp4"), start="9", fps="3") == [77]
    Image.fromarray(NOISE).save(path := tmp_path / f"b.{kind}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 3 // 4])
    with pytest.raises(InkreelError, match="cut short"):
        read(path)


@pytest.mark.parametrize("kind", ["png", "tiff", "avif", "heic"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(tmp_path, kind, orientation):
    image = Image.fromarray(NOISE[:2, :3, 0]).resize((48, 32), Image.Resampling.NEAREST).convert("RGB")
    image.getexif()[0x112] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image), int)
    image.save(tmp_path / f"a.{kind}", exif=image.getexif().tobytes())
    assert np.abs(pixels_of(tmp_path / f"a.{kind}")[..., :3] - expected).mean() < 3


@pytest.mark.parametrize(
    ("depth", "color_type", "row", "key", "opaque"),
    [
        (4, 0, b"\x58", b"\0\5", 136),
        (8, 0, b"\5\x80", b"\0\5", 128),
        (16, 0, b"\5\6\x80\x80", b"\5\6", 128),
        (16, 2, b"\5\6" * 3 + b"\x80\x80" * 3, b"\5\6" * 3, 128),
    ],
)
def test_a_transparent_colour_at_any_depth(tmp_path, depth, color_type, row, key, opaque):
    pixels = pixels_of(png(tmp_path / "a", (2, 1), depth, color_type, [row], tRNS=key))
    assert (pixels[0, 0, 3], *pixels[0, 1]) == (0, opaque, opaque, opaque, 255)


def test_display_p3_given_by_its_code(tmp_path):
    path = png(tmp_path / "a", (1, 1), 8, 2, [bytes([187, 105, 62])], cICP=bytes([12, 13, 0, 1]))
    assert np.abs(pixels_of(path)[0, 0] - np.array([200, 100, 50, 255])).max() <= 1


@pytest.mark.parametrize(
    ("gamma", "chunks", "grey"), [(100_000, {}, 189), (45_455, {}, 130), (100_000, {"sRGB": b"\0"}, 130)]
)
def test_png_gamma_counts_as_in_browsers(tmp_path, gamma, chunks, grey):
    path = png(tmp_path / "a", (1, 1), 8, 4, [bytes([130, 70])], gAMA=gamma.to_bytes(4), **chunks)
    assert tuple(pixels_of(path)[0, 0]) == (grey, grey, grey, 70)


def test_a_broken_profile_and_broken_exif_are_ignored(tmp_path):
    Image.fromarray(NOISE).save(tmp_path / "a.png", icc_profile=b"junk" * 50, exif=b"Exif\0\0junk")
    assert (pixels_of(tmp_path / "a.png")[..., :3] == NOISE).all()


def test_scaling_keeps_hidden_colour_hidden(tmp_path):
    Image.fromarray(np.uint8([[(255, 0, 0, 255), (0, 255, 0, 0)] * 4] * 8)).save(tmp_path / "a.png")
    assert pixels_of(tmp_path / "a.png", max_size=2)[..., 1].max() == 0


@pytest.mark.parametrize("kind", ["png", "webp", "avif"])
def test_an_animation_keeps_its_delays(tmp_path, kind):
    first, *rest = (Image.fromarray(numbered(number)) for number in range(4))
    first.save(path := tmp_path / f"a.{kind}", save_all=True, append_images=rest, duration=[40, 5, 70, 3000])
    assert [frame.duration * 1000 for frame in read(path)] == [40, 100, 70, 3000]
    assert numbers(path, start="0.139") == [1, 2, 3]


JPEG_FORMS = [{}, {"optimize": True}, {"progressive": True}, {"restart_marker_rows": 1}]


@pytest.mark.parametrize("form", JPEG_FORMS)
@pytest.mark.parametrize("trailer", [b"", bytes(999), b"\0\0motion\xff\xc5\x12\x34" + bytes(range(256))], ids=len)
def test_a_whole_jpeg_needs_no_end_marker(tmp_path, form, trailer):
    Image.fromarray(NOISE).save(path := tmp_path / "a.jpg", **form)
    expected = pixels_of(path)
    path.write_bytes(path.read_bytes()[:-2] + trailer)
    assert (pixels_of(path) == expected).all()


@pytest.mark.parametrize("form", JPEG_FORMS)
@pytest.mark.parametrize("is_zeroed", [False, True])
def test_a_jpeg_that_lacks_pixels_is_refused_wherever_it_ends(tmp_path, form, is_zeroed):
    Image.fromarray(NOISE).save(path := tmp_path / "a.jpg", **form)
    whole = path.read_bytes()
    markers = [at for at in range(3, len(whole) - 2) if whole[at] == 0xFF and whole[at + 1]]
    for end in [*markers, *range(3, len(whole) - 30, 17), *range(len(whole) - 30, len(whole) - 5)]:
        path.write_bytes(whole[:end].ljust(len(whole) * is_zeroed, b"\0"))
        with pytest.raises(InkreelError, match="cut short"):
            read(path)


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    with pytest.raises(InkreelError, match=r"20000×10001.*media_too_large"):
        Source(png(tmp_path / "a", (20_000, 10_001), 8, 2, []))


@pytest.mark.parametrize(
    ("content", "error"),
    [(b"", "media_empty"), (b"hello\n" * 99, "media_unsupported"), (b"<?xml?><svg/>", "SVG"), (b"\x89PNG", "damaged")],
)
def test_what_is_no_picture_is_named(tmp_path, content, error):
    (tmp_path / "a.png").write_bytes(content)
    with pytest.raises(InkreelError, match=error):
        Source(tmp_path / "a.png")


@pytest.mark.parametrize("kind", [*KINDS, "mp4", "mkv", "ts"])
def test_damage_gives_frames_or_an_error_of_ours(tmp_path, kind):
    path = tmp_path / f"a.{kind}"
    Image.fromarray(NOISE).save(path) if kind in KINDS else write_clip(path, [NOISE, 255 - NOISE] * 3)
    whole = path.read_bytes()

    @settings(derandomize=True, max_examples=25, deadline=None)
    @given(st.integers(0, min(len(whole), 900)), st.binary(min_size=1, max_size=1))
    def damage(at, junk):
        path.write_bytes(whole[:at] + junk + whole[at + 1 :])
        try:
            assert read(path, max_size=8)
        except InkreelError as error:
            assert error.code.startswith("media_")

    damage()


def test_a_still_needs_no_pyav(tmp_path):
    program = (
        "import sys; from inkreel.actors.lib.media.source import *; Source(Path(sys.argv[1])); print(*sys.modules)"
    )
    Image.fromarray(NOISE).save(tmp_path / "a.jpg")
    modules = subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.jpg"], text=True).split()
    assert "PIL" in modules and "av" not in modules


@needs_corpus
def test_the_png_suite_reads_alike_interlaced_or_not():
    suite = {path.stem: pixels_of(path) for path in (CORPUS / "image-forms/pngsuite").iterdir()}
    assert len(suite) == 161
    assert all((suite[name] == suite["basn" + name[4:]]).all() for name in suite if name.startswith("basi"))


@needs_corpus
@pytest.mark.parametrize(
    ("name", "mean"),
    [
        ("cmyk.jpg", (30.2, 5.4, 6.6)),
        ("icc-adobe-rgb.jpg", (41.5, 58.3, 81.6)),
        ("icc-display-p3.jpg", (115.8, 130.6, 138.2)),
    ],
)
def test_colours_are_those_that_chromium_shows(name, mean):
    assert np.abs(pixels_of(CORPUS / "image-forms" / name)[..., :3].mean(axis=(0, 1)) - mean).max() < 1
