"""The processes of a host, and how each one begins. The supervisor runs this module once for each."""

import fcntl
import logging
import os
import signal
import sys
import threading
from contextlib import suppress
from importlib import import_module
from typing import NamedTuple

import msgspec

from inkreel.eventlog.cores import usable_cores
from inkreel.eventlog.files import replace_file
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.fields import PRIVATE
from inkreel.schemas.host import HostOptions

# Each module has `run(workspace, **arguments)`.
MODULES = {
    "broker": "inkreel.broker.router",
    "scheduler": "inkreel.actors.scheduler.shell",
    "tracer": "inkreel.actors.tracer.main",
    "cluster": "inkreel.actors.cluster.main",
    "decoder": "inkreel.actors.decoder.main",
    "exporter": "inkreel.actors.exporter.main",
    "committer": "inkreel.actors.committer.main",
    "cleaner": "inkreel.actors.cleaner.main",
    "bridge": "inkreel.ops.host.bridge",
}
HOPELESS = 3  # an exit code: starting the actor again would not help
_PASSING = ("already_running", "protocol_mismatch", "invalid")


class Seat(NamedTuple):
    """One process that a host should have."""

    role: str
    arguments: str = "{}"  # JSON
    number: int = 0


def seats(options: HostOptions) -> list[Seat]:
    tracers = (1 if options.dask else usable_cores()) if options.tracers is None else options.tracers
    tracing = msgspec.json.encode({"handlers": options.handlers, "import_folder": options.import_folder}).decode()
    relaying = msgspec.json.encode({"address": options.dask}).decode()
    return [
        Seat("broker"),
        Seat("scheduler"),
        *(Seat("tracer", tracing, number) for number in range(tracers)),
        *([Seat("cluster", relaying)] if options.dask else []),
        Seat("decoder"),
        Seat("exporter"),
        Seat("committer"),
        Seat("cleaner"),
        *([Seat("bridge", msgspec.json.encode(options.bridge).decode())] if options.bridge else []),
    ]


def umask_of(seat: Seat, options: HostOptions) -> int:
    """The bridge submits work, and users' handlers write what they like. Other actors get a umask with each order."""
    acts_for_user = seat.role == "bridge" or (seat.role == "tracer" and bool(options.handlers))
    return options.umask if acts_for_user and options.umask is not None else PRIVATE


def play(role: str, workspace: Workspace, **arguments: object) -> None:
    logging.basicConfig(format=f"%(asctime)s {role} %(process)d: %(message)s")
    import_module(MODULES[role]).run(workspace, **arguments)


def record_failure(workspace: Workspace, problem: Problem) -> None:
    """For the command that is waiting for this host."""
    logging.getLogger(__name__).error("%s", problem)
    with suppress(OSError):
        replace_file(workspace.host_failure, msgspec.json.encode(problem))


def _die_with_supervisor() -> None:
    """Standard input is a pipe that closes when the supervisor ends, however it ends."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if sys.platform == "linux":  # the kernel then ends the whole group, even if it is stopped or stuck in native code
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)

    def wait() -> None:
        os.read(lifeline, 1)
        os.killpg(os.getpid(), signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()


def _main(role: str, folder: str, arguments: str) -> int:
    _die_with_supervisor()
    workspace = Workspace(folder)
    try:
        play(role, workspace, **msgspec.json.decode(arguments))
    except InkreelError as error:
        if error.code in _PASSING:
            logging.getLogger(__name__).error("%s", error)
            return 1
        record_failure(workspace, error.problem)
        return HOPELESS
    return 0


if __name__ == "__main__":
    os._exit(_main(*sys.argv[1:]))  # without waiting for a thread that is still compiling
