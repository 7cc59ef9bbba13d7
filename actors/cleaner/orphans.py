"""What crashes leave behind, and caches that have gone stale. No event ever names these."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inkreel.eventlog.state import State
from inkreel.eventlog.workspace import Workspace

_SCRATCH = re.compile(r"\.inkreel-(?P<owner>[0-9A-Za-z_-]+?)(-\d)?\.part\Z")


def scratch_files(workspace: Workspace, state: State, before: float) -> Iterator[Path]:
    """Temporary files and folders that were last changed before that time."""
    folders = {Path(known.path).parent for _, known in state.canvases.scan()}
    folders.update(Path(path).parent for _, row in state.media.scan() for path in row.paths)
    folders.update(Path(os.fsdecode(written.path)).parent for _, written in state.written.scan())
    found = list(workspace.temporary.iterdir())
    for folder in folders:
        with suppress(OSError):
            found += [path for path in folder.iterdir() if _SCRATCH.match(path.name)]
    for path in found:
        with suppress(FileNotFoundError):
            # The staged file of an open write is the evidence that its swap has not happened.
            if path.lstat().st_mtime < before and not _in_use(state, path):
                yield path


def _in_use(state: State, path: Path) -> bool:
    write, scratch = state.open_write, _SCRATCH.match(path.name)
    owner = state.tasks.get(scratch["owner"][:64]) if scratch else None
    return (write is not None and write.staged == str(path)) or (owner is not None and not owner.ended)


def dangling_memos(workspace: Workspace) -> list[Path]:
    return [path for path in workspace.memos.iterdir() if not path.exists()]


def gone_canvases(state: State, before: float) -> dict[str, float]:
    """Those that have no commit, result or media left to look after."""
    folders = {Path(path).parent for _, row in state.media.scan() for path in row.paths}
    return {
        key: known.updated_at
        for key, known in state.canvases.scan()
        if known.updated_at < before and not os.path.lexists(known.path)
        if Path(known.path).with_suffix(".media") not in folders
    }


def gone_outputs(state: State) -> dict[str, str]:
    return {
        key: written.task
        for key, written in state.written.scan()
        if not os.path.lexists(written.path) and state.tasks.get(written.task) is None
    }
