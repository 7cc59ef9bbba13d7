"""One commit in the making: the pages that it edits, what it adds beside the canvas, and its inverse."""

import tempfile
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import BinaryIO

from inkreel.actors.lib.canvas import meaning
from inkreel.actors.lib.canvas.containers import Containers
from inkreel.actors.lib.canvas.document import Document, Page
from inkreel.actors.lib.canvas.inverse import Inverse, PageChange, places_of, slots_of
from inkreel.actors.lib.canvas.own_commits import Item, Meanings
from inkreel.actors.lib.canvas.placement import Space
from inkreel.actors.lib.canvas.references import Content
from inkreel.actors.lib.canvas.sheet import Sheet, missing_cell
from inkreel.schemas.errors import InkreelError


def unknown_revision(revision: str) -> Document:
    message = f"The revision {revision!r} is unknown, or too old to copy from."
    raise InkreelError("revision_unknown", message, "Undo the commit that deleted the cells, or add them anew.")


class Editor:
    """After an error the document is half edited: drop it."""

    def __init__(
        self,
        document: Document,
        path: Path,
        scratch_folder: Path | None = None,
        earlier: Callable[[str], Document] = unknown_revision,
    ) -> None:
        document.require_writable()
        self.document = document
        self.path, self._scratch_folder = path, scratch_folder
        self.earlier = earlier  # finds a revision, for the operations that copy from one
        self.created: list[str] = []  # the id of each node, edge, layer or page that an operation asked for
        self.arrivals: list[tuple[Sheet, str]] = []  # the cells that operations have added, or given a new parent
        self.notices: list[str] = []
        self.media: dict[str, Content] = {}  # what to write beside the canvas, by relative path
        self.default_page: str | None = None  # None stands for the first
        self.sheets: dict[str, Sheet] = {}
        # The stacks and tables to lay out again, each with those of its rows that take their turn by where they lie.
        self.changed_rows: dict[tuple[Sheet, str], set[str]] = {}
        self._spaces: dict[str, Space] = {}
        self._containers: dict[str, Containers] = {}
        self._revisions: dict[str, Editor] = {}
        self._begin()

    def _begin(self) -> None:
        self.original_pages = {page.id: (page, page.name) for page in self.document.pages}
        self._unnamed_pages = {page.id for page in self.document.pages if page.is_unnamed}
        self._moved_pages: set[str] = set()

    def scratch_file(self) -> BinaryIO:
        """For media on its way to the canvas. It has no name, and lasts as long as the editor."""
        file = tempfile.TemporaryFile(dir=self._scratch_folder)  # noqa: SIM115
        weakref.finalize(self, file.close)
        return file

    def sheet(self, page: Page) -> Sheet:
        if page.id not in self.sheets:
            self.sheets[page.id] = Sheet(page)
        return self.sheets[page.id]

    def space(self, sheet: Sheet) -> Space:
        if sheet.page.id not in self._spaces:
            self._spaces[sheet.page.id] = Space(sheet)
        return self._spaces[sheet.page.id]

    def containers(self, sheet: Sheet) -> Containers:
        if sheet.page.id not in self._containers:
            self._containers[sheet.page.id] = Containers(sheet)
        return self._containers[sheet.page.id]

    def note_rows(self, sheet: Sheet, holder: str, *placed: str) -> None:
        """Call when a cell's children change. Nothing comes of it unless the cell is a stack or a table."""
        self.changed_rows.setdefault((sheet, holder), set()).update(placed)

    def as_of(self, revision: str) -> "Editor":
        """An earlier revision to copy from. Only the last is kept, since each is as large as the canvas."""
        if revision not in self._revisions:
            self._revisions = {revision: Editor(self.earlier(revision), self.path)}
        return self._revisions[revision]

    def find(self, page: str | None, cell_id: str | None) -> Sheet:
        """The page that was asked for, else the one that holds the cell, else the first."""
        if page is not None or cell_id is None:
            return self.sheet(self.document.page(page or self.default_page))
        if len(self.document.pages) == 1:
            return self.sheet(self.document.pages[0])  # where a layer may also be named by its label
        holders = [sheet for sheet in map(self.sheet, self.document.pages) if cell_id in sheet.by_id]
        if not holders:
            raise missing_cell(cell_id, "The canvas")
        if len(holders) > 1:
            pages = ", ".join(sheet.page.id for sheet in holders[:20])
            raise InkreelError("node_ambiguous", f"Several pages have a cell {cell_id!r}.", f"Name the page: {pages}.")
        return holders[0]

    def order_pages(self, pages: list[Page], moved: list[str]) -> None:
        """Sets the list of pages. `moved` names those that change their place in it."""
        if not pages:
            raise InkreelError("last_page", "A canvas must keep one page.", "Add another page first.")
        for page in pages:
            if page.id in self.original_pages and self.original_pages[page.id][0] is not page:
                raise InkreelError(
                    "id_taken", f"The page id {page.id!r} is in use.", "Choose another, or leave it out."
                )
            if page.element.get("id") != page.id:
                page.touch()  # its id came from its place, so it must now be written down
        if pages != self.document.pages:
            self._moved_pages.update(moved)
        self.document.pages = pages

    def finish(self) -> Inverse:
        """Returns the inverse of the edits since the last call."""
        cells = [change for sheet in self.sheets.values() for change in sheet.finish()]
        current = {page.id: page for page in self.document.pages}
        pages = [
            PageChange(page.id, expect=meaning.of_page(self.sheet(page)))
            for page in current.values()
            if page.id not in self.original_pages
        ]
        slots = slots_of(list(self.original_pages))
        places, _ = places_of(current, self._moved_pages & self.original_pages.keys())
        for page, name in self.original_pages.values():
            removed = page.id not in current
            change = PageChange(
                page.id,
                restore=page.to_xml() if removed else None,
                names=(name, page.name) if name != page.name else None,
                slot=slots[page.id] if removed or page.id in self._moved_pages else None,
                between=places.get(page.id),
                was_unnamed=name != page.name and page.id in self._unnamed_pages,
            )
            if change != PageChange(page.id):
                pages.append(change)
        before, after = list(self.original_pages), list(current)
        inverse = Inverse(
            tuple(pages),
            tuple(change for change in cells if change.page in self.original_pages),
            page_ids=None if before == after else (before, after),
        )
        self._begin()
        return inverse

    def require_untouched_since(self, base: Document, own: Sequence[Inverse] = ()) -> None:
        """Refuses if the edits changed anything that is not as `base` and then `own` left it. Call before `finish`."""
        known = Meanings(base)
        for commit in own:
            known.follow(commit)
        kept = {page.id for page in self.document.pages}
        for page, name in self.original_pages.values():
            sheet = self.sheets.get(page.id)
            for cell_id, before in sheet.before.items() if sheet else ():
                if before and before.meaning != (seen := known[Item(page.id, cell_id)]):
                    raise stale(f"{cell_id!r} has been {'edited' if seen else 'added'}")
            if name != page.name and known[Item(page.id)] != name:
                raise stale(f"the page {name!r} has been renamed")
            if page.id not in kept and not self._is_as_known(page, name, known):
                raise stale(f"the page {name!r} has been edited")

    def _is_as_known(self, page: Page, name: str, known: Meanings) -> bool:
        """Whether deleting the page loses nothing that someone else has added or changed."""
        sheet = self.sheet(page)
        unopened = (cell for cell in sheet.by_id.values() if cell.id not in sheet.before)
        return known[Item(page.id)] == name and all(
            known[Item(page.id, cell.id)] == meaning.of_cell(cell) for cell in unopened
        )


def stale(cause: str) -> InkreelError:
    return InkreelError(
        "canvas_conflict",
        f"The canvas has changed since that revision: {cause}.",
        "Nothing was written. Read it again and send the operations with the new revision.",
    )
