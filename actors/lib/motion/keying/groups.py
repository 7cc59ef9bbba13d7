"""Finds the trails that move as one, and the groups that ride on others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from inkreel.actors.lib.composition.model import Pose
from inkreel.actors.lib.drawing import affine
from inkreel.actors.lib.jit.compiled import Array, Check
from inkreel.actors.lib.motion.algebra import IDENTITY, product, solved
from inkreel.actors.lib.motion.figures import Trail
from inkreel.actors.lib.motion.keying.poses import Course, Posed, posed

_MOST_CANDIDATES = 3
_MOST_DEPTH = 3
_JOINING_BYTES, _JOINING_BYTES_A_SAMPLE = 6.0, 0.4  # roughly what a course of its own would cost
_CAP_LENIENCE = 2.0  # the group's course will move a little towards a new member's
_RIG_BYTES = 12.0
_LEAST_RIDING_BYTES = 30.0  # a simpler course is not worth a parent


@dataclass(eq=False)
class Group:
    course: Course  # of all its members together, in the frame's pixels
    members: dict[Trail, Array] = field(default_factory=dict)  # from each one's outline to the group's coordinates
    parent: "Group | None" = None
    pose: Pose = Pose()  # noqa: RUF009
    matrices: Array = field(default_factory=lambda: np.empty((0, 3, 3)))  # as keyed, through all parents

    @property
    def depth(self) -> int:
        return self.parent.depth + 1 if self.parent else 0

    def places_of(self, samples: Array) -> Array | None:
        """Where these samples lie among its own, if it has them all."""
        own = self.course.samples
        if samples[0] < own[0] or samples[-1] > own[-1]:
            return None
        places = np.searchsorted(own, samples)
        return places if (own[places] == samples).all() else None


def grouped(courses: dict[Trail, Course], still: Group, byte_price: float, check: Check) -> list[Group]:
    """The groups that move, keyed, with parents before their children. What doesn't move joins `still`."""
    groups: list[Group] = []
    for trail, course in sorted(courses.items(), key=lambda item: _standing(item[1])):
        check()
        if not _joined(still, trail, course, byte_price, True) and not any(
            _joined(group, trail, course, byte_price, False) for group in carriers(course, groups)
        ):
            groups.append(Group(course, {trail: IDENTITY}))
    for index, group in enumerate(groups):
        check()
        group.parent, result = best_carried(group.course, groups[:index], byte_price)
        group.pose, group.matrices = result.pose, result.matrices
    return groups


def best_carried(course: Course, groups: Sequence[Group], byte_price: float) -> tuple[Group | None, Posed]:
    """Keys a course by itself or relative to one of these keyed groups, whichever is cheaper."""
    parent, best = None, posed(course, byte_price)
    candidates = (
        [group for group in groups if group.depth < _MOST_DEPTH] if best.size_bytes > _LEAST_RIDING_BYTES else []
    )
    for group in carriers(course, candidates)[:2]:
        parents = group.matrices[group.places_of(course.samples)]
        riding = posed(course.turned_like(parents).within(parents), byte_price)
        if riding.cost + _RIG_BYTES * byte_price < best.cost:
            parent, best = group, riding._replace(matrices=product(parents, riding.matrices))
    return parent, best


def carriers(course: Course, groups: Sequence[Group]) -> list[Group]:
    """The groups that account for most of the movement of a course's centre, the best first."""
    path = _path(course.matrices, course.centre)
    ranked = []
    for number, group in enumerate(groups):
        if (places := group.places_of(course.samples)) is not None:
            matrices = group.course.matrices[places]
            rider = affine.applied(affine.inverse(matrices[len(path) // 2]), path[len(path) // 2])
            ranked.append((_roughness(path - _path(matrices, rider)), number))
    own = _roughness(path)
    return [groups[number] for left, number in sorted(ranked)[:_MOST_CANDIDATES] if left < 0.7 * own + 0.15]


def _path(matrices: Array, point: Array) -> Array:
    path: Array = (matrices[:, :2, :2] * point).sum(axis=2) + matrices[:, :2, 2]
    return path


def _roughness(path: Array) -> float:
    return float(np.abs(path[1:] - path[:-1]).sum()) / len(path)


def _standing(course: Course) -> tuple[int, float]:
    """Long-lived and clearly seen courses found the groups."""
    return -len(course.samples), -float(
        course.stiffness[:, 2, 2].sum() + course.stiffness[:, 5, 5].sum()
    ) * course.radius


def _joined(group: Group, trail: Trail, course: Course, byte_price: float, is_fixed: bool) -> bool:
    places = group.places_of(course.samples)
    assert places is not None
    matrices = group.course.matrices[places]
    course = course.turned_like(matrices)
    placement = course.fixed_in(matrices)
    member = course.redrawn(placement)
    stiffness = group.course.stiffness[places] + member.stiffness
    if is_fixed:
        errors = member.errors(matrices)
        total, lenience = float(errors.sum()), 1.0
    else:
        pulls = np.einsum("tij,tj->ti", member.stiffness, (member.matrices - matrices)[:, :2].reshape(-1, 6))
        steps = solved(stiffness, pulls)
        matrices[:, :2] += steps.reshape(-1, 2, 3)
        errors = member.errors(matrices)
        strains = (np.einsum("tij,tj->ti", group.course.stiffness[places], steps) * steps).sum(axis=1)
        total = float((errors + strains).sum()) if (strains <= group.course.caps[places]).all() else math.inf
        lenience = _CAP_LENIENCE
    worth = (_JOINING_BYTES + (0 if is_fixed else _JOINING_BYTES_A_SAMPLE * len(places))) * byte_price
    if total > (3 * worth if is_fixed else worth) or (errors > lenience * course.caps).any():
        return False
    group.members[trail] = placement
    if not is_fixed:
        joint = group.course._replace(
            matrices=group.course.matrices.copy(),
            stiffness=group.course.stiffness.copy(),
            caps=group.course.caps.copy(),
            is_round=False,
        )
        joint.matrices[places], joint.stiffness[places] = matrices, stiffness
        joint.caps[places] += course.caps
        group.course = joint
    return True
