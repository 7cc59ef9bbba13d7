"""From a picture's own mode and colour space to 8-bit sRGB with straight alpha."""

import io
import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms
from PIL.ImageFilter import Color3DLUT

from inkreel.actors.lib.media.deep_grey import depth_reducer
from inkreel.actors.lib.media.geometry import Pixels
from inkreel.actors.lib.media.tone import srgb_signal, srgb_table

_LEVELS = (0, 12, 50, 128, 200, 255)
_PROBE = np.array([[(r, g, b, 255) for r in _LEVELS for g in _LEVELS for b in _LEVELS]], np.uint8)


def srgb_converter(image: Image.Image, head: bytes) -> Callable[[Image.Image], Pixels]:
    """A function to apply to each strip of `image`. `head` is the start of its file."""
    transform, table = _profile_transform(image), _coded_table(image, head)
    key, curve = _transparent_key(image, head), _gamma_curve(image)
    eight_bit = depth_reducer(image)

    def convert(strip: Image.Image) -> Pixels:
        if key is not None:
            strip.info["transparency"] = key
        strip = eight_bit(strip)
        if table:
            return np.asarray(strip.convert("RGBA").filter(table))
        if curve:
            return np.asarray(strip.convert("RGBA").point(curve))
        if transform is None:
            return np.asarray(strip if strip.mode == "RGBA" else strip.convert("RGBA"))
        if transform.input_mode == "RGBA":
            return np.asarray(transform.apply(strip.convert("RGBA")))
        colors = transform.apply(strip.convert(transform.input_mode))
        colors.putalpha(strip.convert("RGBA").getchannel("A") if strip.has_transparency_data else 255)
        return np.asarray(colors)

    return convert


def _coded_table(image: Image.Image, head: bytes) -> Color3DLUT | None:
    """Primaries and transfer given as codes: PNG puts these before a profile, and AVIF and HEIC after."""
    if image.format == "PNG":
        codes = re.search(rb"\0\0\0\x04cICP(.)(.)", head, re.DOTALL)
    elif image.format in ("AVIF", "HEIF") and not image.info.get("icc_profile"):
        codes = re.search(rb"colrnclx\0(.)\0(.)", head, re.DOTALL)
    else:
        codes = None
    return srgb_table(*map(ord, codes.groups())) if codes else None


def _gamma_curve(image: Image.Image) -> list[int] | None:
    """For a PNG that states only a gamma, and not the usual one."""
    gamma = image.info.get("gamma")
    if not gamma or abs(2.2 * gamma - 1) < 0.05 or "srgb" in image.info or "icc_profile" in image.info:
        return None
    levels = 255 * srgb_signal(np.linspace(0, 1, 256) ** (1 / gamma))
    return [*map(round, levels.tolist())] * 3 + [*range(256)]


def _transparent_key(image: Image.Image, head: bytes) -> int | tuple[int, ...] | None:
    """Pillow scales a PNG's pixels to 8 bits, but not the one colour that stands for transparent."""
    if image.format != "PNG" or (key := image.info.get("transparency")) is None:
        return None
    depth = head[24]
    if image.mode == "L":
        return int(key * 255 // (2**depth - 1))
    return tuple(value >> 8 for value in key) if image.mode == "RGB" and depth == 16 else None


def _profile_transform(image: Image.Image) -> ImageCms.ImageCmsTransform | None:
    """None without a profile, for one that is sRGB, and for one that a browser would ignore as unusable."""
    if not (embedded := image.info.get("icc_profile")):
        return None
    mode = "CMYK" if image.mode == "CMYK" else "L" if embedded[16:20] == b"GRAY" else "RGBA"
    if mode == "L" and Image.getmodebase(image.mode) != "L":
        return None
    return _transform_from(embedded, mode)


@lru_cache(maxsize=8)  # a batch from one camera or program shares a profile
def _transform_from(embedded: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        srgb = ImageCms.createProfile("sRGB")
        transform = ImageCms.buildTransform(io.BytesIO(embedded), srgb, mode, "RGBA" if mode == "RGBA" else "RGB")
    except ImageCms.PyCMSError:
        return None
    if mode == "RGBA" and np.abs(np.asarray(transform.apply(Image.fromarray(_PROBE)), int) - _PROBE).max() <= 1:
        return None
    return transform
