"""From a matrix for each frame to keyframes for position, rotation, scale and skew.

The properties are keyed one after another, the rarest first. Each is weighted by the error that the later ones can't
make up for, and those are then fitted again. So a circle gets no rotation, and a bar that slides under a cover no skew.
"""

import math
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.composition.model import Pose, Track
from inkreel.actors.lib.composition.tracks import is_animated
from inkreel.actors.lib.jit.compiled import Array, helper, kernel
from inkreel.actors.lib.motion.algebra import IDENTITY, backward, factorise, forward, inverted, product, shift, solved
from inkreel.actors.lib.motion.keying.keyframes import Keyed, keyed, series_of

_X, _Y, _ROTATION, _ACROSS, _DOWN, _SKEW = range(6)
_AT_REST = np.array([0, 0, 0, 1, 1, 0], np.float64)
_NUMBER_BYTES = 2.5
_POSITION_STEP_PX, _DEGREES_STEP, _SCALE_STEP = 0.1, 0.1, 0.001
_FINE_RADIUS_PX = 120.0  # larger things get another decimal
_FARTHEST_PIVOT_PX = 2000.0


class Course(NamedTuple):
    """Where something is at each of some samples, and the error of putting it elsewhere."""

    samples: Array
    times: Array
    matrices: Array  # samples × 3 × 3
    stiffness: Array  # samples × 6 × 6: the error is a quadratic form in the change of a matrix's upper six numbers
    caps: Array  # the largest error that is allowed
    centre: Array
    radius: float
    is_round: bool = False

    def errors(self, matrices: Array) -> Array:
        misses = (matrices - self.matrices)[..., :2, :].reshape(-1, 6)
        errors: Array = (np.einsum("tij,tj->ti", self.stiffness, misses) * misses).sum(axis=1)
        return errors

    def within(self, parents: Array) -> "Course":
        """The same course, relative to these matrices."""
        linear, stiffness = parents[:, :2, :2], self.stiffness.reshape(-1, 2, 3, 2, 3)
        stiffness = np.einsum("tai,tapjq->tipjq", linear, np.einsum("tapbq,tbj->tapjq", stiffness, linear))
        return self._replace(matrices=product(inverted(parents), self.matrices), stiffness=stiffness.reshape(-1, 6, 6))

    def redrawn(self, change: Array) -> "Course":
        """The course of the same thing once its outline has been transformed by `change`."""
        centre = (change[:2, :2] * self.centre).sum(axis=1) + change[:2, 2]
        return self._changed(np.broadcast_to(change, self.matrices.shape))._replace(centre=centre)

    def turned_like(self, parents: Array) -> "Course":
        """Nothing shows how a disc is turned, so it may as well turn with whatever carries it."""
        if not self.is_round:
            return self
        relative = product(inverted(parents), self.matrices)
        cos, sin = relative[:, 0, 0] + relative[:, 1, 1], relative[:, 1, 0] - relative[:, 0, 1]
        turns, lengths = np.tile(IDENTITY, (len(parents), 1, 1)), np.sqrt(cos * cos + sin * sin) + 1e-12
        turns[:, :2, :2] = (np.array([[cos, -sin], [sin, cos]]) / lengths).transpose(2, 0, 1)
        return self._changed(product(shift(*self.centre), product(turns, shift(*-self.centre))))

    def _changed(self, changes: Array) -> "Course":
        stiffness = np.einsum("tapbq,tjq->tapbj", self.stiffness.reshape(-1, 2, 3, 2, 3), changes)
        stiffness = np.einsum("tip,tapbj->taibj", changes, stiffness).reshape(-1, 6, 6)
        return self._replace(matrices=product(self.matrices, inverted(changes)), stiffness=stiffness)

    def fixed_in(self, parents: Array) -> Array:
        """The one matrix, relative to these, with the least error."""
        relative = self.within(parents)
        pulls = np.einsum("tij,tj->i", relative.stiffness, relative.matrices[:, :2].reshape(-1, 6))
        return np.vstack([solved(relative.stiffness.sum(axis=0)[None], pulls[None]).reshape(2, 3), IDENTITY[2]])


class Posed(NamedTuple):
    pose: Pose
    matrices: Array  # at the course's samples
    size_bytes: float
    cost: float


def posed(course: Course, byte_price: float) -> Posed:
    anchor = np.rint(course.centre)
    local = course.redrawn(shift(*-anchor))
    numbers = _decomposed(local.matrices)
    fine = 0.1 if course.radius > _FINE_RADIUS_PX else 1.0
    keying = _Keying(local, numbers, byte_price)
    skew = keying.key(_SKEW, 1, _DEGREES_STEP * fine)
    scale = keying.key_scale(_SCALE_STEP * fine)
    rotation = keying.key(_ROTATION, 1, _DEGREES_STEP * fine)
    options = [keying.key_position(anchor, np.zeros(2))]
    if is_animated(options[0].x + options[0].y) and any(is_animated(each.track) for each in (skew, scale, rotation)):
        options += [keying.key_position(anchor, pivot) for pivot in keying.pivots()]
    position = min(options, key=lambda option: option.cost)
    pose = Pose(position.anchor, position.x, position.y, rotation.track, scale.track, skew.track)
    size_bytes = position.size_bytes + skew.size_bytes + scale.size_bytes + rotation.size_bytes
    cost = float(course.errors(position.matrices).sum()) + size_bytes * byte_price
    return Posed(pose if size_bytes else Pose(), position.matrices, size_bytes, cost)


class _Position(NamedTuple):
    anchor: tuple[float, float]
    x: Track
    y: Track
    matrices: Array
    size_bytes: float
    cost: float


class _Keying:
    """`numbers` has a row of the six properties for each sample. Those that have been keyed no longer change."""

    def __init__(self, course: Course, numbers: Array, byte_price: float) -> None:
        self._course, self._numbers, self._price = course, numbers, byte_price

    def key(self, first: int, count: int, step: float) -> Keyed:
        own = slice(first, first + count)
        series = series_of(self._course.times, *self._refitted(own), self._course.caps)
        result = keyed(series, count * _NUMBER_BYTES, self._price, step, _AT_REST[own])
        self._numbers[:, own] = result.values
        return result

    def key_scale(self, step: float) -> Keyed:
        """Scales that are nearly equal across and down are made equal."""
        values, stiffness = self._refitted(slice(_ACROSS, _SKEW))
        weights = stiffness.sum(axis=(1, 2))
        even = (stiffness.sum(axis=1) * values).sum(axis=1) / weights
        errors = series_of(self._course.times, values, stiffness, self._course.caps).errors(even[:, None])[:, 0]
        if errors.sum() > 8 * _NUMBER_BYTES * self._price or (errors > self._course.caps).any():
            return self.key(_ACROSS, 2, step)
        series = series_of(self._course.times, even[:, None], weights[:, None, None], self._course.caps)
        result = keyed(series, 1.2 * _NUMBER_BYTES, self._price, step, np.ones(1))
        self._numbers[:, _ACROSS:_SKEW] = result.values
        return result._replace(track=tuple(type(key)(key.t, key.value * 2, key.easing) for key in result.track))

    def pivots(self) -> list[Array]:
        """The point, relative to the centre, whose path is the smoothest: a hinge, or the foot of a squash."""
        self._refitted(slice(_X, _ROTATION))
        matrices = _composed(self._numbers)[:, :2]
        pivots: list[Array] = []
        for changes in (np.diff(matrices, axis=0), np.diff(matrices, 2, axis=0)):
            products = np.einsum("tai,taj->ij", changes, changes)
            stiffness = products[:2, :2] + np.eye(2) * (1e-3 * np.trace(products[:2, :2]) + 1e-12)
            pivot = np.round(solved(stiffness[None], -products[None, :2, 2])[0], 1)
            is_new = all(np.abs(pivot - other).max() > 1 for other in (np.zeros(2), *pivots))
            pivots += [pivot] if is_new and np.abs(pivot).max() < _FARTHEST_PIVOT_PX else []
        return pivots

    def key_position(self, centre: Array, pivot: Array) -> _Position:
        places, stiffness = self._refitted(slice(_X, _ROTATION))
        matrices, anchor = _composed(self._numbers), centre + pivot
        lever = (matrices[:, :2, :2] * pivot).sum(axis=2)
        shifts = places + lever - anchor
        both = series_of(self._course.times, shifts, stiffness, self._course.caps)
        joint = keyed(both, 2 * _NUMBER_BYTES, self._price, _POSITION_STEP_PX, np.zeros(2))
        x, y = (tuple(type(key)(key.t, (key.value[axis],), key.easing) for key in joint.track) for axis in range(2))
        values, size_bytes, cost = joint.values, joint.size_bytes, joint.cost
        if len(joint.track) > 2:
            apart = self._key_axes(shifts, stiffness)
            apart_values, apart_bytes = (
                np.hstack([each.values for each in apart]),
                sum(each.size_bytes for each in apart),
            )
            if (apart_cost := float(both.errors(apart_values).sum()) + apart_bytes * self._price) < cost:
                x, y, values, size_bytes, cost = apart[0].track, apart[1].track, apart_values, apart_bytes, apart_cost
        matrices[:, :2, 2] = values + anchor - lever
        rounded = round(float(anchor[0]), 1), round(float(anchor[1]), 1)
        return _Position(rounded, _plain(x), _plain(y), product(matrices, shift(*-centre)), size_bytes, cost)

    def _key_axes(self, shifts: Array, stiffness: Array) -> list[Keyed]:
        def key(values: Array, weights: Array) -> Keyed:
            series = series_of(self._course.times, values[:, None], weights[:, None, None], self._course.caps)
            return keyed(series, _NUMBER_BYTES, self._price, _POSITION_STEP_PX, np.zeros(1))

        coupling = stiffness[:, 0, 1] / stiffness[:, 0, 0]
        y = key(shifts[:, 1], stiffness[:, 1, 1] - coupling * stiffness[:, 0, 1])
        return [key(shifts[:, 0] - coupling * (y.values[:, 0] - shifts[:, 1]), stiffness[:, 0, 0]), y]

    def _refitted(self, own: slice) -> tuple[Array, Array]:
        """The best values of these properties, and their stiffness when the properties before them follow."""
        factors = np.zeros((len(self._numbers), 6, 6))
        matrices, stiffness = np.ascontiguousarray(self._course.matrices), np.ascontiguousarray(self._course.stiffness)
        _refit(matrices, stiffness, own.stop, self._numbers, factors, np.empty((9, 6)))
        corner = factors[:, own, own]
        return self._numbers[:, own].copy(), np.einsum("tik,tjk->tij", corner, corner)


def _plain(track: Track) -> Track:
    """An axis that never moves needs at most one keyframe."""
    return track if is_animated(track) else tuple(key for key in track[:1] if any(key.value))


def _decomposed(matrices: Array) -> Array:
    numbers = np.empty((len(matrices), 6))
    _decompose(np.ascontiguousarray(matrices), numbers)
    return numbers


@kernel
def _decompose(matrices: Array, numbers: Array) -> None:
    turn = 0.0
    for sample in range(len(numbers)):
        m, row = matrices[sample], numbers[sample]
        step = math.atan2(m[1, 0], m[0, 0]) - turn
        turn += step - 2 * math.pi * math.floor(step / (2 * math.pi) + 0.5)
        cos, sin = math.cos(turn), math.sin(turn)
        row[_X], row[_Y], row[_ROTATION] = m[0, 2], m[1, 2], math.degrees(turn)
        row[_ACROSS], row[_DOWN] = cos * m[0, 0] + sin * m[1, 0], cos * m[1, 1] - sin * m[0, 1]
        row[_SKEW] = math.degrees(math.atan((cos * m[0, 1] + sin * m[1, 1]) / (row[_DOWN] + 1e-12)))


def _composed(numbers: Array) -> Array:
    matrices = np.zeros((len(numbers), 3, 3))
    _compose_each(numbers, matrices.reshape(-1, 9))
    return matrices


@kernel
def _compose_each(numbers: Array, entries: Array) -> None:
    for sample in range(len(numbers)):
        _compose(numbers[sample], entries[sample])
        entries[sample, 8] = 1.0


@helper
def _compose(row: Array, entries: Array) -> None:
    """The upper six numbers of the matrix, row by row."""
    turn, slant = math.radians(row[_ROTATION]), math.tan(math.radians(row[_SKEW]))
    cos, sin = math.cos(turn), math.sin(turn)
    entries[0], entries[1], entries[2] = row[_ACROSS] * cos, row[_DOWN] * (slant * cos - sin), row[_X]
    entries[3], entries[4], entries[5] = row[_ACROSS] * sin, row[_DOWN] * (slant * sin + cos), row[_Y]


@kernel
def _refit(matrices: Array, stiffness: Array, free: int, numbers: Array, factors: Array, work: Array) -> None:
    """Gauss–Newton steps on each sample's first `free` properties. Leaves the Cholesky factors of their systems."""
    entries, step, pulled, nudge = work[6], work[7], work[8], 1e-5
    for sample in range(len(numbers)):
        row, system = numbers[sample], factors[sample]
        for _ in range(3):
            _compose(row, entries)
            for a in range(free):
                row[a] += nudge
                _compose(row, work[a])
                row[a] -= nudge
                for at in range(6):
                    work[a, at] = (work[a, at] - entries[at]) / nudge
            for a in range(free):
                step[a] = 0.0
                for i in range(6):
                    pulled[i] = 0.0
                    for j in range(6):
                        pulled[i] += stiffness[sample, i, j] * work[a, j]
                    step[a] += pulled[i] * (matrices[sample, i // 3, i % 3] - entries[i])
                for b in range(a + 1):
                    system[a, b] = 1e-9 * (a == b)
                    for i in range(6):
                        system[a, b] += pulled[i] * work[b, i]
            factorise(system, free)
            forward(system, step, free)
            backward(system, step, free)
            for a in range(free):
                row[a] += step[a]
