"""The form in which a drawing is stored and sent: a mark, a version byte, then MessagePack."""

import re

import msgspec
import numpy as np

from inkreel.actors.lib.drawing.model import Drawing, Extent, Gradient, Scale
from inkreel.actors.lib.drawing.table import Run, ShapeTable
from inkreel.schemas.errors import InkreelError

MARK = b"IRD"
VERSION = 2
_HEADER = MARK + bytes([VERSION])
_AFTER_THE_MOVE = b"mlhvcsqtz0123456789 -"
_GROUP_NAME = re.compile(r"([A-Za-z][A-Za-z0-9_-]{0,63})?")


class _Columns(msgspec.Struct, frozen=True, array_like=True):
    width: Extent
    height: Extent
    scale: Scale
    crisp: bool
    paths: bytes
    colors: bytes  # R, G, B and A for each shape
    gradients: dict[int, Gradient]
    runs: tuple[Run, ...]


def pack(drawing: Drawing) -> bytes:
    table = ShapeTable.of(drawing.shapes)
    columns = table.paths, table.colors.astype(">u4").tobytes(), table.gradients, table.runs
    return _HEADER + msgspec.msgpack.encode(
        _Columns(drawing.width, drawing.height, drawing.scale, drawing.crisp, *columns)
    )


def unpack(stored: bytes) -> Drawing:
    """Every field is checked, because bundles come from elsewhere and their text ends up in SVG."""
    if len(stored) < len(_HEADER) or not stored.startswith(MARK):
        raise _damaged("it does not start like one")
    if (version := stored[len(MARK)]) not in _READERS:
        raise InkreelError(
            "drawing_version",
            f"The drawing is stored in version {version}, and this Inkreel reads versions up to {VERSION}.",
            "Upgrade Inkreel, or trace the source again.",
        )
    try:
        return _READERS[version](memoryview(stored)[len(_HEADER) :])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _damaged(str(error)) from None


def _from_shapes(body: memoryview) -> Drawing:
    drawing = msgspec.msgpack.decode(body, type=Drawing)
    return msgspec.structs.replace(drawing, shapes=_checked(ShapeTable.of(drawing.shapes)))


def _from_columns(body: memoryview) -> Drawing:
    found = msgspec.msgpack.decode(body, type=_Columns)
    count = sum(run.count for run in found.runs)
    if len(found.colors) != 4 * count or not all(0 <= index < count for index in found.gradients):
        raise _damaged("its paints do not match its shapes")
    table = ShapeTable(found.paths, np.frombuffer(found.colors, ">u4"), found.gradients, found.runs)
    return Drawing(found.width, found.height, found.scale, _checked(table), found.crisp)


_READERS = {1: _from_shapes, 2: _from_columns}


def _checked(table: ShapeTable) -> ShapeTable:
    moves = b"M" * len(table)
    if table.paths[:1] != moves[:1] or table.paths.translate(None, _AFTER_THE_MOVE) != moves:
        raise _damaged("a path is not path data")
    if not all(map(_GROUP_NAME.fullmatch, {run.group for run in table.runs})):
        raise _damaged("a group's name is not a plain word")
    return table


def _damaged(cause: str) -> InkreelError:
    return InkreelError("drawing_damaged", f"The stored drawing is damaged: {cause}.", "Trace the source again.")
