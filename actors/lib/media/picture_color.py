"""From a picture's own mode and colour space to 8-bit sRGB with straight alpha."""

import io
from collections.abc import Callable

import numpy as np
from PIL import Image, ImageCms

from inkreel.actors.lib.media.geometry import Pixels

_LEVELS = (0, 12, 50, 128, 200, 255)
_PROBE = np.array([[(r, g, b, 255) for r in _LEVELS for g in _LEVELS for b in _LEVELS]], np.uint8)


def srgb_converter(image: Image.Image, head: bytes) -> Callable[[Image.Image], Pixels]:
    """A function to apply to each strip of `image`. `head` is the start of its file."""
    transform = _profile_transform(image)

    def convert(strip: Image.Image) -> Pixels:
        strip = _eight_bit(strip)
        if transform is None:
            return np.asarray(strip if strip.mode == "RGBA" else strip.convert("RGBA"))
        if transform.input_mode == "RGBA":
            return np.asarray(transform.apply(strip.convert("RGBA")))
        colors = transform.apply(strip.convert(transform.input_mode))
        colors.putalpha(strip.convert("RGBA").getchannel("A") if strip.has_transparency_data else 255)
        return np.asarray(colors)

    return convert


def _eight_bit(strip: Image.Image) -> Image.Image:
    """Pillow clips deep grey to 255 where it should be scaled."""
    if not strip.mode.startswith(("I", "F")):
        return strip
    values = np.asarray(strip)
    levels = np.nan_to_num(values * (255.0 if strip.mode == "F" else 1 / 257))
    grey = Image.fromarray(levels.round().clip(0, 255).astype(np.uint8))
    if (key := strip.info.get("transparency")) is not None:
        grey.putalpha(Image.fromarray(values != key))
    return grey


def _profile_transform(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """None without a profile, for one that is sRGB, and for one that a browser would ignore as unusable."""
    if not (embedded := image.info.get("icc_profile")):
        return None
    mode = "CMYK" if image.mode == "CMYK" else "L" if embedded[16:20] == b"GRAY" else "RGBA"
    if mode == "L" and Image.getmodebase(image.mode) != "L":
        return None
    try:
        srgb = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(io.BytesIO(embedded), srgb, mode, "RGBA" if mode == "RGBA" else "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGBA" and np.abs(np.asarray(transform.apply(Image.fromarray(_PROBE)), int) - _PROBE).max() <= 1:
        return None
    return transform
