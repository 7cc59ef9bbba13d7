"""Runs recorded inputs through the pure core again, and sees whether it decides the same."""

import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inkreel.actors.scheduler import recording
from inkreel.actors.scheduler.inputs import Decisions
from inkreel.actors.scheduler.invariants import violations
from inkreel.eventlog.log import Log
from inkreel.eventlog.refold import Refold
from inkreel.eventlog.tables import MemorySnapshot

OnStep = Callable[[recording.Step, Decisions], None]


@dataclass
class Rerun:
    segment: str
    position: int = 0  # in the log, where the segment begins
    steps: int = 0
    fault: str = ""


def rerun(log: Log, folder: Path, on_step: OnStep = lambda *_: None) -> Iterator[Rerun]:
    refold = Refold()
    for path in recording.segments(folder):
        outcome = Rerun(path.name)
        try:
            if (segment := recording.read_segment(path)) is None:
                continue
            opening, steps = segment
            if (first := log.first()) > 1 and opening.position < first:
                continue  # the events that it rests on have been trimmed
            outcome.position = opening.position
            refold.advance(log, opening.position)
            if refold.state.host.position != opening.position:
                outcome.fault = "It is of another log."
            else:
                _rerun_segment(outcome, opening, steps, refold.snapshot().copy(), on_step)
        except (pickle.UnpicklingError, ImportError, AttributeError, TypeError, ValueError) as error:
            outcome.fault = f"It may be from another version of Inkreel: {error}."
        yield outcome


def _rerun_segment(
    outcome: Rerun,
    opening: recording.Opening,
    steps: Iterator[recording.Step],
    snapshot: MemorySnapshot,
    on_step: OnStep,
) -> None:
    core = recording.core_at(opening, snapshot)
    for outcome.steps, step in enumerate(steps, 1):
        try:
            decisions = core.step(step.now, step.arrived)
        except Exception as error:
            on_step(step, Decisions())
            outcome.fault = f"Step {outcome.steps} raises {error!r}."
            return
        on_step(step, decisions)
        if step.checksum not in (None, recording.checksum(decisions)):
            outcome.fault = f"Step {outcome.steps} decides otherwise than the scheduler did."
        elif broken := next(violations(core), None):
            outcome.fault = f"After step {outcome.steps}: {broken}"
        if outcome.fault:
            return
        if decisions.events:
            snapshot.apply(core.context.state.take_changes())
