"""Notices that a worker's process has gone, and ends one when the core says so."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

import psutil

from inkreel.actors.scheduler.inputs import Died
from inkreel.actors.scheduler.units import Worker


class Processes:
    """psutil knows a process by its id and its start time, so a reused id is never taken for a worker."""

    def __init__(self) -> None:
        self._processes: dict[str, psutil.Process] = {}
        self._cpu_s: dict[str, float] = {}

    def deaths(self, workers: Mapping[str, Worker]) -> Iterator[Died]:
        for address, worker in workers.items():
            if not self._alive(worker):
                self._processes.pop(address, None)
                yield Died(address, self._cpu_s.pop(address, 0.0))

    def kill(self, worker: Worker) -> None:
        if self._alive(worker):
            with suppress(psutil.NoSuchProcess, psutil.AccessDenied):
                self._processes[worker.address].kill()

    def _alive(self, worker: Worker) -> bool:
        try:
            process = self._processes.get(worker.address) or psutil.Process(worker.standing.pid)
            self._processes[worker.address] = process
            with process.oneshot():
                self._cpu_s[worker.address] = sum(process.cpu_times()[:2])
                return process.status() != psutil.STATUS_ZOMBIE
        except (psutil.NoSuchProcess, psutil.AccessDenied):  # its id has gone to another user's process
            return False
