"""Fidelity and size on scikit-image's sample pictures. Never tune on these: they show whether tuning carries over.

The weights of `colors` were chosen with the astronaut in view, so that setting has no floor here.
"""

from importlib.resources import files

import numpy as np
import pytest
from PIL import Image
from skimage.metrics import peak_signal_noise_ratio

from inkreel.actors.lib.drawing.svg import write_svg
from tests.vectors import shown, traced

# The least PSNR in dB and the most bytes. Each leaves about half a decibel and a tenth of the size to spare.
FLOORS = {
    "astronaut.png": (30.9, 206_000),
    "camera.png": (29.8, 200_000),
    "rocket.jpg": (32.2, 144_000),
    "color.png": (36.4, 101_000),
    "logo.png": (35.2, 35_300),
    "horse.png": (43.0, 2_700),
    "phantom.png": (30.1, 2_050),
    "page.png": (27.5, 52_300),
}


def on_grey(pixels):
    return np.array(Image.alpha_composite(Image.new("RGBA", pixels.shape[1::-1], "grey"), Image.fromarray(pixels)))


def measured(name):
    pixels = np.array(Image.open(files("skimage.data") / name).convert("RGBA"))
    drawing = traced(pixels)
    return peak_signal_noise_ratio(on_grey(pixels)[..., :3], on_grey(shown(drawing))[..., :3]), len(write_svg(drawing))


@pytest.mark.parametrize("name", FLOORS)
def test_an_unseen_picture_is_traced_closely_and_compactly(name):
    (psnr, size), (least_psnr, most_bytes) = measured(name), FLOORS[name]
    assert psnr >= least_psnr
    assert size <= most_bytes
