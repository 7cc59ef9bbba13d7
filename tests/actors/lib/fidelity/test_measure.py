import numpy as np
import pytest
from skimage.metrics import peak_signal_noise_ratio, structural_similarity

from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.fidelity import measure as measuring
from inkreel.actors.lib.fidelity.measure import EXACT_PSNR, measure, rendered

GROUND, WEDGE = Shape("M0 0h90v70h-90z", 0xFFFFFFFF), Shape("M5 5h70l-30 60z", 0x204080FF)


def test_tiles_give_the_figures_of_the_whole_picture(monkeypatch):
    drawing = Drawing(90, 70, 1, (GROUND, Shape("M5 5h70v9h-70z", 0x204080FF), Shape("M60 30h9v33h-9z", 0xC02000FF)))
    result = rendered(drawing, (90, 70))
    source = result.copy()
    source[..., :3] ^= np.random.default_rng(0).integers(0, 32, (70, 90, 3), np.uint8)
    monkeypatch.setattr(measuring, "_TILE", 28)
    figures, errors = measure(source, drawing)
    assert figures.psnr == pytest.approx(peak_signal_noise_ratio(source[..., :3], result[..., :3]), abs=0.01)
    assert figures.ssim == pytest.approx(
        structural_similarity(source[..., :3], result[..., :3], channel_axis=2), abs=1e-3
    )
    assert figures.nodes == 12
    assert errors.max() < 32


def test_wrong_alpha_counts_and_hidden_colour_does_not():
    drawing = Drawing(90, 70, 1, (WEDGE,))
    source = rendered(drawing, (90, 70)).copy()
    source[source[..., 3] == 0] = (255, 0, 0, 0)
    assert measure(source, drawing)[0].psnr == EXACT_PSNR
    assert measure(source, Drawing(90, 70, 1, (GROUND, WEDGE)))[0].psnr < 10


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 2)])
def test_pictures_smaller_than_a_window(shape):
    figures, _ = measure(np.zeros((*shape, 4), np.uint8), Drawing(shape[1], shape[0], 1, ()))
    assert (figures.psnr, figures.ssim, figures.nodes) == (EXACT_PSNR, 1, 0)
