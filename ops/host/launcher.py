"""Starts a host for a client that needs one, also in the place of one that is unfit for its work."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import msgspec

from inkreel.broker.client import Connection
from inkreel.eventlog.files import current_umask, disk_full, free_bytes, locked
from inkreel.eventlog.forks import tell_of_forks
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.host import origin
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.fields import PRIVATE
from inkreel.schemas.host import HostOptions
from inkreel.schemas.requests import GetStatus
from inkreel.schemas.tasks import DEFAULT_SESSION

if TYPE_CHECKING:
    from subprocess import Popen


_POLL_S = 0.02
_LOOK_AGAIN_S = 1.0  # at which host runs, for a client that goes on submitting
_logger = logging.getLogger(__name__)


def read_options(workspace: Workspace) -> HostOptions:
    return msgspec.json.decode(workspace.host_options.read_bytes(), type=HostOptions)


def with_own_umask(options: HostOptions) -> HostOptions:
    return options if options.umask is not None else msgspec.structs.replace(options, umask=current_umask())


def last_failure(workspace: Workspace) -> Problem:
    """Why the host gave up."""
    with suppress(FileNotFoundError):
        return msgspec.json.decode(workspace.host_failure.read_bytes(), type=Problem)
    if free_bytes(workspace.root) < limits.RESERVE_BYTES:  # it could not even say so
        return disk_full().problem
    return Problem("host_failed", "The host could not start.", f"See {workspace.host_output}, and run `ops doctor`.")


class Launcher:
    def __init__(self, workspace: Workspace, allowed: bool, ephemeral: bool, on_launch: Callable[[], None]) -> None:
        self._workspace, self._allowed, self._ephemeral, self._on_launch = workspace, allowed, ephemeral, on_launch
        self._lock = threading.Lock()
        self.tied = ephemeral
        self.process: Popen[bytes] | None = None
        self._fit_host: int | None = None  # the last supervisor that was found fit
        self._look_at = 0.0
        tell_of_forks(self)

    def forked(self) -> None:
        """The host is not this process's child, so this process would never learn of its end."""
        self.release()
        self._lock, self.process = threading.Lock(), None

    def before_work(self) -> None:
        if time.monotonic() >= self._look_at:
            self._replace_unfit_host(None)
            self._look_at = time.monotonic() + _LOOK_AGAIN_S

    def on_silence(self, has_new_work: bool, silent_s: float) -> None:
        if self._workspace.has_host():
            self._check_patience(silent_s)
        elif has_new_work or self.starting or self._crashed_with_work():
            self.ensure()
        else:
            self.raise_if_failed()
            raise InkreelError("host_stopped", "The host was stopped.", "Unfinished tasks go on at its next start.")

    def _crashed_with_work(self) -> bool:
        state = State(Log.of(self._workspace))
        return not state.host.stopped and state.tasks.has_live()

    @property
    def starting(self) -> bool:
        return self.process is not None and self.process.returncode is None

    def ensure(self, options: HostOptions | None = None) -> None:
        """Returns before the host is up. Of two that start at once, one supervisor finds the other and leaves."""
        if options is not None:
            self._replace_unfit_host(options)
        with self._lock:
            if self.starting or self._workspace.has_host():
                return
            self.raise_if_failed()
            if not self._allowed:
                raise InkreelError("no_host", "No host is running in this workspace.", "Run `ops start`.")
            self.process = self._launch(options or self._own_options(), self.tied)
        self._on_launch()

    def raise_if_failed(self) -> None:
        if self.process is not None and (self.process.returncode or 0) > 0:
            self.process = None
            raise InkreelError.of(last_failure(self._workspace))

    def release(self) -> None:
        """An ephemeral host leaves once this has been called and it has nothing to do."""
        if self.process is not None and self.process.stdin is not None:
            self.process.stdin.close()

    def _replace_unfit_host(self, options: HostOptions | None) -> None:
        """An outdated host that is busy is refused, because it would write results with the faults of its day."""
        workspace = self._workspace
        # The bridge and users' handlers are part of their host.
        if workspace.holder("supervisor") in (None, self._fit_host, os.getppid()) or self.starting:
            return
        with locked(workspace.run):  # or a second client might stop the first one's replacement
            if not (supervisor := workspace.holder("supervisor")):
                return
            if (flaw := origin.flaw_of(workspace, supervisor)) is None:
                self._fit_host = supervisor
            elif self._allowed and self._stop_if_idle(supervisor):
                _logger.warning("The running host %s, so it is replaced.", flaw.description)
                self._succeed(options)
            elif flaw.is_outdated:
                state = "is busy" if self._allowed else "this client may not replace it"
                remedy = "Let it finish, or run `ops stop`. Unfinished tasks go on in the next host."
                raise InkreelError("host_outdated", f"The running host {flaw.description}, and {state}.", remedy)

    def _stop_if_idle(self, supervisor: int) -> bool:
        """The scheduler decides and stops in one step, so no task that it has just accepted is interrupted."""

        def on_silence(_: bool, silent_s: float) -> None:
            if self._workspace.holder("supervisor") != supervisor:
                raise InkreelError("host_stopped", "The host was stopped.")
            self._check_patience(silent_s)

        with closing(Connection(self._workspace, DEFAULT_SESSION, on_silence)) as connection:
            try:
                while not msgspec.msgpack.decode(connection.ask(GetStatus(stop_if_idle_s=0.0)).result())["busy"]:
                    time.sleep(_POLL_S)
            except InkreelError as error:
                if error.code != "host_stopped":
                    raise
                return True
        return False

    def _succeed(self, options: HostOptions | None) -> None:
        """A host from `ops start` is followed by one with the same options, which outlives this client."""
        if options is None and (last := read_options(self._workspace)).lifetime == "permanent":
            process = self._launch(last, tied=False)
        else:
            process = self.process = self._launch(options or self._own_options(), self.tied)
            self._on_launch()
        while process.returncode is None and not self._workspace.holder("supervisor"):
            time.sleep(_POLL_S)

    def _check_patience(self, silent_s: float) -> None:
        if silent_s > limits.HOST_START_S:
            raise InkreelError("host_silent", "The host does not answer.", f"See {self._workspace.host_output}.")

    def _own_options(self) -> HostOptions:
        last = HostOptions()
        state = State(Log.of(self._workspace))
        crashed = state.host.epoch > 0 and not state.host.stopped
        # Unfinished tasks may be of kinds that the last host was given, and so may those that it was about to get.
        with suppress(FileNotFoundError, msgspec.DecodeError):
            if crashed or state.tasks.has_live():
                last = read_options(self._workspace)
        return HostOptions(
            tracers=(last.tracers or None) if crashed else None,
            handlers=last.handlers,
            import_folder=last.import_folder,
            umask=last.umask,
            lifetime="ephemeral" if self._ephemeral else "idle",
        )

    def _launch(self, options: HostOptions, tied: bool) -> "Popen[bytes]":
        import subprocess

        from inkreel.actors.lib.jit.cache import writable_folder

        writable_folder()  # or every tracer would die at its start
        module, options = "inkreel.ops.host.supervisor", with_own_umask(options)
        with self._workspace.host_output.open("ab") as output:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, self._workspace.root, msgspec.json.encode(options)],
                stdin=subprocess.PIPE if tied else subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                umask=PRIVATE,
                start_new_session=True,
            )
        threading.Thread(target=process.wait, daemon=True).start()
        return process
