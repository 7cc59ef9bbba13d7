import numpy as np
import pytest
from PIL import Image, ImageDraw

from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.tracing.dither import smoothing
from inkreel.actors.lib.tracing.dither.removing import DitherRemover
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.schemas.settings import Tracing
from tests.corpus import CORPUS
from tests.vectors import drawn

BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]])
ROWS, COLUMNS = np.indices((128, 128))


def cartoon(x=70):
    ground = '<rect width="999" height="999" fill="#a8d4ee"/>'
    return drawn(f'{ground}<circle cx="{x}" cy="60" r="40" fill="#f2b878" stroke="#30201a" stroke-width="5"/>')


def ordered(pixels):
    """On three bits of red and green and two of blue, as FFmpeg does by default."""
    steps, (rows, columns) = 255 / np.array([7, 7, 3, 1]), np.indices(pixels.shape[:2])
    return np.rint(np.floor(pixels / steps + (BAYER[rows % 4, columns % 4, None] + 0.5) / 16) * steps).astype(np.uint8)


def diffused(pixels):
    return np.array(Image.fromarray(pixels).convert("RGB").convert("P").convert("RGBA"))


def in_two_colors(mask, ink=(90, 90, 140, 255), paper=(140, 140, 180, 255)):
    return np.where(mask[..., None], ink, paper).astype(np.uint8)


def small_text():
    image = Image.new("RGBA", (200, 128), "white")
    pen = ImageDraw.Draw(image)
    pen.fontmode = "1"
    pen.multiline_text((2, 2), "i.i: a;b, 1.5% x*y! Sphinx of black quartz\n" * 12, "#444", font_size=8, spacing=2)
    return np.array(image)


@pytest.mark.parametrize("dither", [ordered, diffused])
def test_flat_areas_come_out_flat_and_edges_sharp(dither):
    drawing = trace(dither(clean := cartoon()), Tracing())
    error = np.abs(render(drawing, clean.shape[1::-1]).astype(int) - clean)
    assert len(drawing.shapes) <= 6
    assert error.mean() < 2 and (error > 64).mean() < 0.0005


def test_what_stands_still_in_a_clip_holds_though_its_dither_crawls():
    steadier = Steadier(Tracing())
    first = steadier.step(diffused(cartoon(60)))[0].copy()
    second = steadier.step(diffused(cartoon(64)))[0]
    assert (diffused(cartoon(60)) != diffused(cartoon(64)))[:, 140:].any()
    assert (first == second)[:, 140:].all()


@pytest.mark.parametrize(
    "pixels",
    [
        in_two_colors((ROWS + COLUMNS) % 4 == 0),
        in_two_colors((ROWS + COLUMNS) % 3 == 0),
        in_two_colors(ROWS % 2 == 0),
        in_two_colors((ROWS % 4 == 0) | (COLUMNS % 4 == 0)),
        in_two_colors(((ROWS + COLUMNS) % 2 == 0) & (ROWS > 40)),
        in_two_colors((ROWS % 4 == 1) & (COLUMNS % 4 == 1) & (ROWS < 30), (0, 0, 0, 255), (255, 255, 255, 255)),
        ordered(cartoon()).repeat(3, axis=0).repeat(3, axis=1),
        small_text(),
        np.random.default_rng(0).normal(200, (2, 0), (128, 128, 2))[..., [0, 0, 0, 1]].astype(np.uint8),
        np.zeros((1, 1, 4), np.uint8),
    ],
    ids=["hatching", "close hatching", "lines", "grid", "chequer", "stipple", "enlarged", "text", "grain", "one pixel"],
)
def test_an_artists_own_patterns_are_left_alone(pixels):
    assert DitherRemover(Tracing()).step(pixels) is pixels


def test_the_pixel_preset_keeps_every_dot():
    assert DitherRemover(Tracing(preset="pixel")).step(pixels := ordered(cartoon())) is pixels


@pytest.mark.parametrize("name", ["image/photo-cat.png", "image/pixel-art-tank.png", "image-hard/diagram.png"])
def test_few_colours_alone_are_no_dither(name):
    if not (CORPUS / name).exists():
        pytest.skip("the corpus is not beside this checkout")
    with Image.open(CORPUS / name) as image:
        pixels = np.array(image.convert("RGB").quantize(32, dither=Image.Dither.NONE).convert("RGBA"))
    assert DitherRemover(Tracing()).step(pixels) is pixels


def test_strips_join_without_a_seam_and_clear_pixels_stay_out(monkeypatch):
    pixels, steps = np.vstack([diffused(cartoon())] * 2), np.full(3, 51.0)
    whole = smoothing.smoothed(pixels, steps)
    monkeypatch.setattr(smoothing, "_STRIP_PIXELS", 1)
    assert (smoothing.smoothed(pixels, steps) == whole).all()
    cleared = in_two_colors(COLUMNS < 64, (0, 0, 0, 0), (20, 20, 20, 255))
    assert (smoothing.smoothed(cleared, steps) == cleared).all()
