"""Makes outlines that repeat each other exactly the same, moved, turned or reflected.

The targets of all the copies are pooled, so the noise of each averages out.
"""

import cmath
import math
from collections.abc import Iterator

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.curves.paths import Isometry, Moments, moments_of, moved
from inkreel.actors.lib.tracing.rebuild.curves.prices import price_of
from inkreel.actors.lib.tracing.rebuild.curves.search import improved
from inkreel.actors.lib.tracing.rebuild.curves.segments import Points, flattened
from inkreel.actors.lib.tracing.rebuild.forms.nearest import feet_on
from inkreel.actors.lib.tracing.rebuild.outline import Outline

_SAME_SIZE_PX = 0.15  # how far the edges of two copies may seem to lie apart on average
_IN_LINE_PX = 0.03
_MOST_TRIED_MODELS = 6  # for each outline
_NUMBERS_SAVED_SHARE = 1.0  # of its own path's price, which a copy may add in error
_FINE_SPACING_PX, _REACH_PX = 0.4, 0.6
_AXIS_TURNS = (1 + 0j, -1 + 0j, 1j, -1j)
_MOST_FOLDS = 6  # the highest rotational symmetry by which a turn is looked for

Copy = tuple[Outline, Isometry]  # and what takes it onto its model


def find_copies(outlines: list[Outline]) -> dict[Outline, list[Copy]]:
    """Each outline that is no copy of an earlier one, with its copies."""
    measured = sorted(((moments_of(outline.polygon), outline) for outline in outlines), key=lambda pair: pair[0].area)
    found, models = dict[Outline, list[Copy]](), list[tuple[Moments, Outline]]()
    for moments, outline in measured:
        models = [model for model in models if moments.area - model[0].area < _SAME_SIZE_PX * moments.perimeter]
        alike = [model for model in models if _may_be_alike(model[0], moments)][-_MOST_TRIED_MODELS:]
        for model_moments, model in alike if outline.is_visible.all() else ():
            if isometry := _isometry(outline, moments, model, model_moments):
                found[model].append((outline, isometry))
                break
        else:
            found[outline] = []
            models += [(moments, outline)] * bool(outline.is_visible.all())
    return found


def pool(model: Outline, copies: list[Copy], reach_px: float) -> None:
    """Fits the model to its copies' targets as well as its own."""
    others = [Points(isometry.of(copy.points.places), copy.points.weights) for copy, isometry in copies]
    if points := merged(model.path, [model.points, *others]):
        model.path["settled"] = False
        model.points, model.path = points, improved(model.path, points, reach_px)
        model.is_visible = np.ones(len(points.places), bool)


def copy_paths(model: Outline, copies: list[Copy]) -> None:
    for copy, isometry in copies:
        copy.path = moved(model.path, isometry.inverse())


def merged(path: Array, sets: list[Points]) -> Points | None:
    """Several sets of points in one order along the path, to which its segments then refer."""
    fine = path.copy()
    vertices, positions = flattened(fine, _FINE_SPACING_PX), []
    for points in sets:
        if (feet := feet_on(vertices, True, points.places, _REACH_PX)) is None:
            return None
        positions.append(feet.positions)
    order = np.argsort(along := np.concatenate(positions), kind="stable")
    firsts = np.searchsorted(along[order], fine["first"])
    if not (np.diff(firsts, append=len(order)) > 0).all():
        return None
    path["first"] = firsts
    return Points(*(np.concatenate(column)[order] for column in zip(*sets, strict=True)))


def _may_be_alike(one: Moments, other: Moments) -> bool:
    radius = math.sqrt(abs(one.spread)) + 1e-9
    return (
        one.area * other.area > 0
        and abs(one.spread - other.spread) < 3 * _SAME_SIZE_PX * radius
        and abs(abs(one.skew) - abs(other.skew)) < 3 * _SAME_SIZE_PX * radius
        and abs(one.perimeter - other.perimeter) < 2 + 0.02 * one.perimeter
    )


def _isometry(outline: Outline, moments: Moments, model: Outline, model_moments: Moments) -> Isometry | None:
    vertices = flattened(model.path.copy(), _FINE_SPACING_PX)
    budget = outline.budget() + _NUMBERS_SAVED_SHARE * price_of(outline.path, True)
    for turn, reflects in _likely_turns(outline.polygon - moments.centre, model.polygon - model_moments.centre):
        skew, centre = (value.conjugate() if reflects else value for value in (moments.skew, moments.centre))
        if abs(skew * turn * turn - model_moments.skew) < 4 * _SAME_SIZE_PX * math.sqrt(abs(moments.spread)):
            shift = model_moments.centre - turn * centre
            # Copies in a row or a column stand exactly in line.
            shift = complex(*(0.0 if abs(part) < _IN_LINE_PX else part for part in (shift.real, shift.imag)))
            isometry = Isometry(turn, shift, reflects)
            places = isometry.of(outline.points.places)
            feet = feet_on(vertices, True, places, _REACH_PX)
            if feet and (outline.points.weights * np.abs(places - feet.places) ** 2).sum() < budget:
                return isometry
    return None


def _likely_turns(polygon: Array, model: Array) -> Iterator[tuple[complex, bool]]:
    """Right angles first. Then those that bring the strongest harmonics of the two into line."""
    yield from ((turn, reflects) for reflects in (False, True) for turn in _AXIS_TURNS)
    folds = np.arange(2, _MOST_FOLDS + 1)[:, None]
    own, wanted = (
        ((places / np.abs(places).max()) ** folds * np.abs(np.roll(places, 1) - np.roll(places, -1))).sum(axis=1)
        for places in (polygon, model)
    )
    strongest = int(np.argmax(np.abs(wanted)))
    fold = strongest + 2
    for reflects in (False, True):
        angle = cmath.phase(wanted[strongest]) - cmath.phase(own[strongest]) * (-1 if reflects else 1)
        yield from ((cmath.rect(1, (angle + 2 * math.pi * step) / fold), reflects) for step in range(fold))
