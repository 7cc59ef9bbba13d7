"""Task kinds that sleep, spin and crash, registered as a user's would be."""

import os
import signal
import time
from pathlib import Path

from inkreel.actors.pool.buffers import Buffer
from inkreel.actors.worker.work import Part
from inkreel.ops import handler
from inkreel.schemas import limits


def _count_run(path):
    with Path(path).open("a") as file:
        file.write(f"{os.getpid()}\n")


def _wait_at_gate(work, gate):
    """Leaves a line in GATE.runs, and ends when GATE exists."""
    _count_run(f"{gate}.runs")
    while not Path(gate).exists():
        work.progress(0, 1)
        time.sleep(0.005)
    return "through"


gate = handler("gate", idempotent=True)(_wait_at_gate)
gate_once = handler("gate-once")(_wait_at_gate)
gate_watched = handler("gate-watched", stall_s=3.5)(_wait_at_gate)


@handler("echo", idempotent=True)
def echo(work, args):
    return args


@handler("double", idempotent=True)
def double(work, number: int | None):
    return 2 * (work.previous if number is None else number)


@handler("append", idempotent=True)
def append(work, args):
    with Path(args["path"]).open("a") as file:
        file.write(args["text"])


@handler("spin", idempotent=True)
def spin(work, runs):
    _count_run(runs)
    while True:
        pass


@handler("stall", idempotent=True, stall_s=0.2)
def stall(work, args):
    time.sleep(1000)


@handler("crash", idempotent=True)
def crash(work, runs):
    _count_run(runs)
    os.kill(os.getpid(), signal.SIGKILL)


@handler("crash-on", idempotent=True)
def crash_on(work, runs):
    if runs:
        crash(work, runs)


@handler("take-buffer")
def take_buffer(work, buffer: Buffer):
    content = bytes(work.buffers.read(buffer))
    work.buffers.release(buffer)
    return content


@handler("chatter")
def chatter(work, count):
    began = time.monotonic()
    for done in range(count):
        work.progress(done, count, note=f"Item {done}.")
    return time.monotonic() - began


@handler("keep")
def keep(work, digest):
    work.keep(digest)


@handler("delegate")
def delegate(work, args):
    return list(work.map([Part("echo", args)], object))


@handler("shorten-turns")
def shorten_turns(work, _):
    """From now on this tracer traces a clip one frame at a time."""
    limits.TURN_S = 0


@handler("raise")
def raise_(work, message):
    raise ValueError(message)
