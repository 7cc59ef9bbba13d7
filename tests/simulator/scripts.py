"""What each kind of unit does. A script is a generator that yields wherever time may pass.

Each puts its unit's generation in its progress and its result, so that the oracle can tell whose they are.
"""

from collections import deque

import msgspec

from inkreel.actors.worker.work import Part
from inkreel.eventlog.files import digest_of
from inkreel.eventlog.state import State
from inkreel.schemas import limits, requests
from inkreel.schemas.commits import CanvasWrite, Change, Committed, Deliver, Finding
from inkreel.schemas.delivery import Shown
from inkreel.schemas.envelopes import Ask, Need
from inkreel.schemas.errors import InkreelError, Problem
from inkreel.schemas.tasks import OutputRecord
from tests.simulator.surroundings import Killed

# Clips of these lengths are special.
POISONED_FRAME, POISONED_DECODER, HUGE_FRAMES = 7, 8, 3


def _linger(work, ticks):
    for tick in range(ticks):
        work.progress(tick, ticks, note=str(work.generation))
        yield
    return work.generation


def quick(world, work):
    return (yield from _linger(work, 0))


def slow(world, work):
    return (yield from _linger(work, 12))


def once(world, work):
    world.runs[work.task_id] += 1
    return (yield from _linger(work, 4))


def spin(world, work):
    yield from range(40)
    return work.generation


def poison(world, work):
    yield
    raise Killed


def broken(world, work):
    yield
    raise InkreelError("broken", "As intended.")


def trace_frame(world, work):
    yield
    frame, frames = msgspec.msgpack.decode(work.job.args)
    if frames == POISONED_FRAME and frame == 4:
        raise Killed
    return frame


def trace(world, work):
    frames = int(work.job.label)
    need = Need(2 * limits.LANE_BYTES if frames == HUGE_FRAMES else limits.MIB, frames > 1)
    if need.stream and need != work.job.grant:  # `work.require`, without blocking
        work._regrant(need, (yield from _ask(work, requests.Enlarge(need.item_bytes, need.stream))))
    done = int(work.job.checkpoint or "0", 16)
    in_flight = deque()
    while done < frames:
        while len(in_flight) < work.job.window and (frame := done + len(in_flight)) < frames:
            part = Part("trace-frame", (frame, frames), work.job.grant.item_bytes, hand=frame % 3)
            in_flight.append(work.delegate(part))
        while not work.has_outcome(in_flight[0]):
            work.check()
            yield
        world.oracle.require(work.collect(in_flight.popleft(), int) == done, "A frame is doubled or missing.")
        done += 1
        if frames == POISONED_DECODER and done == 5:
            raise Killed
        work.progress(done, frames, checkpoint=f"{done:064x}" if done % 3 == 0 else None, note=str(work.generation))
    work.reel = reel_of(work.task_id)
    return work.generation


def reel_of(task_id):
    return digest_of(task_id.encode())


def write(world, work):
    yield
    work.wrote(OutputRecord(work.task_id.encode(), work.job.reel, 1))
    return work.generation


def show(world, work):
    yield
    work.shown = Shown(work.job.reel, work.job.reel, 1, 1)
    return work.generation


def _ask(work, request):
    """`work.ask`, without blocking."""
    key = "ask", work._site.next_number()
    work._send(key, Ask(task_id=work.id, generation=work.generation, sequence=key[1], payload=request))
    while key in work.unanswered:
        work.check()
        yield
    if (reply := work._await(key)).problem:
        raise InkreelError.of(reply.problem)
    return msgspec.msgpack.decode(reply.value)


def deliver(world, work):
    """Unlike the committer it never looks whether a node is there already, so only the protocol prevents a second."""
    state = State(world.disk)
    if open_write := state.open_write:
        yield from _ask(work, requests.EndWrite(open_write.staged, open_write.staged in world.swapped))
    tasks = map(state.tasks.get, msgspec.msgpack.decode(work.job.args, type=Deliver).tasks)
    if not (tasks := [task for task in tasks if task.awaits_delivery]):
        return
    if world.draft:
        draft = Problem("canvas_has_draft", "An editor has unsaved changes.")
        findings = tuple(Finding(task.id, task.placement.attempt, "waiting", draft) for task in tasks)
        yield from _ask(work, requests.Report(findings))
        return
    changes = tuple(Change(task.id, "place", task.order.session, attempt=task.placement.attempt) for task in tasks)
    intent = CanvasWrite("/canvas", None, None, str(work.generation), changes, Committed("/canvas", "revision"))
    try:
        yield from _ask(work, requests.BeginWrite(intent))
    except InkreelError:
        return
    yield
    world.swapped.add(intent.staged)
    world.canvas.update(task.id for task in tasks)
    yield


ROLES = {
    "tracer": (quick, slow, once, spin, poison, broken, trace_frame),
    "decoder": (trace,),
    "exporter": (write, show),
    "committer": (deliver,),
}
SLOTS = {"tracer": 1, "decoder": 3, "exporter": 2, "committer": 1}
