"""From keyed parts to a composition's sprites and rigs."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from inkreel.actors.lib.composition.model import Pose, Rig, ShapeTracks, Span, Sprite
from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.drawing.grid import Grid
from inkreel.actors.lib.drawing.model import Geometry, Gradient, Linear, Shape
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.describing import primitive_of
from inkreel.actors.lib.motion.figures import Shading
from inkreel.actors.lib.motion.keying.groups import Group
from inkreel.actors.lib.motion.keying.parts import Part
from inkreel.actors.lib.motion.tuning import COARSE_UNITS
from inkreel.actors.lib.tracing.rebuild.forms.primitives import Primitive

_RIG_NAME = "group"
_MOST_BRIEF_FRAMES = 3


@dataclass
class Showing:
    """When a part shows, and on what level."""

    part: Part
    levels: dict[int, int]  # by moment


def sprites_of(showings: Sequence[Showing], ticks: Array, scale: int) -> tuple[tuple[Sprite, ...], tuple[Rig, ...]]:
    bundles = _bundled(showings)
    uses = Counter(bundle[0].part.group for bundle in bundles)
    parents = {group for used in uses for group in _ancestors(used)}
    numbers: dict[Group, int] = {}
    rigs: list[Rig] = []

    def rig_of(group: Group | None) -> int | None:
        if group and group.pose == Pose():
            return rig_of(group.parent)
        if group and group not in numbers:
            rigs.append(Rig(_RIG_NAME, group.pose, rig_of(group.parent)))
            numbers[group] = len(rigs) - 1
        return numbers[group] if group else None

    sprites = []
    for bundle in bundles:
        parts, group = [showing.part for showing in bundle], bundle[0].part.group
        is_shared = uses[group] > 1 or group in parents
        tracks = (
            ShapeTracks(index, part.paint.colors, part.nodes, (), *part.trims) for index, part in enumerate(parts)
        )
        sprite = Sprite(
            name=None,
            shapes=tuple(_shape(each.part, scale, _is_brief(each, ticks)) for each in bundle),
            spans=_spans(bundle[0].levels, ticks),
            pose=Pose() if is_shared else group.pose,
            opacity=parts[0].paint.opacity,
            shape_tracks=tuple(each for each in tracks if each != ShapeTracks(each.shape)),
            rig=rig_of(group if is_shared else group.parent),
        )
        sprites.append(sprite)
    return tuple(sprites), tuple(rigs)


def _ancestors(group: Group) -> list[Group]:
    return [group.parent, *_ancestors(group.parent)] if group.parent else []


def _bundled(showings: Sequence[Showing]) -> list[list[Showing]]:
    """Parts that move and show together, with nothing between them at any moment, become one sprite."""
    ranked = sorted(
        (showing for showing in showings if showing.levels), key=lambda showing: min(showing.levels.values())
    )
    stacks: dict[int, list[tuple[int, int]]] = {}
    for number, showing in enumerate(ranked):
        for moment, level in showing.levels.items():
            stacks.setdefault(moment, []).append((level, number))
    beneath: dict[int, set[int]] = {number: set() for number in range(len(ranked))}
    for stack in stacks.values():
        numbers = [-1] + [number for _, number in sorted(stack)]
        for lower, upper in pairwise(numbers):
            beneath[upper].add(lower)
    bundles: list[list[Showing]] = []
    bundle_of: dict[int, list[Showing]] = {}
    for number, showing in enumerate(ranked):
        lower = min(beneath[number])
        if (
            len(beneath[number]) == 1
            and lower in bundle_of
            and _is_together(ranked[lower], showing, beneath[lower] == {-1})
        ):
            bundle_of[number] = bundle_of[lower]
        else:
            bundle_of[number] = []
            bundles.append(bundle_of[number])
        bundle_of[number].append(showing)
    return bundles


def _is_together(a: Showing, b: Showing, is_ground: bool) -> bool:
    """A fade applies to a whole sprite. Among things that last and stay put, what changes is an object of its own."""
    if a.part.group is not b.part.group or a.levels.keys() != b.levels.keys():
        return False
    is_scenery = a.part.group.pose == Pose() and len(a.levels) > 1
    changes = (each.nodes or each.paint.colors or each.line for each in (a.part, b.part))
    return not (a.part.paint.opacity or b.part.paint.opacity or (is_scenery and (is_ground or any(changes))))


def _spans(levels: dict[int, int], ticks: Array) -> tuple[Span, ...]:
    spans: list[Span] = []
    for moment, level in sorted(levels.items()):
        start, end = int(ticks[moment]), int(ticks[moment + 1])
        if spans and (spans[-1].end, spans[-1].level) == (start, level):
            spans[-1] = replace(spans[-1], end=end)
        else:
            spans.append(Span(start, end, level))
    return tuple(spans)


def _is_brief(showing: Showing, ticks: Array) -> bool:
    """Such a shape is seen too briefly, and was measured in too few frames, to be worth the finest grid."""
    frames = sum(ticks[moment + 1] - ticks[moment] for moment in showing.levels) / np.diff(ticks).min()
    return bool(frames <= _MOST_BRIEF_FRAMES) and showing.part.group.pose == Pose()


def _shape(part: Part, scale: int, is_brief: bool) -> Shape:
    if part.line:
        return Shape(part.line.path(scale), part.paint.color, Grid(scale).stroke(part.line.width, part.line.cap))
    grid, primitive = Grid(scale), None if part.nodes else primitive_of(part.outline)
    geometry = _geometry(primitive, grid) if primitive else part.outline.path(scale, COARSE_UNITS if is_brief else 1)
    return Shape(geometry, _gradient(part.shading, grid) if part.shading else part.paint.color)


def _geometry(primitive: Primitive, grid: Grid) -> Geometry:
    centre, halves = (
        (primitive.centre.real, primitive.centre.imag),
        np.array([primitive.half_width, primitive.half_height]),
    )
    degrees = round(math.degrees(primitive.angle), 1)
    if primitive.is_ellipse:
        return grid.ellipse(centre, halves, degrees)
    return grid.rectangle(centre, 2 * halves, primitive.radius, degrees)


def _gradient(shading: Shading, grid: Grid) -> Gradient:
    gradient = shading.gradient
    to_offsets = np.einsum("ij,jk->ik", affine.to_offsets(gradient), affine.inverse(shading.placement))
    if isinstance(gradient, Linear):
        slope, start = to_offsets[0, :2], affine.applied(shading.placement, (gradient.x1, gradient.y1))
        return grid.linear(start, start + slope / max(math.hypot(*slope) ** 2, 1e-12), gradient.stops)
    from_offsets = affine.inverse(to_offsets)
    _, across, down, degrees = affine.turns_and_scales(from_offsets)
    return grid.radial(from_offsets[:2, 2], (across, abs(down)), gradient.stops, degrees)
