from io import BytesIO

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.settings import Tracing
from tests.vectors import compressed, paints, shown, traced

COLORS = np.array([(20, 20, 40, 255), (240, 220, 180, 255), (200, 60, 50, 255), (70, 150, 90, 255), (0, 0, 0, 0)], "u1")
SPRITE = COLORS[np.random.default_rng(0).integers(0, 4, (20, 28))]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=14), elements=st.integers(0, 4), fill=st.nothing()),
    st.sampled_from(["stacked", "cutout"]),
)
def test_every_pixel_is_exact(indices, layering):
    assert np.array_equal(shown(traced(COLORS[indices], preset="pixel", layering=layering)), COLORS[indices])


def test_noise_is_exact_too():
    noise = np.random.default_rng(0).integers(0, 256, (40, 40, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    assert np.array_equal(shown(traced(noise, preset="pixel")), noise)


@pytest.mark.parametrize(
    ("factor", "filter", "quality"),
    [(5, "NEAREST", None), (4.5, "NEAREST", None), (6, "NEAREST", 85), (5.5, "BOX", 95), (8, "BILINEAR", None)],
)
def test_enlarged_art_comes_back_as_its_cells(factor, filter, quality):
    large = np.array(Image.fromarray(SPRITE).resize((int(28 * factor), int(20 * factor)), Image.Resampling[filter]))
    drawing = traced(compressed(large, quality) if quality else large, preset="pixel")
    cells = np.asarray(Image.fromarray(shown(drawing)).resize((28, 20), Image.Resampling.NEAREST))
    assert len(paints(drawing)) == 4
    assert np.abs(cells.astype(int) - SPRITE).max() <= (0 if filter == "NEAREST" and not quality else 12)


def test_the_background_does_not_leak_through_a_diagonal_outline():
    y, x = np.mgrid[-4:5, -4:5]
    diamond = COLORS[np.where(abs(x) + abs(y) == 3, 0, 1)]
    for how, middle in (("border", 255), ("all", 0)):
        alpha = shown(traced(diamond, preset="pixel", remove_background=how))[..., 3]
        assert (alpha[0, 0], alpha[1, 4], alpha[4, 4]) == (0, 255, middle)


def test_a_clip_keeps_a_change_of_one_level():
    steadier, changed = Steadier(Tracing(preset="pixel")), SPRITE.copy()
    changed[3, 3, 0] += 1
    steadier.step(SPRITE)
    assert np.array_equal(steadier.step(changed)[0], changed)


def test_a_photograph_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXEL_ART_RUNS", 100)
    with pytest.raises(InkreelError, match="not pixel art"):
        traced(SPRITE, preset="pixel")


def tile_map(kind):
    random, (y, x) = np.random.default_rng(1), np.mgrid[:96, :128]
    kinds = random.integers(0, 6, (6, 8))[y // 16, x // 16]
    tiles = random.integers(40, 220, (6, 3))[kinds].astype(float)
    if kind == "textured":
        tiles += random.normal(0, 6, (6, 16, 16, 3))[kinds, y % 16, x % 16]
    else:
        tiles *= (0.6 + 0.4 * (x + y) / 224)[..., None]
    if kind == "dotted":
        tiles[(x % 16 == 8) & (y % 16 == 8)] = 255
    if kind == "outlined":
        tiles[(x % 16 == 0) | (y % 16 == 0)] = 10
    return np.dstack([tiles.clip(0, 255), np.full(x.shape, 255)]).astype(np.uint8)


@pytest.mark.parametrize("kind", ["lit", "dotted", "outlined", "textured"])
def test_lossless_tiles_of_many_colours_are_exact(kind):
    tiles = tile_map(kind)
    assert len(np.unique(tiles.view(np.uint32))) > limits.MAX_COLORS
    assert np.array_equal(shown(traced(tiles, preset="pixel")), tiles)


def test_a_jpeg_with_sharp_chroma_is_put_back_on_its_grid_too():
    large = Image.fromarray(SPRITE).resize((28 * 6, 20 * 6), Image.Resampling.NEAREST)
    large.convert("RGB").save(file := BytesIO(), "JPEG", quality=92, subsampling=0)
    assert len(paints(traced(np.array(Image.open(file).convert("RGBA")), preset="pixel"))) == 4
