"""Replaces, merges and removes colours."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.drawing.color_layers import by_paint, layer_of
from inkreel.actors.lib.drawing.curves import bounds_of
from inkreel.actors.lib.drawing.model import Drawing, Paint, Shape, Stop
from inkreel.actors.lib.drawing.paths import Path
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.finishing.colors import ALIKE_LEVELS, colors_in, hex_of, levels_apart, opaque_color
from inkreel.actors.lib.finishing.shares import palette_of
from inkreel.actors.lib.finishing.welding import welded
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.schemas.errors import InkreelError

_LISTED_COLORS = 12


class Recoloring:
    """A colour goes by the nearest FROM that is alike, so that "white" finds a JPEG's #fefefe. Its alpha is kept."""

    def __init__(self, changes: Iterable[str], still: Drawing | None = None) -> None:
        """Each change is FROM=TO. A FROM that the `still` has exactly stands for that colour alone."""
        pairs = dict(change.split("=") for change in changes)
        self._olds = [opaque_color(old) for old in pairs]
        self._news = np.array([0 if new == "none" else opaque_color(new) for new in pairs.values()], np.int64)
        exact = set((_all_colors(ShapeTable.of(still.shapes)) | 255).tolist()) if still else set()
        self._reaches = np.array([0 if old in exact else ALIKE_LEVELS for old in self._olds])
        self._found = np.zeros(len(pairs), bool)
        self.removes = not self._news.all()

    def paint(self, paint: Paint) -> Paint:
        """A colour that is removed becomes clear."""
        colors = self._colors(np.array(colors_in(paint))).tolist()
        if isinstance(paint, int):
            return int(colors[0])
        return replace(paint, stops=tuple(map(Stop, (stop.offset for stop in paint.stops), colors)))

    def drawing(self, drawing: Drawing, check: Check = lambda: None) -> Drawing:
        old = ShapeTable.of(drawing.shapes)
        is_flat = np.ones(len(old), bool)
        is_flat[list(old.gradients)] = False
        colors = old.colors.copy()
        colors[is_flat] = self._colors(old.colors[is_flat])
        gradients = {index: new for index in old.gradients if not isinstance(new := self.paint(old.paint(index)), int)}
        shapes: Sequence[Shape] = ShapeTable(old.paths, colors, gradients, old.runs, old.primitives)
        if (is_removed := is_flat & (colors & 255 == 0)).any():
            shapes = _knocked_out(shapes, is_removed, is_removed & (old.colors & 255 == 255), check)
        if old and all(run.groups and run.groups[0].by_color for run in old.runs):
            shapes = _in_layers(shapes, check)
        return replace(drawing, shapes=shapes)

    def require_all_found(self, sample: Drawing) -> None:
        """Call it after the last drawing. A mistyped colour would otherwise change nothing, without a word."""
        if self._found.all():
            return
        missing = hex_of(self._olds[int(self._found.argmin())])
        listed = ", ".join(each.color for each in palette_of([sample])[:_LISTED_COLORS])
        remedy = f"Its main colours are {listed}." if listed else "Trace it with `colors` to get a palette."
        raise InkreelError("no_such_color", f"The result has no colour like {missing}.", remedy, "recolor")

    def _colors(self, colors: Array) -> Array:
        distinct, places = np.unique(colors.astype(np.int64), return_inverse=True)
        apart = np.stack([levels_apart(distinct, old) for old in self._olds], axis=1)
        is_near = apart <= self._reaches
        self._found |= is_near.any(axis=0)
        new = self._news[np.where(is_near, apart, 256).argmin(axis=1)]
        changed = np.where(new == 0, distinct & ~255, new & ~255 | distinct & 255)
        return np.asarray(np.where(is_near.any(axis=1), changed, distinct)[places])


def _all_colors(table: ShapeTable) -> Array:
    stops = [color for gradient in table.gradients.values() for color in colors_in(gradient)]
    return np.unique(np.append(table.colors[table.colors > 0], np.array(stops, np.uint32)))


def _knocked_out(shapes: Sequence[Shape], is_removed: Array, hid: Array, check: Check) -> tuple[Shape, ...]:
    """Without the removed shapes. One that `hid` others leaves a hole in them, as the counter of a letter must."""
    import shapely

    from inkreel.actors.lib.finishing.booleans import Hole, without

    bounds, places = bounds_of(shapes), np.flatnonzero(hid)
    boxes, holes = shapely.box(*bounds.T), {place: Hole(shapes[place]) for place in places.tolist()}
    tree, kept = shapely.STRtree(boxes[places]), []
    for index in np.flatnonzero(~is_removed).tolist():
        check()
        shape = shapes[index]
        is_cut_out = bool(shape.groups) and shape.groups[0].by_color
        near = [] if is_cut_out else sorted(places[tree.query(boxes[index])].tolist())
        above = [holes[place] for place in near if place > index]
        if left := without(shape, bounds[index], above) if above else shape:
            kept.append(left)
    return tuple(kept)


def _in_layers(shapes: Sequence[Shape], check: Check) -> tuple[Shape, ...]:
    """In a layer for each new colour. Where two sheets have become one, a cutter must not cut between them."""
    layered = []
    for paint, members in by_paint(shapes).items():
        check()
        is_merged = len(list(groupby(members, attrgetter("groups")))) > 1
        if is_merged and not any(member.stroke for member in members):
            members = [_joined(members)]
        group = layer_of(paint)
        layered += [replace(member, groups=(group, *member.groups[1:])) for member in members]
    return tuple(layered)


def _joined(shapes: list[Shape]) -> Shape:
    """The tracer's cut-out shapes are plain paths. Those of a bundle may be anything, which takes a general union."""
    paths = [shape.geometry for shape in shapes if isinstance(shape.geometry, Path) and len(shape.groups) == 1]
    if len(paths) == len(shapes) and not any(shape.groups[0].transform for shape in shapes):
        return replace(shapes[0], geometry=welded(paths))
    from inkreel.actors.lib.finishing.booleans import united

    return united(shapes)
