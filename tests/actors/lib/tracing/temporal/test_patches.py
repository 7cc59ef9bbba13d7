"""A small change over a detailed backdrop is traced alone, and nothing shows of that but the change."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.ndimage import binary_dilation, gaussian_filter

from inkreel.actors.lib.drawing.clip import flattened
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.temporal.patch_matching import Backdrop
from inkreel.actors.lib.tracing.temporal.patch_tracing import trace_patch
from inkreel.actors.lib.tracing.temporal.sequence import Sequence
from inkreel.actors.lib.tracing.temporal.steadying import HOLD_LEVELS, Steadier
from inkreel.schemas import limits
from inkreel.schemas.settings import Tracing
from tests.actors.lib.tracing.temporal.test_steadying import noisy
from tests.clips import STAGE, staged
from tests.vectors import paints, rendered, shown

SLOPE = (
    '<linearGradient id="a" y2="1"><stop stop-color="#246"/><stop offset="1" stop-color="#fc9"/></linearGradient>'
    '<rect width="100%" height="100%" fill="url(#a)"/>'
)
TWO_TONES = '<rect width="340" height="120" fill="#9bacbd"/>'  # too close to the ground's colour for a patch to tell


def disc(x, y=60, fill="#c21"):
    return f'<circle cx="{x}" cy="{y}" r="12" fill="{fill}"/>'


def layered(frames, **options):
    """For each frame, its layers with their pixels copied."""
    sequence = Sequence(Steadier(Tracing(**options)))
    return [[layer._replace(pixels=layer.pixels.copy()) for layer in sequence.step(frame)] for frame in frames]


def drawing_of(layers, **options):
    (backdrop, *patches), settings = layers, Tracing(**options)
    under, over = trace(backdrop.pixels, settings, backdrop.palette), []
    for _, pixels, palette, place, probes in patches:
        patch = trace_patch(pixels, (place.left, place.top), STAGE, settings, palette, lambda: None)
        over.append(Backdrop(under).matched(patch, *probes) if probes else patch)
    return flattened([under, *over])


def patched_drawings(frames, **options):
    first, *rest = layered(frames, **options)
    assert all(layers[0].key == first[0].key for layers in rest)
    return [drawing_of(layers, **options) for layers in (first, *rest)]


def composed(layers):
    pixels = layers[0].pixels.copy()
    for patch in layers[1:]:
        (height, width, _), place = patch.pixels.shape, patch.place
        under = pixels[place.top : place.top + height, place.left : place.left + width]
        np.copyto(under, patch.pixels, where=patch.pixels[..., 3:] == 255)
    return pixels


def photograph(grain=4):
    pixels = 128 + 175 * grain * gaussian_filter(
        np.random.default_rng(0).normal(size=(*STAGE[::-1], 4)), (grain, grain, 0)
    )
    pixels[..., 3] = 255
    return noisy(pixels, 0, 3)


def test_only_what_moves_is_traced_again():
    first, second, third, back = layered(staged(disc(x)) for x in (50, 250, 450, 50))
    keys = [[layer.key for layer in layers] for layers in (first, second, third, back)]
    assert [len(each) for each in keys] == [1, 3, 3, 1]
    assert keys[1][:2] == keys[2][:2] and keys[3] == keys[0]  # the backdrop, and the place where the disc was
    assert max(layer.pixels.size for layer in second[1:]) < first[0].pixels.size / 50


@pytest.mark.parametrize("ground", [staged(""), staged(SLOPE), photograph()], ids=["flat", "gradient", "photograph"])
def test_no_pixel_strays_past_the_bound(ground):
    random, sequence, source, patched = np.random.default_rng(1), Sequence(Steadier(Tracing())), ground.copy(), 0
    for _ in range(150):
        before, (top, left) = source.copy(), random.integers((90, 90)) + random.choice([0, 1]) * np.array([265, 540])
        box = np.s_[top : top + random.integers(1, 30), left : left + random.integers(1, 30), :3]
        source[box] = (random.choice([ground[box], source[box]]) + random.integers(-14, 15, 3)).clip(0, 255)
        changed = np.pad((source != before).any(axis=2), [(0, -side % 16) for side in STAGE[::-1]])
        layers = sequence.step(source, changed.reshape(-1, 16, changed.shape[1] // 16, 16).any(axis=(1, 3)))
        assert np.abs(composed(layers) - source.astype(int)).max() <= min(HOLD_LEVELS, sequence._steadier.bounds[0])
        assert len(layers) <= 1 + limits.MAX_PATCHES
        patched += len(layers) > 1
    assert patched > 100


@pytest.mark.parametrize("zoom", [1, 1.5, 4])
@pytest.mark.parametrize("under", ["", TWO_TONES, SLOPE], ids=["flat", "two tones", "gradient"])
def test_no_outline_ghost_or_leak_shows(under, zoom):
    size = round(STAGE[0] * zoom), round(STAGE[1] * zoom)
    rows, columns = ((np.arange(count) / zoom).astype(int) for count in (int(110 * zoom), size[0]))
    frames = [staged(under + disc(x, y)) for x, y in ((101, 63), (303, 71), (STAGE[0] - 3, 2))]
    drawings = [drawing_of(layered([staged(under)])[0]), *patched_drawings(frames)]
    bare, first, *later = (rendered(drawing, size)[: len(rows)].astype(int) for drawing in drawings)
    was, *discs = (binary_dilation((f != staged(under)).any(axis=2), iterations=3)[rows][:, columns] for f in frames)
    for pixels, near in zip(later, discs, strict=True):
        assert np.abs(pixels - first)[~(near | was)].max() <= (zoom != 1)  # a partly covered pixel is rounded twice
        assert np.abs(pixels - bare)[was].max() <= 1
        assert pixels[..., 3].min() == 255


def test_a_soft_glow_is_not_taken_for_the_ground_around_it():
    glow = (
        '<radialGradient id="g"><stop stop-color="#fff"/><stop offset="1" stop-color="#9ab"/></radialGradient>'
        '<circle cx="200" cy="70" r="30" fill="url(#g)"/>'
    )
    assert shown(patched_drawings([staged(""), staged(glow)])[1])[70, 200, 0] > 230


def test_a_pinhole_in_a_photographic_patch_shows_the_colour_around_it():
    ground = photograph(grain=2)
    ground[..., 0] //= 4
    frames = [ground.copy(), ground.copy()]
    frames[0][48:112, 48:112, :3] = frames[1][48:112, 128:160, :3] = 255, 0, 0
    backdrop, drawing = patched_drawings(frames, preset="photo")
    lowest = shown(replace(drawing, shapes=drawing.shapes[len(backdrop.shapes) :][::-1]))  # what a pinhole would show
    assert lowest[46:114, 46:114, 3].min() >= 250
    assert lowest[46:114, 46:114, 0].max() < 128 < lowest[80, 144, 0]


def test_a_dot_moves_over_a_dark_noisy_ground():
    places = range(90, 120, 4)
    frames = (staged(f'<rect x="{x}" y="30" width="3" height="3" fill="#444"/>', "#111") for x in places)
    for x, drawing in zip(places, patched_drawings(noisy(f, seed) for seed, f in enumerate(frames)), strict=True):
        pixels = shown(drawing)[:150, :, :3].astype(int)
        rows, columns = np.nonzero(np.abs(pixels - pixels[0, 0]).max(axis=2) > 1)
        assert (rows.mean(), columns.mean()) == pytest.approx((31, x + 1), abs=0.5)


def test_a_blink_shows_on_its_frame_only():
    eye = [staged(f'<ellipse cx="100" cy="50" rx="4" ry="{ry}"/>') for ry in (4, 4, 0.6, 4)]
    assert [shown(drawing)[47, 100, 0] < 64 for drawing in patched_drawings(eye)] == [True, True, False, True]


def test_a_small_thing_fades_slowly():
    frames = [staged(disc(104, 56, f"rgb({level},{level},{level})")) for level in range(60, 44, -1)]
    for frame, drawing in zip(frames, patched_drawings(frames), strict=True):
        assert abs(int(shown(drawing)[56, 104, 0]) - int(frame[56, 104, 0])) <= 4


def test_a_change_of_hue_at_equal_brightness_shows_at_once():
    hues = ["#a07878", "#708f80", "#7880b0"]
    for hue, drawing in zip(hues, patched_drawings(staged(disc(100, fill=hue)) for hue in hues), strict=True):
        assert tuple(shown(drawing)[60, 100, :3]) == tuple(bytes.fromhex(hue[1:]))


@pytest.mark.parametrize("options", [{"colors": 5}, {"palette": ("#000000", "#ffffff", "#cc2211")}])
def test_patches_keep_to_the_colours_allowed(options):
    first, second = patched_drawings((staged(disc(x)) for x in (50, 250)), **options)
    assert len(second.shapes) > len(first.shapes) and paints(second) == paints(first)


@pytest.mark.parametrize(
    "options", [{"layering": "cutout"}, {"remove_background": "all"}, {"min_feature": 2.0}, {"preset": "pixel"}]
)
def test_some_settings_need_whole_frames(options):
    assert [len(layers) for layers in layered((staged(disc(x)) for x in (50, 250)), **options)] == [1, 1]


def test_paint_is_never_taken_away_by_a_patch():
    frames = [staged(disc(x), ground=None) for x in (50, 250)]
    assert np.array_equal(layered(frames)[1][0].pixels, frames[1])


def test_a_large_change_becomes_the_backdrop():
    frames = [staged(disc(50)), staged(disc(250)), staged(disc(250))[::-1].copy(), staged(disc(450))[::-1].copy()]
    assert [len(layers) for layers in layered(frames)] == [1, 3, 1, 3]
