"""A picture's file with only what showing it needs: no position, camera, date, author or thumbnail.

The pixels are copied and never coded again. Colour profiles stay, and of EXIF the orientation does.
"""

import base64
import binascii
import io
import re
from contextlib import suppress
from functools import partial

from PIL import ExifTags, Image

from inkreel.actors.lib.media import chunks, jpeg
from inkreel.actors.lib.media.animation.gif import LOOPING
from inkreel.actors.lib.media.errors import unsupported
from inkreel.actors.lib.media.picture import exif_orientation, format_of

EXIF_PREFIX = b"Exif\0\0"
JPEG_FIRST_NOTE, JPEG_EXIF = b"\xff\xe0", b"\xff\xe1"  # markers from the first on hold notes, and no pixels
JPEG_COLOR_NOTES = {b"\xff\xe2": b"ICC_PROFILE\0", b"\xff\xee": b"Adobe"}
JFIF, JFIF_FIELDS_BYTES = b"JFIF\0", 12  # a thumbnail may follow
PNG_CHUNKS = (b"IHDR", b"IDAT", b"acTL", b"fcTL", b"fdAT", *chunks.PNG_COLOR_CHUNKS)
WEBP_CHUNKS = (b"VP8X", b"ICCP", b"ANIM", b"ANMF", b"ALPH", b"VP8 ", b"VP8L")
WEBP_HAS_XMP, WEBP_HAS_EXIF = 0x04, 0x08
DEEPEST_NESTING = 4  # of SVG inside SVG

_SVG_METADATA = re.compile(rb"<(?:\w+:)?metadata(?:\s[^<>]*)?(?<!/)>.*?(?:(</(?:\w+:)?metadata\s*>)|\Z)", re.DOTALL)
_LINE_BREAK = rb"&#(?:1[03]|x0?[aAdD]);|%0[AD]"
_EMBEDDED = re.compile(rb"(data:image/[\w.+-]+(?:;[\w=-]+)*?;base64,)((?:[A-Za-z0-9+/=\s]++|%s)++)" % _LINE_BREAK)


def scrubbed(data: bytes, depth: int = 0) -> bytes:
    """For PNG, JPEG, GIF, WebP and SVG. Of a broken file, the part before the break is kept."""
    match format_of(data[:64]):
        case "JPEG":
            return _jpeg(data)
        case "PNG":
            return _png(io.BytesIO(data))
        case "GIF":
            return _gif(data)
        case "WEBP":
            return _webp(io.BytesIO(data))
        case None if b"<svg" in data and depth < DEEPEST_NESTING:
            return _svg(data, depth)
    return data


def scrubbed_avif(data: bytes) -> bytes:
    """Its index points at every part, so notes are overwritten where they are. It has an orientation of its own."""
    with Image.open(io.BytesIO(data), formats=["AVIF"]) as image:
        exif, xmp = image.info.get("exif", b"").removeprefix(EXIF_PREFIX), image.info.get("xmp", b"")
        is_only_orientation = set(image.getexif()) <= {ExifTags.Base.Orientation}
    if not is_only_orientation:
        if exif not in data:
            raise unsupported("Its EXIF data, which may hold a position, can't be removed.", "Export it without.")
        data = data.replace(exif, Image.Exif().tobytes().removeprefix(EXIF_PREFIX).ljust(len(exif), b"\0"))
    return data.replace(xmp, b" " * len(xmp)) if xmp else data


def _orientation_alone(exif: bytes) -> bytes:
    """Empty for an upright picture."""
    if (orientation := exif_orientation(exif)) not in range(2, 9):
        return b""
    (tags := Image.Exif())[ExifTags.Base.Orientation] = orientation
    return tags.tobytes().removeprefix(EXIF_PREFIX)


def _jpeg(data: bytes) -> bytes:
    """What follows the first picture goes too: phones append clips and pictures with positions of their own."""
    kept = [data[:2]]
    for kind, start, end in jpeg.segments(data):
        content = data[start + 4 : end]
        if kind < JPEG_FIRST_NOTE or (kind in JPEG_COLOR_NOTES and content.startswith(JPEG_COLOR_NOTES[kind])):
            kept.append(data[start:end])
        elif kind == JPEG_FIRST_NOTE and content.startswith(JFIF):
            kept.append(_jpeg_segment(kind, content[:JFIF_FIELDS_BYTES] + bytes(2)))
        elif kind == JPEG_EXIF and content.startswith(EXIF_PREFIX) and (exif := _orientation_alone(content)):
            kept.append(_jpeg_segment(kind, EXIF_PREFIX + exif))
    return b"".join(kept) + jpeg.END


def _jpeg_segment(kind: bytes, content: bytes) -> bytes:
    return kind + (2 + len(content)).to_bytes(2) + content


def _png(file: io.BytesIO) -> bytes:
    kept, has_begun = [chunks.PNG_SIGNATURE], False
    with suppress(chunks.BrokenError):
        for chunk in chunks.png_chunks(file):
            has_begun |= chunk.kind == b"IDAT"
            if chunk.kind in PNG_CHUNKS:
                kept.append(chunks.png_chunk(chunk.kind, chunk.read(file)))
            elif chunk.kind == b"eXIf" and not has_begun and (exif := _orientation_alone(chunk.read(file))):
                kept.append(chunks.png_chunk(chunk.kind, exif))
    return b"".join(kept) + chunks.png_chunk(b"IEND", b"")


def _gif(data: bytes) -> bytes:
    kept = [data[: chunks.GIF_HEADER_BYTES + chunks.gif_palette_bytes(int.from_bytes(data[10:11]))]]
    with suppress(chunks.BrokenError):
        for kind, start, end in chunks.gif_blocks(io.BytesIO(data)):
            if kind in (chunks.GIF_PICTURE, chunks.GIF_CONTROL) or data.startswith(LOOPING, start):
                kept.append(kind + data[start:end])
    return b"".join(kept) + chunks.GIF_TRAILER


def _webp(file: io.BytesIO) -> bytes:
    kept, exif = [], b""
    with suppress(chunks.BrokenError):
        for chunk in chunks.webp_chunks(file):
            if chunk.kind in WEBP_CHUNKS:
                kept.append(chunks.riff_chunk(chunk.kind, chunk.read(file)))
            elif chunk.kind == b"EXIF":
                exif = _orientation_alone(chunk.read(file))
    body = bytearray(b"".join(kept))
    if body.startswith(b"VP8X") and len(body) > 8:
        body[8] = body[8] & ~(WEBP_HAS_XMP | WEBP_HAS_EXIF) | (WEBP_HAS_EXIF if exif else 0)
        body += chunks.riff_chunk(b"EXIF", exif) if exif else b""
    return chunks.riff_chunk(b"RIFF", b"WEBP" + body)


def _svg(data: bytes, depth: int) -> bytes:
    """Editors embed a placed photo as it is, and copy its notes into a `metadata` element."""
    data = _SVG_METADATA.sub(lambda found: b"" if found[1] else found[0], data)
    return _EMBEDDED.sub(partial(_embedded, depth + 1), data)


def _embedded(depth: int, found: re.Match[bytes]) -> bytes:
    try:
        data = base64.b64decode(re.sub(_LINE_BREAK, b"", found[2]) + b"==")
    except binascii.Error:
        return found[0]
    clean = scrubbed(data, depth)
    return found[0] if clean == data else found[1] + base64.b64encode(clean)
