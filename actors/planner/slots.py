"""What an output is called, and what may be replaced there."""

import itertools
import os
import threading
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from inkreel.actors.client.session import Session
from inkreel.actors.planner.claims import Claims, identity
from inkreel.actors.planner.pages import page_mark
from inkreel.eventlog.files import current_umask, digest_file, real_path
from inkreel.eventlog.folders import Folders
from inkreel.eventlog.outputs import (
    FRAME_NAME,
    Ledger,
    check_plain_and_no_input,
    check_writable,
    not_ours,
    same_input,
)
from inkreel.schemas.jobs import Destination
from inkreel.schemas.settings import MANIFEST
from inkreel.schemas.submissions import Output
from inkreel.schemas.tasks import OutputRecord


class Subject(NamedTuple):
    """What an output is made from, and what it is."""

    name: str  # the input's, from which the output's is made
    origin: bytes | None  # see `Source.origin`
    extension: str  # empty for a folder of frames
    page: int = 1
    follows_page: bool = False  # so a name that the user gave has gone to the first page


class Slot(NamedTuple):
    path: Path  # as the user would write it
    destination: Destination
    is_folder: bool
    found: str | None = None  # the digest of what is there now; of a folder, that of its manifest
    record: OutputRecord | None = None  # if Inkreel wrote that

    @property
    def stored_files(self) -> list[str]:
        """What the task must lease for it."""
        return [self.destination.held] if self.is_folder and self.destination.held else []


class Slots:
    def __init__(self, session: Session, folders: Folders | None) -> None:
        self._session, self._folders = session, folders
        self._ledger = Ledger(session.workspace)
        self.claims = Claims(session)
        self._choosing = threading.Lock()

    def is_one_file(self, output: Output) -> bool:
        """Whether it names a file, and not a folder to put one in."""
        if output.naming in ("inside", "beside") or os.fspath(output.path).endswith(os.sep):
            return False
        return not os.path.isdir(self._real(output.path))  # noqa: PTH112

    def take(self, output: Output, subject: Subject, repeated: Destination | None = None) -> Slot:
        """Claims a name until `release`. A request with a key that is known gets its `repeated` destination back."""
        is_folder, given = not subject.extension, Path(output.path)
        exact = self.is_one_file(output) or (is_folder and output.naming in ("given", "numbered"))
        chosen = not exact or output.naming == "numbered"
        names = (
            _names_like(given, subject, chosen) if exact else self._names_in(given, subject, output.naming == "beside")
        )
        with self._choosing:
            path = next(names)
            if repeated:
                earlier, now = Path(os.fsdecode(repeated.path)), self._real(path)
                if earlier == now or (chosen and earlier.parent == now.parent):
                    self.claims.take(repeated)
                    return Slot(path if earlier == now else path.with_name(earlier.name), repeated, is_folder)
            while chosen and not self._is_free(self._real(path), subject, reuse=output.naming != "numbered"):
                path = next(names)
            leave = output.force or (output.explicit and not chosen and not is_folder and not subject.follows_page)
            slot = self._inspect(path, subject, chosen, leave)
            self.claims.take(slot.destination)
        return slot

    def release(self, slot: Slot) -> None:
        self.claims.release(slot.destination)

    def _real(self, path: str | os.PathLike[str]) -> Path:
        return self._folders.resolve(path) if self._folders else real_path(path)

    def _names_in(self, folder: Path, subject: Subject, beside: bool) -> Iterator[Path]:
        """For a.jpg: a.svg, then a.jpg.svg, then a-2.svg and so on."""
        name = PurePath(subject.name.replace("\0", "")).name.strip(".") or "result"
        stem, extension = PurePath(name).stem, subject.extension or ("-frames" if beside else "")
        origin = Path(os.fsdecode(subject.origin or b""))
        if origin.parent == self._session.workspace.store:  # thousands may share a name, and need not try every number
            distinct = f"{stem}-{origin.name[:8]}"
        else:
            distinct = f"{stem}.traced" if name.lower().endswith(extension or "/") else name
        stems = itertools.chain((stem, distinct), (f"{stem}-{number}" for number in itertools.count(2)))
        return (folder / f"{stem}{page_mark(subject.page)}{extension}" for stem in stems)

    def _is_free(self, path: Path, subject: Subject, reuse: bool) -> bool:
        """With `reuse` an input gets the same name on every run. A file of the user's is then refused, not avoided."""
        if self.claims.is_spared(path) or (subject.origin and identity(path) == identity(subject.origin)):
            return False
        if any(not reuse or claim.source != subject.origin for claim in self.claims.on(path)):
            return False
        if not os.path.lexists(path):
            return True
        written = self._session.state().written_at(bytes(path if subject.extension else path / MANIFEST))
        if written is None or subject.origin is None:
            return reuse
        if written.source is None:  # so nothing says that it was made from these bytes
            return reuse and bool(subject.name)
        return reuse and same_input(written.source, subject.origin)

    def _inspect(self, path: Path, subject: Subject, chosen: bool, leave: bool) -> Slot:
        check_writable(real := self._real(path))
        is_folder = not subject.extension
        recorded = real / MANIFEST if is_folder else real
        found = record = held = None
        if recorded.exists():
            check_plain_and_no_input(recorded, subject.origin)
            record = self._ledger.record_of(recorded, found := digest_file(recorded))
            if not record and not leave:
                with self._ledger.swapping():  # another task may have replaced it while it was being read
                    record = self._ledger.record_of(recorded, found := digest_file(recorded))
                if not record:
                    raise not_ours(recorded)
        if leave:
            held = self._list_frames(real) if is_folder else found
        destination = Destination(
            bytes(real),
            source=subject.origin,
            held=held,
            follows=record.newest_task if record else None,
            chosen=chosen,
            umask=current_umask(),
        )
        return Slot(path, destination, is_folder, found, record)

    def _list_frames(self, folder: Path) -> str | None:
        """Stores the digest of every file in the folder that a task could replace."""
        paths = sorted(folder.iterdir()) if folder.is_dir() else []
        frames = [path for path in paths if path.name == MANIFEST or FRAME_NAME.fullmatch(path.name)]
        digests = {path.name: digest_file(path) for path in frames if path.is_file()}
        return self._session.store.save(digests) if digests else None


def _names_like(path: Path, subject: Subject, numbered: bool) -> Iterator[Path]:
    """out.svg, then out-2.svg and so on. A later page is out-page2.svg."""
    if not numbered and not subject.follows_page:
        return iter([path])
    path = path if path.name not in ("", "..") else real_path(path)
    stem, extension = (path.stem, path.suffix) if subject.extension else (path.name, "")
    numbers = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    stem += page_mark(subject.page) if subject.follows_page else ""
    return (path.parent / f"{stem}{number}{extension}" for number in numbers)
