"""Keys every trail of a clip."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from inkreel.actors.lib.composition.model import Track
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.algebra import IDENTITY, area_ratio
from inkreel.actors.lib.motion.figures import Figure, Shading, Stack, Trail, stroked
from inkreel.actors.lib.motion.keying.averaging import Average
from inkreel.actors.lib.motion.keying.colors import Painted, Palette, painted
from inkreel.actors.lib.motion.keying.evidence import PoseEvidence, ShapeEvidence, pose_evidence, shape_evidence
from inkreel.actors.lib.motion.keying.groups import Group, best_carried, carriers, grouped
from inkreel.actors.lib.motion.keying.morphs import Morph
from inkreel.actors.lib.motion.keying.poses import Course
from inkreel.actors.lib.motion.keying.trims import trims_of
from inkreel.actors.lib.motion.outlines import Outline
from inkreel.actors.lib.motion.picture.cells import Cells, cells_of
from inkreel.actors.lib.motion.picture.edges import Reading, readings_of
from inkreel.actors.lib.motion.picture.verdicts import coverings
from inkreel.actors.lib.motion.source import Source
from inkreel.actors.lib.motion.strokes import Line
from inkreel.actors.lib.motion.tracking.ordering import Ordering
from inkreel.actors.lib.motion.trails import by_trail, is_rigid
from inkreel.actors.lib.motion.tuning import Precision

_LEAST_REST_AREA = 0.5  # of a trail's largest: an outline that is stored smaller would show its rounding
_LEAST_POSED_MORPH_SAMPLES = 6
_LEAST_SEEN_PX = 1e-4
_ROUNDNESS = 0.9997  # only a disc has an area of 2π times its spread
_LEAST_COVERING_ERROR = 4000.0  # figures that overlap by less may be painted in either order


@dataclass
class Part:
    """A trail with its keyframes. Its outline and gradient are in the coordinates of its group."""

    trail: Trail
    group: Group
    outline: Outline
    shading: Shading | None
    paint: Painted
    nodes: Track = ()
    figures: dict[int, Figure] = field(default_factory=dict)  # by moment, as the keyframes make them
    line: Line | None = None  # if it is stroked
    trims: tuple[Track, Track] = ((), ())


class Keyer:
    def __init__(self, source: Source, stacks: list[Stack], precision: Precision) -> None:
        self._frames, self._timing, self._check = source.frame, source.timing, source.check
        self._stacks, self._precision, self._size = stacks, precision, (source.width, source.height)
        count = len(self._timing.times)
        nothing, free = np.tile(IDENTITY, (count, 1, 1)), np.zeros((count, 6, 6))
        origin = Course(np.arange(count), self._timing.times, nothing, free, np.zeros(count), np.zeros(2), 0)
        self.still = Group(origin, matrices=nothing)
        self._trails = by_trail(stacks)
        self.ordering = Ordering()
        self._paints: dict[Trail, Painted] = {}
        self._rests: dict[Trail, Figure] = {}  # of rigid trails
        self._poses: dict[Trail, list[PoseEvidence]] = defaultdict(list)
        self._shapes: dict[Trail, list[ShapeEvidence]] = defaultdict(list)
        self.unseen: set[Trail] = set()  # trails that are always wholly covered
        self._gather(self._refined())

    def parts(self, scale: int) -> list[Part]:
        still, courses = self.still, {trail: self._course(trail) for trail in self._poses}
        groups = grouped(courses, still, self._precision.byte_price, self._check)
        parts = [self._rigid(trail, group) for group in (still, *groups) for trail in group.members]
        parts += [
            self._stroked(trail) for trail in self._trails if trail not in self._poses and trail not in self._shapes
        ]
        return parts + [self._morphing(trail, still, groups, scale) for trail in self._shapes]

    def _surveys(self, stacks: list[Stack]) -> Iterator[tuple[int, Stack, Cells, list[Reading]]]:
        for moment, stack in enumerate(stacks):
            cells = cells_of(self._frames(moment), stack)
            yield moment, stack, cells, readings_of(cells, stack, np.arange(len(stack)))
            following = set(stacks[moment + 1]) if moment + 1 < len(stacks) else set()
            for figure in set(stack) - following:
                figure.forget()

    def _refined(self) -> list[Stack]:
        """Settles the paint order, the paints and the rigid outlines. Returns the stacks with the last two."""
        averages = {trail: Average(self._rest(figures)) for trail, figures in self._trails.items() if is_rigid(figures)}
        tones: dict[Trail, list[Reading]] = defaultdict(list)
        for moment, stack, cells, readings in self._surveys(self._stacks):
            self.ordering.add(stack, coverings(cells, np.arange(len(stack)), _LEAST_COVERING_ERROR))
            for figure, reading in zip(stack, readings, strict=True):
                tones[figure.trail].append(reading._replace(edges=np.empty(0)))
                if average := averages.get(figure.trail):
                    average.add(figure, reading.edges, len(self._timing.frames[moment]))
        palette, refined = Palette(), {}
        self.unseen = {trail for trail, each in tones.items() if max(one.tone_weight for one in each) < _LEAST_SEEN_PX}
        for trail in sorted(tones, key=lambda trail: -sum(reading.tone_weight for reading in tones[trail])):
            self._check()
            figures = self._trails[trail]
            if next(iter(figures.values())).shading:
                paint = Painted(0, (), (), np.array([figure.tone for figure in figures.values()]))
            else:
                paint = painted(
                    np.array(list(figures)), tones[trail], self._timing, palette, self._precision.byte_price
                )
            self._paints[trail], refined[trail] = paint, self._redrawn(figures, averages.get(trail), paint)
        return [[refined[figure.trail][moment] for figure in stack] for moment, stack in enumerate(self._stacks)]

    def _redrawn(self, figures: dict[int, Figure], average: Average | None, paint: Painted) -> dict[int, Figure]:
        tones = dict(zip(figures, paint.tones, strict=True))
        if average is None:
            return {moment: figure.repainted(tones[moment]) for moment, figure in figures.items()}
        rest = average.rest
        shading = rest.shading and rest.shading.moved(rest.pose)
        self._rests[rest.trail] = rest = Figure(
            rest.trail, average.outline(self._size, self._precision), IDENTITY, rest.tone, shading
        )
        return _figures(rest, {moment: average.change_to(figure) for moment, figure in figures.items()}, paint)

    def _rest(self, figures: dict[int, Figure]) -> Figure:
        """The pose in which a trail stays longest, among those in which it is large."""
        areas = {moment: float(area_ratio(figure.pose)) for moment, figure in figures.items()}
        largest, stays = max(areas.values()), defaultdict[int, int](int)
        for moment, figure in figures.items():
            stays[id(figure.pose)] += len(self._timing.frames[moment])
        large = [moment for moment in figures if areas[moment] >= _LEAST_REST_AREA * largest] or list(figures)
        return figures[max(large, key=lambda moment: (stays[id(figures[moment].pose)], areas[moment]))]

    def _gather(self, stacks: list[Stack]) -> None:
        for _, stack, _, readings in self._surveys(stacks):
            for figure, reading in zip(stack, readings, strict=True):
                if figure.trail in self._rests:
                    self._poses[figure.trail].append(pose_evidence(figure, reading.edges, self._precision.pose_px))
                elif not figure.stretch:
                    self._shapes[figure.trail].append(shape_evidence(figure, reading.edges, self._precision.morph_px))

    def _course(self, trail: Trail) -> Course:
        samples, places = self._timing.samples_of(np.array(list(self._trails[trail])))
        matrices, stiffness, caps = (np.array(column)[places] for column in zip(*self._poses[trail], strict=True))
        weights, moments = self._timing.weights[samples], self._rests[trail].moments
        centre, times = np.array([moments.centre.real, moments.centre.imag]), self._timing.times[samples]
        is_round = moments.area > _ROUNDNESS * math.tau * moments.spread
        stiffness, caps = stiffness * weights[:, None, None], caps * weights
        return Course(samples, times, matrices, stiffness, caps, centre, math.sqrt(moments.spread), is_round)

    def _first_samples(self, trail: Trail, samples: Array) -> Array:
        """Where each of a trail's moments first comes among these samples."""
        return np.searchsorted(
            samples,
            np.searchsorted(self._timing.moments[: -1 if self._timing.period else None], list(self._trails[trail])),
        )

    def _rigid(self, trail: Trail, group: Group) -> Part:
        rest, placement, paint = self._rests[trail], group.members[trail], self._paints[trail]
        shading = rest.shading and rest.shading.moved(placement)
        rest = Figure(trail, rest.outline.moved(placement), IDENTITY, rest.tone, shading)
        poses = group.matrices[self._first_samples(trail, group.course.samples)]
        figures = _figures(rest, dict(zip(self._trails[trail], poses, strict=True)), paint)
        return Part(trail, group, rest.outline, shading, paint, (), figures)

    def _stroked(self, trail: Trail) -> Part:
        figures, paint = self._trails[trail], self._paints[trail]
        measured = [figure.stretch for figure in figures.values() if figure.stretch]
        trims, stretches = trims_of(np.array(list(figures)), measured, self._timing, self._precision)
        first = next(iter(figures.values()))
        shapes = {each[1:]: each for each in stretches}
        drawn = {shares: stroked(first, stretch) for shares, stretch in shapes.items()}
        keyed = {
            moment: drawn[stretch[1:]].repainted(tone)
            for moment, stretch, tone in zip(figures, stretches, paint.tones, strict=True)
        }
        return Part(trail, self.still, first.outline, None, paint, (), keyed, stretches[0].line, trims)

    def _morphing(self, trail: Trail, still: Group, groups: list[Group], scale: int) -> Part:
        """The nodes move in the frame, within another group, or within a pose of their own."""
        self._check()
        figures, paint, price = self._trails[trail], self._paints[trail], self._precision.byte_price
        middle = list(figures.values())[len(figures) // 2]
        morph = Morph(middle.outline, np.array(list(figures)), self._shapes[trail], self._timing)
        options = [(still, 0.0)]
        if len(morph.samples) >= _LEAST_POSED_MORPH_SAMPLES and not middle.shading:
            course = morph.course()
            parent, own = best_carried(course, groups, price)
            options += [(group, 0.0) for group in carriers(course, groups)[:1]]
            if own.size_bytes and area_ratio(own.matrices).min() > 0.01:
                options.append(
                    (Group(course, {trail: IDENTITY}, parent, own.pose, own.matrices), own.size_bytes * price)
                )
        results = [
            (group, morph.keyed_within(group.matrices[group.places_of(morph.samples)], scale, price), extra)
            for group, extra in options
        ]
        group, best, _ = min(results, key=lambda result: result[1].cost + result[2])
        shading = middle.shading and middle.shading.moved(middle.pose)
        poses = group.matrices[self._first_samples(trail, group.course.samples)]
        outlines = [
            best.outline._replace(controls=each) for each in best.controls[self._first_samples(trail, morph.samples)]
        ]
        keyed = {
            moment: Figure(trail, outline, pose, tone, shading)
            for moment, outline, pose, tone in zip(figures, outlines, poses, paint.tones, strict=True)
        }
        return Part(trail, group, best.outline, shading, paint, best.nodes, keyed)


def _figures(rest: Figure, poses: dict[int, Array], paint: Painted) -> dict[int, Figure]:
    """Moments in which nothing changes share a figure."""
    figures, last = {}, rest
    for (moment, pose), tone in zip(poses.items(), paint.tones, strict=True):
        if last is rest or (pose != last.pose).any() or (tone != last.tone).any():
            last = Figure(rest.trail, rest.outline, pose, tone, rest.shading)
        figures[moment] = last
    return figures
