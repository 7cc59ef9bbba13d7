"""Keyframes for an outline whose nodes move."""

import math
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from inkreel.actors.lib.composition.model import Keyframe, Track
from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.motion.algebra import IDENTITY, inverted, solved
from inkreel.actors.lib.motion.keying.calming import calmed
from inkreel.actors.lib.motion.keying.evidence import ShapeEvidence
from inkreel.actors.lib.motion.keying.keyframes import Series, keyed
from inkreel.actors.lib.motion.keying.poses import Course
from inkreel.actors.lib.motion.outlines import Outline
from inkreel.actors.lib.motion.timing import Timing
from inkreel.actors.lib.motion.tuning import COARSE_UNITS, path_bytes


class Morphed(NamedTuple):
    nodes: Track  # in grid units; empty if the outline turned out not to change
    outline: Outline  # at the first keyframe
    controls: Array  # by sample
    cost: float


class Morph:
    """A trail's controls at each sample, in the frame's pixels."""

    def __init__(self, outline: Outline, moments: Array, evidence: Sequence[ShapeEvidence], timing: Timing) -> None:
        self._outline, self._unknowns = outline, outline.unknowns()
        self.samples, places = timing.samples_of(moments)
        self._times, weights = timing.times[self.samples], timing.weights[self.samples]
        self._controls, blocks, caps = (np.array(column)[places] for column in zip(*evidence, strict=True))
        self._blocks, self._caps = blocks * weights[:, None, None, None], caps * weights[:, None]

    def course(self) -> Course:
        """Of the outline as a whole: the affine motion that comes closest to its nodes'."""
        rest = self._controls[len(self._controls) // 2]
        corners = np.append(rest, np.ones((len(rest), 1)), axis=1)[self._unknowns[:, ::2] // 2]
        blocks = self._blocks.reshape(*self._blocks.shape[:2], 4, 2, 4, 2)
        halves = np.einsum("tsaibj,sap->tsipbj", blocks, corners)
        stiffness = np.einsum("tsipbj,sbq->tipjq", halves, corners).reshape(-1, 6, 6)
        moves = (self._controls - rest).reshape(len(blocks), -1)[:, self._unknowns].reshape(*blocks.shape[:2], 4, 2)
        matrices = np.tile(IDENTITY, (len(blocks), 1, 1))
        matrices[:, :2] += solved(stiffness, np.einsum("tsipbj,tsbj->tip", halves, moves).reshape(-1, 6)).reshape(
            -1, 2, 3
        )
        nodes = rest[::3]
        radius = math.sqrt(nodes.var(axis=0).sum())
        return Course(
            self.samples, self._times, matrices, stiffness, self._caps.sum(axis=1) / 3, nodes.mean(axis=0), radius
        )

    def keyed_within(self, parents: Array, scale: int, byte_price: float) -> Morphed:
        back, linear = inverted(parents)[:, None], parents[:, :2, :2]
        controls = (back[..., :2, :2] * self._controls[:, :, None]).sum(axis=3) + back[..., :2, 2]
        blocks = self._blocks.reshape(len(parents), -1, 4, 2, 4, 2)
        if (linear != IDENTITY[:2, :2]).any():
            blocks = np.einsum("tik,tsaibl->tsakbl", linear, np.einsum("tsaibj,tjl->tsaibl", blocks, linear))
        arrays = self._times, controls.reshape(len(parents), -1), blocks.reshape(self._blocks.shape)
        series = Series(*map(np.ascontiguousarray, (*arrays, self._unknowns, self._caps)))
        calm = partial(calmed, series, self._outline.ends, byte_price)
        result = keyed(series, path_bytes(self._outline), byte_price, COARSE_UNITS / scale, calmed=calm)
        _, taken = self._outline.written()
        keys = [np.reshape(key.value, (-1, 2)) for key in result.track]
        nodes = tuple(
            Keyframe(key.t, tuple(np.rint(controls[taken] * scale).ravel().tolist()), key.easing)
            for key, controls in zip(result.track, keys, strict=True)
        )
        first = self._outline._replace(controls=keys[0])
        return Morphed(nodes if len(nodes) > 1 else (), first, result.values.reshape(len(parents), -1, 2), result.cost)
