"""What runs on a Dask worker. Each function takes the host's version first, and refuses if its own is another."""

import ctypes
import platform
from functools import cache

import zstandard
from distributed import get_worker

from inkreel.actors.lib.jit.digests import source_digest
from inkreel.actors.lib.media.version import decoding_version
from inkreel.actors.lib.tracing.version import ALGORITHM
from inkreel.actors.pool import portable
from inkreel.actors.pool.parking import Parking
from inkreel.eventlog.files import digest_of
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

# Besides the tracer, a result depends on the decoders, the renderer, the stored forms and the settings' defaults.
_SOURCES = source_digest("inkreel.actors.pool.portable", within="inkreel"), decoding_version()
VERSION = f"{ALGORITHM}+{digest_of(''.join(_SOURCES).encode())[:8]}"
MISMATCH = "algorithm_mismatch"
_MALLOPT_PARAMETERS = {"TRIM_THRESHOLD": -1, "TOP_PAD": -2, "MMAP_THRESHOLD": -3}
_COMPRESSION_LEVEL = 1  # higher levels take twice as long to save a twentieth


def join(version: str) -> None:
    """Its name and its argument stay the same in every release, so that any two can tell that they differ."""
    _require(version)
    from inkreel.actors.lib.tracing.warming import warm_up

    warm_up()
    if platform.libc_ver()[0] == "glibc":  # Dask's nanny has it trim at once, which slows a trace by a fifth
        for name, size_bytes in limits.MALLOC_BYTES.items():
            ctypes.CDLL(None).mallopt(_MALLOPT_PARAMETERS[name], size_bytes)


def compute(version: str, kind: str, args: bytes, data: bytes) -> bytes:
    """Its data and its result are both `compressed`."""
    _require(version)  # again, because another worker may have taken this one's address
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def check() -> None:
        # Dask can't stop a thread. It only marks a running task that nobody wants any more.
        if task.state == "cancelled":
            raise InkreelError("canceled", "The host no longer wants this part.")

    check()
    venue = portable.Venue(check, _parking(worker.state.nthreads), limits.CLUSTER_TURN_S)
    return compressed(portable.compute(kind, args, expanded(data), venue))


def compressed(data: portable.Data) -> bytes:
    """Nothing stays nothing."""
    return zstandard.compress(data, _COMPRESSION_LEVEL) if data else b""


def expanded(data: bytes) -> bytes:
    return zstandard.decompress(data) if data else b""


@cache
def _parking(threads: int) -> Parking:
    return Parking(threads)


def _require(version: str) -> None:
    if version != VERSION:
        raise InkreelError(MISMATCH, f"it has algorithm {VERSION}, and the host has {version}")
