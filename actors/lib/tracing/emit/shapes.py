"""From regions to the shapes of a drawing."""

from collections.abc import Sequence

import numpy as np

from inkreel.actors.lib.drawing.model import Paint, Shape
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.emit.backing import inset_backing, underpainting
from inkreel.actors.lib.tracing.emit.painted import painted
from inkreel.actors.lib.tracing.emit.paths import path_lines
from inkreel.actors.lib.tracing.outline.outlines import outline
from inkreel.actors.lib.tracing.segment.stacking import Stack
from inkreel.actors.lib.tracing.tuning import Style

_LOOPS_PER_BATCH = 50_000
_MOST_UNBACKED_REGIONS = 120


def shapes_of(
    pixels: Array, regions: Stack, style: Style, stacked: bool, check: Check, patch: bool = False
) -> Sequence[Shape]:
    """`pixels` are premultiplied. Cut-out shapes are grouped by colour."""
    crowded = stacked and len(regions.colors) - regions.first_opaque > _MOST_UNBACKED_REGIONS
    pieces, loops = outline(pixels, regions, style.tolerance, stacked, check, style.sketch if crowded else None)
    firsts = np.flatnonzero(np.diff(loops[:, 0], prepend=-1))
    lines = []
    for batch in np.split(loops, firsts[_LOOPS_PER_BATCH::_LOOPS_PER_BATCH]):
        check()
        lines.append(path_lines(pieces, batch, style.scale))
    underpainted = crowded and style.photographic and not regions.first_opaque
    if stacked and not regions.first_opaque and not underpainted:
        height, width = (side * style.scale for side in pixels.shape)
        lines[0] = b"M0 0h%dv%dh-%dz" % (width, height, width) + lines[0][lines[0].index(b"\n") :]
    shapes = painted(b"".join(lines), regions, loops[firsts, 0], style.scale)
    if not stacked:
        return grouped(shapes)
    if underpainted:
        return ShapeTable.stacked(underpainting(regions, style.scale), shapes)
    tiled = patch and style.photographic
    if tiled or (crowded and regions.first_opaque):
        return ShapeTable.stacked(inset_backing(regions, style.scale, tiled, check), shapes)
    return shapes


def grouped(shapes: Sequence[Shape]) -> tuple[Shape, ...]:
    groups: dict[Paint, list[Shape]] = {}
    for shape in shapes:
        name = f"color-{shape.paint:08x}"
        groups.setdefault(shape.paint, []).append(
            Shape(shape.path, shape.paint, shape.stroke_width, name.removesuffix("ff"))
        )
    return tuple(shape for group in groups.values() for shape in group)
