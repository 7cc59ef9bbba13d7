"""Keeps the pool busy with one trace: a hand for each of its threads, and a part in each hand.

A hand follows its share of a window stretch by stretch, on one worker. When no window is left, an idle hand takes over
the later frames of another's share.
"""

import math
import time
from collections import deque
from dataclasses import dataclass
from fractions import Fraction

from inkreel.actors.decoder.assignments import Assignments, LoneFrame
from inkreel.actors.decoder.committed import Committed
from inkreel.actors.decoder.shares import OpenWindow, Pace, Share
from inkreel.actors.pool.stretches import Reached
from inkreel.actors.worker.work import Part, Work
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.reels import Cel
from inkreel.schemas.requests import GetBreadth

_RECOUNT_S = 0.5  # workers come and go


@dataclass(eq=False)
class _Hand:
    number: int
    task: Share | LoneFrame | None = None
    part: int | None = None
    window: OpenWindow | None = None  # that its worker has a run of
    passed: int = 0  # how many frames that run has behind it


class Hands:
    def __init__(self, work: Work, assignments: Assignments, committed: Committed) -> None:
        self._work, self._assignments, self._committed = work, assignments, committed
        self._coming = iter(assignments)
        self._waiting: deque[Share | LoneFrame] = deque()
        self._hands: list[_Hand] = []
        self._breadth, self._counted_at = 1, -math.inf
        self._pace = Pace()
        self._damage: tuple[Fraction | float, InkreelError] | None = None

    def finish(self) -> None:
        """Returns once every frame is committed."""
        self._recount()
        self._employ()
        while any(hand.part is not None for hand in self._hands):
            # These three take a while, so they come after the tracers have their next parts.
            self._recount()
            self._look_ahead()
            self._committed.report()
            finished = self._work.finished_parts(_RECOUNT_S)
            for hand in self._hands:
                if hand.part in finished:
                    self._collect(hand)
            self._employ()
        if self._damage:
            raise self._damage[1]

    def _recount(self) -> None:
        work = self._work
        if work.job.window > 1 and time.monotonic() - self._counted_at >= _RECOUNT_S:
            self._breadth, self._counted_at = min(work.job.window, work.ask(GetBreadth(), int) or 1), time.monotonic()
        while len(self._hands) < self._breadth:
            self._hands.append(_Hand(len(self._hands) + 1))

    def _employ(self) -> None:
        hands, spare = self._hands[: self._breadth], self._hands[self._breadth :]
        for hand in spare:
            if hand.task and hand.part is None:
                self._waiting.appendleft(hand.task)
                hand.task = None
        for hand in sorted(hands, key=lambda hand: hand.task is None):
            if hand.task is None:
                self._look_ahead()
                hand.task = self._waiting.popleft() if self._waiting else self._taken_over(hand)
            # Opening the next window must not hold this hand up. The last is shared out before any of it is sent.
            if not (isinstance(hand.task, Share) and hand.task.window.is_last):
                self._send(hand)
        for hand in hands:
            self._send(hand)

    def _look_ahead(self) -> None:
        """Afterwards, nothing is waiting only if nothing is left."""
        try:
            if not self._waiting and (assignment := next(self._coming, None)):
                self._waiting += [assignment] if isinstance(assignment, LoneFrame) else assignment
        except InkreelError as error:
            self._note_damage(math.inf, error)

    def _taken_over(self, idle: _Hand) -> Share | None:
        best_saving, best = 0.0, None
        for share in self._shares():
            saving, index = self._pace.best_split(share, idle.passed if idle.window is share.window else 0)
            if saving > best_saving:
                best_saving, best = saving, (share, index)
        return best[0].split(best[1]) if best else None

    def _send(self, hand: _Hand) -> None:
        if hand.task and hand.part is None and self._work.may_delegate:
            hand.part = self._work.delegate(self._part_for(hand, hand.task))

    def _part_for(self, hand: _Hand, task: Share | LoneFrame) -> Part:
        if isinstance(task, LoneFrame):
            return Part("trace-frame", task.order, task.order.pixels.size_bytes)
        task.claimed = task.until if self._waiting or self._breadth == 1 else self._pace.first_half_of(task)
        size_bytes = 0 if hand.window is task.window else task.window.content.size_bytes  # it travels only once
        stretch = self._assignments.stretch(task, task.claimed, hand.number)
        return Part("trace-window", stretch, size_bytes, hand.number)

    def _collect(self, hand: _Hand) -> None:
        part, task, hand.part, hand.task = hand.part, hand.task, None, None
        assert part is not None and task is not None
        if isinstance(task, LoneFrame):
            self._committed.add([Cel(self._work.collect(part, str), task.t, task.duration)])
            self._work.buffers.release(task.order.pixels)
            return
        try:
            reached = self._work.collect(part, Reached)
        except InkreelError as error:
            self._note_damage(task.since, error)
            return
        self._committed.add(reached.cels)
        self._pace.add(reached.costs)
        task.since, task.claimed = Fraction(reached.end), None
        hand.window, hand.passed = task.window, task.indices.start
        if task.since < task.until and not (self._damage and task.since > self._damage[0]):
            hand.task = task
        elif all(share.window is not task.window for share in self._shares()):
            self._work.buffers.release(task.window.content)

    def _shares(self) -> list[Share]:
        return [task for task in (*self._waiting, *(hand.task for hand in self._hands)) if isinstance(task, Share)]

    def _note_damage(self, t: Fraction | float, error: InkreelError) -> None:
        """The frames before it are still traced, because the user is told how far the clip is whole."""
        if error.code != "media_damaged":
            raise error
        if self._damage is None or t < self._damage[0]:
            self._damage = t, error
        self._coming = iter(())
        self._waiting = deque(task for task in self._waiting if isinstance(task, Share) and task.since < t)
