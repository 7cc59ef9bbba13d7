"""The form in which a drawing is stored and sent: a mark, a version byte, then MessagePack."""

import re

import msgspec

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.schemas.errors import InkreelError

MARK = b"IRD"
VERSION = 1
_HEADER = MARK + bytes([VERSION])
_PATH_BYTES = b"Mmlhvcsqtz0123456789 -"
_GROUP_NAME = re.compile(r"([A-Za-z][A-Za-z0-9_-]{0,63})?")
_DECODER = msgspec.msgpack.Decoder(Drawing)


def pack(drawing: Drawing) -> bytes:
    return _HEADER + msgspec.msgpack.encode(drawing)


def unpack(stored: bytes) -> Drawing:
    """Every field is checked, because bundles come from elsewhere and their text ends up in SVG."""
    if len(stored) < len(_HEADER) or not stored.startswith(MARK):
        raise _damaged("it does not start like one")
    if (version := stored[len(MARK)]) != VERSION:
        raise InkreelError(
            "drawing_version",
            f"The drawing is stored in version {version}, and this Inkreel reads version {VERSION}.",
            "Upgrade Inkreel, or trace the source again.",
        )
    try:
        drawing = _DECODER.decode(memoryview(stored)[len(_HEADER) :])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _damaged(str(error)) from None
    _check_text(drawing)
    return drawing


def _check_text(drawing: Drawing) -> None:
    """All at once: a pattern on each field would make reading five times slower."""
    paths = [shape.path for shape in drawing.shapes]
    text = "\0".join(["", *paths]).encode()
    opened_once = text.count(b"M") == text.count(b"\0M") == len(paths)
    if not opened_once or len(text.translate(None, _PATH_BYTES)) != len(paths):
        raise _damaged("a path is not path data")
    if not all(map(_GROUP_NAME.fullmatch, {shape.group for shape in drawing.shapes})):
        raise _damaged("a group's name is not a plain word")


def _damaged(cause: str) -> InkreelError:
    return InkreelError("drawing_damaged", f"The stored drawing is damaged: {cause}.", "Trace the source again.")
