"""The figures of one drawing. It is rendered by resvg, so that they hold for the file and not for our own painter."""

import math
from collections.abc import Callable
from io import BytesIO
from itertools import compress

import numpy as np
import resvg_py
from msgspec.structs import replace
from PIL import Image
from skimage.metrics import structural_similarity

from inkreel.actors.lib.drawing.curves import OPENS, read_curves
from inkreel.actors.lib.drawing.model import Drawing, Shape
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.media.geometry import Pixels, Size
from inkreel.schemas.fidelity import Figures
from inkreel.schemas.settings import Tracing

EXACT_PSNR = 100.0  # in place of infinity, which JSON lacks
_WINDOW = 7  # of SSIM
_TILE = 1024  # bounds the memory, and the time between cancel checks


def measure(
    source: Pixels, drawing: Drawing, check: Callable[[], None] = lambda: None, ground: int = 0
) -> tuple[Figures, Pixels]:
    """And each pixel's root-mean-square error in levels. The drawing is laid on a `ground` of 0xRRGGBBAA."""
    height, width = source.shape[:2]
    curves, margin = read_curves(drawing.shapes), _WINDOW // 2
    lows, highs = curves.bounds[:, :2] / drawing.scale, curves.bounds[:, 2:] / drawing.scale
    errors, squared, similar, windows = np.empty((height, width), np.uint8), 0.0, 0.0, 0
    backdrop = Shape(f"M0 0h{width * drawing.scale}v{height * drawing.scale}h-{width * drawing.scale}z", ground)
    # Tiles overlap by a window's margins, so each window counts once.
    for top in range(0, max(height - 2 * margin, 1), _TILE):
        for left in range(0, max(width - 2 * margin, 1), _TILE):
            check()
            right, bottom = min(left + _TILE + 2 * margin, width), min(top + _TILE + 2 * margin, height)
            seen = np.all((lows <= (right, bottom)) & (highs >= (left, top)), axis=1).tolist()
            part = replace(drawing, shapes=(backdrop, *compress(drawing.shapes, seen)))
            result = rendered(part, (right - left, bottom - top), (left, top, right - left, bottom - top))
            on_white, error = _compared(source[top:bottom, left:right], result)
            errors[top:bottom, left:right] = np.rint(np.sqrt(error))
            squared += float(error[2 * margin * (top > 0) :, 2 * margin * (left > 0) :].sum(dtype=np.float64))
            count = max(right - left - 2 * margin, 1) * max(bottom - top - 2 * margin, 1)
            similar, windows = similar + count * _ssim(*on_white), windows + count
    psnr = min(10 * math.log10(255**2 * width * height / squared), EXACT_PSNR) if squared else EXACT_PSNR
    nodes = len(curves.marks) + int(np.count_nonzero(curves.marks & OPENS))
    size_bytes = len(write_svg(drawing))
    return Figures(psnr=round(psnr, 2), ssim=round(similar / windows, 4), nodes=nodes, size_bytes=size_bytes), errors


def ground_of(source: Pixels, tracing: Tracing) -> int:
    """The colour of the paper or background that these settings leave out on purpose, which is then no error."""
    if tracing.remove_background == "none" and tracing.preset not in ("lineart", "centerline"):
        return 0
    rim = np.concatenate([source[0], source[-1], source[:, 0], source[:, -1]])
    return int.from_bytes(np.median(rim, axis=0).astype(np.uint8).tobytes())


def rendered(drawing: Drawing, size: Size, view: tuple[int, int, int, int] | None = None) -> Pixels:
    """`view` is x, y, width and height in the drawing's pixels."""
    box = " ".join(map(str, view or (0, 0, drawing.width, drawing.height)))
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{size[0]}" height="{size[1]}" viewBox="{box}" '
        f'preserveAspectRatio="none">{write_svg(drawing).decode()}</svg>'
    )
    png = resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True)
    return np.asarray(Image.open(BytesIO(png)).convert("RGBA"))


def _compared(source: Pixels, result: Pixels) -> tuple[list[np.ndarray], np.ndarray]:
    """Both on a white page, and the squared error averaged over that and a black page, so that wrong alpha counts."""
    on_black, on_white = [], []
    for pixels in (source, result):
        alpha = pixels[..., 3:] / np.float32(255)
        on_black.append(pixels[..., :3] * alpha)
        on_white.append(on_black[-1] + 255 * (1 - alpha))
    return on_white, (np.square(np.subtract(*on_black)) + np.square(np.subtract(*on_white))).mean(axis=2) / 2


def _ssim(a: np.ndarray, b: np.ndarray) -> float:
    lacking = [(0, max(_WINDOW - side, 0)) for side in a.shape[:2]]
    a, b = (np.pad(picture, [*lacking, (0, 0)], mode="edge") for picture in (a, b))
    return float(structural_similarity(a, b, win_size=_WINDOW, channel_axis=2, data_range=255))
