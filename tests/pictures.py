"""Small inputs of our own. Each seed gives different pixels, so that one test never reuses another's trace."""

import numpy as np
from PIL import Image, ImageDraw


def artwork(seed=0, size=(64, 48), shift=0):
    rng = np.random.default_rng(seed)
    image = Image.new("RGB", size, "white")
    draw = ImageDraw.Draw(image)
    for _ in range(4):
        x, y = rng.integers(8, size[0] - 8), rng.integers(8, size[1] - 8)
        draw.circle(((x + shift) % size[0], y), int(rng.integers(5, 12)), tuple(rng.integers(0, 220, 3).tolist()))
    return image


def picture(path, seed=0, **keywords):
    path.parent.mkdir(parents=True, exist_ok=True)
    artwork(seed).save(path, **keywords)
    return path


def animation(path, shifts, seed=0):
    """A lossless clip at ten frames a second, with the artwork moved by each of `shifts` in turn."""
    first, *rest = [artwork(seed, shift=shift) for shift in shifts]
    first.save(path, format="PNG", save_all=True, append_images=rest, duration=100)
    return path
