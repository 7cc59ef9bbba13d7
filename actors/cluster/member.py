"""One Dask worker, as the host sees it."""

import asyncio
import operator
import os
import pkgutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from dask.task_spec import Task
from distributed import Client, KilledWorker

from inkreel.actors.cluster import remote
from inkreel.schemas import limits


class LostError(Exception):
    """The call has no result, through no fault that is known to be its own."""

    def __init__(self, died: bool) -> None:
        self.died = died  # the worker, and not the whole cluster


@dataclass(eq=False)
class Member:
    client: Client
    address: str
    name: str
    threads: int
    state: Literal["joining", "ready", "refused"] = "joining"
    refusal: str = ""
    load: int = 0  # parts sent to it
    reserved: bool = False  # for a part that must run alone
    gone: asyncio.Future[bool] = field(default_factory=asyncio.Future)  # with whether it alone went

    @property
    def slots(self) -> int:
        """More than its threads, so that the next part travels while one is computed."""
        return self.threads + (self.threads + 1) // 2 if self.state == "ready" else 0

    async def join(self) -> None:
        await self._call(remote.join)

    async def compute(self, kind: str, args: bytes, data: bytes) -> bytes:
        result: bytes = await self._call(remote.compute, kind, args, data)
        return result

    async def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Runs a function of `remote` on this worker and no other. It is given up there if this is canceled."""
        if self.gone.done() or self.client.status != "running":
            raise await self._lost()
        # By name, so that Dask's scheduler needs no Inkreel, and a worker without it raises and lives on.
        found = Task(None, pkgutil.resolve_name, f"{function.__module__}:{function.__name__}")
        key = f"inkreel-{function.__name__}-{os.urandom(16).hex()}"
        how = {"key": key, "workers": [self.address], "fifo_timeout": 0}  # or the newest of close calls runs first
        future = self.client.submit(operator.call, found, remote.VERSION, *arguments, **how)
        # Gathers share their requests, so canceling one would break the others. Releasing its future ends it.
        gathering = asyncio.ensure_future(self.client.gather(future))
        gathering.add_done_callback(_ignore)
        try:
            await asyncio.wait([gathering, self.gone], return_when=asyncio.FIRST_COMPLETED)
            if not gathering.done() or gathering.cancelled() or (gathering.exception() and future.status != "error"):
                raise await self._lost()
            return gathering.result()
        except KilledWorker:
            raise LostError(died=True) from None
        finally:
            future.release()

    async def _lost(self) -> LostError:
        """The roster learns of a loss a moment after the call does. Until then a new try would fail at once."""
        await asyncio.wait([self.gone], timeout=2 * limits.CLUSTER_POLL_S)
        return LostError(died=self.gone.done() and self.gone.result())


def _ignore(done: asyncio.Future[Any]) -> None:
    with suppress(asyncio.CancelledError):
        done.exception()
