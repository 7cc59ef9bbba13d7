"""Dask runs this in each of the tests' workers. It notes their frames, and holds them when told to, through files."""

import os
import signal
import sys
import time
from pathlib import Path

POISON_BYTES = 13 * 13 * 4


def dask_setup(worker):
    if worker.name == "bare":
        sys.modules["inkreel"] = None
        return
    from inkreel.actors.lib.tracing import version

    if worker.name == "elder":
        version.ALGORITHM = "0.old"
    from inkreel.actors.pool import portable

    compute = portable.compute

    def watched(kind, args, data, venue):
        if len(data) == POISON_BYTES:
            os.kill(os.getpid(), signal.SIGKILL)
        try:
            while _must_hold():
                _note("holding")
                venue.check()
                time.sleep(0.01)
        except Exception:
            _note("stopped")
            raise
        _note("began")
        if data:
            _note("received")
        if result := compute(kind, args, data, venue._replace(turn_s=0)):  # a frame at a time, for a test to count
            _note("kinds", kind)
        return result

    portable.compute = watched


def _must_hold():
    Path("began").touch()
    try:
        return len(Path("began").read_text().split()) >= int(Path("allowed").read_text() or 0)
    except FileNotFoundError:
        return False


def _note(name, what=None):
    with Path(name).open("a") as file:
        file.write(f"{what or os.getpid()}\n")
