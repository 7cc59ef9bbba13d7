"""Disk space set aside, so that the log can still be written when the disk fills."""

import resource

from inkreel.eventlog.files import free_bytes
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits


def release(workspace: Workspace) -> None:
    workspace.reserve.unlink(missing_ok=True)


def restore(workspace: Workspace) -> bool:
    """Whether the reserve is in place. It is made only where that leaves room to work."""
    largest_file, _ = resource.getrlimit(resource.RLIMIT_FSIZE)
    size_bytes = largest_file if 0 <= largest_file < limits.RESERVE_BYTES else limits.RESERVE_BYTES
    try:
        if not workspace.reserve.exists() or workspace.reserve.stat().st_size < size_bytes:
            if free_bytes(workspace.root) < 2 * limits.RESERVE_BYTES:
                return False
            workspace.reserve.write_bytes(bytes(size_bytes))
    except OSError:
        release(workspace)
        return False
    return True
