"""Paths as numbers: verbs, and the points that they take. Points are absolute, in whole grid units."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike, NDArray

# Every verb but CLOSE ends with the point that it reaches. A curve's controls come before that, and so does an arc's
# pair of (radius, flags), which is no place.
MOVE, LINE, QUADRATIC, CUBIC, ARC, CLOSE = range(6)
POINT_COUNTS = np.array([1, 1, 2, 3, 2, 0], np.int64)  # by verb
LARGE, CLOCKWISE = 1, 2  # an arc's flags: SVG's large-arc and sweep
BOX_VERBS = (MOVE, LINE, LINE, LINE, CLOSE)
POINT_BYTES = 8


class Path(Struct, frozen=True, gc=False):
    """One or more subpaths. It opens with a MOVE. Its arrays are kept as bytes, so that it can be hashed."""

    verbs: bytes  # uint8
    points: bytes  # int32 pairs of x and y

    @classmethod
    def of(cls, verbs: Iterable[int], points: ArrayLike) -> "Path":
        return cls(bytes(list(verbs)), np.asarray(points, np.int32).tobytes())

    @classmethod
    def box(cls, left: int, top: int, right: int, bottom: int) -> "Path":
        return Paths.boxes([(left, top, right, bottom)]).each()[0]

    @classmethod
    def joined(cls, paths: Sequence["Path"]) -> "Path":
        """One path with the subpaths of all."""
        return cls(b"".join([path.verbs for path in paths]), b"".join([path.points for path in paths]))

    @property
    def coordinates(self) -> NDArray[np.int32]:
        return np.frombuffer(self.points, np.int32).reshape(-1, 2)


NO_PATH = Path(b"", b"")


@dataclass(frozen=True, eq=False)
class Paths:
    """Many paths, end to end, as kernels read them. Any of them may be empty."""

    verbs: NDArray[np.uint8]
    points: NDArray[np.int32]  # rows of x and y
    lengths: NDArray[np.int64]  # how many verbs each path has

    @classmethod
    def of(cls, paths: Sequence[Path]) -> "Paths":
        whole, lengths = Path.joined(paths), np.array([len(path.verbs) for path in paths], np.int64)
        return cls(np.frombuffer(whole.verbs, np.uint8).copy(), whole.coordinates.copy(), lengths)

    @classmethod
    def boxes(cls, sides: ArrayLike) -> "Paths":
        """A clockwise path for each row of left, top, right and bottom."""
        corners = np.asarray(sides, np.int32).take([0, 1, 2, 1, 2, 3, 0, 3], axis=1)
        verbs = np.tile(np.array(BOX_VERBS, np.uint8), len(corners))
        return cls(verbs, corners.reshape(-1, 2), np.full(len(corners), len(BOX_VERBS), np.int64))

    @classmethod
    def concatenated(cls, many: Sequence["Paths"]) -> "Paths":
        if len(many) == 1:
            return many[0]
        return cls(
            np.concatenate([paths.verbs for paths in many]),
            np.concatenate([paths.points for paths in many]),
            np.concatenate([paths.lengths for paths in many]),
        )

    def __len__(self) -> int:
        return len(self.lengths)

    def starts(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each path's first verb and first point, and then the ends of the last."""
        verbs = _running_total(self.lengths)
        return verbs, _running_total(POINT_COUNTS.take(self.verbs))[verbs]

    def each(self) -> list[Path]:
        verbs, points = self.verbs.tobytes(), self.points.tobytes()
        verb_starts, point_starts = self.starts()
        verbs_of_each = [verbs[start:end] for start, end in pairwise(verb_starts.tolist())]
        points_of_each = [points[start:end] for start, end in pairwise((point_starts * POINT_BYTES).tolist())]
        return list(map(Path, verbs_of_each, points_of_each))

    def without_empty(self) -> "Paths":
        return Paths(self.verbs, self.points, self.lengths[self.lengths > 0])

    def without_first(self) -> "Paths":
        verbs = self.lengths[0]
        return Paths(self.verbs[verbs:], self.points[POINT_COUNTS.take(self.verbs[:verbs]).sum() :], self.lengths[1:])

    def moved(self, x: int, y: int) -> "Paths":
        points = self.points + np.array([x, y], np.int32)
        radii = _running_total(POINT_COUNTS.take(self.verbs))[:-1][self.verbs == ARC]
        points[radii] = self.points[radii]
        return Paths(self.verbs, points, self.lengths)


def _running_total(counts: NDArray[Any]) -> NDArray[np.int64]:
    totals = np.zeros(len(counts) + 1, np.int64)
    np.cumsum(counts, out=totals[1:])
    return totals
