"""An overwritten page gives an error: never a crash, and never a shorter list."""

import mmap
import random

import pytest

from inkreel.eventlog.fold import fold
from inkreel.eventlog.log import Log
from inkreel.eventlog.pages import DATA
from inkreel.eventlog.state import State
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.events import Submitted
from inkreel.schemas.tasks import Order, Step

TASKS, PAGE = 700, mmap.PAGESIZE
DAMAGE = {
    "blank": lambda page, before: bytes(PAGE),
    "noise": lambda page, before: random.Random(0).randbytes(PAGE),
    "misplaced": lambda page, before: before,
    "torn": lambda page, before: page[:512].ljust(PAGE, b"\0"),
}
SCANS = (lambda log: State(log).tasks.scan(), lambda log: State(log).tasks.scan_live(), Log.read)


@pytest.mark.parametrize("damage", DAMAGE)
def test_every_scan_is_whole_or_refused(tmp_path, damage):
    workspace = Workspace(tmp_path)
    state = State(log := Log.of(workspace))
    submitted = [Submitted(f"t{number:04}", Order((Step("kind"),))) for number in range(TASKS)]
    for event in submitted:
        fold(state, event, 0.0)
    log.append(0.0, submitted, state.take_changes())
    whole, outcomes = (workspace.log / DATA).read_bytes(), set()
    with (workspace.log / DATA).open("r+b", buffering=0) as file:
        for at in range(2 * PAGE, len(whole), PAGE):
            file.seek(at)
            file.write(DAMAGE[damage](whole[at : at + PAGE], whole[at - PAGE : at]))
            for scan in SCANS:
                try:
                    outcomes.add(len(list(scan(log))))
                except InkreelError as error:
                    outcomes.add(error.code)
            file.seek(at)
            file.write(whole[at : at + PAGE])
    assert outcomes == {TASKS, "log_damaged"}
