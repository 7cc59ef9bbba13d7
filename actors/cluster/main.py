"""To the scheduler this is one more tracer, whose slots follow the cluster's threads."""

import asyncio
import logging
import threading

import dask

from inkreel.actors.cluster.member import LostError
from inkreel.actors.cluster.placement import Placement
from inkreel.actors.cluster.remote import expanded
from inkreel.actors.cluster.roster import Roster
from inkreel.actors.pool import portable
from inkreel.actors.worker.handlers import Handler
from inkreel.actors.worker.loop import Worker
from inkreel.actors.worker.work import Canceled, Work
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.host import ClusterStatus


def run(workspace: Workspace, address: str) -> None:
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})  # a window travels in its task
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)  # it logs a traceback for a lost scheduler
    worker = Worker(workspace, "tracer", [], slots=0)
    loop = asyncio.new_event_loop()

    def announce(status: ClusterStatus, slots: int) -> None:
        worker.cluster, worker.slots = status, slots
        worker.announce()

    roster = Roster(address, announce)
    roster.announce()
    placement = Placement(roster)

    def computed(work: Work, data: portable.Data) -> portable.Data:
        computing = asyncio.run_coroutine_threadsafe(placement.compute(work.id, work.job, data), loop)
        try:
            return expanded(work.wait(computing))
        except LostError:
            raise Canceled from None  # the scheduler gives a canceled part to the next worker that has room

    def offer() -> list[Handler]:
        asyncio.run_coroutine_threadsafe(roster.first_impression(), loop).result()
        return portable.handlers(computed)

    threading.Thread(target=loop.run_until_complete, args=[roster.keep()], daemon=True).start()
    worker.prepare(offer)
    worker.run()
