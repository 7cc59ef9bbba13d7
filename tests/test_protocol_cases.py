"""The host's decoders and scheduler core, on the cases that the JavaScript module passes too.

A run such as "a2" is the second start of the task "a". After each step a story gives all that was sent, shown and
ended by it, and the task credit in use.
"""

import json
from pathlib import Path

import msgspec
import pytest

from inkreel.actors.bridge.remote import decode_command
from inkreel.actors.scheduler import inputs
from inkreel.actors.scheduler.core import Core
from inkreel.eventlog.state import State
from inkreel.eventlog.tables import MemorySnapshot
from inkreel.schemas import envelopes, events, limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.requests import Control
from inkreel.schemas.tasks import DEFAULT_SESSION, Order, Step

CASES = json.loads(Path(__file__).with_name("protocol_cases.json").read_text())
PLAIN = {"protocol": 3, "kind": "accepted", "taskId": "t", "generation": 1, "sequence": 1}


def _decode(message, kind):
    return msgspec.msgpack.decode(msgspec.msgpack.encode([message]), type=list[kind])


def _passes(decode, *arguments):
    try:
        decode(*arguments)
    except (msgspec.ValidationError, InkreelError):
        return False
    return True


@pytest.mark.parametrize("case", CASES["messages"], ids=lambda case: case["name"])
def test_message(case):
    message = case["whole"] if "whole" in case else PLAIN | case["set"]
    kind = envelopes.ToScheduler if case["is"] == "event" else envelopes.ToWorker
    assert _passes(_decode, message, kind) == case["valid"]
    if case["is"] == "command":
        assert _passes(decode_command, json.dumps(message)) == case["valid"]


class Story:
    """Plays the client, the supervisor and one worker at a time to the real core."""

    def __init__(self, credit):
        self.now, self.credit, self.workers, self.asked = 0.0, credit, 0, 0
        self.core = Core(State(MemorySnapshot()), self.now)
        self.starts, self.open, self.seen = {}, [], {"sends": [], "shows": []}
        self.replace_worker()

    def step(self, *arrived):
        decisions = self.core.step(self.now, arrived)
        self.seen["shows"] += [event.task for event in decisions.events if isinstance(event, events.Progressed)]
        for command in decisions.sends.get(self.worker, ()):
            run = command.task_id.partition("/")[0]
            if isinstance(command, envelopes.Start):
                self.starts[run] = self.worker, command
            if isinstance(command, envelopes.Start | envelopes.Cancel):
                self.seen["sends"].append(f"{command.__struct_config__.tag} {run}")
        if decisions.kills:
            self.seen["sends"].append("terminate")
            self.crash()

    def replace_worker(self):
        self.workers += 1
        self.worker = f"tracer-{self.workers}"
        standing = envelopes.Standing("tracer", 100 + self.workers, self.credit, (envelopes.Offer("work", False),))
        self.step(inputs.Received(self.worker, [envelopes.Hello(generation=1, payload=standing)]))

    def crash(self):
        self.step(inputs.Died(self.worker, 0.0))
        self.replace_worker()

    def take(self, step):
        if "start" in step:
            self.open += (runs := step["start"].split())
            submits = [envelopes.Submit(task_id=run, payload=Order((Step("work"),), supersede=run[0])) for run in runs]
            self.step(inputs.Received("client", submits))
        elif "cancel" in step:
            self.asked += 1
            ask = envelopes.Ask(sequence=self.asked, payload=Control(DEFAULT_SESSION, step["cancel"], "cancel"))
            self.step(inputs.Received("client", [ask]))
        elif "event" in step:
            worker, start = self.starts[step["of"]]
            head = {"taskId": self.starts[step.get("as", step["of"])][1].task_id, "generation": start.generation}
            payload = [step["sequence"], 100] if step["event"] == "progress" else {}
            event = {"kind": step["event"], "sequence": step["sequence"], "payload": payload}
            self.step(inputs.Received(worker, _decode(PLAIN | head | event, envelopes.ToScheduler)))
        elif "deadline" in step:
            for _ in range(4):
                self.now += limits.CANCEL_DEADLINE_S / 4
                self.step()
        else:
            self.crash()

    def report(self):
        tasks = [self.core.context.state.tasks.get(run) for run in self.open]
        self.open = [task.id for task in tasks if not task.ended]
        used = sum(worker.tasks.used for worker in self.core.workers.status()) // limits.SLOT_CREDIT
        seen, self.seen = self.seen, {"sends": [], "shows": []}
        return seen | {"ends": {task.id: _outcome(task) for task in tasks if task.ended}, "used": used}


def _outcome(task):
    return "unknown" if task.outcome == "unknown" else "result" if task.execution == "generated" else task.execution


@pytest.mark.parametrize("case", CASES["stories"], ids=lambda case: case["name"])
def test_story(case):
    story = Story(case["credit"])
    for step in case["steps"]:
        story.take(step)
        expected = {name: step.get(name, empty) for name, empty in {"sends": [], "shows": [], "ends": {}}.items()}
        assert story.report() == expected | {"used": step["used"]}, step
