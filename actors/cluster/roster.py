"""Keeps in touch with the cluster, and knows which of its workers may be given parts."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress

from distributed import Client

from inkreel.actors.cluster.member import LostError, Member
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.host import ClusterStatus

_logger = logging.getLogger(__name__)


class Roster:
    """It lives on one event loop."""

    def __init__(self, address: str, on_change: Callable[[ClusterStatus, int], None]) -> None:
        """`on_change` is given the status, and how many parts the cluster can take at once."""
        self._address, self._on_change = address, on_change
        self._members: dict[str, Member] = {}
        self._admissions: dict[str, asyncio.Task[None]] = {}
        self._problem = "it has not answered yet"
        self._tried = False
        self._news = asyncio.Event()

    @property
    def ready(self) -> list[Member]:
        return [member for member in self._members.values() if member.state == "ready"]

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._news.wait()

    def notify(self) -> None:
        news, self._news = self._news, asyncio.Event()
        news.set()

    async def first_impression(self) -> None:
        """Returns once the cluster is known to be away, or its workers have been judged. Busy ones may take longer."""
        with suppress(TimeoutError):
            async with asyncio.timeout(limits.CLUSTER_PATIENCE_S + limits.HOST_START_S / 2):
                await self.until(lambda: self._tried and all(m.state != "joining" for m in self._members.values()))

    async def keep(self) -> None:
        """For ever. A client that has lost its scheduler is replaced, along with all that it knew."""
        while True:
            try:
                await self._follow()
            except Exception as error:  # whatever answers at that address, the host goes on without it
                problem = str(error)[:300] or "it does not answer"
                if not self._tried or not self._problem:
                    _logger.warning("The Dask cluster at %s can't be reached: %s", self._address, problem)
                self._problem, self._tried = problem, True
                self.announce()
            await asyncio.sleep(limits.CLUSTER_POLL_S)

    def refuse(self, member: Member, error: Exception) -> None:
        cause = error.problem.message if isinstance(error, InkreelError) else f"it can't run Inkreel: {error!r}"
        refusal = f"The Dask worker {member.name} is refused: {cause}."[:500]
        if refusal != member.refusal:
            _logger.warning("%s", refusal)
        member.state, member.refusal = "refused", refusal
        self.announce()

    async def _follow(self) -> None:
        patience_s = limits.CLUSTER_PATIENCE_S
        client = Client(self._address, asynchronous=True, set_as_default=False, name="inkreel", timeout=patience_s)
        try:
            await asyncio.wait_for(client, 2 * patience_s)
            while client.status == "running":
                await asyncio.wait_for(self._survey(client), limits.SILENCE_S)
                await asyncio.sleep(limits.CLUSTER_POLL_S)
            raise OSError("the connection was lost")
        finally:
            for address in list(self._members):
                self._drop(address, alone=False)
            self.announce()
            with suppress(TimeoutError, OSError):
                await asyncio.wait_for(client.close(), patience_s)

    async def _survey(self, client: Client) -> None:
        present = await client.nthreads()
        if present.keys() == self._members.keys() and not self._problem:
            return
        workers = (await client.scheduler.identity(n_workers=-1))["workers"]
        for address in self._members.keys() - workers.keys():
            self._drop(address, alone=True)
        for address in workers.keys() - self._members.keys():
            name = str(workers[address]["name"])
            name = address if name == address else f"{name} ({address})"
            self._members[address] = member = Member(client, address, name, workers[address]["nthreads"])
            self._admissions[address] = asyncio.create_task(self._admit(member))
        self._problem, self._tried = "", True
        self.announce()

    async def _admit(self, member: Member) -> None:
        """A refused worker is asked again now and then, in case Inkreel has been installed on it since."""
        while True:
            await self.until(lambda: member.state != "ready")
            try:
                await member.join()
            except LostError:
                await asyncio.sleep(limits.CLUSTER_POLL_S)
            except Exception as error:
                self.refuse(member, error)
                await asyncio.sleep(limits.CLUSTER_RECHECK_S)
            else:
                member.state = "ready"
                self.announce()

    def _drop(self, address: str, alone: bool) -> None:
        self._members.pop(address).gone.set_result(alone)
        self._admissions.pop(address).cancel()

    def announce(self) -> None:
        members, ready = self._members.values(), self.ready
        refusals = sorted(member.refusal for member in members if member.state == "refused")
        status = ClusterStatus(
            address=self._address,
            problem=self._problem,
            workers=len(ready),
            threads=sum(member.threads for member in ready),
            joining=len(members) - len(ready) - len(refusals),
            refused=len(refusals),
            refusals=tuple(refusals[: limits.MAX_LISTED_REFUSALS]),
        )
        self._on_change(status, min(sum(member.slots for member in ready), limits.MAX_CLUSTER_SLOTS))
        self.notify()
