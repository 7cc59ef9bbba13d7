"""A request's input, which is copied into the workspace once and only when it is needed."""

import os
from functools import cached_property
from pathlib import Path

from inkreel.actors.client.session import Session
from inkreel.actors.lib.media.tiff import page_count
from inkreel.eventlog.files import printable, real_path
from inkreel.eventlog.folders import Folders
from inkreel.schemas.fields import invalid
from inkreel.schemas.submissions import Input, Media, Stored


class Source:
    def __init__(self, session: Session, given: Input, folders: Folders | None) -> None:
        self._session, content = session, given.content
        self.name = given.name
        self.file: Path | None = None  # the user's own, by its real path, if it can be read more than once
        self._content: Media
        if isinstance(content, Stored):
            self._content = session.store.path(content.digest)
        elif isinstance(content, str | os.PathLike):
            self.name = given.name or os.fspath(content)
            self._content = path = folders.resolve(content) if folders else Path(content)
            if os.path.isfile(path) or not os.path.exists(path):  # noqa: PTH110, PTH113
                self.file = real_path(path)
            elif folders:
                raise invalid(f"{printable(content)} is not a plain file")
        else:
            self._content = content

    @property
    def label(self) -> str:
        return printable(self.name)

    @cached_property
    def digest(self) -> str:
        return self._session.ingest(self._content)

    @property
    def origin(self) -> bytes:
        """What tells this input from others. One that is no file of the user's is known by its content."""
        return bytes(self.file or self._session.store.path(self.digest))

    def page_count(self) -> int:
        try:
            return page_count(Path(os.fsdecode(self.origin)))
        except OSError:  # copying it in fails in the same way, and says so
            return 1
