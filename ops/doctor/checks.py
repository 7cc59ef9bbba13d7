"""Each check reads only, and says what to do about what it finds."""

from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Literal, NamedTuple

from inkreel.actors.lib.jit.ahead.listing import is_compiled
from inkreel.broker.client import Connection
from inkreel.eventlog.files import digest_file, free_bytes, scratch_file, sync
from inkreel.eventlog.log import Log
from inkreel.eventlog.reels import files_of
from inkreel.eventlog.state import State
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.host import origin
from inkreel.ops.host.launcher import last_failure
from inkreel.ops.replay.check import check
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.requests import GetStatus
from inkreel.schemas.tasks import DEFAULT_SESSION, Task

REPAIR = "Run `ops stop`, then `ops doctor --repair`. It keeps the old file."
_LISTED = 20
_LOW_BYTES = limits.GIB


class Finding(NamedTuple):
    subject: str
    verdict: Literal["ok", "warning", "fault"]
    message: str
    remedy: str = ""


def examine(workspace: Workspace) -> Iterator[Finding]:
    yield from _log_and_artifacts(workspace)
    yield _codecs()
    yield _disk(workspace)
    yield _host(workspace)


def open_sound_log(workspace: Workspace) -> Log:
    """One that can be read to its end without harm to this process."""
    log = Log.of(workspace)
    log.check_pages()
    return log


def _log_and_artifacts(workspace: Workspace) -> Iterator[Finding]:
    try:
        checked = check(open_sound_log(workspace))
    except InkreelError as error:
        remedy = REPAIR if error.code == "log_damaged" else error.problem.remedy
        yield Finding("log", "fault", error.problem.message, remedy)
        return
    if checked.event_faults:
        yield Finding("log", "fault", _listing(checked.event_faults), REPAIR)
        return
    yield Finding("log", "ok", f"{checked.state.host.position} events are whole and keep the invariants.")
    if checked.snapshot_faults:
        yield Finding("snapshot", "fault", _listing(checked.snapshot_faults), f"Nothing is lost. {REPAIR}")
    else:
        yield Finding("snapshot", "ok", "It is what the events add up to.")
    yield _artifacts(workspace, checked.state)


def _artifacts(workspace: Workspace, state: State) -> Finding:
    store = Store(workspace)
    verdicts: dict[str, str] = {}

    def fault_of(digest: str) -> str:
        if digest not in verdicts:
            try:  # not `lease`, which would renew every file
                verdicts[digest] = "" if digest_file(store.path(digest)) == digest else "damaged"
            except OSError as error:
                verdicts[digest] = "missing" if isinstance(error, FileNotFoundError) else "unreadable"
        return verdicts[digest]

    faults = [(task.id, fault) for _, task in state.tasks.scan() if (fault := _first_fault(store, task, fault_of))]
    if faults and workspace.has_host():  # its cleaner may have forgotten some since
        faults = [(task_id, fault) for task_id, fault in faults if State(Log.of(workspace)).tasks.get(task_id)]
    if not faults:
        return Finding("artifacts", "ok", f"The {len(verdicts)} stored files that tasks name are whole.")
    remedy = "`ops restart TASK` makes a result again. For an input, trace the original file again."
    return Finding("artifacts", "fault", _listing([f"Task {task_id}: {fault}" for task_id, fault in faults]), remedy)


def _first_fault(store: Store, task: Task, fault_of: Callable[[str], str]) -> str:
    try:
        for digest in files_of(store, task):
            if fault := fault_of(digest):
                return f"its {'input' if digest in task.order.inputs else 'stored file'} {digest[:12]} is {fault}."
    except InkreelError as error:
        return error.problem.message
    return ""


def _codecs() -> Finding:
    remedy = "Reinstall Inkreel and its dependencies from their wheels."
    try:
        from inkreel.ops.doctor import codecs
    except (ImportError, OSError) as error:
        return Finding("codecs", "fault", f"A library can't be loaded: {error}.", remedy)
    except InkreelError as error:
        return Finding("codecs", "fault", error.problem.message, error.problem.remedy)
    if faults := list(codecs.faults()):
        return Finding("codecs", "fault", _listing(faults), remedy)
    compiled = "The tracer is compiled." if is_compiled() else "The tracer will be compiled at its first use."
    return Finding("codecs", "ok", f"A frame of each format was written and read back. {compiled}")


def _disk(workspace: Workspace) -> Finding:
    free = free_bytes(workspace.root)
    message, remedy = f"{free // limits.MIB:,} MiB are free.", "Free some space. `ops clean` frees Inkreel's own."
    if free < 2 * limits.RESERVE_BYTES:
        return Finding("disk", "fault", f"The disk is full: {message}", remedy)
    try:
        with scratch_file(workspace.temporary) as (_, file):
            file.write(b"\0")
            sync(file)
    except OSError as error:
        return Finding("disk", "fault", f"{workspace.temporary} can't be written: {error.strerror}.", "Put that right.")
    return Finding("disk", "warning", message, remedy) if free < _LOW_BYTES else Finding("disk", "ok", message)


def _host(workspace: Workspace) -> Finding:
    if workspace.has_host():
        return _running_host(workspace)
    if workspace.host_failure.exists():
        problem = last_failure(workspace)
        return Finding("host", "warning", f"The last one gave up: {problem.message}", f"See {workspace.host_output}.")
    return Finding("host", "ok", "None is running. A command that needs one starts it.")


def _running_host(workspace: Workspace) -> Finding:
    remedy = "Run `ops stop`. Unfinished tasks go on in the next host."
    with closing(Connection(workspace, DEFAULT_SESSION)) as connection:
        try:
            connection.ask(GetStatus()).result(limits.SILENCE_S)
        except TimeoutError:
            if not workspace.has_host():
                return _host(workspace)
            return Finding("host", "fault", f"It is running, but gave no answer in {limits.SILENCE_S:.0f} s.", remedy)
        except InkreelError as error:
            return Finding("host", "fault", error.problem.message, error.problem.remedy)
    if (supervisor := workspace.holder("supervisor")) and (flaw := origin.flaw_of(workspace, supervisor)):
        return Finding("host", "warning", f"It {flaw.description}. A command replaces it once it is idle.", remedy)
    return Finding("host", "ok", "It is running, and answers.")


def _listing(faults: list[str]) -> str:
    more = [f"And {len(faults) - _LISTED} more."] if len(faults) > _LISTED else []
    return "\n".join(faults[:_LISTED] + more)
