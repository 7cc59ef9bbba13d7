"""Durable no-op tasks through the Python client, beside other queues."""

import statistics
import time
from collections.abc import Callable, Iterator

from inkreel.ops.bench import kinds
from inkreel.ops.bench.bench import Bench, milliseconds
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.bench.peers import Submit, celery_on_redis, huey_on_sqlite
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError

_PIPELINED, _BLOCKING, _ONE_BY_ONE = 10_000, 1500, 200  # tasks in a run, so that each takes about a second
_WARM_UP = 50


def throughput(bench: Bench) -> Iterator[Figure]:
    """Durable no-op tasks a second on two workers, results collected, beside Huey on SQLite with fsync."""
    with bench.host(handlers=kinds.HANDLERS) as client, huey_on_sqlite(bench.new_folder()) as huey:
        for submit in (_pipelined(client), huey):
            _rate(submit, _WARM_UP)
        pipelined, blocking, peer = bench.medians(
            lambda: _rate(_pipelined(client), _PIPELINED),
            lambda: _rate(_blocking(client), _BLOCKING),
            lambda: _rate(huey, _BLOCKING),
        )
    beside = Beside("Huey", peer)
    yield Figure("No-op tasks, pipelined submits", pipelined, "tasks/s", beside, at_least=8)
    yield Figure("No-op tasks, each submit awaited until durable", blocking, "tasks/s", beside, at_least=1.2)


def latency(bench: Bench) -> Iterator[Figure]:
    """One durable no-op task at a time, from submit to result, beside Celery on Redis with fsync."""

    def median_ms(submit: Submit) -> float:
        return statistics.median(milliseconds(lambda: submit(1)()) for _ in range(_ONE_BY_ONE))

    with bench.host(handlers=kinds.HANDLERS) as client, celery_on_redis(bench.new_folder()) as celery:
        for submit in (_pipelined(client), celery):
            _rate(submit, _WARM_UP)
        ours, peer = bench.medians(lambda: median_ms(_pipelined(client)), lambda: median_ms(celery))
    yield Figure("One no-op task at a time, median", ours, "ms", Beside("Celery", peer), at_most=1)


def _pipelined(client: Client) -> Submit:
    return lambda number: client.submit("noop", number).result


def _blocking(client: Client) -> Submit:
    def submit(number: int) -> Callable[[], int]:
        future = client.submit("noop", number)
        _ = future.id
        return future.result

    return submit


def _rate(submit: Submit, count: int) -> float:
    began = time.perf_counter()
    waiting = [submit(number) for number in range(count)]
    results = [result() for result in waiting]
    seconds = time.perf_counter() - began
    if results != list(range(count)):
        raise InkreelError("bench_failed", "A queue returned wrong results.")
    return count / seconds
