"""Which media files some canvas refers to, or might."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from inkreel.eventlog.state import State
from inkreel.schemas.errors import InkreelError

# Editors' drafts and backups count too: a user can go back to one.
_CANVAS_NAME = re.compile(r"\.(drawio|dio)(\.(svg|png|bak|orig))?~?\Z|\.(xml|dtmp|bkp)\Z", re.IGNORECASE)


@dataclass
class Survey:
    unreferenced: dict[str, list[Path]] = field(default_factory=dict)  # the copies of each, by name
    unreadable: list[Path] = field(default_factory=list)


def survey(state: State, leased: set[str], check: Callable[[], None]) -> Survey:
    copies = {name: [Path(path) for path in row.paths] for name, row in state.media.scan() if name not in leased}
    if not copies:
        return Survey()
    known = {Path(row.path) for _, row in state.canvases.scan()}
    found, mentioned = Survey(), set[str]()
    canvases = set(known)
    for folder in {path.parent for path in known} | {path.parent.parent for paths in copies.values() for path in paths}:
        try:
            canvases.update(path for path in folder.iterdir() if _CANVAS_NAME.search(path.name) and not path.is_dir())
        except OSError:
            found.unreadable.append(folder / "*")
    for canvas in sorted(canvases):
        check()
        names = _mentions(canvas, is_known=canvas in known)
        if names is None:
            found.unreadable.append(canvas)
        mentioned.update(names or ())
    # A reference never leaves its canvas's folder, so that is all that an unreadable canvas might name.
    in_doubt = {canvas.parent for canvas in found.unreadable if os.path.lexists(canvas) or canvas.name == "*"}
    # A canvas that has gone may only have been moved, and may come back for its own folder.
    waiting = {canvas.with_name(f"{canvas.stem}.media") for canvas in found.unreadable}
    for name, paths in copies.items():
        there = [path for path in paths if os.path.lexists(path) or not path.parent.parent.exists()]
        if not there or not (
            name in mentioned or any(p.parent.parent in in_doubt or p.parent in waiting for p in there)
        ):
            found.unreferenced[name] = paths
    folders = {path.parent.parent for paths in copies.values() for path in paths}
    found.unreadable = [canvas for canvas in found.unreadable if canvas.parent in folders]
    return found


def _mentions(canvas: Path, *, is_known: bool) -> set[str] | None:
    """None if the file may be a canvas, but can't be read."""
    from inkreel.actors.lib.canvas import files, references  # most hosts never need lxml here

    try:
        if not is_known and canvas.suffix.lower() == ".xml":
            with canvas.open("rb") as file:
                if (head := file.read(4096).replace(b"\0", b"")) and b"<mx" not in head:
                    return set()
        return references.mentions(files.read(canvas).parse())
    except InkreelError as error:
        return set() if error.code == "not_a_canvas" and not is_known else None
    except OSError:
        return None
