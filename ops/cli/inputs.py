"""Which files a batch takes, and in what order."""

import os
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from inkreel.eventlog.files import real_path
from inkreel.eventlog.outputs import unedited
from inkreel.eventlog.state import State

STANDARD = Path("-")
_MAY_BE_VIDEO = (".ts", ".mts", ".mxf", ".ogg", ".asf", ".obu")  # which the system's table gives to other things
_REORDERED = 32
_LOSSY = (".jpg", ".jpeg", ".webp", ".avif", ".heic")  # which hold about five times as much picture in a byte


class Found(NamedTuple):
    path: Path
    subfolder: Path = Path()  # to mirror under the output folder
    guessed: bool = False  # found in a folder, under a name that says nothing about its content


def find_inputs(named: Iterable[Path], state: State, skipped_folders: set[Path]) -> list[Found]:
    found: dict[Path, Found] = {}
    for path in named:
        for one in _walk(path, state, skipped_folders) if os.path.isdir(path) else [Found(path)]:  # noqa: PTH112
            found.setdefault(one.path.absolute(), one)
    return list(found.values())


def _walk(root: Path, state: State, skipped_folders: set[Path]) -> Iterator[Found]:
    import mimetypes

    unreadable: list[OSError] = []
    for name, subfolders, files in os.walk(root, onerror=unreadable.append):
        folder = Path(name)
        subfolders[:] = sorted(
            sub for sub in subfolders if not sub.startswith(".") and real_path(folder / sub) not in skipped_folders
        )
        for path in (folder / file for file in sorted(files) if not file.startswith(".")):
            kind = None if path.suffix.lower() in _MAY_BE_VIDEO else mimetypes.guess_type(f"file{path.suffix}")[0]
            media = kind is None or (kind.startswith(("image/", "video/")) and "svg" not in kind)
            if media and os.path.isfile(path) and not _is_traced(path, state):  # noqa: PTH113
                yield Found(path, folder.relative_to(root), guessed=kind is None)
    yield from (Found(Path(error.filename)) for error in unreadable)  # each then fails alone, as a bad file does


def _is_traced(path: Path, state: State) -> bool:
    """A poster is ours too, but is there to be traced."""
    return path.suffix != ".png" and unedited(state, real_path(path)) is not None


def quickest_order(inputs: list[Found]) -> list[int]:
    """Indices. The last few go largest first, so that no core is left alone with a large picture at the end."""

    def weight(index: int) -> int:
        path = inputs[index].path
        try:
            return path.stat().st_size * (5 if path.suffix.lower() in _LOSSY else 1)
        except OSError:
            return 0

    order = list(range(len(inputs)))
    return order[:-_REORDERED] + sorted(order[-_REORDERED:], key=weight, reverse=True)


def is_stream(path: Path) -> bool:
    """Standard input or output, a pipe or a device, which is read or written once and never replaced."""
    if str(path) in ("-", "/dev/stdin", "/dev/stdout"):
        return True
    try:
        return stat.S_IFMT(path.stat().st_mode) in (stat.S_IFIFO, stat.S_IFCHR)
    except OSError:
        return False
