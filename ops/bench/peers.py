"""Other task queues, set up to be as durable as they can be and as quick as their settings allow."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from inkreel.ops.bench.bench import WORKERS, background, call, require, until

# Submits a no-op task. What it returns waits for the result.
Submit = Callable[[int], Callable[[], int]]

_PATIENCE_S = 120
_POLL_S = 0.01  # Huey polls, by default ten times more slowly


@contextmanager
def huey_on_sqlite(folder: Path) -> Iterator[Submit]:
    require("Huey", find_spec("huey"))
    _, task = _huey(folder)

    def submit(number: int) -> Callable[[], int]:
        result = task(number)
        return lambda: int(result.get(blocking=True, timeout=_PATIENCE_S, max_delay=_POLL_S))

    with background(*call(_serve_huey, folder), cwd=folder):
        yield submit


@contextmanager
def celery_on_redis(folder: Path) -> Iterator[Submit]:
    require("Celery", find_spec("celery") and find_spec("redis"))
    require("redis-server", shutil.which("redis-server"), "Install Redis.")
    with tempfile.TemporaryDirectory(dir="/tmp") as short:  # a socket's path holds about 100 bytes
        socket = Path(short, "redis")
        durable = "--appendonly", "yes", "--appendfsync", "always", "--save", ""
        with background("redis-server", "--port", 0, "--unixsocket", socket, *durable, cwd=folder):
            until(socket.exists, "Redis")
            app, task = _celery(socket)

            def submit(number: int) -> Callable[[], int]:
                result = task.delay(number)
                return lambda: int(result.get(timeout=_PATIENCE_S))

            with app, background(*call(_serve_celery, socket), cwd=folder):
                yield submit


def _noop(number: int) -> int:
    return number


def _huey(folder: Path) -> tuple[Any, Any]:
    from huey import SqliteHuey

    queue = SqliteHuey(filename=str(folder / "huey.db"), fsync=True, timeout=_PATIENCE_S)
    return queue, queue.task()(_noop)


def _celery(socket: Path) -> tuple[Any, Any]:
    from celery import Celery

    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]  # these outrank the arguments, and would send the tasks to the user's own broker
    address = f"redis+socket://{socket}"
    app = Celery(broker=address, backend=address, set_as_current=False)
    return app, app.task(name="noop", shared=False)(_noop)


def _serve_huey(folder: Path) -> None:
    polling = {"initial_delay": _POLL_S, "max_delay": _POLL_S}
    _huey(folder)[0].create_consumer(workers=WORKERS, worker_type="process", periodic=False, **polling).run()


def _serve_celery(socket: Path) -> None:
    quiet = "--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=ERROR"
    _celery(socket)[0].worker_main(["worker", f"--concurrency={WORKERS}", *quiet])
