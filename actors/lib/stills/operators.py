"""What PDF and PostScript have in common: path operators, stroke styles and shadings."""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.curves import CLOSES, OPENS, curves_of
from inkreel.actors.lib.drawing.model import MITER_LIMIT, Gradient, Linear, Stroke
from inkreel.actors.lib.drawing.table import Run, ShapeTable
from inkreel.actors.lib.finishing.page import Page

_CAPS, _JOINS = {"butt": 0, "round": 1, "square": 2}, {"miter": 0, "round": 1}
_FINER = 10  # than the grid. Whole numbers are quick to write, and curves that were arcs have controls off the grid.
_LINE, _CURVE = b"%d %d l\n", b"%d %d %d %d %d %d c\n"
_TEMPLATES = [
    b"%d %d m\n" * bool(mark & OPENS) + piece + b"h\n" * bool(mark & CLOSES)
    for piece in (_CURVE, _LINE)
    for mark in range(4)
]
_SHAPES_AT_ONCE = 5000


class Stretch(NamedTuple):
    """A run of shapes, each with its number and its path."""

    run: Run
    matrix: affine.Matrix  # from its groups' coordinates to the drawing's, in the units of the paths
    paths: Iterator[tuple[int, bytes]]


def page_matrix(page: Page, unit_pt: float = 1) -> affine.Matrix:
    """From the units of the paths to the page's, where y points up."""
    step = page.unit_in("pt") / _FINER / unit_pt
    return affine.matrix_of((step, 0, 0, -step, 0, page.size_in("pt")[1] / unit_pt))


def stretches(table: ShapeTable, check: Callable[[], None]) -> Iterator[Stretch]:
    """Take all of a stretch's paths before the next stretch."""
    paths = enumerate(_paths(table, check))
    for run in table.runs:
        yield Stretch(run, placement(run), islice(paths, run.count))


def placement(run: Run) -> affine.Matrix:
    matrix = affine.placement(run.groups)
    matrix[:2, 2] *= _FINER
    return matrix


def _paths(table: ShapeTable, check: Callable[[], None]) -> Iterator[bytes]:
    curves = curves_of(table)
    is_line = (curves.points[:, ::2] == curves.points[:, 1::2]).all(axis=(1, 2))
    for first in range(0, len(table), _SHAPES_AT_ONCE):
        check()
        starts = curves.first[first : first + _SHAPES_AT_ONCE + 1]
        part = slice(starts[0], starts[-1])
        marks, lines = curves.marks[part], is_line[part]
        is_written = np.stack([marks & OPENS != 0, ~lines, ~lines, np.ones_like(lines)], axis=1)
        numbers = np.rint(curves.points[part][is_written] * _FINER).astype(np.int64).ravel().tolist()
        templates = [_TEMPLATES[kind] for kind in (marks + 4 * lines).tolist()]
        each = (b"".join(templates[start:end]) for start, end in pairwise((starts - starts[0]).tolist()))
        yield from (b"|".join(each) % tuple(numbers)).split(b"|")


def numbers(*values: float) -> bytes:
    """PDF has no exponents."""
    return b" ".join(
        np.format_float_positional(value + 0.0, 9, fractional=False, trim="-").encode() for value in values
    )


def six_numbers(matrix: affine.Matrix) -> bytes:
    return numbers(*matrix[:2].T.ravel())


def rgb(color: int) -> bytes:
    return b"%.4f %.4f %.4f" % tuple(_fraction(color >> shift & 255) for shift in (24, 16, 8))


def grey_of_alpha(color: int) -> bytes:
    return b"%.4f" % _fraction(color & 255)


def _fraction(level: int) -> float:
    """A little above the level, so that readers that round down find it too."""
    return min(1.0, level / 255 + 0.0002) if level else 0.0


def stroke_style(stroke: Stroke | None) -> bytes:
    if stroke is None:
        return b""
    width = numbers(stroke.width * _FINER)
    return b"%b w %d J %d j %d M\n" % (width, _CAPS[stroke.cap], _JOINS[stroke.join], MITER_LIMIT)


def gradient_matrix(gradient: Gradient) -> affine.Matrix:
    """From the space of its `shading` to the units of the paths."""
    if isinstance(gradient, Linear):
        x, y = gradient.x2 - gradient.x1, gradient.y2 - gradient.y1
        # One of no length is painted in its last colour, so it lies far to the left.
        matrix = affine.matrix_of((x, y, -y, x, gradient.x1, gradient.y1) if x or y else (1, 0, 0, 1, -(2**20), 0))
    else:
        matrix = affine.frame((gradient.cx, gradient.cy), gradient.degrees, gradient.r, gradient.ry or gradient.r)
    return in_path_units(matrix)


def in_path_units(matrix: affine.Matrix) -> affine.Matrix:
    """From a matrix that leads to grid units."""
    return np.diag([_FINER, _FINER, 1.0]) @ matrix


def shading(gradient: Gradient, space: bytes, components: Callable[[int], bytes]) -> bytes:
    """A dictionary that both languages read. It runs from 0 to 1, along x or out from the origin."""
    stops = [(stop.offset, stop.color) for stop in gradient.stops]
    padded = [(0.0, stops[0][1]), *stops, (1.0, stops[-1][1])]
    spans = [(low, high) for low, high in pairwise(padded) if high[0] > low[0]]
    ramps = b"\n".join(
        b"<</FunctionType 2/Domain[0 1]/N 1/C0[%b]/C1[%b]>>" % (components(low[1]), components(high[1]))
        for low, high in spans
    )
    bounds, encode = numbers(*(low[0] for low, _ in spans[1:])), b"0 1 " * len(spans)
    function = b"<</FunctionType 3/Domain[0 1]/Functions[%b]\n/Bounds[%b]\n/Encode[%b]>>" % (ramps, bounds, encode)
    place = b"2/Coords[0 0 1 0]" if isinstance(gradient, Linear) else b"3/Coords[0 0 0 0 0 1]"
    return b"<</ShadingType %b/ColorSpace/%b/Extend[true true]\n/Function%b>>" % (place, space, function)
