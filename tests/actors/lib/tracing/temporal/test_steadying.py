"""What holds still stays the same, and what changes shows on the right frame."""

import numpy as np
import pytest
from scipy.ndimage import gaussian_filter

from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.temporal.steadying import ART_HOLD_LEVELS, CLEAN_HOLD_LEVELS, HOLD_LEVELS, Steadier
from inkreel.schemas.settings import Tracing
from tests.vectors import drawn, paints, shown

SIZE = (150, 100)
PALETTE = ("#ffffff", "#ff0000", "#0000ff")
SCENE = '<circle cx="35" cy="50" r="25" fill="#e84"/><rect x="25" y="40" width="20" height="20" fill="#236"/>'


def drawings(frames, **options):
    settings = Tracing(**options)
    steadier = Steadier(settings)
    return [trace(pixels, settings, palette) for pixels, palette in map(steadier.step, frames)]


def noisy(pixels, seed, levels=2):
    noise = np.random.default_rng(seed).integers(-levels, levels + 1, pixels.shape) * (1, 1, 1, 0)
    return (pixels + noise).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("levels", [3, 9, 30])
def test_no_pixel_strays_past_the_bound(levels):
    shades = 128 + 900 * gaussian_filter(np.random.default_rng(0).normal(size=(70, 130, 4)), (6, 6, 0))
    shades[..., 3] = 255
    steadier = Steadier(Tracing())
    for index in range(20):
        frame = noisy(np.roll(shades[:, :100], index // 4, axis=1), index, levels)
        assert np.abs(steadier.step(frame)[0].astype(int) - frame).max() <= HOLD_LEVELS


@pytest.mark.parametrize(("compressed", "bound"), [(False, CLEAN_HOLD_LEVELS), (True, ART_HOLD_LEVELS)])
def test_artwork_is_held_more_tightly(compressed, bound):
    steadier, frame = Steadier(Tracing(), compressed), drawn(SCENE, SIZE)
    steadier.step(frame)
    frame[90, 140, 1] -= bound
    steadier.step(frame)
    assert not steadier.changed
    frame[90, 140, 1] -= 1
    assert np.array_equal(steadier.step(frame)[0], frame)
    assert steadier.changed


def test_noise_changes_nothing():
    steadier, scene = Steadier(Tracing(colors=3)), drawn(SCENE, SIZE, "#ccc")
    pixels, palette = steadier.step(noisy(scene, 0))
    first = pixels.tobytes(), palette
    for seed in range(1, 6):
        pixels, palette = steadier.step(noisy(scene, seed))
        assert (steadier.changed, pixels.tobytes(), palette) == (False, *first)
    steadier.step(scene[::-1, ::-1])
    assert steadier.changed


def test_looking_only_at_touched_blocks_holds_the_same_pixels():
    random, frame = np.random.default_rng(0), drawn(SCENE, SIZE, "#ccc")
    everywhere, sparing = Steadier(Tracing()), Steadier(Tracing())
    for seed in range(60):
        touched = random.random((7, 10)) < 0.3
        stirred = (noisy(frame, seed, 1) - np.uint8([seed % 2, 0, 0, 0])).astype(np.uint8)
        frame = np.where(touched.repeat(16, 0).repeat(16, 1)[:100, :150, None], stirred, frame)
        assert np.array_equal(everywhere.step(frame)[0], sparing.step(frame, touched)[0])


def test_a_dot_moves_over_a_dark_ground_and_the_rest_keeps_its_shapes():
    places = range(90, 120, 2)
    frames = [drawn(f'{SCENE}<rect x="{x}" y="30" width="3" height="3" fill="#444"/>', SIZE, "#111") for x in places]
    results = drawings(noisy(frame, seed) for seed, frame in enumerate(frames))
    for x, drawing in zip(places, results, strict=True):
        rows, columns = np.nonzero(shown(drawing)[:, 70:, 0] > 42)
        assert (rows.mean(), columns.mean() + 70) == pytest.approx((31, x + 1), abs=0.5)
        assert drawing.shapes[1:3] == results[0].shapes[1:3]


def test_a_blink_shows_on_its_frame_only():
    eye = [drawn(f'{SCENE}<ellipse cx="100" cy="50" rx="4" ry="{ry}"/>', SIZE) for ry in (4, 4, 0.6, 4)]
    assert [shown(drawing)[47, 100, 0] < 128 for drawing in drawings(eye)] == [True, True, False, True]


def test_a_slow_fade_lags_by_a_level_at_most():
    frames = [drawn(SCENE, SIZE, f"rgb({level},{level},{level})") for level in range(200, 180, -1)]
    for frame, drawing in zip(frames, drawings(frames), strict=True):
        assert abs(int(shown(drawing)[50, 120, 0]) - int(frame[50, 120, 0])) <= 1
        assert len(drawing.shapes) == 3


@pytest.mark.parametrize("options", [{}, {"colors": 4}])
def test_a_change_of_hue_at_equal_brightness_shows_at_once(options):
    hues = ["#a07878", "#a07878", "#708f80", "#7880b0"]
    frames = [drawn(f'{SCENE}<rect x="90" y="40" width="12" height="12" fill="{hue}"/>', SIZE) for hue in hues]
    for hue, drawing in zip(hues, drawings(frames, **options), strict=True):
        assert int(hue[1:], 16) << 8 | 255 in paints(drawing)


def test_a_limited_palette_is_kept_through_motion_and_renewed_at_a_cut():
    stripes = "".join(f'<rect x="{12 * i}" width="12" height="60" fill="hsl({30 * i},60%,50%)"/>' for i in range(12))
    frames = [drawn(f'<g transform="translate(0 {y})">{stripes}</g>', SIZE) for y in range(0, 12, 3)]
    *scene, cut = map(paints, drawings([*frames, drawn(SCENE, SIZE, "#000")], colors=5))
    assert all(colors == scene[0] for colors in scene)
    assert cut == {0x000000FF, 0xEE8844FF, 0x223366FF}


def test_a_change_of_size_starts_afresh():
    steadier = Steadier(Tracing())
    steadier.step(drawn(SCENE, SIZE))
    assert np.array_equal(steadier.step(small := drawn(SCENE, (33, 17)))[0], small)


@pytest.mark.parametrize("preset", ["lineart", "centerline"])
def test_a_pen_keeps_its_colour_while_a_drawing_grows(preset):
    def frame(count):
        strokes = (f'<path d="M10 {8 + 10 * i}h130v4H10z" fill="rgb({200 - 7 * i},16,16)"/>' for i in range(count))
        return drawn("".join(strokes) + '<path d="M10 85h40v4H10z" fill="#1020a0"/>' * (count > 3), SIZE)

    colors = [paints(drawing) for drawing in drawings(map(frame, range(6)), preset=preset, colors=2)]
    assert colors == [set(), *3 * [{0xC81010FF}], *2 * [{0xC81010FF, 0x1020A0FF}]]


@pytest.mark.parametrize("preset", ["auto", "cut", "pixel", "lineart"])
def test_the_most_used_of_a_palette_do_not_take_turns(preset):
    def frame(lead):
        bars = f'<path d="M10 20h{80 + lead}v9H10z" fill="#f00"/><path d="M10 60h{80 - lead}v9H10z" fill="#00f"/>'
        return drawn(bars, SIZE)

    count = 1 if preset == "lineart" else 2
    first, *rest = map(paints, drawings(map(frame, (2, -2, 2, -2)), preset=preset, palette=PALETTE, colors=count))
    assert 0xFF0000FF in first
    assert rest == 3 * [first]


@pytest.mark.parametrize("palette", [(), PALETTE])
def test_a_removed_background_takes_none_of_a_clips_colours(palette):
    frame = drawn('<circle cx="70" cy="50" r="20" fill="#00f"/>', SIZE)
    assert paints(drawings([frame], remove_background="border", palette=palette, colors=1)[0]) == {0x0000FFFF}


@pytest.mark.parametrize("options", [{}, {"colors": 2}, {"preset": "pixel"}, {"preset": "lineart"}], ids=str)
def test_noise_beneath_transparency_changes_nothing(options):
    clean, settings = drawn(SCENE, SIZE, None), Tracing(**options)
    stained = [
        np.where(clean[..., 3:] > 0, clean, noisy(clean | np.uint8([99, 99, 99, 0]), seed, 9)) for seed in (0, 1)
    ]
    steadier = Steadier(settings)
    assert steadier.step(stained[0])[1] == Steadier(settings).step(clean)[1]
    steadier.step(stained[1])
    assert not steadier.changed
    assert trace(stained[0], settings) == trace(clean, settings)
