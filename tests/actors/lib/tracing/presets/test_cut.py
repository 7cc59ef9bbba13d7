import numpy as np
import pytest
from msgspec.structs import replace

from inkreel.actors.lib.drawing.paths import CLOSE
from inkreel.schemas import limits
from tests.vectors import compressed, drawn, paints, shown, traced

BADGE = '<circle cx="90" cy="100" r="70" fill="#d02020"/><rect x="80" y="70" width="100" height="60" fill="#2040c0"/>'


def test_shapes_are_closed_and_grouped_by_colour_and_cover_each_place_once():
    drawing = traced(drawn(BADGE), preset="cut")
    assert {shape.groups[0].name for shape in drawing.shapes} == {"color-ffffff", "color-d02020", "color-2040c0"}
    assert all(shape.geometry.verbs[-1] == CLOSE for shape in drawing.shapes)
    cover = sum(shown(replace(drawing, shapes=(shape,)), 2)[..., 3] / 255 for shape in drawing.shapes)
    assert np.abs(cover - 1).max() < 0.3


def test_compression_adds_no_sheet_and_gradients_and_translucency_become_flat():
    assert len(paints(traced(compressed(drawn(BADGE)), preset="cut"))) == 3
    y, x = np.mgrid[:128, :128] * 2
    colors = paints(traced(np.dstack([x, y, 255 - x, 255 - y // 4]).astype(np.uint8), preset="cut"))
    assert 4 < len(colors) <= limits.CUT_COLORS and all(color & 255 == 255 for color in colors)


def test_narrow_tails_gaps_and_specks_go_and_corners_stay():
    body = '<path d="M20 20h100v100H20zM120 60h70v4h-70zM150 150h5v5h-5z"/><path d="M60 70h4v50h-4z" fill="white"/>'
    alpha = shown(traced(drawn(body), preset="cut", min_feature=8, remove_background=True))[..., 3]
    assert (alpha[62, 160], alpha[152, 152], alpha[100, 62], alpha[20, 20]) == (0, 0, 255, 255)
    assert shown(traced(drawn(body), preset="cut", min_feature=3, remove_background=True))[62, 160, 3] == 255


@pytest.mark.parametrize("preset", ["cut", "auto"])
def test_a_short_neck_is_widened_and_a_long_one_goes(preset):
    body = '<path d="M20 20h32l30 29 30-29h32v60h-32L82 51 52 80H20zM20 130h60v50H20zM30 80h3v50h-3z"/>'
    black = shown(traced(drawn(body), preset=preset, min_feature=8))[..., 0] < 128
    assert 8 <= black[:100, 82].sum() <= 12
    assert not black[90:120].any()


def test_narrow_stripes_far_from_any_wide_area_go_to_it():
    banner = np.full((24, 4400, 4), 255, np.uint8)
    banner[:, 40:, :3] = (np.arange(4360) // 3 % 2 * 255)[:, None]
    for options in ({"preset": "cut"}, {}):
        assert paints(traced(banner, min_feature=8, **options)) == {0xFFFFFFFF}
