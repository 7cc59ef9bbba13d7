"""Noise has no shapes, and is traced as a photograph. The finest hatching is still artwork."""

import numpy as np
import pytest

from inkreel.actors.lib.tracing.look import look_of
from inkreel.actors.lib.tracing.tones import premultiplied


def is_photographic(channels):
    pixels = np.full((200, 200, 4), 255, np.uint8)
    pixels[..., :3] = channels
    return look_of(premultiplied(pixels)).photographic


@pytest.mark.parametrize("channel_count", [1, 3])
def test_noise_is_photographic(channel_count):
    assert is_photographic(np.random.default_rng(0).integers(0, 256, (200, 200, channel_count)))


@pytest.mark.parametrize("degrees", [0, 10, 22, 45, 70])
@pytest.mark.parametrize("period_px", [4, 6])
def test_hatching_is_not(degrees, period_px):
    y, x = np.mgrid[:200, :200]
    across = (x * np.cos(np.radians(degrees)) + y * np.sin(np.radians(degrees))) % period_px
    cover = np.clip(np.abs(across - period_px / 2) - period_px / 4 + 0.5, 0, 1)
    assert not is_photographic(255 * cover[..., None])
