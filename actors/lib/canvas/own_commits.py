"""What a client's own commits did: they are no conflict for its next one, and another editor may overwrite them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from inkreel.actors.lib.canvas import meaning
from inkreel.actors.lib.canvas.cells import Cell, Cells
from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.encoding import parse_xml
from inkreel.actors.lib.canvas.inverse import Inverse


class Item(NamedTuple):
    """A cell or, without one, the name of the page."""

    page: str
    cell: str | None = None


PAGE_LIST = Item("")  # which pages there are, and in what order


class Step(NamedTuple):
    """An item's meaning before and after a commit. None stands for its absence."""

    before: str | None
    after: str | None


class Meanings:
    """The meaning of each item of a document."""

    def __init__(self, document: Document) -> None:
        self._pages = {page.id: page for page in document.pages}
        self._cells: dict[str, Cells] = {}
        self._followed: dict[Item, str | None] = {PAGE_LIST: repr(list(self._pages))}

    def __getitem__(self, item: Item) -> str | None:
        if item in self._followed:
            return self._followed[item]
        if (page := self._pages.get(item.page)) is None:
            return None
        if item.cell is None:
            return page.name
        if page.id not in self._cells:
            self._cells[page.id] = Cells(page)
        return meaning.of_cell(self._cells[page.id].by_id.get(item.cell))

    def follow(self, commit: Inverse) -> None:
        """Takes in a later commit, except where it built on a change by someone else, which it would then hide."""
        for item, step in _steps(commit):
            if self[item] == step.before:
                self._followed[item] = step.after


def overwritten(document: Document, own: Mapping[str, Inverse], everyones: Iterable[Inverse]) -> list[str]:
    """Those of `own` whose cells are back as they were before, though no commit put them back. Both run old to new."""
    histories: defaultdict[Item, dict[str, Step]] = defaultdict(dict)
    for commit, inverse in own.items():
        for item, step in _steps(inverse):
            histories[item][commit] = step
    now, standing, reverted = Meanings(document), set[str](), dict[Item, list[str]]()
    for item, history in histories.items():
        commits, steps, current = list(history), list(history.values()), now[item]
        states = [*(step.before for step in steps), steps[-1].after]
        if current in states:
            kept = max(index for index, state in enumerate(states) if state == current)
            standing.update(commits[:kept])
            if commits[kept:]:
                reverted[item] = commits[kept:]
    last_written: dict[Item, str | None] = {}
    for inverse in everyones if reverted else ():
        for item, step in _steps(inverse):
            if item in reverted:
                last_written[item] = step.after
    unexplained = [commits for item, commits in reverted.items() if last_written.get(item) != now[item]]
    lost = {commit for commits in unexplained for commit in commits} - standing
    return [commit for commit in own if commit in lost]


def _steps(commit: Inverse) -> Iterator[tuple[Item, Step]]:
    if commit.page_ids:
        yield PAGE_LIST, Step(*map(repr, commit.page_ids))
    for page in commit.pages:
        if page.names:
            yield Item(page.id), Step(*page.names)
    for cell in commit.cells:
        before = meaning.of_cell(Cell(parse_xml(cell.restore))) if cell.restore else None
        yield Item(cell.page, cell.id), Step(before, cell.expect)
