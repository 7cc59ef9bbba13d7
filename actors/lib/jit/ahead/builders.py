"""Starts the processes that compile the listed kernels. Threads would not do: Numba and LLVM each hold one lock."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable

from inkreel.actors.lib.jit.ahead.listing import is_compiled
from inkreel.actors.lib.jit.cache import lock_if_free, writable_folder, writing_cache
from inkreel.eventlog.cores import usable_cores
from inkreel.schemas.errors import InkreelError

_MOST_BUILDERS = 4  # each takes about 400 MB, and with more of them the longest kernel alone sets the time
_POLL_S = 0.1


def compile_in_background() -> None:
    """Leaves one core to the caller, which compiles whatever it needs next."""
    _start_builders(max(1, usable_cores() - 1))


def compile_all(on_wait: Callable[[], None] = lambda: None) -> None:
    """Returns once every listed kernel is on disk."""
    builders: list[subprocess.Popen[bytes]] = []
    while not is_compiled():
        if any(builder.returncode for builder in builders):
            remedy = f"See {writable_folder() / 'builders.log'}, and run `ops doctor`."
            raise InkreelError("host_failed", "Inkreel's code could not be compiled for this machine.", remedy)
        builders += _start_builders(usable_cores())  # again and again, since another process's builders end with it
        on_wait()
        time.sleep(_POLL_S)


def _start_builders(count: int) -> list[subprocess.Popen[bytes]]:
    """Each holds a numbered seat, so that all the processes which share a cache start no more than `count` together."""
    builders = []
    for number in range(min(count, _MOST_BUILDERS)):
        with lock_if_free(writable_folder(f"seats/{number}")) as seat:
            if seat is not None:
                builders.append(_start_builder(seat))
    return builders


def _start_builder(seat: int) -> subprocess.Popen[bytes]:
    with writing_cache():
        log = (writable_folder() / "builders.log").open("ab")
    with log:
        builder = subprocess.Popen(
            [sys.executable, "-P", "-m", __package__],
            stdin=subprocess.PIPE,  # it ends when this closes, however this process ends
            stdout=log,
            stderr=log,
            pass_fds=[seat],
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # its idle threads would spin while NumPy loads
            process_group=0,  # Ctrl-C is for the caller
        )
    threading.Thread(target=_reap, args=[builder], daemon=True).start()
    return builder


def _reap(builder: subprocess.Popen[bytes]) -> None:
    assert builder.stdin is not None
    builder.wait()
    builder.stdin.close()
