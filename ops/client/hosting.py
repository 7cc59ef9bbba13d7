"""Starting and stopping the host, and asking how it is."""

import os
import signal
import time
from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec

from inkreel.actors.client.session import Session
from inkreel.actors.client.tasks import Tasks
from inkreel.ops.host.launcher import Launcher, read_options
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.host import ActorStatus, BridgeNotice, HostOptions, SchedulerStatus
from inkreel.schemas.requests import GetStatus

_POLL_S = 0.02
_LOCK_HOLDERS = ("supervisor", "broker", "scheduler")


class Hosting:
    def __init__(self, session: Session, tasks: Tasks, launcher: Launcher) -> None:
        self._session, self._tasks = session, tasks
        self.workspace, self.launcher = session.workspace, launcher

    def start_host(self, options: HostOptions | None = None, *, warm: bool = True) -> None:
        """Starts a host or gives the running one these options, and returns once every actor is there.

        With `warm` the tracers have also loaded their kernels, which takes a while the first time.
        """
        from inkreel.actors.lib.jit.ahead.builders import compile_all
        from inkreel.ops.host.roles import seats
        from inkreel.ops.host.supervisor import reconfigure

        if warm:
            compile_all()
        options = options or HostOptions(lifetime="permanent")
        was_running = self.workspace.has_host()
        self.launcher.ensure(options)
        status = self._session.ask(GetStatus(), SchedulerStatus)
        if not self.workspace.holder("supervisor"):
            return  # its actors were started by hand
        had = read_options(self.workspace)
        replaced = (had.handlers, had.import_folder) != (options.handlers, options.import_folder)
        leaving = {worker.pid for worker in status.workers if replaced and worker.role == "tracer"}
        leaving |= {worker.pid for worker in status.workers if worker.cluster and had.dask != options.dask}
        reconfigure(self.workspace, options)
        wanted = Counter(seat.role for seat in seats(options))
        while True:
            there = Counter(role for role in _LOCK_HOLDERS if self.workspace.holder(role))
            there.update(w.role for w in status.workers if w.pid not in leaving and (w.ready or not warm))
            if (bridge := self._bridge()) and bridge.options == options.bridge:
                if bridge.problem:
                    reconfigure(self.workspace, had) if was_running else self.stop_host()
                    raise InkreelError.of(bridge.problem)
                there["bridge"] = 1
            if there >= wanted:
                return
            time.sleep(_POLL_S)
            self.launcher.raise_if_failed()
            status = self._session.ask(GetStatus(), SchedulerStatus)

    def stop_host(self) -> bool:
        """Returns once running work has been checkpointed and every process has gone. False if none ran."""
        for role in ("supervisor", "scheduler"):
            while (pid := self.workspace.holder(role)) == 0:
                time.sleep(_POLL_S)
            if pid is not None:
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGTERM)
                while self.workspace.holder(role) == pid:
                    time.sleep(_POLL_S)
                return True
        return False

    def scheduler_status(self) -> SchedulerStatus | None:
        """None if no host runs. It starts none."""
        if not self.workspace.has_host():
            return None
        try:
            return self._session.ask(GetStatus(), SchedulerStatus)
        except InkreelError as error:
            if error.code in ("no_host", "host_stopped"):
                return None
            raise

    def status(self) -> dict[str, Any]:
        """What `ops status --json` prints."""
        scheduler = self.scheduler_status()
        workers = scheduler.workers if scheduler else ()
        actors = [ActorStatus(role, pid) for role in _LOCK_HOLDERS if (pid := self.workspace.holder(role))]
        if bridge := self._bridge():
            actors.append(ActorStatus("bridge", bridge.pid))
        status = {
            "running": scheduler is not None,
            "workspace": str(self.workspace.root),
            "actors": [*actors, *workers],
            "credit": {
                "tasks": {"granted": sum(w.tasks.granted for w in workers), "used": sum(w.tasks.used for w in workers)},
                "bytes": {"granted": sum(w.bytes.granted for w in workers), "used": sum(w.bytes.used for w in workers)},
            },
            "bridge": {"url": bridge.url, "token_file": str(self.workspace.token)} if bridge and bridge.url else None,
            "cluster": next((worker.cluster for worker in workers if worker.cluster), None),
            "queue_paused": self._tasks.queue_is_paused(),
        }
        if scheduler:
            status |= {name: getattr(scheduler, name) for name in ("epoch", "budget", "unfinished", "refusing")}
        plain: dict[str, Any] = msgspec.to_builtins(status)
        return plain

    def _bridge(self) -> BridgeNotice | None:
        try:
            notice = msgspec.json.decode(self.workspace.bridge_notice.read_bytes(), type=BridgeNotice)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        # The bridge itself must not look at its lock.
        return notice if notice.pid == os.getpid() or notice.pid == self.workspace.holder("bridge") else None
