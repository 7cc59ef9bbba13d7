"""Keeps the process set alive, and takes it down in order."""

import logging
import os
import select
import signal
import stat
import sys
import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import Future

import msgspec

from inkreel.actors.scheduler import reserve
from inkreel.broker.client import Connection
from inkreel.eventlog.files import explain, free_bytes, replace_file
from inkreel.eventlog.log import Log
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.host import origin
from inkreel.ops.host.children import Child
from inkreel.ops.host.launcher import last_failure, read_options, with_own_umask
from inkreel.ops.host.roles import HOPELESS, Seat, record_failure, seats, umask_of
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.host import HostOptions, SchedulerStatus
from inkreel.schemas.requests import GetStatus
from inkreel.schemas.tasks import DEFAULT_SESSION

_RESTART_SPACING_S = 0.1
_MAX_OUTPUT_BYTES = 8 * limits.MIB
_SCHEDULER, _BROKER = Seat("scheduler"), Seat("broker")
_logger = logging.getLogger(__name__)


class Supervisor:
    """SIGTERM and SIGINT stop the host. SIGUSR1 makes it take on the options in the workspace."""

    def __init__(self, workspace: Workspace, options: HostOptions) -> None:
        self._workspace, self._options = workspace, options
        self._children: dict[Seat, Child] = {}
        self._leaving: list[Child] = []
        self._false_starts: Counter[Seat] = Counter()
        self._not_before: dict[Seat, float] = {}
        self._signals, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer, warn_on_full_buffer=False)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1, signal.SIGCHLD):
            signal.signal(number, lambda *_: None)
        self._tied = stat.S_ISFIFO(os.fstat(0).st_mode)  # to the command that started it, until that pipe closes
        self._orphaned = False
        self._status: Future[bytes] | None = None
        # These count time spent waiting and not the clock, which a suspend would move.
        self._patience_s = limits.STALL_S  # for the scheduler's next answer. Its first may follow a slow recovery.
        self._unlisted_s: dict[Child, float] = {}  # of each worker that a scheduler has ever listed

    def run(self) -> None:
        """The caller has claimed the workspace. Raises InkreelError if the host can't be kept up."""
        self._workspace.host_failure.unlink(missing_ok=True)
        if free_bytes(self._workspace.root) < limits.RESERVE_BYTES:
            reserve.release(self._workspace)  # only a running host can clean
        try:
            replace_file(self._workspace.host_options, msgspec.json.encode(self._options))
        except OSError as error:
            raise explain(error) from None
        self._log = Log.of(self._workspace)
        self._connection = Connection(self._workspace, DEFAULT_SESSION)
        try:
            while self._reap():
                self._fill_seats()
                if not self._wait():
                    break
        finally:
            self._take_down()

    def _fill_seats(self) -> None:
        wanted = seats(self._options)
        for seat in [seat for seat in self._children if seat not in wanted]:
            self._leaving.append(self._children.pop(seat))
            self._leaving[-1].terminate()
            self._unlisted_s.pop(self._leaving[-1], None)
        for seat in wanted:
            if seat not in self._children and time.monotonic() >= self._not_before.get(seat, 0.0):
                self._children[seat] = Child(self._workspace, seat, self._log.position(), umask_of(seat, self._options))
                self._not_before[seat] = time.monotonic() + _RESTART_SPACING_S

    def _reap(self) -> bool:
        """False once the scheduler has stopped of its own accord."""
        self._log.release_dead_readers()  # the scheduler does this too, unless a dead reader has it blocked
        self._leaving = [child for child in self._leaving if child.exit_code() is None]
        if _SCHEDULER in self._children and self._children[_SCHEDULER].exit_code() == 0:
            return False
        for seat, child in list(self._children.items()):
            if (code := child.exit_code()) is not None:
                del self._children[seat]
                if code == HOPELESS:
                    raise InkreelError.of(last_failure(self._workspace))
                if code:
                    _logger.warning("The %s %d ended with code %d", seat.role, child.pid, code)
                if seat == _SCHEDULER:
                    self._patience_s = limits.STALL_S
                self._unlisted_s.pop(child, None)
                self._count_false_start(seat, child, code)
        return True

    def _count_false_start(self, seat: Seat, child: Child, code: int) -> None:
        # A worker that died while the log grew may have died of its work, which the scheduler caps by itself.
        excused = code == -signal.SIGKILL or (seat != _SCHEDULER and self._log.position() > child.log_position)
        early = time.monotonic() - child.started_at < limits.FALSE_START_S
        self._false_starts[seat] = self._false_starts[seat] + 1 if early and not excused else 0
        if self._false_starts[seat] >= limits.MAX_FALSE_STARTS:
            message = f"The {seat.role} failed {limits.MAX_FALSE_STARTS} times in a row, so the host has stopped."
            raise InkreelError("host_failed", message, f"See {self._workspace.host_output}, and run `ops doctor`.")

    def _wait(self) -> bool:
        """False once the host should stop."""
        hurried = self._orphaned or len(self._children) < len(seats(self._options))
        timeout_s = _RESTART_SPACING_S if hurried else 1.0
        ready, _, _ = select.select([self._signals, *([0] if self._tied else [])], [], [], timeout_s)
        if 0 in ready:
            if self._options.lifetime == "permanent":
                return False
            self._tied, self._orphaned = False, True
        numbers = set(os.read(self._signals, 4096)) if self._signals in ready else set()
        if signal.SIGUSR1 in numbers:
            self._options = read_options(self._workspace)
            self._tied = self._orphaned = False  # it now belongs to whoever asked for that too
        self._ask_scheduler(0.0 if ready else timeout_s)
        if self._workspace.host_output.is_file() and self._workspace.host_output.stat().st_size > _MAX_OUTPUT_BYTES:
            os.truncate(self._workspace.host_output, 0)
        gone = not self._workspace.log.exists()
        return not gone and not numbers & {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}

    def _ask_scheduler(self, waited_s: float) -> None:
        if self._status is not None and not self._status.done():
            self._patience_s -= waited_s
            if self._patience_s < 0:
                _logger.warning("The scheduler does not answer, so it and the broker are replaced")
                self._patience_s = limits.STALL_S
                for seat in self._children.keys() & {_SCHEDULER, _BROKER}:
                    self._children[seat].kill()
            return
        if self._status is not None:
            self._patience_s = 2 * limits.SILENCE_S
            if self._status.exception() is None:
                self._call_roll(msgspec.msgpack.decode(self._status.result(), type=SchedulerStatus), waited_s)
        lifetime = self._options.lifetime
        idle_s = None if lifetime == "permanent" else 0.0 if self._orphaned else limits.IDLE_EXIT_S
        self._status = self._connection.ask(GetStatus(idle_s))

    def _call_roll(self, status: SchedulerStatus, waited_s: float) -> None:
        """A worker that was wedged when the scheduler restarted is unknown to the new one, which can't end it."""
        listed = {worker.pid for worker in status.workers}
        for seat, child in self._children.items():
            if child.pid in listed:
                self._unlisted_s[child] = 0.0
            elif child in self._unlisted_s:
                self._unlisted_s[child] += waited_s
                if self._unlisted_s[child] > limits.SILENCE_S:
                    _logger.warning("The %s %d has not greeted the scheduler, so it is replaced", seat.role, child.pid)
                    child.kill()

    def _take_down(self) -> None:
        """The scheduler goes first: it has the workers checkpoint, and then disposes of them."""
        self._connection.close()
        if scheduler := self._children.pop(_SCHEDULER, None):
            self._end([scheduler], 5 * limits.CANCEL_DEADLINE_S)
        self._end([*self._children.values(), *self._leaving], limits.CANCEL_DEADLINE_S + 1)
        for socket in (self._workspace.socket(), self._workspace.shortcut_socket()):
            socket.unlink(missing_ok=True)

    def _end(self, children: Iterable[Child], patience_s: float) -> None:
        kill_at = time.monotonic() + patience_s
        for child in children:
            child.terminate()
        while children := [child for child in children if child.exit_code() is None]:
            if time.monotonic() > kill_at:
                for child in children:
                    child.kill()
            if select.select([self._signals], [], [], _RESTART_SPACING_S)[0]:
                os.read(self._signals, 4096)


def reconfigure(workspace: Workspace, options: HostOptions) -> None:
    options = with_own_umask(options)
    if (supervisor := workspace.holder("supervisor")) and read_options(workspace) != options:
        replace_file(workspace.host_options, msgspec.json.encode(options))
        os.kill(supervisor, signal.SIGUSR1)


def _supervise(workspace: Workspace, options: HostOptions) -> None:
    """Returns at once if the workspace already has a supervisor."""
    logging.basicConfig(format="%(asctime)s supervisor %(process)d: %(message)s")
    try:
        supervisor = Supervisor(workspace, options)  # its signal handlers come before anyone can learn its id
        if workspace.claim("supervisor", origin.note()):
            supervisor.run()
    except InkreelError as error:
        record_failure(workspace, error.problem)
        raise SystemExit(HOPELESS) from None


if __name__ == "__main__":
    _supervise(Workspace(sys.argv[1]), msgspec.json.decode(sys.argv[2], type=HostOptions))
