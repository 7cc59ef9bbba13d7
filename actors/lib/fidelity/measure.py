"""The figures of one drawing."""

import math
from collections.abc import Callable

import numpy as np

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.paths import CLOSE
from inkreel.actors.lib.drawing.raster import render
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.fidelity.compare import compare
from inkreel.actors.lib.media.geometry import Pixels
from inkreel.schemas.fidelity import Figures
from inkreel.schemas.settings import Tracing

EXACT_PSNR = 100.0  # in place of infinity, which JSON lacks
PRIMITIVE_NODES = 4  # as many as an editor shows when it turns an ellipse or a rectangle into a path


def measure(
    source: Pixels, drawing: Drawing, check: Callable[[], None] = lambda: None, ground: int = 0
) -> tuple[Figures, Pixels]:
    """And each pixel's root-mean-square error in levels. The drawing is laid on a `ground` of 0xRRGGBBAA."""
    height, width = source.shape[:2]
    squared, ssim, errors = compare(source, render(drawing, (width, height), ground), check)
    psnr = min(10 * math.log10(255**2 / squared), EXACT_PSNR) if squared else EXACT_PSNR
    table = ShapeTable.of(drawing.shapes)
    nodes = int(np.count_nonzero(table.paths.verbs != CLOSE)) + PRIMITIVE_NODES * len(table.primitives)
    size_bytes = len(write_svg(drawing))
    return Figures(psnr=round(psnr, 2), ssim=round(ssim, 4), nodes=nodes, size_bytes=size_bytes), errors


def ground_of(source: Pixels, tracing: Tracing) -> int:
    """The colour of the paper or background that these settings leave out on purpose, which is then no error."""
    if tracing.remove_background == "none" and tracing.preset not in ("lineart", "centerline"):
        return 0
    rim = np.concatenate([source[0], source[-1], source[:, 0], source[:, -1]])
    return int.from_bytes(np.median(rim, axis=0).astype(np.uint8).tobytes())
