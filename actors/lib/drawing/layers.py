"""A clip as layers of shapes that appear and vanish together, with each shape stored once.

Players pay for each layer and each path, so shapes that don't overlap are reordered to make few of both.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from inkreel.actors.lib.drawing.clip import Clip
from inkreel.actors.lib.drawing.curves import read_curves
from inkreel.actors.lib.drawing.lifetimes import Element, Lifetimes
from inkreel.actors.lib.drawing.model import Paint, Shape
from inkreel.actors.lib.drawing.sinking import gather
from inkreel.schemas import limits

LAYER_BYTES, SPAN_BYTES, SHAPE_BYTES = 130, 24, 26  # what the markup of each costs in SVG
TIME_SLOTS = 512
COARSE_CELLS, FINE_CELLS = 64, 192  # across the picture: for telling overlaps among layers, and within one
CURVES_AT_ONCE = 2000
_OPENING = re.compile(r"M(-?\d{1,13})([ -]\d{1,13})(?=[a-y])")

Changes = tuple[int, ...]


class Layer(NamedTuple):
    changes: tuple[Fraction, ...]  # the times at which it appears and vanishes, in turn
    shapes: list[Shape]  # in paint order. One may hold the paths of several.


def layers(clip: Clip, may_return: bool) -> Iterator[Layer]:
    """Bottom first among those on screen together. Unless it `may_return`, a layer appears once."""
    backdrops, patches, times, shown = Lifetimes(), Lifetimes(), [Fraction(0)], None
    for (backdrop, *over), _, end in clip.holds():
        clip.check()
        if backdrop == shown:
            backdrops.repeat_frame()
        else:
            backdrops.add_frame(clip.backdrop(shown := backdrop).shapes)
        patches.add_frame([shape for name in over for shape in clip.patch(name).shapes])
        times.append(end)
        # Starting afresh keeps memory flat, at the price of storing what is on screen once more.
        if backdrops.size_bytes + patches.size_bytes > limits.ANIMATION_WINDOW_BYTES or end == clip.duration:
            elements = backdrops.in_paint_order() + patches.in_paint_order()
            yield from _layers(_appearances(elements, may_return), times, clip)
            backdrops, patches, times, shown = Lifetimes(), Lifetimes(), [end], None


def _appearances(elements: list[Element], may_return: bool) -> list[tuple[Shape, Changes]]:
    """Small shapes that come back are cheaper to repeat than to give a layer of their own."""
    sizes: Counter[Changes] = Counter()
    for element in elements:
        sizes[tuple(element.changes)] += len(element.shape.path) + SHAPE_BYTES
    appearances = []
    for element in elements:
        changes = tuple(element.changes)
        spans = len(changes) // 2
        if may_return and sizes[changes] * (spans - 1) > LAYER_BYTES + SPAN_BYTES * spans:
            appearances.append((element.shape, changes))
        else:
            appearances += [(element.shape, changes[at : at + 2]) for at in range(0, len(changes), 2)]
    return appearances


def _layers(appearances: list[tuple[Shape, Changes]], times: list[Fraction], clip: Clip) -> Iterator[Layer]:
    if not appearances:
        return
    page, shapes = clip.poster, [shape for shape, _ in appearances]
    batches = (shapes[at : at + CURVES_AT_ONCE] for at in range(0, len(shapes), CURVES_AT_ONCE))
    boxes = np.concatenate([read_curves(batch).bounds for batch in batches]) / page.scale
    # Half a pixel more on each side, because shapes that share a pixel blend in an order.
    boxes = (boxes + np.array([-0.5, -0.5, 0.5, 0.5])) / ((page.width, page.height) * 2)
    stride = -(-len(times) // TIME_SLOTS)

    def slots(changes: Changes) -> list[int]:
        return [-(-frame // stride) if index % 2 else frame // stride for index, frame in enumerate(changes)]

    for changes, members in gather([changes for _, changes in appearances], boxes, COARSE_CELLS, clip.check, slots):
        joined = _joined([shapes[index] for index in members], boxes[members], clip.check)
        yield Layer(tuple(times[frame] for frame in changes), joined)


def _joined(shapes: list[Shape], boxes: Any, check: Callable[[], object]) -> list[Shape]:
    """Shapes of one paint become one path. Unless it is opaque, only if they lie apart, where alpha can't tell."""
    styles = [(shape.paint, shape.stroke_width) for shape in shapes]
    return [
        Shape(_one_path([shapes[index].path for index in members]), *style) if members[1:] else shapes[members[0]]
        for style, members in gather(
            styles, boxes, FINE_CELLS, check, keeps_apart=lambda style: not _is_opaque(style[0])
        )
    ]


def _is_opaque(paint: Paint) -> bool:
    return isinstance(paint, int) and paint & 255 == 255


def _one_path(paths: list[str]) -> str:
    """A single loop leaves the pen at its start, and the move from there to the next is mostly the shorter."""
    parts = paths[:1]
    for before, path in pairwise(paths):
        pen, start = _OPENING.match(before), _OPENING.match(path)
        if pen and start and before.endswith("z") and "m" not in before:
            step = f"m{int(start[1]) - int(pen[1])} {int(start[2]) - int(pen[2])}".replace(" -", "-")
            parts.append(min(start[0], step, key=len) + path[start.end() :])
        else:
            parts.append(path)
    return "".join(parts)
