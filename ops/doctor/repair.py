"""Writes a new log from what is whole in a damaged one. Every event keeps its position."""

import fcntl
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import msgspec

from inkreel.eventlog.files import sync_folder
from inkreel.eventlog.fold import recover
from inkreel.eventlog.log import EVENTS, Entry, Log, entry_of
from inkreel.eventlog.pages import DATA, LOCKS
from inkreel.eventlog.records import DamagedRecordError, unseal
from inkreel.eventlog.refold import Audit
from inkreel.eventlog.salvage import salvage
from inkreel.eventlog.state import State
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.doctor.checks import open_sound_log
from inkreel.ops.replay.check import check
from inkreel.schemas import events
from inkreel.schemas.errors import InkreelError

_BATCH = 20_000


@dataclass
class Repair:
    events: int = 0
    lost: list[int] = field(default_factory=list)  # positions
    end_known: bool = True  # False if later events may have gone with the file's end
    restored: list[str] = field(default_factory=list)  # tasks taken from the old snapshot
    paused_sessions: list[str] = field(default_factory=list)
    old_file: str | None = None


def repair(workspace: Workspace) -> Repair | None:
    """None if there is nothing to mend. It takes the locks of a host, so that none can start meanwhile."""
    if not (workspace.claim("supervisor") and workspace.claim("scheduler")):
        raise InkreelError("host_running", "The log can't be repaired while a host runs.", "Run `ops stop` first.")
    done, rows = Repair(), MemorySnapshot()
    if (records := _read_what_is_left(workspace, rows, done)) is None:
        return None
    _require_no_readers(workspace.log)
    folder = workspace.root / "log.new"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(mode=0o700)
    log, entries = Log(folder), _mended(records, first := _first_position(records), State(rows), done)
    if first > 1:
        _, when, summary = next(entries)
        log.rebase(first, when, msgspec.msgpack.encode(summary))
    while batch := [(entry.time, entry.event) for entry in islice(entries, _BATCH)]:
        log.append_timed(batch, ())
    log.append(time.time(), (), recover(log).take_changes())
    log.close()
    _swap(workspace, folder, done)
    return done


def _read_what_is_left(workspace: Workspace, rows: MemorySnapshot, done: Repair) -> dict[int, bytes] | None:
    try:
        log = open_sound_log(workspace)
    except InkreelError as error:
        if error.code != "log_damaged":
            raise
        records = salvage(workspace.log / DATA)
        done.events, done.end_known = max(records, default=0), False
        return records
    if not check(log).faults:
        return None
    records = {}
    for key, record in log.records(b"", b""):
        with suppress(DamagedRecordError):
            body = unseal(key, record)
            if key.startswith(EVENTS):
                records[int.from_bytes(key[1:])] = record
            else:
                rows.bodies[key] = body
    log.close()
    done.events = max(max(records, default=0), State(rows).host.position)
    return salvage(workspace.log / DATA) | records if len(records) < done.events else records


def _first_position(records: dict[int, bytes]) -> int:
    """Of a trimmed log, that of its newest summary. Freed pages may still hold events from before it."""
    newest_first = sorted(records, reverse=True)
    return next((at for at in newest_first if isinstance(entry_of(at, records[at]).event, events.Rebased)), 1)


def _mended(records: dict[int, bytes], first: int, old: State, done: Repair) -> Iterator[Entry]:
    audit, when = Audit(), 0.0
    for position in range(first, done.events + 1):
        if position in records:
            entry = entry_of(position, records[position])
            when = entry.time
        else:
            entry = Entry(position, when, events.Lost("It was damaged."))
            done.lost.append(position)
        audit.take(entry)
        if position in audit.broken:
            entry = Entry(position, when, events.Lost(audit.broken[position]))
            done.lost.append(position)
        yield entry
    if done.lost or not done.end_known:
        for position, event in enumerate(_amends(audit.state, old, done), done.events + 1):
            audit.take(entry := Entry(position, time.time(), event))
            yield entry


def _amends(state: State, old: State, done: Repair) -> Iterator[events.Event]:
    """The old snapshot knows how each task stood. Where it can't say, the user decides whether the task runs."""
    for task_id, task in old.tasks.scan():
        if msgspec.msgpack.encode(task) != msgspec.msgpack.encode(state.tasks.get(task_id)):
            done.restored.append(task_id)
            yield events.Restored(task_id, task)
    doubtful = {task.order.session for task in state.tasks.live.values() if old.tasks.get(task.id) is None}
    done.paused_sessions = sorted(doubtful)
    yield from (events.QueueHeld(session, True) for session in done.paused_sessions)


def _require_no_readers(folder: Path) -> None:
    """Each process that has the log open shares a lock on this byte, and would go on reading the old file."""
    with (folder / LOCKS).open("ab") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1)
        except (BlockingIOError, PermissionError):
            message = "Another program has this workspace's log open."
            raise InkreelError("log_in_use", message, "Close it, whether `ops mcp` or a Python client.") from None


def _swap(workspace: Workspace, folder: Path, done: Repair) -> None:
    data = workspace.log / DATA
    if data.exists():
        kept = workspace.root / f"log.damaged-{time.time_ns() // 1_000_000}.mdb"
        os.link(data, kept)
        done.old_file = str(kept)
    (folder / DATA).replace(data)
    sync_folder(workspace.root)
    sync_folder(workspace.log)
    shutil.rmtree(folder)
    shutil.rmtree(workspace.recordings, ignore_errors=True)  # they rest on events that may be gone
    workspace.host_failure.unlink(missing_ok=True)
