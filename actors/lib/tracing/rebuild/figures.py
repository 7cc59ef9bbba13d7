"""Puts the simplest thing that explains it in the place of each fitted shape."""

import cmath
import math
from typing import Literal, NamedTuple

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.tracing.rebuild.curves.paths import moments_of, path_through, turned_round
from inkreel.actors.lib.tracing.rebuild.curves.search import refit
from inkreel.actors.lib.tracing.rebuild.curves.segments import GAP, flattened
from inkreel.actors.lib.tracing.rebuild.fitting import Fit
from inkreel.actors.lib.tracing.rebuild.forms.alignment import align_lines, aligned_primitives
from inkreel.actors.lib.tracing.rebuild.forms.copies import copy_paths, find_copies, pool
from inkreel.actors.lib.tracing.rebuild.forms.primitives import Primitive, best_primitive, block_of_pixels
from inkreel.actors.lib.tracing.rebuild.forms.strokes import best_stroke, outline_of
from inkreel.actors.lib.tracing.rebuild.forms.symmetry import mirrored_path
from inkreel.actors.lib.tracing.rebuild.layers.bridges import harm_of
from inkreel.actors.lib.tracing.rebuild.outline import Outline

_LEAST_RULE_LENGTH, _LEAST_PILL_LENGTH = 14.0, 3.0  # in widths; a longer rectangle is a line
_FRAME_NUMBERS_SAVED = 12.0  # the error that it is worth to draw two nested primitives as one stroked one
_ALLOWED_HARM_PX = 1.5


class Pen(NamedTuple):
    width: float
    cap: Literal["round", "butt"] = "round"
    join: Literal["round", "miter"] = "round"


class Figure(NamedTuple):
    """A shape's geometry. It is filled, unless it has a pen."""

    geometry: Primitive | list[Array]
    pen: Pen | None = None


def figures_of(fit: Fit, shown: Array, check: Check) -> list[Figure]:
    """One for each layer. `shown` says which layer shows at each pixel."""
    primitives, strokes = dict[Outline, Primitive](), dict[int, Figure]()
    for index, outlines in enumerate(fit.layers):
        check()
        found = {outline: _primitive(outline, shown, index + 1) for outline in outlines}
        primitives |= {outline: primitive for outline, primitive in found.items() if primitive}
        if not all(found.values()) and (stroke := _stroke(outlines, fit.reach_px, shown, index + 1)):
            strokes[index] = stroke
    weights = np.array([outline.trusted().weights.sum() for outline in primitives])
    primitives = dict(zip(primitives, aligned_primitives(list(primitives.values()), weights), strict=True))
    filled = (outline for index, layer in enumerate(fit.layers) if index not in strokes for outline in layer)
    _regularise([outline for outline in filled if outline not in primitives], fit, check)
    return [strokes.get(index) or _figure(outlines, primitives) for index, outlines in enumerate(fit.layers)]


def _primitive(outline: Outline, shown: Array, number: int) -> Primitive | None:
    if outline.is_visible.all() and (block := block_of_pixels(outline.border)):
        return block
    is_hole = moments_of(outline.polygon).area < 0
    found = best_primitive(outline.trusted(), outline.polygon[::-1] if is_hole else outline.polygon, outline.budget())
    if found is None or outline.is_visible.all():
        return found
    polygon = flattened(found.path(), 1.0)[:: -1 if is_hole else 1]
    return found if _looks_the_same([polygon], [outline], shown, number) else None


def _stroke(outlines: list[Outline], reach_px: float, shown: Array, number: int) -> Figure | None:
    line = best_stroke(outlines, reach_px, sum(outline.budget() for outline in outlines))
    if line is None:
        return None
    is_visible = all(outline.is_visible.all() for outline in outlines)
    if is_visible or _looks_the_same(outline_of(line), outlines, shown, number):
        return Figure([line.path], Pen(line.width, line.cap))
    return None


def _looks_the_same(polygons: list[Array], outlines: list[Outline], shown: Array, number: int) -> bool:
    """Whether all that these polygons add to the outlines, or take from them, is hidden."""
    anchor = polygons[0][:1]
    loops = [*polygons, *(outline.polygon[::-1] for outline in outlines)]
    added = np.concatenate([part for loop in loops for part in (loop, loop[:1], anchor)])
    return harm_of(added, shown, number, (number, number)) <= _ALLOWED_HARM_PX


def _regularise(outlines: list[Outline], fit: Fit, check: Check) -> None:
    models = find_copies(outlines)
    for model, copies in models.items():
        if copies:
            pool(model, copies, fit.reach_px)
    align_lines(list(models), complex(*fit.planes.shape[:0:-1]))
    for model, copies in models.items():
        check()
        refit(model.path, model.points, fit.reach_px, steps=3, exact=True)
        if (path := mirrored_path(model, fit.reach_px)) is not None:
            model.path = path
        copy_paths(model, copies)


def _figure(outlines: list[Outline], primitives: dict[Outline, Primitive]) -> Figure:
    is_hole = [moments_of(outline.polygon).area < 0 for outline in outlines]
    if outlines and all(outline in primitives for outline in outlines):
        if is_hole == [False]:
            return _rule(primitives[outlines[0]]) or Figure(primitives[outlines[0]])
        weight = min(outline.trusted().weights.sum() for outline in outlines)
        if is_hole == [False, True] and (frame := _frame(primitives[outlines[0]], primitives[outlines[1]], weight)):
            return frame
    paths = []
    for outline, hole in zip(outlines, is_hole, strict=True):
        path = primitives[outline].path() if outline in primitives else outline.path
        paths.append(turned_round(path) if hole and outline in primitives else path)
    return Figure(paths)


def _rule(bar: Primitive) -> Figure | None:
    """A long thin rectangle is a straight stroke."""
    short, long = sorted((bar.half_width, bar.half_height))
    is_pill = bar.radius == short
    if bar.is_ellipse or (bar.radius and not is_pill):
        return None
    if long < short * (_LEAST_PILL_LENGTH if is_pill else _LEAST_RULE_LENGTH):
        return None
    reach = cmath.rect(long - bar.radius, bar.angle + math.pi / 2 * (bar.half_height > bar.half_width))
    path = path_through([(bar.centre - reach, None), (bar.centre + reach, None)])
    path["kind"][-1] = GAP
    return Figure([path], Pen(2 * short, "round" if is_pill else "butt"))


def _frame(outer: Primitive, inner: Primitive, weight: float) -> Figure | None:
    """Two circles or rectangles that are everywhere equally far apart are one, stroked."""
    quarters = round((outer.angle - inner.angle) / (math.pi / 2))
    halves = (inner.half_height, inner.half_width) if quarters % 2 else (inner.half_width, inner.half_height)
    across, down = outer.half_width - halves[0], outer.half_height - halves[1]
    width, is_oval = (across + down) / 2, outer.is_ellipse and outer.half_width != outer.half_height
    if outer.is_ellipse != inner.is_ellipse or is_oval or not 0 < width < 2 * min(halves):
        return None
    radius = max(outer.radius - width / 2, 0.0)
    corner_miss = max(abs(inner.radius - max(outer.radius - width, 0.0)), outer.radius * (not radius))
    slant = (outer.angle - inner.angle - quarters * math.pi / 2) * max(halves)
    miss = abs(outer.centre - inner.centre) ** 2 / 4 + (across - down) ** 2 / 8 + slant**2 / 6 + corner_miss**2 / 500
    if weight * miss > _FRAME_NUMBERS_SAVED:
        return None
    middle = outer._replace(
        centre=(outer.centre + inner.centre) / 2,
        half_width=(outer.half_width + halves[0]) / 2,
        half_height=(outer.half_height + halves[1]) / 2,
        radius=radius,
    )
    return Figure(middle, Pen(width, "butt", "miter"))
