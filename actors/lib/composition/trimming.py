"""The stretch of a stroked path between two shares of its length."""

from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from inkreel.actors.lib.drawing.curves import CLOSES, curves_of
from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.drawing.paths import CLOSE, CUBIC, MOVE, Path

_CHORDS_A_CURVE = 32

Points = NDArray[np.float64]


def trimmed(shape: Shape, start: float, end: float) -> Shape | None:
    """None if nothing is left."""
    start, end = max(start, 0), min(end, 1)
    if (start, end) == (0, 1):
        return shape
    curves = _curves(shape)
    if end <= start or not len(curves):
        return None
    parameters = np.arange(len(curves) * _CHORDS_A_CURVE + 1) / _CHORDS_A_CURVE
    lengths = np.concatenate([[0], np.cumsum(_chords(curves))])
    first, last = np.interp([start * lengths[-1], end * lengths[-1]], lengths, parameters).tolist()
    kept = [
        _stretch(curves[index], max(first - index, 0), min(last - index, 1))
        for index in range(min(int(first), len(curves) - 1), int(np.ceil(last)))
    ]
    return replace(shape, geometry=_path(kept, [])) if kept else None


def as_path(shape: Shape) -> Shape:
    """Players disagree about where an ellipse or a rectangle begins, which matters to a trim."""
    if isinstance(shape.geometry, Path):
        return shape
    curves = curves_of([shape]).points
    return replace(shape, geometry=_path(list(curves), [CLOSE]))


def length_of(shape: Shape) -> float:
    return float(_chords(_curves(shape)).sum())


def _curves(shape: Shape) -> Points:
    """With the line that closes the path, if it has one."""
    points, marks, _ = curves_of([shape])
    if not len(marks) or not marks[-1] & CLOSES or (points[-1, 3] == points[0, 0]).all():
        return np.asarray(points)
    return np.concatenate([points, [[points[-1, 3], points[-1, 3], points[0, 0], points[0, 0]]]])


def _path(curves: list[Points], ending: list[int]) -> Path:
    points = np.concatenate([curves[0][:1], *(curve[1:] for curve in curves)])
    return Path.of([MOVE] + [CUBIC] * len(curves) + ending, np.rint(points))


def _chords(curves: Points) -> Points:
    u = np.linspace(0, 1, _CHORDS_A_CURVE + 1)[:, None, None]
    steps = np.diff(_blossom(curves.swapaxes(0, 1), u, u, u), axis=0)
    return np.asarray(np.sqrt((steps * steps).sum(axis=2)).T.ravel())


def _stretch(curve: Points, a: float, b: float) -> Points:
    return np.array([_blossom(curve, *parameters) for parameters in ((a, a, a), (a, a, b), (a, b, b), (b, b, b))])


def _blossom(controls: Points, *parameters: float | Points) -> Points:
    """De Casteljau's construction, with a parameter of its own for each round."""
    points = list(controls)
    for u in parameters:
        points = [a + (b - a) * u for a, b in pairwise(points)]
    return np.asarray(points[0])
