"""A document of several pages is a task for each. They have labels and keys of their own, and one future."""

from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from typing import Any

from inkreel.broker.futures import TaskFuture
from inkreel.schemas.submissions import Scheduling

_MARK = " (page "


def for_page(scheduling: Scheduling, page: int) -> Scheduling:
    key, supersede, mark = scheduling.get("key"), scheduling.get("supersede"), f"{_MARK}{page})"
    return {
        **scheduling,
        "label": scheduling["label"].removesuffix(mark) + mark,
        "key": key and key + mark,
        "supersede": supersede and supersede + mark,
    }


def page_mark(page: int) -> str:
    """What follows the stem in an output's name."""
    return f"-page{page}" if page > 1 else ""


def name_and_page(label: str) -> tuple[str, int]:
    """Exports inherit a task's label, so that is where they learn which page they are of."""
    name, mark, number = label.removesuffix(")").rpartition(_MARK)
    return (name, int(number)) if mark and number.isdecimal() and len(number) < 10 else (label, 1)


class PagesFuture(TaskFuture):
    """It has the first page's id and result, and ends when all have. The result's `pages` lists every page's."""

    def __init__(self, pages: Sequence[TaskFuture]) -> None:
        super().__init__(lambda _: Future())
        self.pages, self._unfinished = pages, set(pages)
        for page in pages:
            page.add_done_callback(self._page_ended)

    @property
    def id(self) -> str:
        """Waits until every page's task is durable."""
        first, *_ = [page.id for page in self.pages]
        return first

    def cancel(self) -> bool:
        canceled = [page.cancel() for page in reversed(self.pages)]
        return any(canceled)

    def _page_ended(self, page: Future[Any]) -> None:
        self._unfinished.discard(page)
        if self._unfinished:
            return
        with suppress(InvalidStateError):  # the last two may end at once, on two threads
            if error := next(filter(None, (page.exception() for page in self.pages)), None):
                Future.set_exception(self, error)
            else:
                results = [{"task": page.id, **page.result()} for page in self.pages]
                self.set_result(self.pages[0].result() | {"pages": results})


def pages_of(future: TaskFuture) -> Sequence[TaskFuture]:
    return future.pages if isinstance(future, PagesFuture) else [future]
