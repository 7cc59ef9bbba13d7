"""Which files a batch takes, and what each output is called."""

import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from inkreel.eventlog.outputs import MANIFEST
from inkreel.eventlog.state import State
from inkreel.schemas.settings import EXTENSIONS, Format

STANDARD = Path("-")


class Input(NamedTuple):
    path: Path
    subfolder: Path = Path()  # to mirror under the output folder
    guessed: bool = False  # found in a folder, under a name that says nothing about its content


def find_inputs(named: Iterable[Path], state: State, skipped_folders: set[Path]) -> list[Input]:
    found: dict[Path, Input] = {}
    for path in named:
        for one in _walk(path, state, skipped_folders) if path.is_dir() else [Input(path)]:
            found.setdefault(one.path.absolute(), one)
    return list(found.values())


def _walk(root: Path, state: State, skipped_folders: set[Path]) -> Iterator[Input]:
    import mimetypes

    def refuse(error: OSError) -> None:
        raise error

    for name, subfolders, files in os.walk(root, onerror=refuse):
        folder = Path(name)
        subfolders[:] = sorted(
            sub for sub in subfolders if not sub.startswith(".") and (folder / sub).resolve() not in skipped_folders
        )
        for path in (folder / file for file in sorted(files) if not file.startswith(".")):
            kind = mimetypes.guess_type(f"file{path.suffix}")[0]
            media = kind is None or (kind.startswith(("image/", "video/")) and "svg" not in kind)
            if media and path.is_file() and not state.written_at(bytes(path.resolve())):
                yield Input(path, folder.relative_to(root), guessed=kind is None)


class Names:
    """Gives each input an output of its own, and the same one on a rerun."""

    def __init__(self, state: State, inputs: list[Input], folder: Path | None, format: Format) -> None:
        self._state, self._folder, self._format = state, folder, format
        self._taken = {_identity(one.path) for one in inputs}

    def output_for(self, source: Input) -> Path:
        folder = source.path.parent if self._folder is None else self._folder / source.subfolder
        stem, name = ("stdin", "stdin") if source.path == STANDARD else (source.path.stem, source.path.name)
        extension = EXTENSIONS[self._format] or ("-frames" if self._folder is None else "")
        distinct = f"{stem}.traced" if name.lower().endswith(extension or "/") else name
        stems = itertools.chain((stem, distinct), (f"{stem}-{number}" for number in itertools.count(2)))
        output = next(path for stem in stems if self._is_free(path := folder / f"{stem}{extension}", source.path))
        self._taken.add(_identity(output))
        return output

    def _is_free(self, output: Path, source: Path) -> bool:
        if _identity(output) in self._taken:
            return False
        if not output.exists():
            return True
        written = self._state.written_at(bytes(recorded_as(output, self._format)))
        other = written and written.source and Path(os.fsdecode(written.source))
        return not (other and other.exists() and source.exists() and not other.samefile(source))


def recorded_as(output: Path, format: Format) -> Path:
    return output.resolve() / MANIFEST if format == "frames" else output.resolve()


def _identity(path: Path) -> str:
    """The same for two names that some file systems take for one."""
    name = str(path.resolve())
    if not name.isascii():
        import unicodedata

        name = unicodedata.normalize("NFC", name)
    return name.casefold()
