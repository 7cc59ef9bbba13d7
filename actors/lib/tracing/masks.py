"""Dilation of boolean arrays. Shifting whole arrays is many times as fast as SciPy's, and spares importing it."""

from inkreel.actors.lib.jit.compiled import Array


def dilate(marks: Array, times: int = 1) -> Array:
    """Adds the eight pixels around each mark. It works in place, since a copy can take 100 MB, and returns `marks`."""
    for _ in range(times):
        before = marks.copy()
        marks[1:] |= before[:-1]
        marks[:-1] |= before[1:]
        before[:] = marks
        marks[:, 1:] |= before[:, :-1]
        marks[:, :-1] |= before[:, 1:]
    return marks
