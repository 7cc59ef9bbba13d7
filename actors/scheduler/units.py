"""A unit of work, and the worker that it runs on."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from inkreel.schemas import limits
from inkreel.schemas.envelopes import Finish, Job, Need, PartOrder, Standing
from inkreel.schemas.tasks import Progress


class Ending(NamedTuple):
    """How a unit ended. Only "returned" says that it did not run, and after "died" its outcome is unknown."""

    how: Literal["result", "failed", "canceled", "returned", "died"]
    finish: Finish
    reason: str = ""
    blamed: bool = False  # it had the worker to itself, and nobody had asked for that worker's death
    suspect: bool = False  # the same, but it shared the worker


class Owner(Protocol):
    """The machine that wants a unit done."""

    def starting(self, unit: "Unit", worker: "Worker") -> None: ...

    def progressed(self, unit: "Unit", progress: Progress) -> None: ...

    def delegated(self, unit: "Unit", part: PartOrder) -> None: ...

    def ended(self, unit: "Unit", ending: Ending) -> None:
        """Called once for each `starting`, and once if no worker offers the kind. The credit is already back."""


@dataclass(slots=True, eq=False)
class Unit:
    id: str  # begins with its task's id, up to any slash
    job: Job
    owner: Owner
    rank: float
    index: int = 0  # orders the units of one rank
    size_bytes: int = 0  # counts against the worker's byte credit
    need: Need | None = None  # counts against the budget
    stream: bool = False
    alone: bool = False
    hand: int = 0  # see `PartOrder`
    home: "Worker | None" = None  # where its hand's last part ran
    home_until: float = 0.0  # for so long it goes nowhere else
    ticket: int = 0  # its entry in the queue, while it waits
    # While it is outstanding:
    worker: "Worker | None" = None
    generation: int = 0
    sequence: int = 0
    cost: int = 0
    sent_at: float = 0.0
    maybe_delivered: bool = False  # by an earlier send, so that a failed one proves nothing
    cancel_by: float | None = None

    @property
    def cost_bytes(self) -> int:
        """A unit larger than the window takes all of it, and so runs alone."""
        return min(self.size_bytes, limits.WORKER_CREDIT_BYTES)


@dataclass(slots=True, eq=False)
class Worker:
    address: str
    standing: Standing
    heard_at: float
    offers: dict[str, bool] = field(default_factory=dict)  # whether each kind is idempotent
    units: dict[int, Unit] = field(default_factory=dict)
    granted: int = 0
    used: int = 0
    used_bytes: int = 0
    billed_cpu_s: float = 0.0
    reachable: bool = True
    condemned: str = ""  # why it is being killed
    exclusive: bool = False  # it holds a unit that must be alone
    kept_for: Unit | None = None  # a lead, one of whose hands is about to come back here
    kept_until: float = 0.0

    @property
    def threads(self) -> int:
        """A cluster has more slots than this, so that the next unit can travel while one is computed."""
        cluster, slots = self.standing.cluster, self.standing.slots
        return min(cluster.threads, slots) if cluster else slots

    def has_room(self, unit: Unit, cost: int) -> bool:
        if self.exclusive or (unit.alone and self.units):
            return False
        offered = self.standing.slots * limits.SLOT_CREDIT  # less than is granted while it drains
        return self.used + cost <= offered and self.used_bytes + unit.cost_bytes <= limits.WORKER_CREDIT_BYTES
