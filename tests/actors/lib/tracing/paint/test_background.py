import numpy as np
import pytest
from PIL import Image

from tests.corpus import CORPUS, needs_corpus
from tests.vectors import compressed, drawn, paints, shown, traced

RING = '<circle cx="100" cy="100" r="60" fill="none" stroke="#203080" stroke-width="30"/>'
SKY = """<linearGradient id="a" x2="1" y2="1"><stop stop-color="#6bf"/><stop offset="1" stop-color="#fcd"/>
</linearGradient><rect width="200" height="200" fill="url(#a)"/>"""
SHADOW = """<filter id="b"><feGaussianBlur stdDeviation="5"/></filter>
<circle cx="106" cy="108" r="70" opacity=".4" filter="url(#b)"/>"""


def test_enclosed_areas_go_only_with_all():
    for how, middle in (("border", 255), ("all", 0)):
        assert shown(traced(drawn(RING), remove_background=how))[100, [3, 40, 100], 3].tolist() == [0, 255, middle]


@pytest.mark.parametrize(
    "picture", [drawn(RING), compressed(drawn(RING), 70), drawn(SKY + RING), drawn(SHADOW + RING)],
    ids=["white", "jpeg", "gradient", "shadow"],
)  # fmt: skip
def test_no_halo_is_left(picture):
    result = shown(traced(picture, remove_background=True), 4).astype(int)
    radii = np.hypot(*np.mgrid[:800, :800] - 399.5) / 4
    assert not result[radii > 76, 3].any()
    assert result[(radii > 47) & (radii < 74), 3].min() == 255
    assert (result[(radii > 60) & (result[..., 3] > 64), :3] - (0x20, 0x30, 0x80)).max() < 24


def test_a_jpeg_edge_leaves_no_fringe_in_a_paler_colour_of_the_subject():
    body = '<circle cx="100" cy="100" r="80" fill="#ff8f00"/><path d="M0 70h70v60H0z" fill="#ffd2b1"/>'
    result = shown(traced(compressed(drawn(body), 60), remove_background=True), 2)[:, 150:]
    assert result[result[..., 3] > 128, 2].max() < 100


def test_pale_shapes_and_hairlines_stay():
    picture = drawn(
        '<path d="M20 20h60v60H20z" fill="#f0f0f0"/><path d="M120 20h60v60h-60z" fill="none" stroke="#000"/>'
    )
    assert shown(traced(picture, remove_background=True))[50, [50, 100, 150], 3].tolist() == [255, 0, 255]


def test_pale_shapes_on_the_border_are_not_taken_for_the_background():
    body = '<path d="M0 150h50v50H0z" fill="#e8f0ff"/><path d="M150 150h50v50h-50z" fill="#d4e4ff"/>'
    assert paints(traced(drawn(body), remove_background=True)) == {0xE8F0FFFF, 0xD4E4FFFF}


def test_a_picture_that_is_cut_out_already_is_left_alone():
    picture = drawn(RING + '<circle cx="100" cy="100" r="20" fill="white"/>', ground=None)
    assert traced(picture, remove_background="all") == traced(picture)


def test_the_background_takes_none_of_the_colours():
    assert paints(traced(drawn(RING), remove_background="all", colors=1)) == {0x203080FF}


def test_the_background_does_not_leak_into_a_pale_strip_through_its_end():
    body = f'{SHADOW}<path d="M36 60h130v70H36z" fill="#334"/><path d="M36 130h130v10H36z" fill="#dcd8e8"/>'
    alpha = shown(traced(compressed(drawn(body, ground="#eee"), 90), remove_background=True))[..., 3]
    assert alpha[63:137, 40:162].min() == 255
    assert not alpha[:30].any()


@needs_corpus
def test_a_product_on_a_sweep_is_whole_and_its_shadow_is_gone():
    pixels = np.array(Image.open(CORPUS / "image-hard/product-shot.jpg").convert("RGBA"))
    alpha = shown(traced(pixels, remove_background=True))[..., 3]
    assert alpha[280:510, 140:560].min() > 200
    assert not alpha[532:].any()


@pytest.mark.parametrize("preset", ["auto", "cut", "pixel"])
@pytest.mark.parametrize("kind", ["texture", "stripes"])
def test_nothing_is_cleared_where_the_rim_shows_no_plain_background(kind, preset):
    random = np.random.default_rng(0)
    colors = (
        random.integers(60, 160, (16, 16, 3))
        if kind == "texture"
        else np.tile(random.integers(0, 256, (1, 6, 3)), (6, 1, 1))
    )
    smoothing = Image.Resampling.BICUBIC if kind == "texture" else Image.Resampling.NEAREST
    pixels = np.array(Image.fromarray(colors.astype(np.uint8)).resize((96, 96), smoothing).convert("RGBA"))
    assert traced(pixels, preset=preset, remove_background="all") == traced(pixels, preset=preset)
