"""What runs on a Dask worker. Each function takes the host's version first, and refuses if its own is another."""

import asyncio
import ctypes
import inspect
import platform
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from distributed import Worker, get_worker
from distributed.comm import Comm
from distributed.protocol import to_serialize
from numpy.typing import NDArray

from inkreel.actors.lib.jit.digests import source_digest
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.pool import portable
from inkreel.eventlog.files import digest_of
from inkreel.schemas import limits, settings
from inkreel.schemas.errors import InkreelError

Bytes = NDArray[np.uint8]  # Dask sends an array without copying it, and copies `bytes` several times

# Besides the tracer, a frame's result depends on the renderer, the stored form and the settings' defaults.
_SOURCES = (
    source_digest("inkreel.actors.lib.composition.playing"),
    source_digest("inkreel.actors.lib.composition.stored"),
    inspect.getsource(portable),
    inspect.getsource(settings),
)
VERSION = f"{ALGORITHM}+{digest_of(''.join(_SOURCES).encode())[:8]}"
_MALLOPT_PARAMETERS = {"TRIM_THRESHOLD": -1, "TOP_PAD": -2, "MMAP_THRESHOLD": -3}
MISMATCH = "algorithm_mismatch"
DIRECT = "inkreel_compute"  # the request that a worker which has joined takes straight from a host


def join(version: str) -> None:
    """Its name and its argument stay the same in every release, so that any two can tell that they differ."""
    _require(version)
    from inkreel.actors.lib.tracing.warming import warm_up

    warm_up()
    worker = get_worker()
    worker.handlers[DIRECT] = _server_for(worker)
    if platform.libc_ver()[0] == "glibc":  # Dask's nanny has it trim at once, which slows a trace by a fifth
        for name, size_bytes in limits.MALLOC_BYTES.items():
            ctypes.CDLL(None).mallopt(_MALLOPT_PARAMETERS[name], size_bytes)


def compute(version: str, kind: str, args: bytes, data: Bytes) -> Bytes:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    # Dask can't stop a thread. It only marks a running task that nobody wants any more.
    return _compute(version, kind, args, data, lambda: task.state == "cancelled")


def _server_for(worker: Worker) -> Callable[..., Any]:
    async def serve(comm: Comm, version: str, kind: str, args: bytes, data: Bytes) -> object:
        """On the threads that run Dask's tasks. The host cancels by hanging up."""
        call = partial(_compute, version, kind, args, data, comm.closed)
        try:
            return to_serialize(await asyncio.get_running_loop().run_in_executor(worker.executor, call))
        except InkreelError:
            if comm.closed():
                return None
            raise

    return serve


def _compute(version: str, kind: str, args: bytes, data: Bytes, withdrawn: Callable[[], bool]) -> Bytes:
    _require(version)  # again, because another worker may have taken this one's address

    def check() -> None:
        if withdrawn():
            raise InkreelError("canceled", "The host no longer wants this frame.")

    check()
    return as_array(portable.compute(kind, args, data.data.toreadonly(), check))


def as_array(data: portable.Data) -> Bytes:
    return np.frombuffer(data, np.uint8)


def _require(version: str) -> None:
    if version != VERSION:
        raise InkreelError(MISMATCH, f"it has algorithm {VERSION}, and the host has {version}")
