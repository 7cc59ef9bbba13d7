"""How a canvas names the files in its `<stem>.media` folder."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from blake3 import blake3
from lxml import etree

from inkreel.actors.lib.canvas.cells import Cell
from inkreel.actors.lib.canvas.document import Document, Page
from inkreel.actors.lib.canvas.inverse import Inverse
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.limits import MIB

Content = Path | bytes | BinaryIO  # of a media file

MEDIA_ATTRIBUTE = "inkreelMedia"

# A file is named by its digest, so it never changes and canvases can share it.
NAME = r"[0-9a-f]{32}\.[0-9a-z]{1,5}"
# The strict form keeps a canvas from somewhere else from pointing at any other file.
REFERENCE = re.compile(rf"[^/\\\0]+\.media/{NAME}\Z")
_MENTION = re.compile(rf"\.media(?:/|%2F)({NAME})".encode())


def folder_of(canvas: Path) -> Path:
    return canvas.with_name(f"{canvas.stem}.media")


def opened(content: Content) -> AbstractContextManager[BinaryIO]:
    if isinstance(content, Path):
        return content.open("rb")
    file = BytesIO(content) if isinstance(content, bytes) else content
    file.seek(0)
    return nullcontext(file)


def digest_of(content: Content) -> str:
    hasher = blake3()
    with opened(content) as file:
        while chunk := file.read(MIB):
            hasher.update(chunk)
    return hasher.hexdigest()[:32]


def reference_to(canvas: Path, content: Content, extension: str) -> str:
    return f"{folder_of(canvas).name}/{digest_of(content)}.{extension}"


def reference_of(cell: Cell) -> str | None:
    reference = cell.element.get(MEDIA_ATTRIBUTE)
    return reference if reference and REFERENCE.match(reference) else None


def resolve(canvas: Path, reference: str) -> Path:
    path = canvas.parent / reference
    if path.is_symlink() or not path.is_file():
        raise InkreelError(
            "media_missing", f"{path} is missing.", "Keep a canvas and its .media folder together, or remove the node."
        )
    return path


def references(document: Document) -> list[str]:
    """The media of every cell on every page."""
    cells = (Cell(element) for page in document.pages for element in page.model.iterfind(f"root/*[@{MEDIA_ATTRIBUTE}]"))
    return list(dict.fromkeys(filter(None, map(reference_of, cells))))


def mentions(document: Document) -> set[str]:
    """The name of every media file that appears anywhere, in a link or a label too."""
    return {name for page in document.pages for name in _names_in(etree.tostring(page.model))}


def needed_by(inverse: Inverse) -> set[str]:
    """The same, for what an undo would bring back."""
    pages = [etree.tostring(Page.parse(page.restore, page.id).model) for page in inverse.pages if page.restore]
    return {name for xml in (*pages, *(cell.restore for cell in inverse.cells)) if xml for name in _names_in(xml)}


def _names_in(xml: bytes) -> set[str]:
    return {name.decode() for name in _MENTION.findall(xml)}


def repoint(document: Document, new_canvas: Path, find: Callable[[str], Path | None]) -> dict[str, Content]:
    """Points every cell at the new canvas's own folder. Returns the files to copy there.

    A cell whose file `find` does not find keeps only its picture.
    """
    copies: dict[str, Content] = {}
    for page in document.pages:
        for element in page.model.iterfind(f"root/*[@{MEDIA_ATTRIBUTE}]"):
            if old := reference_of(Cell(element)):
                new = f"{folder_of(new_canvas).name}/{Path(old).name}"
                if (file := find(old)) is None:
                    del element.attrib[MEDIA_ATTRIBUTE]
                    page.touch()
                    continue
                copies[new] = file
                if new != old:
                    element.set(MEDIA_ATTRIBUTE, new)
                    page.touch()
    return copies
