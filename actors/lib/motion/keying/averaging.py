"""A rigid trail's outline, fitted to all of its frames. Noise averages out, and what one frame hides another shows."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, kernel
from inkreel.actors.lib.motion.algebra import inverted, product
from inkreel.actors.lib.motion.bending import bent
from inkreel.actors.lib.motion.describing import redescribed
from inkreel.actors.lib.motion.figures import Figure
from inkreel.actors.lib.motion.outlines import Outline
from inkreel.actors.lib.motion.picture.edges import EDGE
from inkreel.actors.lib.motion.tuning import Precision

_SMOOTHING_PX = 0.7
_LEAST_REDESCRIBED_FRAMES = 4  # fewer add little to the one in which the outline was described


class Average:
    """Sums the offsets that were measured along an outline, as it lies in the frame that `rest` comes from."""

    def __init__(self, rest: Figure) -> None:
        self.rest, self._sides = rest, rest.polygon.sides
        self._back = inverted(rest.pose)
        self._sums, self._frames = np.zeros((len(self._sides), 2)), 0.0

    def change_to(self, figure: Figure) -> Array:
        """The pose that puts the averaged outline where this figure is."""
        return product(figure.pose, self._back)

    def add(self, figure: Figure, edges: Array, frames: float) -> None:
        _add(edges, self.change_to(figure), frames, self._sides, self._sums)
        self._frames += frames

    def edges(self) -> Array:
        """One for each side of the outline's polygon, with no weight where it was never seen."""
        starts, ends = (self._sides[:, at] + 1j * self._sides[:, at + 1] for at in (0, 2))
        edges = np.zeros(len(starts), EDGE)
        edges["place"], edges["length"], edges["where"] = (starts + ends) / 2, np.abs(ends - starts), self._sides[:, 4]
        edges["normal"] = (ends - starts) * -1j / (edges["length"] + 1e-12)
        edges["weight"], edges["offset"] = self._sums[:, 0], self._sums[:, 1] / (self._sums[:, 0] + 1e-9)
        return edges

    def outline(self, size: tuple[int, int], precision: Precision) -> Outline:
        edges = self.edges()
        edges = edges[edges["weight"] > 0]
        if self._frames < _LEAST_REDESCRIBED_FRAMES:
            return bent(self.rest.placed, edges, _SMOOTHING_PX)
        return redescribed(self.rest.placed, edges, self._frames, size, precision)


@kernel
def _add(edges: Array, change: Array, frames: float, sides: Array, sums: Array) -> None:
    """Each edge is shared between the two sides whose middles it lies between. Both come in the outline's order."""
    side = 0
    for edge in edges:
        while side + 1 < len(sides) and sides[side + 1, 4] <= edge.where:
            side += 1
        x, y = edge.normal.real, edge.normal.imag
        stretch = abs(complex(change[0, 0] * x + change[1, 0] * y, change[0, 1] * x + change[1, 1] * y)) + 1e-9
        after, late = min(side + 1, len(sides) - 1), 0.0
        if int(sides[side, 4]) != int(edge.where):
            late = 1.0
        elif int(sides[after, 4]) == int(edge.where) and after > side:
            late = max(0.0, (edge.where - sides[side, 4]) / (sides[after, 4] - sides[side, 4]))
        weight = frames * edge.weight * stretch**2 / (1 + (edge.offset / 0.5) ** 2)
        for at, share in ((side, 1 - late), (after, late)):
            sums[at, 0] += share * weight
            sums[at, 1] += share * weight * edge.offset / stretch
