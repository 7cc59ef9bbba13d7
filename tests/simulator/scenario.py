"""What users and bad luck do to a world, and what must be true once it is left in peace."""

import tempfile
from collections import Counter

from hypothesis import strategies as st

from inkreel.eventlog.state import State
from inkreel.ops.replay.rerun import rerun
from inkreel.schemas import events, limits, requests
from inkreel.schemas.delivery import Show, Target
from inkreel.schemas.fields import packed
from inkreel.schemas.jobs import Trace, WriteOutput
from inkreel.schemas.tasks import Order, Step
from tests.simulator import scripts
from tests.simulator.world import SEATS, SESSIONS, SUSPEND_S, TICK_S, World

_TRACE = Step("trace", packed(Trace("0" * 64)))
_FRAMES = {"picture": 1, "clip": 20, "huge": scripts.HUGE_FRAMES}
_FRAMES |= {"bad frame": scripts.POISONED_FRAME, "bad clip": scripts.POISONED_DECODER}
_DOOMED = {"poison": "worker_crashed", "bad frame": "worker_crashed", "bad clip": "worker_crashed"}
_DOOMED |= {"broken": "broken", "unheard of": "unknown_kind"}
_PATIENCE_S = 300


def _act(name, *arguments):
    return st.tuples(st.just(name), *(st.sampled_from(choices) for choices in arguments))


_which = range(4)  # counted back from the newest task
_submit = _act(
    "submit",
    ("slow", "quick", "once", "once", "spin", *_FRAMES, "clip", "picture", *_DOOMED),
    SESSIONS,
    (None, None, "after", "supersede", "key", "target", "target", "twice"),
)
_control = _act("control", ("cancel", "pause", "resume", "retry", "restart"), _which)
_actions = st.one_of(
    _submit,
    _submit.map(tuple),  # `one_of` would merge plain repeats
    _submit.map(lambda action: action),
    _control,
    _control.map(tuple),
    _act("burst", ("quick", "once"), SESSIONS)
    | _act("move", ("first", "last", "before"), _which)
    | _act("hold", SESSIONS, (True, False)),
    _act("weather", (0, 0.1, 0.4), (0, 0.3), (0, 0.3, 3)),
    _act("kill_worker", range(len(SEATS))),
    _act("kill_scheduler", ("now", "before", "after", "sending", "stop", "all")),
    st.sampled_from(
        [
            *(("outage", for_s) for for_s in (0.2, 3, 30)),
            *(("fill_disk", for_s) for for_s in (0.15, 3)),
            *(("jump", by_s) for by_s in (-3600, 1.9, 86400)),
            *(("freeze", seat, for_s) for seat in (0, 2) for for_s in (3, 30)),
            ("suspend",),
            ("toggle_draft",),
            ("discard",),
        ]
    ),
)
plans = st.lists(st.tuples(_actions, st.sampled_from((3, 0, 1, 2, 5, 12))), min_size=25, max_size=60)
seeds = st.integers(0, 2**32)


def play(plan, seed):
    """`plan` lists actions, each with the number of ticks that pass after it."""
    with tempfile.TemporaryDirectory() as folder, World(folder, seed).running() as world:
        scenario = Scenario(world)
        scenario.wait(8)
        for (name, *arguments), ticks in plan:
            getattr(scenario, name)(*arguments)
            scenario.wait(ticks)
        scenario.settle()
        scenario.judge()
        return world


class Scenario:
    def __init__(self, world):
        self._world = world
        self._submitted = []  # the kind, the session and the future of each
        self._asked = []
        self._reruns = Counter()
        self._kills = 0

    def wait(self, ticks):
        for _ in range(ticks):
            self._world.tick()

    def submit(self, kind, session, extra):
        how = {extra: f"{extra} {kind}" if extra == "key" else extra} if extra in ("key", "supersede") else {}
        steps = (Step(kind),) * (1 + (extra == "twice" and kind != "once"))
        if kind in _FRAMES:
            steps, how["label"] = (_TRACE, Step("write", packed(WriteOutput()))), str(_FRAMES[kind])
            if extra == "target":
                steps, how["target"] = (*steps, Step("show", packed(Show()))), Target(canvas="/canvas")
        if extra == "after" and (earlier := self._pick(0)):
            session, how["after"] = earlier
        self._submitted.append((kind, session, self._world.clients[session].submit(Order(steps, session, **how))))

    def burst(self, kind, session):
        for _ in range(70 if kind == "quick" else 6):
            self.submit(kind, session, None)

    def control(self, action, which):
        if picked := self._pick(which):
            task = State(self._world.disk).tasks.get(picked[1])
            self._reruns[task.id] += action in ("retry", "restart")
            self._ask(requests.Control.of(task, action))

    def move(self, place, which):
        if picked := self._pick(which):
            self._ask(requests.Move(*picked, place, self._pick(which + 1)[1]))

    def hold(self, session, held):
        self._ask(requests.HoldQueue(session, held))

    def discard(self):
        if picked := self._pick(0):
            self._ask(requests.Discard(*picked))

    def toggle_draft(self):
        self._world.draft ^= True

    def weather(self, loss, repeat, delay_s):
        network = self._world.network
        network.loss, network.repeat, network.delay_s = loss, repeat, delay_s
        self._world.excuse |= bool(loss or delay_s)

    def outage(self, for_s):
        self._world.network.break_down(for_s)
        self._world.excuse = True

    def fill_disk(self, for_s):
        self._world.disk.full_until = self._world.clock.now + for_s

    def jump(self, by_s):
        self._world.clock.skew += by_s
        self._world.excuse |= 0 < by_s <= limits.MAX_CLOCK_STEP_S  # too small to tell from time passing

    def suspend(self):
        self._world.clock.now += SUSPEND_S

    def freeze(self, seat, for_s):
        if worker := self._world.workers[seat]:
            worker.frozen_until, self._world.excuse = self._world.clock.now + for_s, True
            self._kills += 1

    def kill_worker(self, seat):
        self._world.end_worker(seat)
        self._kills += 1

    def kill_scheduler(self, when):
        world = self._world
        if when in ("before", "after"):
            world.disk.kill = when
        elif when == "sending":
            world.kill_while_sending = True
        elif when == "stop" and world.shell:
            world.shell.ask_to_stop()
        else:
            world.end_scheduler()
            for seat in range(len(SEATS)) if when == "all" else ():
                world.end_worker(seat)

    def settle(self):
        world = self._world
        self.wait(10)
        world.network.calm()
        world.draft = False
        for _ in range(_PATIENCE_S):
            self.wait(round(1 / TICK_S))
            (state := State(world.disk)).load_live()
            waiting = [future for future in (*self._asked, *(f for *_, f in self._submitted)) if not future.done()]
            core = world.shell and world.shell.core
            if core and not (waiting or state.tasks.live or state.open_write or core.workers.outstanding()):
                return
            for session in state.host.held_sessions:
                self.hold(session, False)
            for task in state.tasks.live.values():
                if task.execution == "paused":
                    self._ask(requests.Control(task.order.session, task.id, "resume"))
        raise AssertionError(f"It never settles: {len(waiting)} futures wait, with {list(state.tasks.live.values())}")

    def judge(self):
        world = self._world
        assert world.oracle.audit.snapshot().bodies == world.disk.bodies
        assert [segment for segment in rerun(world.disk, world.workspace.recordings) if segment.fault] == []
        state = State(world.disk)
        generated = {entry.event.task for entry in world.disk.entries if isinstance(entry.event, events.Generated)}
        for kind, _, future in self._submitted:
            if future._id is None:
                assert future.exception().code == "disk_full"
                continue
            task = state.tasks.get(future.id)
            assert future.exception() or task.id in generated
            assert world.runs[task.id] <= 1 + self._reruns[task.id], "A task that is not idempotent ran again unasked."
            assert world.canvas[task.id] == (task.delivery == "applied")
            if task.execution == "generated":
                assert kind not in _DOOMED
                assert task.order.target is None or task.delivery in ("applied", "discarded")
            elif task.execution == "failed":
                excused = "worker_crashed" if self._kills else None
                assert task.problem.code in (_DOOMED.get(kind), "dependency_failed", excused), (kind, task)
            elif task.execution == "interrupted":
                assert kind == "once"

    def _pick(self, which):
        accepted = [(session, future.id) for _, session, future in self._submitted if future._id]
        return accepted[-1 - which % len(accepted)] if accepted else None

    def _ask(self, request):
        self._asked.append(self._world.clients[request.session].ask(request))
