"""Moves an outline's controls to where its edges were measured."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, inlined, kernel
from inkreel.actors.lib.motion.algebra import solved_blocks
from inkreel.actors.lib.motion.outlines import Outline, control_at, shares_at

_STEPS = 40
_STAYING = 0.02  # as a share of the stiffness: what keeps controls that nothing measures where they are


def equations_of(outline: Outline, edges: Array) -> tuple[Array, Array]:
    """For each segment, the 8 × 8 normal equations for moving its controls."""
    blocks, pulls = np.zeros((len(outline.ends), 8, 8)), np.zeros((len(outline.ends), 8))
    _add_edges(outline.straight, edges, blocks, pulls, np.empty(8))
    return blocks, pulls


def bent(outline: Outline, edges: Array, reach_px: float) -> Outline:
    """Neighbouring controls move alike over about `reach_px`, which carries hidden parts along with visible ones."""
    if not len(edges):
        return outline
    blocks, pulls = equations_of(outline, edges)
    _add_springs(*outline, edges, reach_px, blocks)
    moves = solved_blocks(blocks, outline.unknowns(), pulls, outline.controls.size, _STEPS)
    return outline._replace(controls=outline.controls + moves.reshape(-1, 2))


@kernel
def _add_edges(straight: Array, edges: Array, blocks: Array, pulls: Array, row: Array) -> None:
    for edge in edges:
        segment = int(edge.where)
        shares = shares_at(straight[segment], edge.where - segment)
        for control in range(4):
            row[2 * control], row[2 * control + 1] = (
                shares[control] * edge.normal.real,
                shares[control] * edge.normal.imag,
            )
        for a in range(8):
            pulls[segment, a] += edge.weight * edge.offset * row[a]
            for b in range(8):
                blocks[segment, a, b] += edge.weight * row[a] * row[b]


@kernel
def _add_springs(controls: Array, ends: Array, straight: Array, edges: Array, reach_px: float, blocks: Array) -> None:
    weight, length = 1e-9, 1e-9
    for edge in edges:
        weight, length = weight + edge.weight, length + edge.length
    density = weight / length
    for segment in range(len(ends)):
        chord = abs(control_at(controls, 3 * ends[segment]) - control_at(controls, 3 * segment))
        stiffness = density * reach_px**2 / (chord + 1)
        if straight[segment]:
            _add_spring(blocks[segment], 0, 3, stiffness)
        else:
            for control in range(3):
                _add_spring(blocks[segment], control, control + 1, 3 * stiffness)
        for at in range(8):
            blocks[segment, at, at] += density * _STAYING


@inlined
def _add_spring(block: Array, a: int, b: int, stiffness: float) -> None:
    for axis in range(2):
        first, second = 2 * a + axis, 2 * b + axis
        block[first, first] += stiffness
        block[second, second] += stiffness
        block[first, second] -= stiffness
        block[second, first] -= stiffness
