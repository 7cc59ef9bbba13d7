"""The form in which a drawing is stored and sent: a mark, a version byte, then MessagePack."""

import msgspec

from inkreel.actors.lib.drawing.model import Drawing
from inkreel.schemas.errors import InkreelError

MARK = b"IRD"
VERSION = 1
_HEADER = MARK + bytes([VERSION])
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
        return _DECODER.decode(memoryview(stored)[len(_HEADER) :])
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _damaged(str(error)) from None


def _damaged(cause: str) -> InkreelError:
    return InkreelError("drawing_damaged", f"The stored drawing is damaged: {cause}.", "Trace the source again.")
