"""One soak, from its first task to its verdict."""

import shutil
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random

from inkreel.broker.futures import TaskFuture
from inkreel.ops.bench.inputs import Inputs
from inkreel.ops.client import Client
from inkreel.ops.replay.check import check
from inkreel.ops.replay.rerun import rerun
from inkreel.ops.soak import kinds
from inkreel.ops.soak.jobs import Job, Kind
from inkreel.ops.soak.victims import kill, victims
from inkreel.schemas import events
from inkreel.schemas.delivery import node_of
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.host import HostOptions

_UNDER_WAY: dict[Kind, int] = {"clip": 1, "picture": 2, "square": 20, "once": 1}
_ALLOWED = ("worker_crashed", "outcome_unknown")  # what a kill may rightly do to a task. The soak then retries it.
_LEAST_FRAMES = 60  # a shorter clip is often done before a kill finds it
_PATIENCE_S = 600.0
_POLL_S = 0.05


@dataclass
class Report:
    kills: Counter[str] = field(default_factory=Counter)
    tasks: int = 0  # acknowledged
    frames: int = 0
    animated: int = 0  # clips in which objects were found
    compared: int = 0  # outputs, with an undisturbed run's
    interruptions: int = 0
    resumed: int = 0
    retried: Counter[str] = field(default_factory=Counter)  # by the error's code
    rerun_steps: int = 0
    faults: list[str] = field(default_factory=list)
    kept: str | None = None  # the scratch folder, after a fault


def run_soak(kills: int, seed: int, most_frames: int, say: Callable[[str], None]) -> Report:
    folder = Path(tempfile.mkdtemp(prefix="inkreel-soak-"))
    soak = Soak(folder, Random(seed), most_frames)
    try:
        with _host(folder / "disturbed") as client:
            soak.disturb(client, kills, say)
        soak.inspect(client)
        say("Running the same work undisturbed.")
        with _host(folder / "undisturbed") as client:
            soak.compare(client)
    except (InkreelError, TimeoutError) as error:
        soak.report.faults.append(str(error))
    finally:
        if soak.report.faults:
            soak.report.kept = str(folder)
        else:
            shutil.rmtree(folder)
    return soak.report


@contextmanager
def _host(workspace: Path) -> Iterator[Client]:
    """It is ephemeral, so it goes even if the soak is killed. When it is the victim, the client starts another."""
    client = Client(workspace, ephemeral=True)
    try:
        client.start_host(HostOptions(tracers=2, handlers=(kinds.__name__,), lifetime="ephemeral"))
        yield client
    finally:
        client.close()
        client.stop_host()


class Soak:
    def __init__(self, folder: Path, random: Random, most_frames: int) -> None:
        self._folder, self._random, self._most_frames = folder, random, most_frames
        self._numbers = count()
        self._inputs = Inputs(self._new_path)
        self._canvas = self._inputs.canvas(4)
        self._jobs: list[Job] = []
        self._open: list[tuple[Job, TaskFuture]] = []
        self.report = Report()

    def disturb(self, client: Client, kills: int, say: Callable[[str], None]) -> None:
        for number, victim in enumerate(victims(kills, self._random), 1):
            # Most kills wait for a new frame or a new checkpoint. The others strike while the host is recovering.
            if awaited := self._random.choice(("furthest", "furthest", "checkpoint", None)):
                self._top_up(client)
                self._await_change(client, awaited)
            time.sleep(self._random.uniform(0, 0.2))
            self._top_up(client)
            time.sleep(self._random.uniform(0, 0.1))
            while not kill(client, victim, self._random):
                self._top_up(client)
                time.sleep(_POLL_S)
            self.report.kills[victim] += 1
            if number % 25 == 0:
                say(f"{number} of {kills} kills, {len(self._jobs)} tasks.")
        _until(lambda: not self._collect(client), "The tasks did not finish after the last kill.")
        _until(lambda: _at_rest(client), "Credit or buffers did not fall back.")

    def inspect(self, client: Client) -> None:
        report, state = self.report, client.state()
        report.tasks, report.frames = len(self._jobs), sum(job.frames for job in self._jobs)
        canvas = self._canvas.read_text()
        for job in self._jobs:
            task = state.tasks.get(job.task)
            faults = list(job.faults(client, task)) if task else ["was acknowledged, and is lost"]
            report.animated += bool(job.kind == "clip" and task and task.products and task.products[-1].files)
            if job.kind == "picture" and (nodes := canvas.count(f' id="{node_of(job.task)}"')) != 1:
                faults.append(f"is on the canvas {nodes} times")
            report.faults += (f"Task {job.task} {fault}." for fault in faults)
        if (logged := sum(1 for _ in client.tasks())) > len(self._jobs):
            report.faults.append(f"{len(self._jobs)} submissions became {logged} tasks.")
        report.faults += (f"{path} was left behind." for path in (self._folder / "outputs").glob(".*"))
        report.faults += check(client.log).faults
        for segment in rerun(client.log, client.workspace.recordings):
            report.rerun_steps += segment.steps
            report.faults += [f"{segment.segment}: {segment.fault}"] if segment.fault else []
        self._count_recoveries(client)

    def compare(self, client: Client) -> None:
        traces = [job for job in self._jobs if job.frames]
        for job, future in [(job, job.submit(client, self._folder / "expected", None)) for job in traces]:
            future.result(_PATIENCE_S)
            got, expected = (job.output_in(self._folder / name) for name in ("outputs", "expected"))
            self.report.compared += 1
            if not got.exists() or got.read_bytes() != expected.read_bytes():
                self.report.faults.append(f"{got} differs from {expected}.")

    def _new_path(self, suffix: str) -> Path:
        return self._folder / f"input-{next(self._numbers)}{suffix}"

    def _new_job(self, kind: Kind) -> Job:
        number = len(self._jobs)
        if kind == "clip":
            frames = self._random.randint(min(_LEAST_FRAMES, self._most_frames), self._most_frames)
            return Job(kind, number, self._inputs.clip((320, 180), frames), frames)
        if kind == "picture":
            return Job(kind, number, self._inputs.picture((128, 128)), 1)
        return Job(kind, number, self._new_path(".tally"))

    def _top_up(self, client: Client) -> None:
        """It does not wait for receipts, so that kills also find submissions on their way."""
        self._collect(client)
        under_way = Counter(job.kind for job, _ in self._open)
        for kind in (Counter(_UNDER_WAY) - under_way).elements():
            self._jobs.append(job := self._new_job(kind))
            self._open.append((job, job.submit(client, self._folder / "outputs", self._canvas)))

    def _collect(self, client: Client) -> int:
        """Returns how many tasks are still open."""
        still_open = []
        for job, future in self._open:
            if not future.done():
                still_open.append((job, future))
                continue
            job.task, error = future.id, future.exception()
            if isinstance(error, InkreelError) and error.code in _ALLOWED:
                job.retries += 1
                self.report.retried[error.code] += 1
                client.retry(job.task)
                still_open.append((job, client.watch(job.task)))
            elif isinstance(error, InkreelError) and error.code == "host_failed":
                raise error
            elif error:
                self.report.faults.append(f"Task {job.task} was reported as: {error}")
        self._open = still_open
        return len(still_open)

    def _await_change(self, client: Client, field_name: str) -> None:
        def marks() -> set[object]:
            clips = (task for task in client.state().tasks.scan_live() if task.order.label.endswith(".mp4"))
            return {getattr(task, field_name) for task in clips} - {0, None}

        before = marks()
        clips = [future for job, future in self._open if job.kind == "clip"]
        _until(lambda: all(clip.done() for clip in clips) or not marks() <= before, "The host did not recover.")

    def _count_recoveries(self, client: Client) -> None:
        saved: set[str] = set()
        for _, _, event in client.log.read():
            if isinstance(event, events.Progressed) and event.progress.checkpoint:
                saved.add(event.task)
            elif isinstance(event, events.Stepped):
                saved.discard(event.task)
            elif isinstance(event, events.Interrupted):
                self.report.interruptions += 1
                self.report.resumed += event.task in saved
            if isinstance(event, events.Progressed) and event.progress.note:
                self.report.faults.append(f"Task {event.task}: {event.progress.note}")


def _at_rest(client: Client) -> bool:
    return client.status()["credit"]["tasks"]["used"] == 0 and not any(client.workspace.buffers.iterdir())


def _until(condition: Callable[[], bool], failure: str) -> None:
    for _ in range(round(_PATIENCE_S / _POLL_S)):
        if condition():
            return
        time.sleep(_POLL_S)
    raise TimeoutError(failure)
