"""Which Dask worker computes a frame, and what becomes of the frame when that worker dies."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from inkreel.actors.cluster import remote
from inkreel.actors.cluster.member import LostError, Member
from inkreel.actors.cluster.roster import Roster
from inkreel.actors.lib.recent import Recent
from inkreel.schemas import limits
from inkreel.schemas.envelopes import Job
from inkreel.schemas.errors import InkreelError


class Placement:
    """The scheduler's credit bounds the frames here. This only spreads them, and keeps them off refused workers."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._deaths: Recent[str, int] = Recent()  # of workers, under each unit

    async def compute(self, unit_id: str, job: Job, data: remote.Bytes) -> remote.Bytes:
        """Raises LostError if the frame should go back to the scheduler."""
        # A suspect runs alone, so that a frame that kills workers is the only one to be blamed.
        async with self._seat(alone=unit_id in self._deaths) as member:
            try:
                result = await member.compute(job.kind, job.args, data)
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
        return result

    def _count_death(self, unit_id: str, member: Member) -> None:
        deaths = self._deaths.pop(unit_id, 0) + 1
        if deaths >= limits.MAX_CRASHES:
            message = f"{deaths} Dask workers died under one frame, the last of them {member.name}."
            raise InkreelError("worker_crashed", message, "See that worker's log. It may need more memory.")
        self._deaths.note(unit_id, deaths)

    @asynccontextmanager
    async def _seat(self, alone: bool) -> AsyncIterator[Member]:
        roster = self._roster
        await roster.until(lambda: not (ready := roster.ready) or not all(member.reserved for member in ready))
        if not (open_ := [member for member in roster.ready if not member.reserved]):
            raise LostError(died=False)
        member = min(open_, key=lambda member: member.load / member.threads)
        member.load, member.reserved = member.load + 1, alone
        try:
            await roster.until(lambda: not alone or member.load == 1)
            yield member
        finally:
            member.load -= 1
            if member.reserved:
                member.reserved = not alone
                roster.notify()
