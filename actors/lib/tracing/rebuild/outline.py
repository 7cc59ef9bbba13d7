"""One loop of a shape while it is being fitted."""

from dataclasses import dataclass, field

import numpy as np

from inkreel.actors.lib.jit.compiled import Array
from inkreel.actors.lib.tracing.rebuild.curves.prices import price_of
from inkreel.actors.lib.tracing.rebuild.curves.segments import SEGMENT, Points

_GUESS_WEIGHT = 0.002  # of a hidden point's own weight
_MODEL_LEEWAY = 0.04  # for each point; a renderer's own flaws would otherwise count against a long, true outline


@dataclass(eq=False)
class Outline:
    border: Array  # as it was first found, a point for each side of a pixel
    polygon: Array  # as it was last rendered
    points: Points = field(default=Points(np.empty(0, np.complex128), np.empty(0)))  # a target for each of its sides
    is_visible: Array = field(default_factory=lambda: np.empty(0, bool))
    path: Array = field(default_factory=lambda: np.empty(0, SEGMENT))

    def trusted(self) -> Points:
        """The targets, with the hidden ones only as a last resort: those were guessed, and another guess may do."""
        if self.is_visible.all() or not self.is_visible.any():
            return self.points
        # Beside a junction, a point that counts as visible may already belong to the guess.
        is_sure = np.logical_and.reduce([np.roll(self.is_visible, shift) for shift in range(-2, 3)])
        places, weights = self.points
        return Points(places, np.where(is_sure, weights, _GUESS_WEIGHT * weights.min()))

    def budget(self) -> float:
        """The error plus price that another model of this outline must beat."""
        price: float = self.path["error"].sum() + price_of(self.path, True)
        return price + _MODEL_LEEWAY * len(self.polygon)
