"""One actor's process, from its start to its end."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

from inkreel.eventlog.workspace import Workspace
from inkreel.ops.host.roles import Seat
from inkreel.schemas import limits

_ENVIRONMENT = {
    # The pool is the parallelism. A BLAS thread for each core in each process would only slow their start.
    "OPENBLAS_NUM_THREADS": "1",
    # Fresh pages are dear, and fresh huge ones dearer in a virtual machine. So threads share one heap of small ones.
    "MALLOC_ARENA_MAX": "1",
    "NUMPY_MADVISE_HUGEPAGE": "0",
    **{f"MALLOC_{name}_": str(size) for name, size in limits.MALLOC_BYTES.items()},
}


class Child:
    def __init__(self, workspace: Workspace, seat: Seat, log_position: int, umask: int) -> None:
        self.started_at, self.log_position = time.monotonic(), log_position
        # A session of its own keeps a terminal's Ctrl-C for the supervisor, and lets its descendants be ended with it.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-u", "-m", "inkreel.ops.host.roles", seat.role, workspace.root, seat.arguments],
            stdin=subprocess.PIPE,
            cwd=workspace.run,
            env=_ENVIRONMENT | os.environ,
            umask=umask,
            start_new_session=True,
        )
        self.pid = self._process.pid

    def exit_code(self) -> int | None:
        if self._process.returncode is None and self._process.poll() is not None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGKILL)
            assert self._process.stdin is not None
            self._process.stdin.close()
        return self._process.returncode

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()
