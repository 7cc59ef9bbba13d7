"""How quickly a busy host obeys and answers."""

import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from inkreel.broker.futures import TaskFuture
from inkreel.ops.bench import kinds
from inkreel.ops.bench.bench import WORKERS, Bench, background, call, is_gone, milliseconds, until
from inkreel.ops.bench.figures import Figure, percentile
from inkreel.ops.bench.inputs import FULL_HD
from inkreel.ops.client import Client
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError

_CANCELS_A_RUN, _QUERIES_A_RUN = 8, 60
_CANCEL_SPREAD_S = 0.25  # about a frame's trace, so that cancels fall in all of its phases
_FLOOD = 2000


def cancel(bench: Bench) -> Iterator[Figure]:
    """From a cancel to `canceled` while 1080p is traced, and how soon a spinning worker is gone."""
    clip, count = bench.inputs.clip(FULL_HD, 24, "natural"), _CANCELS_A_RUN * bench.runs
    with bench.host(handlers=kinds.HANDLERS) as client:
        times = []
        for number in range(count):
            future = client.trace(clip, detail=bench.new_detail())
            until(lambda: _busy_tracers(client) == WORKERS, "the tracers to begin")
            time.sleep(_CANCEL_SPREAD_S * number / count)
            times.append(milliseconds(_cancel, client, future))
        yield Figure("Cancel while tracing 1080p, P95", percentile(times, 95), "ms", at_most=100)
        late = max(_outlives_deadline_ms(client) for _ in range(min(bench.runs, WORKERS)))
        yield Figure("A spinning worker gone after the deadline, worst", late, "ms", at_most=250)


def status(bench: Bench) -> Iterator[Figure]:
    """Status queries while 1080p is traced and another process floods the host with no-op tasks."""
    clip = bench.inputs.clip(FULL_HD, 24, "natural")
    with bench.host(handlers=kinds.HANDLERS) as client:
        traces = [client.trace(clip, detail=bench.new_detail()) for _ in range(100)]
        with background(*call(_flood, client.workspace.root), cwd=bench.folder):
            until(lambda: client.log.position() > _FLOOD and client.task(traces[0].id).done, "the load to build up")
            host, task = [], []
            for _ in range(_QUERIES_A_RUN * bench.runs):
                host.append(milliseconds(client.status))
                task.append(milliseconds(client.task, traces[0].id))
                time.sleep(0.01)
    yield Figure("The host's status under full load, P95", percentile(host, 95), "ms", at_most=20)
    yield Figure("A task's status under full load, P95", percentile(task, 95), "ms", at_most=20)


def _busy_tracers(client: Client) -> int:
    return sum(actor["role"] == "tracer" and actor["units"] > 0 for actor in client.status()["actors"])


def _cancel(client: Client, future: TaskFuture) -> None:
    future.cancel()
    future.exception()
    if (execution := client.task(future.id).execution) != "canceled":
        raise InkreelError("bench_failed", f"A task that was to be canceled ended as {execution}.")


def _outlives_deadline_ms(client: Client) -> float:
    future = client.submit("spin")
    until(lambda: client.task(future.id).done, "a worker to spin")
    worker = psutil.Process(client.task(future.id).done)
    began = time.perf_counter()
    future.cancel()
    until(lambda: is_gone(worker), "a spinning worker's death")
    return 1000 * (time.perf_counter() - began - limits.CANCEL_DEADLINE_S)


def _flood(workspace: Path) -> None:
    with Client(workspace, start_host=False) as client:
        while True:
            for future in [client.submit("noop", number) for number in range(_FLOOD)]:
                future.result()
