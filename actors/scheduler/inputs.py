"""What goes into the core, and what comes out."""

from dataclasses import dataclass, field

from msgspec import Struct

from inkreel.schemas.envelopes import Envelope, ToScheduler
from inkreel.schemas.errors import Problem
from inkreel.schemas.events import Event


class Input(Struct, frozen=True, array_like=True, tag=True, gc=False):
    pass


class Received(Input, frozen=True):
    sender: str
    envelopes: list[ToScheduler]


class Unsent(Input, frozen=True):
    """A message did not reach `address`. `starts` are the generations of the units that it would have started."""

    address: str
    starts: list[int]


class Died(Input, frozen=True):
    address: str
    cpu_s: float  # the process's, when last seen


class Refuse(Input, frozen=True):
    """Refuse new work for this reason or, given None, take it again."""

    problem: Problem | None


class Shutdown(Input, frozen=True):
    pass


AnyInput = Received | Unsent | Died | Refuse | Shutdown


@dataclass(slots=True)
class Decisions:
    """The shell makes `events` durable before it does anything else here."""

    events: list[Event] = field(default_factory=list)
    sends: dict[str, list[Envelope]] = field(default_factory=dict)
    kills: list[str] = field(default_factory=list)
    freed: list[int] = field(default_factory=list)  # the generations whose buffers nobody will read
    trims: list[tuple[int, str]] = field(default_factory=list)  # a position, and the stored summary up to it
    exit: bool = False
