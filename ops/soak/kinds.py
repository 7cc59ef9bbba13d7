"""The soak's own task kinds, registered as a user's would be."""

import time
from pathlib import Path

from inkreel.actors.worker.handlers import handler
from inkreel.actors.worker.work import Work

_ROUNDS = 10


@handler("soak-square", idempotent=True)
def square(work: Work, number: int) -> int:
    return number * number


@handler("soak-once")
def once(work: Work, tally: str) -> None:
    """Leaves a mark for each time that it begins, and lingers so that a kill can find it."""
    with Path(tally).open("a") as file:
        file.write("|")
    for done in range(_ROUNDS):
        work.progress(done, _ROUNDS)
        time.sleep(0.02)
