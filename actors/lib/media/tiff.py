"""Which of a TIFF's pictures are its pages. The command line asks, so this imports little until it meets a TIFF."""

import io
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, BinaryIO

from inkreel.actors.lib.media.errors import unsupported
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
CANON_RAW = b"CR\2\0"  # follows the header

# Tags, and the values of theirs that matter here.
NEW_SUBFILE_TYPE, REDUCED_OR_MASK = 254, 0b101
SUBFILE_TYPE, REDUCED = 255, 2
IMAGE_WIDTH, SUB_DIRECTORIES, DNG_VERSION = 256, 330, 50706

Directory = Mapping[int, Any]


def page_count(file: BinaryIO | Path) -> int:
    """1 for anything but a TIFF of several pages, and for one that reading will refuse. A file keeps its position."""
    if isinstance(file, Path):
        with file.open("rb") as opened:
            return page_count(opened)
    position = file.tell()
    try:
        file.seek(0)
        return len(page_indices(file)) if file.read(4) in SIGNATURES else 1
    except InkreelError:
        return 1
    finally:
        file.seek(position)


def page_indices(file: BinaryIO) -> list[int]:
    """Each page's place among the file's pictures, which also count thumbnails, reduced copies and masks."""
    file.seek(0)
    header = file.read(16)
    pages, is_raw, has_hidden_pictures = [], header[8:12] == CANON_RAW, False
    for index, directory in enumerate(_directories(file, header)):
        is_raw |= DNG_VERSION in directory
        has_hidden_pictures |= SUB_DIRECTORIES in directory
        if _is_page(directory):
            pages.append(index)
        if index >= limits.MAX_TIFF_PICTURES:
            message = f"The TIFF holds more than {limits.MAX_TIFF_PICTURES:,} pictures."
            raise InkreelError("media_too_large", message, "Split it first.")
    # Cameras list only previews, and keep the sensor's data in a directory beneath them.
    if is_raw or (has_hidden_pictures and not pages):
        raise unsupported(
            "The file is a camera's raw picture, which Inkreel doesn't develop.", "Export it as JPEG or TIFF first."
        )
    return pages or [0]


def _is_page(directory: Directory) -> bool:
    """An empty directory is a page that was lost. It counts, so that reading it says so."""
    kind = directory.get(NEW_SUBFILE_TYPE)
    is_lesser = (isinstance(kind, int) and kind & REDUCED_OR_MASK) or directory.get(SUBFILE_TYPE) == REDUCED
    return not directory or (IMAGE_WIDTH in directory and not is_lesser)


def _directories(file: BinaryIO, header: bytes) -> Iterator[Directory]:
    from PIL.TiffImagePlugin import ImageFileDirectory_v2

    header_bytes = 16 if header[2:3] == b"+" else 8
    size, seen = file.seek(0, io.SEEK_END), set()
    if size < header_bytes:
        return
    directory = ImageFileDirectory_v2(header[:header_bytes])
    # A chain may loop, and Pillow leaves `next` as it was after a directory that it can't read.
    while directory.next and directory.next not in seen:
        seen.add(directory.next)
        file.seek(min(directory.next, size))
        with warnings.catch_warnings(action="ignore"):
            directory.load(file)
            wanted = (NEW_SUBFILE_TYPE, SUBFILE_TYPE, IMAGE_WIDTH, SUB_DIRECTORIES, DNG_VERSION)
            tags = {tag: directory[tag] for tag in wanted if tag in directory}
        yield tags or dict.fromkeys(directory)
