"""Continues an outline smoothly where it passes under a cover.

The tracer puts a hidden edge anywhere that is out of sight. The cover then moves on, and would show a lump.
"""

from collections.abc import Callable, Iterator

import numpy as np

from inkreel.actors.lib.jit.compiled import Array

_TANGENT_POINTS = 5  # in sight on each side of a hidden run. The nearest is not trusted.
_LEAST_HIDDEN_POINTS = 3
_LEAST_COSINE = 0.25  # between the way across and each tangent; edges that turn further hide corners
_JUNCTION_PX = 2.5  # so near its ends, the edge is only partly covered

Hides = Callable[[Array], bool]  # whether all these complex places are under cover


def complete(places: Array, is_seen: Array, hides: Hides) -> None:
    """Moves the hidden runs among one loop's complex places."""
    for before, hidden, after in _runs(is_seen):
        start, end = places[before[-2]], places[after[1]]
        ways = np.array([start - places[before[0]], places[after[-1]] - end, end - start])
        leaving, arriving, across = ways / (np.abs(ways) + 1e-9)
        cosines = (np.array([leaving, arriving]) * across.conjugate()).real
        if cosines.min() < _LEAST_COSINE:
            continue
        reach = abs(end - start) * 2 / 3 / (1 + cosines.mean())  # which makes an arc of a circle
        t = np.arange(2, len(hidden) + 2) / (len(hidden) + 3)
        s, first, second = 1 - t, start + reach * leaving, end - reach * arriving
        curve = s * s * (s * start + 3 * t * first) + t * t * (t * end + 3 * s * second)
        is_inner = np.minimum(np.abs(curve - places[before[-1]]), np.abs(curve - places[after[0]])) > _JUNCTION_PX
        if hides(curve[is_inner]):
            places[hidden] = curve


def _runs(is_seen: Array) -> Iterator[tuple[Array, Array, Array]]:
    """The indices of each hidden run that has enough in sight on both sides, between the indices of those."""
    seen = np.flatnonzero(is_seen)
    gaps = np.diff(seen, append=seen[0] + len(is_seen)) - 1
    for last, gap in zip(seen[gaps >= _LEAST_HIDDEN_POINTS], gaps[gaps >= _LEAST_HIDDEN_POINTS], strict=True):
        indices = np.arange(last + 1 - _TANGENT_POINTS, last + 1 + gap + _TANGENT_POINTS) % len(is_seen)
        before, hidden, after = np.split(indices, [_TANGENT_POINTS, -_TANGENT_POINTS])
        if is_seen[before].all() and is_seen[after].all():
            yield before, hidden, after
