"""How long a small job takes from a standing start."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from inkreel.eventlog.fold import fold, recover
from inkreel.eventlog.log import Log
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.bench import kinds
from inkreel.ops.bench.bench import OPS, WORKERS, Bench, milliseconds, ops, python, run
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.client import Client
from inkreel.schemas import events
from inkreel.schemas.host import HostOptions
from inkreel.schemas.tasks import Order, Product, Step

_CLIENT_FLOOR, _HOST_FLOOR = "import click, zmq, msgpack", "import numba, av"
_EVENTS, _TASKS_A_COMMIT = 1_000_000, 5000


def icon(bench: Bench) -> Iterator[Figure]:
    """`ops trace` of a new 256 px icon, with the host running and with none."""

    def trace(client: Client) -> float:
        return milliseconds(ops, client, "trace", bench.inputs.picture(), "-o", bench.path(".svg"))

    def trace_without_host() -> float:
        with Client(bench.path()) as client:
            try:
                return trace(client)
            finally:
                client.stop_host()

    with bench.host() as client:
        trace(client)
        ours, floor = bench.medians(lambda: trace(client), lambda: milliseconds(python, _CLIENT_FLOOR))
    yield Figure("ops trace of an icon, host running", ours, "ms", Beside(_CLIENT_FLOOR, floor), at_most=2)
    ours, floor = bench.medians(trace_without_host, lambda: milliseconds(python, _HOST_FLOOR))
    yield Figure("ops trace of an icon, no host", ours, "ms", Beside(_HOST_FLOOR, floor), at_most=5)


def first_trace(bench: Bench) -> Iterator[Figure]:
    """`ops trace` with no host and nothing compiled, as on a new machine."""

    def seconds(source: Path) -> float:
        workspace = bench.path()
        command = OPS, "trace", source, "-o", bench.path(".svg"), "--workspace", workspace
        try:
            return milliseconds(run, "env", f"XDG_CACHE_HOME={bench.path()}", *command) / 1000
        finally:
            run(OPS, "stop", "--workspace", workspace)

    pictures = {"an icon": bench.inputs.picture(), "a 720p photograph": bench.inputs.picture((1280, 720), "natural")}
    for name, picture in pictures.items():
        (median,) = bench.medians(partial(seconds, picture), runs=3)
        yield Figure(f"The first trace of {name}", median, "s", at_most=10)
    (median,) = bench.medians(partial(seconds, bench.inputs.clip((480, 270))), runs=3)
    yield Figure("The first trace of a flat clip", median, "s")


def long_log(bench: Bench) -> Iterator[Figure]:
    """From starting a host to its first result, with a million events in the log and with none."""

    def start(workspace: Path) -> float:
        began = time.perf_counter()
        with Client(workspace, ephemeral=True) as client:
            try:
                client.launcher.ensure(HostOptions(tracers=WORKERS, handlers=kinds.HANDLERS))
                client.submit("noop", 0).result()
                return 1000 * (time.perf_counter() - began)
            finally:
                client.stop_host()

    _write_history(full := bench.path())
    long, empty = bench.medians(lambda: start(full), lambda: start(bench.path()))
    yield Figure("Start-up with a million events", long, "ms", Beside("an empty log", empty))
    yield Figure("What the million events add", long - empty, "ms", at_most=1000)


def _write_history(folder: Path) -> None:
    """What the scheduler logs for finished no-op tasks, through its own fold. Running them would take a minute."""
    log = Log.of(Workspace(folder))
    state, order = recover(log), Order((Step("noop"),))
    while (first := state.host.position) < _EVENTS:
        batch: list[events.Event] = []
        for number in range(first, first + _TASKS_A_COMMIT):
            task = f"{number:019x}"
            batch += [events.Submitted(task, order), events.Started(task, "tracer", True, False)]
            batch.append(events.Generated(task, 0.0, Product()))
        now = time.time()
        for event in batch:
            fold(state, event, now)
        log.append(now, batch, state.take_changes())
