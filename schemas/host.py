"""How a host is set up, and what it says about itself."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from inkreel.schemas.errors import Problem

WorkerRole = Literal["decoder", "tracer", "exporter", "committer", "cleaner"]


class HostOptions(Struct, frozen=True, kw_only=True, omit_defaults=True):
    tracers: Annotated[int, Meta(ge=0, le=1024)] | None = None  # one for each core
    handlers: tuple[str, ...] = ()
    import_folder: str | None = None  # where the handlers' modules were named
    # "idle" ends after ten idle minutes, and "ephemeral" once the command that started it has gone.
    lifetime: Literal["permanent", "idle", "ephemeral"] = "idle"


class Credit(Struct, frozen=True):
    granted: int
    used: int


class WorkerStatus(Struct, frozen=True):
    role: WorkerRole
    pid: int
    ready: bool
    units: int
    tasks: Credit
    bytes: Credit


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
