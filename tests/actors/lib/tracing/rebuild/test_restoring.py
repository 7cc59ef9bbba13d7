"""A damaged logo under the settings that rebuilding can't meet itself."""

import numpy as np
import pytest
from PIL import Image, ImageFilter

from tests.vectors import compressed, drawn, rendered, traced

SIZE = (240, 120)
NAVY, RED, GOLD = "#1d3557", "#e63946", "#ffd166"
LETTERS = f'<path d="M20 36h33v9h-23v10h20v9h-20v11h23v9h-33zM62 36h33v9h-23v10h20v9h-20v11h23v9h-33z" fill="{NAVY}"/>'
LOGO = drawn(
    f'{LETTERS}<circle cx="150" cy="60" r="24" fill="{RED}"/><circle cx="205" cy="60" r="18" fill="{GOLD}"/>', SIZE
)
DAMAGED = compressed(np.asarray(Image.fromarray(LOGO).filter(ImageFilter.GaussianBlur(1.2))), 75)


@pytest.mark.parametrize(
    "settings",
    [{"preset": "cut"}, {"layering": "cutout"}, {"min_feature": 1}, {"colors": 3}, {"palette": ["white", NAVY, RED]}],
    ids=str,
)
def test_letters_get_their_corners_back_and_no_fringe(settings):
    misses = np.abs(rendered(traced(DAMAGED, **settings), SIZE).astype(int) - LOGO)[:, :110]
    assert misses.max() < 100


def test_a_palette_of_its_own_colours_keeps_the_true_shapes():
    drawing = traced(DAMAGED, palette=["white", NAVY, RED, GOLD])
    assert {f"#{shape.paint >> 8:06x}" for shape in drawing.shapes} == {"#ffffff", NAVY, RED, GOLD}
    assert [shape.geometry for shape in drawing.shapes] == [shape.geometry for shape in traced(DAMAGED).shapes]
