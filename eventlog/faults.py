"""What can be wrong with the log, as its user is told."""

from pathlib import Path

import lmdb

from inkreel.eventlog.files import free_bytes
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError


class UnusableLogError(InkreelError):
    """The log is whole, and the cause may pass."""


def unusable(folder: Path, error: lmdb.Error | OSError) -> UnusableLogError:
    remedy = "Accepted tasks then go on by themselves."
    if free_bytes(folder) < limits.RESERVE_BYTES:  # LMDB reports a short write as an I/O error
        return UnusableLogError("disk_full", "The disk is full, so work is on hold.", f"Free some space. {remedy}")
    return UnusableLogError("log_unusable", f"The log in {folder} can't be used: {error}.", f"Put that right. {remedy}")


def damaged(what: str) -> InkreelError:
    return InkreelError("log_damaged", f"{what}.", "Run `ops doctor`.")


def trimmed(first: int) -> InkreelError:
    return InkreelError("bad_cursor", f"The events up to {first} are no longer kept.", "Start from a later position.")
