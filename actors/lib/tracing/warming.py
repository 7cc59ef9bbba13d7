"""Loads the kernels that most pictures need, before the first picture comes."""

import msgspec
import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.look import Look
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.schemas.settings import Tracing


def warm_up() -> None:
    """Traces a few made-up pictures, which also compiles whatever they need that is not on disk."""
    artwork, steadier = _artwork(), Steadier(Tracing(colors=2))
    for frame in (artwork, artwork[::-1].copy()):
        pixels, scene = steadier.step(frame)
        trace(pixels, Tracing(), scene)
    trace(artwork, Tracing(), msgspec.msgpack.encode(Scene(Look(photographic=False, noisy=True))))
    trace(_logo(), Tracing())
    trace(_shadow(), Tracing(preset="illustration"))
    trace(_photograph(), Tracing(preset="photo"))


def _artwork() -> Array:
    """It has a gradient, a flat square, a translucent stripe and a clear ground."""
    pixels = np.zeros((48, 48, 4), np.uint8)
    pixels[4:44, 4:44] = 255
    pixels[4:44, 4:44, 0] = np.arange(40) * 6
    pixels[8:16, 8:16, 1] = 0
    pixels[:, :2] = 160
    return pixels


def _logo() -> Array:
    """A half disc lies over a bar, beside a bent line, all anti-aliased."""
    x, y = np.meshgrid(np.arange(48) + 0.5, np.arange(48) + 0.5)
    radii, pixels = np.hypot(x - 20, y - 20), np.full((48, 48, 4), 255.0)
    for outside, color in (
        (np.maximum(abs(x - 20) - 17.3, abs(y - 20) - 4.3), (200, 40, 40, 255)),
        (np.maximum(radii - 11, 10.6 - x + y / 4), (40, 40, 200, 255)),
        (np.maximum(abs(radii - 21) - 1.2, 30 - y), (0, 0, 0, 255)),
    ):
        pixels += np.clip(0.5 - outside, 0, 1)[..., None] * (color - pixels)
    return np.array(np.rint(pixels), np.uint8)


def _shadow() -> Array:
    """It is a soft grey ellipse on white."""
    y, x = np.mgrid[-32:32, -48:48]
    pixels = np.full((*x.shape, 4), 255, np.uint8)
    pixels[..., :3] = 255 - 160 * np.exp(-((x / 26) ** 2) - (y / 14) ** 2)[..., None]
    return pixels


def _photograph() -> Array:
    """It is crowded enough to be sketched."""
    pixels = np.random.default_rng(0).integers(0, 256, (32, 32, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels
