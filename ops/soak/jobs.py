"""The work that a soak submits, and what must be true of each piece afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Literal

from inkreel.broker.futures import TaskFuture
from inkreel.ops.bench.inputs import RATE
from inkreel.ops.client import Client
from inkreel.schemas.reels import Reel
from inkreel.schemas.tasks import Task

Kind = Literal["clip", "picture", "square", "once"]


@dataclass
class Job:
    kind: Kind
    number: int
    path: Path  # the input, or the tally
    frames: int = 0
    task: str = ""
    retries: int = 0

    def submit(self, client: Client, outputs: Path, canvas: Path | None) -> TaskFuture:
        if self.kind == "square":
            return client.submit("soak-square", self.number)
        if self.kind == "once":
            return client.submit("soak-once", str(self.path))
        target = client.target(canvas) if canvas and self.kind == "picture" else None
        return client.trace(self.path, self.output_in(outputs), target=target)

    def output_in(self, folder: Path) -> Path:
        return folder / f"{self.number}.svg"

    def faults(self, client: Client, task: Task) -> Iterator[str]:
        if task.execution != "generated":
            yield f"ended as {task.execution}: {task.problem or task.note}"
        elif self.kind == "square" and client.result(task) != self.number**2:
            yield "has a wrong result"
        elif self.kind == "once" and not 1 <= (runs := len(self.path.read_text())) <= 1 + self.retries:
            yield f"is not idempotent, and ran {runs} times with {self.retries} retries"
        elif self.kind == "picture" and task.delivery != "applied":
            yield f"has the delivery {task.delivery}"
        elif self.kind == "clip":
            cels = client.store.load(task.reel or "", Reel).cels
            if [Fraction(cel.t) for cel in cels] != [Fraction(frame, RATE) for frame in range(self.frames)]:
                yield f"has {len(cels)} frames for {self.frames}, or has them out of order"
