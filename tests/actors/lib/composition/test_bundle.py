import io
import json
import zipfile
from fractions import Fraction

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.bundle import Bundle, write_bundle
from inkreel.actors.lib.composition.lottie.document import lottie
from inkreel.actors.lib.composition.svg.document import animated_svg
from inkreel.actors.lib.drawing.draw_on import draw_on_svg
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from tests.caps import memory_cap
from tests.drawings import EVERY_KIND, clip_of
from tests.storable import SHAPES

CLIP = clip_of([EVERY_KIND, EVERY_KIND[:2], EVERY_KIND], [Fraction(1001, 30000), Fraction(2), Fraction(1, 3)])


def bundled():
    write_bundle(file := io.BytesIO(), Animation(CLIP), start=Fraction(3, 2), has_alpha=True, m4a=io.BytesIO(b"sound"))
    return file


def changed(members):
    with (
        zipfile.ZipFile(bundled()) as original,
        zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as copy,
    ):
        for name, content in ({name: original.read(name) for name in original.namelist()} | members).items():
            if content is not None:
                copy.writestr(name, content)
    return file


def contents(clip):
    return [(clip.load(key), start, end) for key, start, end in clip.frames]


def manifest_with(**fields):
    return {"manifest.json": json.dumps(json.loads(zipfile.ZipFile(bundled()).read("manifest.json")) | fields)}


def test_a_clip_comes_back_exactly():
    bundle = Bundle(bundled())
    bundle.copy_audio(sound := io.BytesIO())
    assert (contents(bundle.clip), sound.getvalue()) == (contents(CLIP), b"sound")


def test_any_zip_reader_finds_the_frames():
    archive = zipfile.ZipFile(bundled())
    manifest = json.loads(archive.read("manifest.json"))
    assert [frame["t"] for frame in manifest["frames"]] == [0, 0.033367, 2.033367]
    assert archive.read(manifest["frames"][2]["file"]) == archive.read(manifest["poster"]) == write_svg(CLIP.poster)
    assert len(archive.namelist()) == 7


@pytest.mark.parametrize(
    ("members", "error"),
    [
        ({"../out.svg": ""}, "leads out"),
        ({"/out.svg": ""}, "leads out"),
        ({"a\\..\\out.svg": ""}, "leads out"),
        ({"manifest.json": None}, "lacks 'manifest.json'"),
        ({"drawings/000001.ird": None}, "lacks 'drawings"),
        ({"drawings/000001.ird": "<svg/>"}, "drawing_damaged"),
        (manifest_with(version=3), "bundle_version"),
        (manifest_with(width=65), "not of the size"),
        (manifest_with(exact_duration="1"), "don't rise"),
        ({"padding": bytes(3 << 20)}, "unpack to"),
        ({f"{n}": "" for n in range(40)}, "47 files"),
        ({f"{n}": "" for n in range(400)}, "lists too many"),
    ],
)
def test_an_unsound_bundle_is_refused(members, error, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BUNDLE_MEMBER_BYTES", 1 << 20)
    monkeypatch.setattr(limits, "MAX_BUNDLE_DRAWINGS", 10)
    monkeypatch.setattr(limits, "MAX_BUNDLE_LIST_BYTES", 10_000)
    with pytest.raises(InkreelError, match=error):
        contents(Bundle(changed(members)).clip)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.integers(1, len(bundled().getvalue())), st.binary(max_size=2))
def test_damage_is_an_error_of_ours_or_harmless(from_end, junk):
    whole = bundled().getvalue()
    try:
        with memory_cap():
            assert contents(Bundle(io.BytesIO(whole[:-from_end] + junk + whole[-from_end:][1:])).clip) == contents(CLIP)
    except InkreelError as error:
        assert error.code.startswith("bundle_")


class Layers(msgspec.Struct):
    """Raw layers are checked as JSON but not built, which is slow for the millions of points in a huge stroke."""

    layers: list[msgspec.Raw]


FIELDS = st.dictionaries(st.sampled_from(["exact_duration", "start"]), st.sampled_from(["0", "9" * 18, -1e308, 1e308]))


@pytest.mark.timeout(200)
@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.lists(SHAPES, max_size=3), FIELDS)
def test_whatever_a_bundle_is_allowed_to_hold_can_be_written(shapes, fields):
    render(CLIP.poster, (16, 16)), list(animated_svg(Animation(CLIP)))  # compiles, outside the cap
    drawing = replace(CLIP.poster, shapes=tuple(shapes))
    with memory_cap():
        try:
            clip = Bundle(changed({"drawings/000001.ird": pack(drawing)} | manifest_with(**fields))).clip
            contents(clip)
        except InkreelError as error:
            assert error.code.startswith("bundle_")
            return
        assert b"".join(animated_svg(Animation(clip))).endswith(b"</svg>\n")
        assert draw_on_svg(drawing).endswith(b"</svg>\n")
        assert msgspec.json.decode(b"".join(lottie(Animation(clip))), type=Layers).layers
        assert render(drawing, (16, 16)).shape == (16, 16, 4)
