"""How a host is set up, and what it says about itself."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas.errors import Problem
from inkreel.schemas.fields import Umask

WorkerRole = Literal["decoder", "tracer", "exporter", "committer", "cleaner"]


class BridgeOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    port: Annotated[int, Meta(ge=0, le=65535)] = 0  # any free one, and the last one for choice
    bind: str = "127.0.0.1"
    allow_origins: tuple[str, ...] = ()
    folders: tuple[str, ...] = ()  # absolute; by default just the workspace's own folder of canvases


class BridgeNotice(Struct, frozen=True):
    """Where a bridge listens, or why it can't. It stays in the workspace afterwards, for the sake of the port."""

    pid: int
    options: BridgeOptions
    port: int
    url: str
    problem: Problem | None = None


class HostOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    tracers: Annotated[int, Meta(ge=0, le=1024)] | None = None  # one for each core, or just one beside a cluster
    dask: str | None = None  # the address of a Dask scheduler
    handlers: tuple[str, ...] = ()
    import_folder: str | None = None  # where the handlers' modules were named
    bridge: BridgeOptions | None = None
    umask: Umask | None = None  # of the command that gave these options, for the bridge's outputs and users' handlers
    # "idle" ends after ten idle minutes, and "ephemeral" once the command that started it has gone.
    lifetime: Literal["permanent", "idle", "ephemeral"] = "idle"


class Credit(Struct, frozen=True):
    granted: int
    used: int


class ClusterStatus(Struct, frozen=True):
    address: str
    problem: str  # why it can't be reached; empty if it can
    workers: int = 0  # that are given frames
    threads: int = 0  # theirs
    joining: int = 0
    refused: int = 0
    refusals: tuple[str, ...] = ()  # the first of them, each with its worker's name


class WorkerStatus(Struct, frozen=True, omit_defaults=True):
    role: WorkerRole | Literal["cluster"]
    pid: int
    ready: bool
    units: int
    tasks: Credit
    bytes: Credit
    cluster: ClusterStatus | None = None


class ActorStatus(Struct, frozen=True):
    role: str
    pid: int


class SchedulerStatus(Struct, frozen=True):
    epoch: int
    workers: tuple[WorkerStatus, ...]
    budget: dict[str, Credit]  # bytes, by lane
    unfinished: int
    running: int
    busy: bool
    refusing: Problem | None
