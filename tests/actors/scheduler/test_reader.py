"""Generated bad messages go through the reader and the core, in a process with little memory and time."""

import resource
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import msgspec
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from inkreel.actors.scheduler import reader
from inkreel.actors.scheduler.core import Core
from inkreel.actors.scheduler.inputs import Received
from inkreel.actors.scheduler.invariants import violations
from inkreel.broker.header import Header
from inkreel.broker.link import Message
from inkreel.eventlog.state import State
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas import envelopes, limits, requests
from inkreel.schemas.envelopes import EPOCH_SHIFT, PROTOCOL, Finish
from inkreel.schemas.errors import Problem
from inkreel.schemas.tasks import Order, Product, Progress, Step

pack = msgspec.msgpack.encode
_UNIT = {"task_id": "t/0", "generation": 1 << EPOCH_SHIFT | 1, "sequence": 2}
_STANDING = envelopes.Standing("tracer", 2, 1, (envelopes.Offer("echo", True),), units=(1,))
OPENING = [
    envelopes.Hello(generation=1, payload=_STANDING),
    envelopes.Submit(task_id="t", payload=Order((Step("echo"),), key="k")),
]
GOOD = [
    *OPENING,
    envelopes.Submit(task_id="u", payload=Order((Step("trace", pack({"source": "0" * 64})),), after="t")),
    envelopes.Progressing(**_UNIT, payload=Progress(1, 2)),
    envelopes.Part(**_UNIT, payload=envelopes.PartOrder(0, 0, "echo", b"", 1)),
    envelopes.Result(**_UNIT, payload=Finish(1.0, progress=Progress(1), product=Product(reel="0" * 64))),
    envelopes.Failed(**_UNIT, payload=Finish(ran=False, need=envelopes.Need(1), problem=Problem("a", "b"))),
    envelopes.Ask(payload=requests.Control("default", "t", "pause", 0)),
    envelopes.Ask(payload=requests.Move("default", "t", "before", "t")),
    envelopes.Ask(payload=requests.Watch("default", ("t",))),
]
BOMBS = [
    b"\xdd\xff\xff\xff\xff",
    b"\x91\xdf\xff\xff\xff\xff",
    b"\x91" * limits.MAX_MESSAGE_BYTES,
    b"\x91\x82\xa1x" + b"\x91" * limits.MIB + b"\xc0\xa4kind\xa4ping",
    b"\x91\x82\xa1x\xc6\xff\xff\xff\xff",
    pack([{"kind": "ping"}] * 700_000),
    pack([envelopes.Submit(task_id="v", payload=Order((Step("trace", b"\x81\xa1x" + b"\x91" * 1_000_000),)))]),
]
_ODD = [None, True, -1, 0, 3, 2**53 - 1, 2**64 - 1, float("nan"), float("inf"), "", "t", "é" * 128, b"\xff", [], {}]


@st.composite
def with_a_wrong_value(draw):
    holder = message = msgspec.msgpack.decode(pack([draw(st.sampled_from(GOOD))]))
    while True:
        place = draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[place], dict | list) and holder[place] and draw(st.integers(0, 5))):
            break
        holder = holder[place]
    if draw(st.integers(0, 5)):
        holder[place] = draw(st.sampled_from(_ODD))
    else:
        del holder[place]
    return pack(message)


@st.composite
def with_wrong_bytes(draw, good):
    body = draw(good)
    at = draw(st.integers(0, len(body)))
    return body[:at] + draw(st.binary(max_size=5)) + body[at + draw(st.sampled_from((0, 1, 4, 1000))) :]


def survive(bodies):
    core = Core(State(MemorySnapshot()), 0.0)
    core.step(0.0, [Received("peer", OPENING)])
    for body in bodies:
        taken = reader.read(Message(Header(PROTOCOL, "peer"), body))
        if isinstance(taken, Problem):
            assert len(pack(taken)) < 2000
        else:
            pack(core.step(0.0, [taken]))
            assert list(violations(core)) == []


@settings(max_examples=300, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(with_a_wrong_value() | with_wrong_bytes(st.sampled_from([pack([one]) for one in GOOD])), max_size=4),
    st.binary() | with_wrong_bytes(st.just(Header(PROTOCOL, "scheduler", "gone").pack())),
)
def fuzz(bodies, header):
    survive(bodies)
    with suppress(ValueError):
        Header.parse(header).pack()


def test_no_message_crashes_or_exhausts_the_scheduler():
    done = subprocess.run([sys.executable, __file__], cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "survived\n"), done.stderr


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (400 * limits.MIB, 400 * limits.MIB))
    survive(BOMBS)
    fuzz()
    print("survived")
