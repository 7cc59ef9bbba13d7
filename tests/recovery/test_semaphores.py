"""LMDB's locking on macOS, where a killed process keeps its locks.

On Linux, LMDB_WITH_SEMAPHORES names a folder with a build of the `lmdb` package that locks in that way. `.ci/run`
and `make gate` make one. Only other processes open these logs, since this one has the ordinary build.
"""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.hosts import HANDLERS, OPS

BUILD = os.environ.get("LMDB_WITH_SEMAPHORES", "")
ENVIRONMENT = os.environ | {"PYTHONPATH": BUILD}
PATIENCE_S = 120

pytestmark = pytest.mark.skipif(not BUILD and sys.platform != "darwin", reason="LMDB_WITH_SEMAPHORES is not set")

PRELUDE = """
import ctypes, os, sys
from inkreel.eventlog.fold import fold, recover
from inkreel.eventlog.log import Log
from inkreel.eventlog.workspace import Workspace
from inkreel.ops import Client
from inkreel.schemas import events

log = Log.of(workspace := Workspace(sys.argv[1]))
locks = os.open(workspace.log / "lock.mdb", os.O_RDWR)
assert os.pread(locks, 4, 8) == b"/MDB", "this build of LMDB has no semaphores"

def begin_epoch():
    state = recover(log)
    fold(state, event := events.HostStarted(state.host.epoch + 1), 0.0)
    log.append(0.0, [event], state.take_changes())
    return event.epoch
"""
DIE = "\nos.kill(os.getpid(), 9)"


def run(script, workspace, code=0):
    command = [sys.executable, "-c", PRELUDE + script, workspace]
    done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, timeout=PATIENCE_S)
    assert done.returncode == code, done.stderr
    return done.stdout.strip()


@contextmanager
def held_open(workspace):
    """As by a client or another actor. LMDB makes new semaphores only when nobody has the log open."""
    command = [sys.executable, "-c", f"{PRELUDE}print(flush=True); sys.stdin.read()", workspace]
    with subprocess.Popen(command, env=ENVIRONMENT, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        yield


def test_the_next_writer_keeps_a_commit_that_the_killed_one_had_not_yet_announced(tmp_path):
    killed_in_commit = """
begin_epoch(), begin_epoch()
held = log._handle.env.begin(write=True)
os.pwrite(locks, (held.id() - 2).to_bytes(8, sys.byteorder), 40)
assert log.position() == 1
"""
    with held_open(tmp_path):
        run(killed_in_commit + DIE, tmp_path, -signal.SIGKILL)
        assert run("print(begin_epoch(), log.position())", tmp_path) == "3 3"


def test_a_killed_reader_blocks_nobody(tmp_path):
    killed_among_readers = """
libc = ctypes.CDLL(None)
libc.sem_open.restype = ctypes.c_void_p
assert libc.sem_wait(ctypes.c_void_p(libc.sem_open(os.pread(locks, 32, 8), 0))) == 0
"""
    with held_open(tmp_path):
        run(killed_among_readers + DIE, tmp_path, -signal.SIGKILL)
        assert run("print(begin_epoch())", tmp_path) == "1"


def test_a_host_goes_on_after_its_scheduler_is_killed_inside_a_commit(tmp_path):
    def ops(*arguments):
        command = [OPS, *arguments, "--workspace", tmp_path]
        subprocess.run(command, env=environment, capture_output=True, check=True, timeout=PATIENCE_S)

    environment = os.environ | {"PYTHONPATH": f"{Path(__file__).with_name('doomed')}:{BUILD}"}
    ops("start", "--detach", "--no-bridge", "--tracers", "1", "--handlers", HANDLERS)
    try:
        (tmp_path / "run/doom").touch()
        assert run("print(Client(workspace.root).submit('double', 21).result())", tmp_path) == "42"
        assert "ended with code -9" in (tmp_path / "run/host.log").read_text()
        ops("replay", "--check")
    finally:
        ops("stop")
