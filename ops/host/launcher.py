"""Starts a host for a client that needs one."""

import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import msgspec

from inkreel.eventlog.files import disk_full, free_bytes
from inkreel.eventlog.log import Log
from inkreel.eventlog.state import State
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.host import HostOptions

if TYPE_CHECKING:
    from subprocess import Popen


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

    def on_silence(self, has_new_work: bool, silent_s: float) -> None:
        if self._workspace.has_host():
            if silent_s > limits.HOST_START_S:
                raise InkreelError("host_silent", "The host does not answer.", f"See {self._workspace.host_output}.")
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
        with self._lock:
            if self.starting or self._workspace.has_host():
                return
            self.raise_if_failed()
            if not self._allowed:
                raise InkreelError("no_host", "No host is running in this workspace.", "Run `ops start`.")
            self._launch(options or self._own_options())
        self._on_launch()

    def raise_if_failed(self) -> None:
        if self.process is not None and (self.process.returncode or 0) > 0:
            self.process = None
            raise InkreelError.of(last_failure(self._workspace))

    def release(self) -> None:
        """An ephemeral host leaves once this has been called and it has nothing to do."""
        if self.process is not None and self.process.stdin is not None:
            self.process.stdin.close()

    def _own_options(self) -> HostOptions:
        last = HostOptions()
        state = State(Log.of(self._workspace))
        crashed = state.host.epoch > 0 and not state.host.stopped
        # Unfinished tasks may be of kinds that the last host was given, and so may those that it was about to get.
        with suppress(FileNotFoundError, msgspec.DecodeError):
            if crashed or state.tasks.has_live():
                last = msgspec.json.decode(self._workspace.host_options.read_bytes(), type=HostOptions)
        return HostOptions(
            tracers=(last.tracers or None) if crashed else None,
            handlers=last.handlers,
            import_folder=last.import_folder,
            lifetime="ephemeral" if self._ephemeral else "idle",
        )

    def _launch(self, options: HostOptions) -> None:
        import subprocess

        from inkreel.actors.lib.jit.cache import writable_folder

        writable_folder()  # or every tracer would die at its start
        module = "inkreel.ops.host.supervisor"
        with self._workspace.host_output.open("ab") as output:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, self._workspace.root, msgspec.json.encode(options)],
                stdin=subprocess.PIPE if self.tied else subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                start_new_session=True,
            )
        threading.Thread(target=self.process.wait, daemon=True).start()
