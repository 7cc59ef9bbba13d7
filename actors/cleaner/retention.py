"""The retention rule: which tasks and commits are kept, and so which files they lease."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from inkreel.eventlog.reels import files_of
from inkreel.eventlog.state import State
from inkreel.eventlog.store import Store
from inkreel.schemas import limits
from inkreel.schemas.cleaning import Clean
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.tasks import ACTIVE, Task


@dataclass
class Census:
    tasks: dict[str, int] = field(default_factory=dict)  # the expired ones, each with its sequence
    commits: dict[str, float] = field(default_factory=dict)  # each with the time of its last change
    leased: set[str] = field(default_factory=set)  # stored files by digest, and media by name
    leased_bytes: int = 0
    running_since: float = float("inf")  # what has been stored since may belong to a task that has yet to name it


def take_census(state: State, store: Store, rule: Clean | None, now: float, check: Callable[[], None]) -> Census:
    """Without a rule nothing expires."""
    census, awaited = Census(), set[str | None]()
    # Newest first, so that the oldest give way when the store is over its size.
    for task in sorted((task for _, task in state.tasks.scan()), key=lambda task: -task.updated_at):
        check()
        crowded = census.leased_bytes > limits.KEEP_BYTES
        if rule and task.id not in awaited and now - task.updated_at >= _lifetime_s(task, rule, crowded):
            census.tasks[task.id] = task.sequence
            continue
        # A finished look at a result, such as its thumbnail, is no reason to keep it.
        if task.order.listed or task.live:
            awaited.add(task.order.after)
        if task.execution in ACTIVE:
            census.running_since = min(census.running_since, task.submitted_at)
        for digest in _leased_by(store, task) - census.leased:
            census.leased.add(digest)
            with suppress(FileNotFoundError):
                census.leased_bytes += store.path(digest).stat().st_size
    for task_id in awaited:
        census.tasks.pop(task_id or "", None)
    # The open write comes first, because it may turn into commits in the meantime.
    if write := state.open_write:
        census.leased.update(name for change in write.changes for name in change.files)
        census.leased.update(reference.rpartition("/")[2] for reference in write.media)
    for commit_id, commit in state.commits.scan():
        if rule and now - commit.updated_at >= rule.keep_s:
            census.commits[commit_id] = commit.updated_at
        else:
            census.leased.update(commit.change.files)
    return census


def _lifetime_s(task: Task, rule: Clean, crowded: bool) -> float:
    unapplied = task.delivery == "conflict" and task.placement is not None and not task.placement.vanished
    if task.live or unapplied:
        return float("inf")
    if not task.order.listed:
        return max(rule.grace_s, limits.FRESH_S)  # its client may be about to read the result
    return min(rule.grace_s, rule.keep_s) if crowded or task.delivery == "discarded" else rule.keep_s


def _leased_by(store: Store, task: Task) -> set[str]:
    leased = set(task.placement.shown.files if task.placement else ())
    try:
        for digest in files_of(store, task):
            leased.add(digest)
    except InkreelError as error:
        # Nothing can reach the frames of a lost reel. One that only a newer Inkreel reads might name any file.
        if error.code == "artifact_version":
            raise
    return leased
