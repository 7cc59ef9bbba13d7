"""The wrappings that draw.io puts around a diagram's XML: page compression, and editable SVG and PNG files."""

import base64
import binascii
import json
import re
import struct
import zlib
from urllib.parse import quote_from_bytes, unquote_to_bytes

from lxml import etree
from lxml.etree import _Element as Element

from inkreel.schemas.errors import InkreelError
from inkreel.schemas.limits import MAX_CANVAS_BYTES, MIB

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
RAW_DEFLATE = -zlib.MAX_WBITS
_DATA_URI = re.compile(r"data:image/([\w.+-]+)(?:;[\w=-]+)*,", re.IGNORECASE)


def unreadable(cause: str) -> InkreelError:
    return InkreelError("canvas_unreadable", f"The canvas {cause}.", "Open it in draw.io and save it again.")


def too_large() -> InkreelError:
    return InkreelError(
        "canvas_too_large",
        f"The canvas holds, or would then hold, more than {MAX_CANVAS_BYTES // MIB} MiB of XML.",
        "Split its pages over several files.",
    )


def parse_xml(data: bytes) -> Element:
    """Parses XML that may come from anywhere: nothing is fetched and no entity is expanded."""
    if b"<!ENTITY" in data:
        raise InkreelError(
            "canvas_unsafe",
            "The canvas declares XML entities, which could read other files.",
            "draw.io never writes them: remove the DOCTYPE.",
        )
    # huge_tree admits attributes over 10 MB, which embedded pictures reach.
    # collect_ids must stay on: turning it off makes libxml2 load the external DTD.
    parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if error.code == etree.ErrorTypes.ERR_DOCUMENT_EMPTY:
            raise InkreelError("canvas_unreadable", "The file is not XML.", "Name a .drawio file.") from None
        raise unreadable(f"is not well-formed XML ({error.msg})") from None


def narrow(data: bytes) -> tuple[bytes, str]:
    """Recodes UTF-16 and UTF-32 so that markup is ASCII. Returns the text and the codec that reverses this."""
    codec = json.detect_encoding(data)
    if codec.startswith("utf-8"):
        return data, ""
    try:
        text = data.decode(codec)
    except UnicodeError:
        raise unreadable("is not text") from None
    return (text[text.find("?>") + 2 :] if text.startswith("<?xml") else text).encode(), codec


def inflate(data: bytes, room_bytes: int, window: int = RAW_DEFLATE) -> bytes:
    inflater = zlib.decompressobj(window)
    try:
        inflated = inflater.decompress(data, max(room_bytes, 0) + 1)
    except zlib.error as error:
        raise unreadable(f"has damaged compressed data ({error})") from None
    if len(inflated) > room_bytes:
        raise too_large()
    if not inflater.eof:
        raise unreadable("has compressed data that ends early")
    return inflated


def unquote(data: bytes) -> bytes:
    """Reverses encodeURIComponent, unless the text is XML already."""
    if data.lstrip().startswith(b"<"):
        return data
    # Quoted-printable is the same code with another escape mark; urllib would make an object for each escape.
    return binascii.a2b_qp(data.replace(b"=", b"=3D").replace(b"%", b"="))


def inflate_page(text: str, room_bytes: int) -> bytes:
    """Its XML, still quoted."""
    try:
        packed = base64.b64decode(text)
    except ValueError:
        raise unreadable("has a page that is neither XML nor base64") from None
    return inflate(packed, room_bytes)


def quote(xml: bytes) -> bytes:
    """As encodeURIComponent does."""
    return quote_from_bytes(xml, safe="!*'()").encode()


def deflate_page(quoted: bytes) -> str:
    return base64.b64encode(zlib.compress(quoted, wbits=RAW_DEFLATE)).decode()


def picture_in(uri: str) -> tuple[str, bytes] | None:
    """A data URI's subtype and bytes, or None for a link or bad base64. In a style, draw.io leaves ";base64" out."""
    if (header := _DATA_URI.match(uri)) is None:
        return None
    payload = unquote_to_bytes(uri[header.end() :])
    try:
        return header[1].lower(), payload if payload.lstrip().startswith(b"<") else base64.b64decode(payload + b"==")
    except ValueError:
        return None


def diagram_in_svg(svg: Element) -> bytes:
    content = svg.get("content", "").strip()
    if not content:
        raise _no_diagram("SVG")
    if content[0] in "<%":
        return unquote(content.encode())
    try:
        return unquote(base64.b64decode(content))
    except ValueError:
        raise _no_diagram("SVG") from None


def diagram_in_png(data: bytes) -> bytes:
    at = len(PNG_SIGNATURE)
    while at + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, at)
        if kind in (b"tEXt", b"zTXt"):
            keyword, _, value = data[at + 8 : at + 8 + length].partition(b"\0")
            if keyword in (b"mxfile", b"mxGraphModel"):
                return unquote(value if kind == b"tEXt" else _inflate_chunk(value[1:]))
        at += length + 12
    raise _no_diagram("PNG")


def _inflate_chunk(packed: bytes) -> bytes:
    # Older exports leave out the zlib header, and their form encoding writes a space as a plus.
    window = zlib.MAX_WBITS if packed.startswith(b"\x78") else RAW_DEFLATE
    return inflate(packed, MAX_CANVAS_BYTES, window).replace(b"+", b" ")


def _no_diagram(kind: str) -> InkreelError:
    return InkreelError(
        "not_a_canvas",
        f"The file is a plain {kind} picture with no diagram in it.",
        'Use the .drawio file, or export again with "Include a copy of my diagram".',
    )
