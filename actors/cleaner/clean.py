"""One round of cleaning: forget what has expired, condemn what nothing needs, delete what has served its grace."""

import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import TypeVar

from inkreel.actors.cleaner import history, media, orphans
from inkreel.actors.cleaner.retention import Census, take_census
from inkreel.actors.lib.canvas.revisions import Revisions
from inkreel.actors.worker.handlers import built_in
from inkreel.actors.worker.work import Work
from inkreel.eventlog.files import digest_file, locked, printable
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.schemas import limits, requests
from inkreel.schemas.cleaning import Clean, Cleaned

T = TypeVar("T")

BATCH = 2_000  # names in one request, so that the scheduler is never held up for long
LISTED = 100  # paths in the report
_DIGEST = re.compile(r"[0-9a-f]{64}\Z")


@built_in("clean")
def clean(work: Work, rule: Clean) -> Cleaned:
    return Round(work, rule).run()


class Round:
    def __init__(self, work: Work, rule: Clean) -> None:
        self._work, self._rule = work, rule
        self._log = Log.of(work.workspace)
        self._state = State(self._log)
        self._now = time.time()
        self._report = Cleaned(rule.dry_run)

    def run(self) -> Cleaned:
        work, rule, state = self._work, self._rule, self._state
        scanned_at = self._log.position()
        census = take_census(state, work.store, rule, self._now, work.check)
        if self._forget(census):
            # The scheduler may have kept some, and only a later scan is sure to see who inherited from the others.
            census = take_census(state, work.store, None, self._now, work.check)
        fresh_since = min(self._now - limits.FRESH_S, census.running_since)
        found = media.survey(state, census.leased, work.check)
        self._report.unreadable = [printable(path) for path in found.unreadable[:LISTED]]
        self._report.kept_bytes = census.leased_bytes
        unneeded = self._unneeded_in_store(census, fresh_since) | found.unreferenced
        due = self._sentence(unneeded, scanned_at)
        for names in _batches(name for name in due if _DIGEST.match(name)):
            self._delete_stored(names, fresh_since)
        for name in due.keys() & found.unreferenced.keys():
            self._delete_media(name, due[name])
        self._sweep()
        self._report.trimmed_events = history.trim(work, self._log, self._now - rule.keep_s, rule.dry_run)
        return self._report

    def _forget(self, census: Census) -> bool:
        """Whether the scheduler was asked to forget any task or commit."""
        report, before = self._report, self._now - self._rule.keep_s
        if self._rule.dry_run:
            report.forgotten_tasks, report.forgotten_commits = len(census.tasks), len(census.commits)
            return False
        asks = [requests.Forget(tasks=dict(part)) for part in _batches(census.tasks.items())]
        asks += [requests.Forget(commits=dict(part)) for part in _batches(census.commits.items())]
        asks += [
            requests.Forget(canvases=dict(p)) for p in _batches(orphans.gone_canvases(self._state, before).items())
        ]
        asks += [requests.Forget(outputs=dict(part)) for part in _batches(orphans.gone_outputs(self._state).items())]
        for ask in asks:
            tasks, commits = self._work.ask(ask, tuple[int, int])
            report.forgotten_tasks += tasks
            report.forgotten_commits += commits
        return bool(census.tasks or census.commits)

    def _unneeded_in_store(self, census: Census, fresh_since: float) -> dict[str, list[Path]]:
        unneeded = {}
        for path in self._work.workspace.store.iterdir():
            if _DIGEST.match(path.name) and path.name not in census.leased:
                with suppress(FileNotFoundError):
                    if path.stat().st_mtime < min(fresh_since, self._state.condemned.get(path.name) or fresh_since):
                        unneeded[path.name] = [path]
                    else:
                        self._hold_back(path)
        return unneeded

    def _sentence(self, unneeded: dict[str, list[Path]], scanned_at: int) -> dict[str, list[Path]]:
        """Starts the grace period of each file, and returns those for which it is over."""
        since = dict(self._state.condemned.scan())
        if not self._rule.dry_run:
            for names in _batches(since.keys() - unneeded.keys()):
                self._work.ask(requests.Sentence(scanned_at, reprieve=names), type(None))
            for names in _batches(unneeded.keys() - since.keys()):
                self._work.ask(requests.Sentence(scanned_at, condemn=names), type(None))
        due = {}
        for name, paths in unneeded.items():
            if since.get(name, self._now) + self._rule.grace_s <= self._now:
                due[name] = paths
                continue
            for path in filter(os.path.lexists, paths):
                self._hold_back(path)
        return due

    def _hold_back(self, path: Path) -> None:
        self._report.waiting_files += 1
        self._report.waiting_bytes += _size_of(path)
        self._report.waiting += [printable(path)][: LISTED - len(self._report.waiting)]

    def _free(self, names: tuple[str, ...]) -> tuple[str, ...]:
        if self._rule.dry_run:
            return names
        return self._work.ask(requests.Free(names, self._rule.grace_s), tuple[str, ...])

    def _delete_stored(self, names: tuple[str, ...], fresh_since: float) -> None:
        store = self._work.store
        for name in self._free(names):
            # Whoever reuses a file touches it under this lock, and either is seen here or finds it gone.
            with locked(self._work.workspace.store), suppress(FileNotFoundError):
                if store.path(name).stat().st_mtime < fresh_since:
                    self._delete(store.path(name))

    def _delete_media(self, name: str, paths: list[Path]) -> None:
        # A file that isn't what its name says is no longer the one that Inkreel wrote.
        with suppress(OSError), ExitStack() as locks:
            ours = [p for p in paths if p.is_file() and not p.is_symlink() and digest_file(p).startswith(p.stem)]
            # A write that leases this name after the scheduler's answer waits for the lock, then writes the file anew.
            for folder in sorted({path.parent.parent for path in ours}):
                locks.enter_context(locked(folder))
            for path in ours if self._free((name,)) else ():
                self._delete(path)
                if not self._rule.dry_run and not any(path.parent.iterdir()):
                    path.parent.rmdir()

    def _sweep(self) -> None:
        workspace = self._work.workspace
        before = self._now - max(self._rule.grace_s, limits.FRESH_S)
        keep_revisions_s = min(max(self._rule.keep_s, limits.FRESH_S), limits.KEEP_REVISIONS_S)
        revisions = Revisions(workspace.revisions).spare(self._now - keep_revisions_s)
        for path in (*orphans.scratch_files(workspace, self._state, before), *revisions):
            with suppress(OSError):
                self._delete(path)
        for memo in () if self._rule.dry_run else orphans.dangling_memos(workspace):
            memo.unlink(missing_ok=True)

    def _delete(self, path: Path) -> None:
        self._work.check()
        size_bytes, report = _size_of(path), self._report
        if not self._rule.dry_run:
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        report.deleted_files += 1
        report.deleted_bytes += size_bytes
        report.deleted += [printable(path)][: LISTED - len(report.deleted)]


def _size_of(path: Path) -> int:
    try:
        return path.lstat().st_size
    except OSError:
        return 0


def _batches(items: Iterable[T]) -> Iterator[tuple[T, ...]]:
    remaining = iter(items)
    while batch := tuple(islice(remaining, BATCH)):
        yield batch
