import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.fidelity import compare
from inkreel.actors.lib.fidelity.measure import EXACT_PSNR, measure
from tests.drawings import shape

GROUND, WEDGE = shape("M0 0h90v70h-90z", 0xFFFFFFFF), shape("M5 5h70l-30 60z", 0x204080FF)


def test_the_figures_are_those_of_scikit_image(monkeypatch):
    drawing = Drawing(90, 70, 1, (GROUND, shape("M5 5h70v9h-70z", 0x204080FF), shape("M60 30h9v33h-9z", 0xC02000FF)))
    result = render(drawing, (90, 70))
    source = result.copy()
    source[..., :3] ^= np.random.default_rng(0).integers(0, 32, (70, 90, 3), np.uint8)
    monkeypatch.setattr(compare, "_BAND_PIXELS", 400)
    figures, errors = measure(source, drawing)
    assert figures.psnr == pytest.approx(peak_signal_noise_ratio(source[..., :3], result[..., :3]), abs=0.01)
    assert figures.ssim == pytest.approx(
        structural_similarity(source[..., :3], result[..., :3], channel_axis=2), abs=1e-4
    )
    assert figures.nodes == 12
    assert errors.max() < 32


def test_wrong_alpha_counts_and_hidden_colour_does_not():
    drawing = Drawing(90, 70, 1, (WEDGE,))
    source = render(drawing, (90, 70))
    source[source[..., 3] == 0] = (255, 0, 0, 0)
    assert measure(source, drawing)[0].psnr == EXACT_PSNR
    assert measure(source, Drawing(90, 70, 1, (GROUND, WEDGE)))[0].psnr < 10


@pytest.mark.parametrize("size", [(1, 1), (1, 40), (40, 2)])
def test_pictures_smaller_than_a_window(size):
    figures, _ = measure(np.zeros((*size, 4), np.uint8), Drawing(size[1], size[0], 1, ()))
    assert (figures.psnr, figures.ssim, figures.nodes) == (EXACT_PSNR, 1, 0)


def test_an_error_in_a_picture_smaller_than_a_window_counts_once():
    source = np.array([[(255, 255, 255, 255), (245, 245, 245, 255)]], np.uint8)
    figures, errors = measure(source, Drawing(2, 1, 1, ()), ground=0xFFFFFFFF)
    assert (figures.psnr, errors.tolist()) == (pytest.approx(10 * np.log10(255**2 / 50), abs=0.01), [[0, 10]])
