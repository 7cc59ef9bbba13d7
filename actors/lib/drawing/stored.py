"""The form in which a drawing is stored and sent: a mark, a version byte, then its columns in MessagePack."""

from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from inkreel.actors.lib.drawing.model import Drawing, Extent, Gradient, Primitive, Scale
from inkreel.actors.lib.drawing.paths import MOVE, POINT_COUNTS, Paths
from inkreel.actors.lib.drawing.table import Run, ShapeTable
from inkreel.schemas.errors import InkreelError

MARK = b"IRD"
VERSION = 3
_HEADER = MARK + bytes([VERSION])
_SHORT = np.iinfo(np.int16)


class _Columns(msgspec.Struct, frozen=True, array_like=True):
    width: Extent
    height: Extent
    scale: Scale
    crisp: bool
    lengths: bytes  # the number of verbs in each shape's path, as little-endian uint32
    verbs: bytes
    step_bytes: Literal[2, 4]
    steps: bytes  # from each point to the next, all x and then all y, as little-endian integers of `step_bytes`
    colors: bytes  # R, G, B and A for each shape
    gradients: dict[int, Gradient]
    primitives: dict[int, Primitive]
    runs: tuple[Run, ...]


def pack(drawing: Drawing) -> bytes:
    table = ShapeTable.of(drawing.shapes)
    steps = _steps(table.paths.points)
    columns = _Columns(
        width=drawing.width,
        height=drawing.height,
        scale=drawing.scale,
        crisp=drawing.crisp,
        lengths=table.paths.lengths.astype("<u4").tobytes(),
        verbs=table.paths.verbs.tobytes(),
        step_bytes=2 if steps.itemsize == 2 else 4,
        steps=steps.tobytes(),
        colors=table.colors.astype(">u4").tobytes(),
        gradients=table.gradients,
        primitives=table.primitives,
        runs=table.runs,
    )
    return _HEADER + msgspec.msgpack.encode(columns)


def unpack(stored: bytes) -> Drawing:
    """Every field is checked, because bundles come from elsewhere and kernels trust what they are given."""
    if len(stored) < len(_HEADER) or not stored.startswith(MARK):
        raise _damaged("it does not start like one")
    if not 1 <= (version := stored[len(MARK)]) <= VERSION:
        raise InkreelError(
            "drawing_version",
            f"The drawing is stored in version {version}, and this Inkreel reads versions up to {VERSION}.",
            "Upgrade Inkreel, or trace the source again.",
        )
    body = memoryview(stored)[len(_HEADER) :]
    try:
        if version == VERSION:
            return _from_columns(msgspec.msgpack.decode(body, type=_Columns))
        from inkreel.actors.lib.drawing.stored_as_text import read_old  # loads Numba

        return read_old(version, body)
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise _damaged(str(error)) from None


def _steps(points: NDArray[np.int32]) -> NDArray[np.int16 | np.int32]:
    """Steps are small, so they take half the room of places and compress well. One that overflows comes round again."""
    steps = np.empty(points.shape[::-1], "<i4")
    steps[:, :1] = points[:1].T
    for axis in range(2):
        np.subtract(points[1:, axis], points[:-1, axis], out=steps[axis, 1:])
    is_short = _SHORT.min <= steps.min(initial=0) and steps.max(initial=0) <= _SHORT.max
    return steps.astype("<i2") if is_short else steps


def _from_columns(found: _Columns) -> Drawing:
    count = sum(run.count for run in found.runs)
    if len(found.colors) != 4 * count or not all(0 <= index < count for index in found.gradients):
        raise ValueError("its paints do not match its shapes")
    paths = _paths(found)
    if len(paths) != count or np.flatnonzero(paths.lengths == 0).tolist() != sorted(found.primitives):
        raise ValueError("its paths do not match its shapes")
    table = ShapeTable(paths, np.frombuffer(found.colors, ">u4"), found.gradients, found.runs, found.primitives)
    return Drawing(found.width, found.height, found.scale, table, found.crisp)


def _paths(found: _Columns) -> Paths:
    lengths, verbs = np.frombuffer(found.lengths, "<u4").astype(np.int64), np.frombuffer(found.verbs, np.uint8).copy()
    steps = np.frombuffer(found.steps, f"<i{found.step_bytes}").reshape(2, -1)
    if verbs.max(initial=0) >= len(POINT_COUNTS) or POINT_COUNTS.take(verbs).sum() != steps.shape[1]:
        raise ValueError("its verbs do not match its points")
    if lengths.sum() != len(verbs) or (verbs[(np.cumsum(lengths) - lengths)[lengths > 0]] != MOVE).any():
        raise ValueError("a path does not open with a move")
    points = np.empty(steps.shape[::-1], np.int32)
    for axis in range(2):
        np.cumsum(steps[axis], dtype=np.int32, out=points[:, axis])
    return Paths(verbs, points, lengths)


def _damaged(cause: str) -> InkreelError:
    return InkreelError("drawing_damaged", f"The stored drawing is damaged: {cause}.", "Trace the source again.")
