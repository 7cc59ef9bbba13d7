"""Which Dask worker computes a part, and what becomes of the part when that worker dies."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import msgspec

from inkreel.actors.cluster import remote
from inkreel.actors.cluster.member import LostError, Member
from inkreel.actors.cluster.roster import Roster
from inkreel.actors.lib.recent import Recent
from inkreel.actors.pool.buffers import Buffer
from inkreel.actors.pool.portable import Data
from inkreel.actors.pool.stretches import Stretch
from inkreel.schemas import limits
from inkreel.schemas.envelopes import Job
from inkreel.schemas.errors import InkreelError

_Hand = tuple[Buffer, int]  # with the window that it is in


class Placement:
    """The scheduler's credit bounds the parts here. This only spreads them, and keeps them off refused workers."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._deaths: Recent[str, int] = Recent()  # of workers, under each unit
        self._homes: Recent[_Hand, str] = Recent()  # the address of the worker that has each hand's run

    async def compute(self, unit_id: str, job: Job, data: Data) -> bytes:
        """The result is `compressed`. Raises LostError if the part should go back to the scheduler."""
        hand = _hand_of(job)
        home = self._homes.pop(hand, None) if hand else None
        # A suspect runs alone, so that a frame that kills workers is the only one to be blamed.
        async with self._seat(home, alone=unit_id in self._deaths) as member:
            try:
                result = await member.compute(job.kind, job.args, b"") if member.address == home else b""
                if not result:
                    result = await member.compute(job.kind, job.args, await asyncio.to_thread(remote.compressed, data))
            except LostError as lost:
                if lost.died:
                    self._count_death(unit_id, member)
                raise
            except InkreelError as error:
                if error.code != remote.MISMATCH:
                    raise
                self._roster.refuse(member, error)
                raise LostError(died=False) from None
        self._deaths.pop(unit_id, None)
        if hand:
            self._homes.note(hand, member.address)
        return result

    def _count_death(self, unit_id: str, member: Member) -> None:
        deaths = self._deaths.pop(unit_id, 0) + 1
        if deaths >= limits.MAX_CRASHES:
            message = f"{deaths} Dask workers died under one frame, the last of them {member.name}."
            raise InkreelError("worker_crashed", message, "See that worker's log. It may need more memory.")
        self._deaths.note(unit_id, deaths)

    @asynccontextmanager
    async def _seat(self, home: str | None, alone: bool) -> AsyncIterator[Member]:
        roster = self._roster
        await roster.until(lambda: not (ready := roster.ready) or not all(member.reserved for member in ready))
        if not (open_ := [member for member in roster.ready if not member.reserved]):
            raise LostError(died=False)
        member = min(open_, key=lambda member: _reluctance(member, home))
        member.load, member.reserved = member.load + 1, alone
        try:
            await roster.until(lambda: not alone or member.load == 1)
            yield member
        finally:
            member.load -= 1
            if member.reserved:
                member.reserved = not alone
                roster.notify()


def _hand_of(job: Job) -> _Hand | None:
    if job.kind != "trace-window":
        return None
    stretch = msgspec.msgpack.decode(job.args, type=Stretch)
    return stretch.window, stretch.hand


def _reluctance(member: Member, home: str | None) -> tuple[bool, bool, float]:
    """A hand leaves its home only for an idle thread, since it has to decode its window again elsewhere."""
    return member.load >= member.threads, member.address != home, member.load / member.threads
