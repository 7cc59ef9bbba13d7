"""A Dask cluster of real processes on this machine. Every one of its ports is on loopback."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import psutil

from inkreel.ops.bench.bench import background, until

_DASK = sys.executable, "-P", "-m", "dask"
_LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


class LoopbackCluster(ExitStack):
    """Leaving it kills what it started."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self._folder = folder
        self.address = "tcp://127.0.0.1:0"

    def start_scheduler(self) -> psutil.Popen:
        """A later one takes the first one's address."""
        notice, port = self._folder / "scheduler.json", self.address.rpartition(":")[2]
        notice.unlink(missing_ok=True)
        command = *_DASK, "scheduler", "--port", port, "--scheduler-file", notice, *_LOOPBACK
        process = self.enter_context(background(*command, cwd=self._folder))
        until(lambda: notice.exists() and notice.read_text().endswith("}"), "Dask's scheduler")
        self.address = json.loads(notice.read_text())["address"]
        return process

    def start_worker(self, *options: object) -> psutil.Popen:
        """It has one thread, unless `options` say otherwise. This returns before it has joined."""
        usual = "--nthreads", 1, "--memory-limit", 0, "--local-directory", self._folder, *_LOOPBACK
        return self.enter_context(background(*_DASK, "worker", self.address, *usual, *options, cwd=self._folder))
