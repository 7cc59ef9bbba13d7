"""A clip as layers of shapes that appear and vanish together, with each shape stored once.

Players pay for each layer and each path, so shapes that don't overlap are reordered to make few of both.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.clip import Clip
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.lifetimes import Element, Lifetimes
from inkreel.actors.lib.drawing.model import Paint, Shape, Stroke
from inkreel.actors.lib.drawing.path_data import path_data
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.drawing.sinking import gather
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.schemas import limits

LAYER_BYTES, SPAN_BYTES, SHAPE_BYTES = 130, 24, 26  # what the markup of each costs in SVG
TIME_SLOTS = 512
COARSE_CELLS, FINE_CELLS = 64, 192  # across the picture: for telling overlaps among layers, and within one
CURVES_AT_ONCE = 2000

Changes = tuple[int, ...]


class Layer(NamedTuple):
    changes: tuple[Fraction, ...]  # the times at which it appears and vanishes, in turn
    shapes: list[Shape]  # in paint order. One may hold the paths of several.


class _Look(NamedTuple):
    paint: Paint
    stroke: Stroke | None


def layers(clip: Clip, may_return: bool) -> Iterator[Layer]:
    """Bottom first among those on screen together. Unless it `may_return`, a layer appears once."""
    backdrops, patches, times, shown = Lifetimes(), Lifetimes(), [Fraction(0)], None
    for (backdrop, *over), _, end in clip.holds():
        clip.check()
        if backdrop == shown:
            backdrops.repeat_frame()
        else:
            backdrops.add_frame(_ungrouped(clip.backdrop(shown := backdrop).shapes))
        patches.add_frame([shape for name in over for shape in _ungrouped(clip.patch(name).shapes)])
        times.append(end)
        # Starting afresh keeps memory flat, at the price of storing what is on screen once more.
        if backdrops.size_bytes + patches.size_bytes > limits.ANIMATION_WINDOW_BYTES or end == clip.duration:
            elements = backdrops.in_paint_order() + patches.in_paint_order()
            yield from _layers(_appearances(elements, may_return), times, clip)
            backdrops, patches, times, shown = Lifetimes(), Lifetimes(), [end], None


def _appearances(elements: list[Element], may_return: bool) -> list[tuple[Shape, Changes]]:
    """Small shapes that come back are cheaper to repeat than to give a layer of their own."""
    sizes: Counter[Changes] = Counter()
    returning = [element for element in elements if may_return and len(element.changes) > 2]
    lengths = path_data(ShapeTable.of([element.shape for element in returning]).paths).lengths
    for element, length in zip(returning, lengths.tolist(), strict=True):
        sizes[tuple(element.changes)] += length + SHAPE_BYTES
    appearances = []
    for element in elements:
        changes = tuple(element.changes)
        spans = len(changes) // 2
        if spans == 1 or (may_return and sizes[changes] * (spans - 1) > LAYER_BYTES + SPAN_BYTES * spans):
            appearances.append((element.shape, changes))
        else:
            appearances += [(element.shape, changes[at : at + 2]) for at in range(0, len(changes), 2)]
    return appearances


def _layers(appearances: list[tuple[Shape, Changes]], times: list[Fraction], clip: Clip) -> Iterator[Layer]:
    if not appearances:
        return
    page, shapes = clip.poster, [shape for shape, _ in appearances]
    batches = (shapes[at : at + CURVES_AT_ONCE] for at in range(0, len(shapes), CURVES_AT_ONCE))
    boxes = np.concatenate([bounds_of(batch) for batch in batches]) / page.scale
    # Half a pixel more on each side, because shapes that share a pixel blend in an order.
    boxes = (boxes + np.array([-0.5, -0.5, 0.5, 0.5])) / ((page.width, page.height) * 2)
    stride = -(-len(times) // TIME_SLOTS)

    def slots(changes: Changes) -> list[int]:
        return [-(-frame // stride) if index % 2 else frame // stride for index, frame in enumerate(changes)]

    for changes, members in gather([changes for _, changes in appearances], boxes, COARSE_CELLS, clip.check, slots):
        joined = _joined([shapes[index] for index in members], boxes[members], clip.check)
        yield Layer(tuple(times[frame] for frame in changes), joined)


def _joined(shapes: list[Shape], boxes: Any, check: Callable[[], object]) -> list[Shape]:
    """Loose paths that look alike become one. Unless it is opaque, only if they lie apart, where alpha can't tell.

    Primitives and the shapes of a group stay as they are, and each group is kept together as far as the order allows.
    """
    if len({shape.paint for shape in shapes}) == len(shapes) and not any(shape.groups for shape in shapes):
        return shapes
    looks = [
        _Look(shape.paint, shape.stroke) if not shape.groups and isinstance(shape.geometry, Path) else shape.groups[:1]
        for shape in shapes
    ]
    joined = []
    for look, members in gather(looks, boxes, FINE_CELLS, check, keeps_apart=_shows_overlap):
        if isinstance(look, _Look) and members[1:]:
            joined.append(Shape(Path.joined([cast(Path, shapes[index].geometry) for index in members]), *look))
        else:
            joined += [shapes[index] for index in members]
    return joined


def _shows_overlap(look: object) -> bool:
    return isinstance(look, _Look) and not (isinstance(look.paint, int) and look.paint & 255 == 255)


def _ungrouped(shapes: Sequence[Shape]) -> Sequence[Shape]:
    """Without the groups that only sort them by colour."""
    if not any(group.by_color for run in ShapeTable.of(shapes).runs for group in run.groups):
        return shapes
    return [replace(shape, groups=tuple(group for group in shape.groups if not group.by_color)) for shape in shapes]
