"""What it costs to write a path down, counted in numbers. These prices are the taste of the search."""

import math

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel
from inkreel.actors.lib.tracing.rebuild.curves.edits import extreme_of
from inkreel.actors.lib.tracing.rebuild.curves.segments import (
    GAP,
    LINE,
    around,
    arriving,
    chord_of,
    cross,
    dot,
    leaving,
    length,
)

# By kind. Each node costs more than its two coordinates, because a person has to handle it.
_SEGMENT_PRICES = (4.0, 5.0, 7.0)
_EXTREME_PRICES = (0.0, 3.0, 7.0)  # of a bulge without a node, which is awkward to edit and to align
_SMOOTH_SAVING, _HEADING_SAVING, _LEVEL_LINE_SAVING = 1.2, 0.5, 1.5
_SPECK_PRICE, _SPECK_PX = 12.0, 1.0  # of a segment with no length; the pixels can hardly vouch for one under this
_SPIKE_PRICE = 3.5  # under a segment's price, or a real spike would be cut off
_TURNED_BACK_COSINE = 0.87  # 150 degrees
_SLIGHT_PX, _SLIGHT_PRICE_PER_PX = 0.25, 0.5


@kernel
def price_of(path: Array, closed: bool) -> float:
    """Of a closed path, or of a window, whose last record only marks its end."""
    price = 0.0
    for index in range(len(path) - (not closed)):
        price += _price_of_node(path, index, closed or index > 0)
        if path[index].kind != GAP:
            price += _price_of_segment(path, index)
    return price


@inlined
def _price_of_segment(path: Array, index: int) -> float:
    segment, size = path[index], length(chord_of(path, index))
    price: float = _SEGMENT_PRICES[segment.kind]
    if size < _SPECK_PX:
        # The end of a thin stem is short too, and a point in its place would taper the whole stem.
        before, after = chord_of(path, around(index - 1, len(path))), chord_of(path, around(index + 1, len(path)))
        is_stem_end = dot(before, after) < -_TURNED_BACK_COSINE * length(before) * length(after)
        price += _SPECK_PRICE * max(1 - size * (1 + is_stem_end) / _SPECK_PX, 0.0)
    if segment.kind != LINE:
        price += _price_of_slightness(size * (abs(segment.leave) + abs(segment.arrive)) / 10, size)
        price += _EXTREME_PRICES[segment.kind] * (extreme_of(path, index) > 0)
    return price


@inlined
def _price_of_node(path: Array, index: int, has_previous: bool) -> float:
    """Beyond its coordinates, which its segment pays for."""
    before = around(index - 1, len(path))
    node, previous = path[index], path[before]
    price: float = -_SMOOTH_SAVING * node.smooth
    if not math.isnan(node.heading):
        follows_line = node.smooth and previous.kind == LINE
        price -= _LEVEL_LINE_SAVING if node.kind == LINE else 0.0 if follows_line else _HEADING_SAVING
    if node.smooth or not has_previous or GAP in (node.kind, previous.kind):
        return price
    price += _SPIKE_PRICE * (math.cos(leaving(path, index) - arriving(path, before)) < -_TURNED_BACK_COSINE)
    if node.kind == LINE and previous.kind == LINE:
        span = length(chord_of(path, before) + chord_of(path, index)) + 1e-9
        price += _price_of_slightness(abs(cross(chord_of(path, before), chord_of(path, index))) / span, span)
    return price


@inlined
def _price_of_slightness(bulge_px: float, length_px: float) -> float:
    """Nobody draws a long bend that is too slight to see, but coarse anti-aliasing makes a straight edge seem one."""
    return _SLIGHT_PRICE_PER_PX * length_px * max(1 - (bulge_px / _SLIGHT_PX) ** 2, 0.0)
