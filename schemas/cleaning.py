"""What the cleaner is asked to do, what it reports, and the leases that bind it."""

from msgspec import Struct

from inkreel.schemas import limits
from inkreel.schemas.fields import Seconds, packed
from inkreel.schemas.tasks import Order, Step


class Clean(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    dry_run: bool = False
    keep_s: Seconds = limits.KEEP_S
    grace_s: Seconds = limits.GRACE_S


# What the scheduler submits each hour. It does not count as work that makes a host busy.
TIMED_CLEANING = Order((Step("clean", packed(Clean())),), session="cleaner", listed=False)


class Cleaned(Struct):
    """In a dry run, what would have happened."""

    dry_run: bool
    forgotten_tasks: int = 0
    forgotten_commits: int = 0
    trimmed_events: int = 0
    deleted_files: int = 0
    deleted_bytes: int = 0
    waiting_files: int = 0  # unneeded, but in their grace period or only just used
    waiting_bytes: int = 0
    kept_bytes: int = 0  # in the store
    deleted: list[str] = []  # the first hundred paths
    waiting: list[str] = []
    unreadable: list[str] = []  # canvases that protect all media beside them


class MediaFile(Struct, frozen=True):
    """The copies that Inkreel wrote of one media file. Its name is its key."""

    paths: tuple[str, ...]
    leased_at: int  # the position in the log of the last write that named it
