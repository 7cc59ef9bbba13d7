"""Task kinds for the benchmarks, registered as a user's would be."""

import os

from inkreel.actors.worker.handlers import handler
from inkreel.actors.worker.work import Work

HANDLERS = (__name__,)


@handler("noop", idempotent=True)
def noop(work: Work, number: int) -> int:
    return number


@handler("spin")
def spin(work: Work, _: None) -> None:
    """Reports its process id as its progress, and never checks for a cancel again."""
    work.progress(os.getpid())
    while True:
        pass
