"""A patch's drawing, in the coordinates of its frame."""

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.model import Drawing, Gradient, Linear
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.jit.pixels import packed_view
from inkreel.actors.lib.tracing.emit.shapes import shapes_of
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.paint.painting import paint
from inkreel.actors.lib.tracing.paint.palette import recolored
from inkreel.actors.lib.tracing.scene import Scene
from inkreel.actors.lib.tracing.segment.merging import segment
from inkreel.actors.lib.tracing.segment.runs import label_map, runs_of_labels
from inkreel.actors.lib.tracing.segment.segmentation import Segmentation
from inkreel.actors.lib.tracing.segment.stacking import arrange
from inkreel.actors.lib.tracing.tuning import style_of
from inkreel.schemas.settings import Tracing

_OPAQUE = np.uint32(0xFF000000)


def trace_patch(
    pixels: Array, origin: tuple[int, int], frame: tuple[int, int], settings: Tracing, palette: bytes, check: Check
) -> Drawing:
    """Draws the opaque pixels. Those with less alpha are context: they show how its edges and colours go on.

    Among clear surroundings no shape runs on beneath the patch's outline, where it would show as a hairline.
    """
    scene, packed = Scene.unpack(palette), packed_view(pixels)
    style = style_of(settings, scene.look, frame[0] * frame[1], clip=True)
    seen, covered = np.where(packed > 0, packed | _OPAQUE, packed), packed >= _OPAQUE
    own = packed * covered
    seen.flags.writeable = own.flags.writeable = False
    regions = _within(recolored(paint(seen, segment(seen, style, check), style, check), settings, scene), covered)
    stack = arrange(regions)
    table = ShapeTable.of(shapes_of(outline(own, stack, style, check), stack, style, check, patch=True))
    x, y = (side * style.scale for side in origin)
    gradients = {index: _moved(gradient, x, y) for index, gradient in table.gradients.items()}
    return Drawing(*frame, style.scale, ShapeTable(table.paths.moved(x, y), table.colors, gradients))


def _within(regions: Segmentation, covered: Array) -> Segmentation:
    """Makes all that is not `covered` a new first region, which is clear."""

    def after_clear(column: Array) -> Array:
        return np.concatenate([np.zeros_like(column[:1]), column])

    return regions._replace(
        runs=runs_of_labels(label_map(regions.runs)[1:-1, 1:-1] * covered),
        areas=np.concatenate([[np.count_nonzero(~covered)], regions.areas]).astype(regions.areas.dtype),
        tones=after_clear(regions.tones),
        colors=after_clear(regions.colors),
        ramp_rows=after_clear(regions.ramp_rows),
    )


def _moved(gradient: Gradient, x: int, y: int) -> Gradient:
    if isinstance(gradient, Linear):
        return replace(gradient, x1=gradient.x1 + x, y1=gradient.y1 + y, x2=gradient.x2 + x, y2=gradient.y2 + y)
    return replace(gradient, cx=gradient.cx + x, cy=gradient.cy + y)
