"""The log's file, and what LMDB does and does not do for it."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import lmdb
import pytest

from inkreel.eventlog import log as log_module
from inkreel.eventlog.fold import fold, recover
from inkreel.eventlog.log import EVENTS, Log
from inkreel.eventlog.pages import DATA, LOCKS, open_pages
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import events
from inkreel.schemas.errors import InkreelError


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path)


def write(log, *new):
    state = recover(log)
    for event in new:
        fold(state, event, 0.0)
    log.append(0.0, new, state.take_changes())


def killed_after(script, workspace):
    prelude = "import os, sys\nfrom inkreel.eventlog.pages import *\nenv = open_pages(folder := Path(sys.argv[1]))\n"
    done = subprocess.run([sys.executable, "-c", f"{prelude}{script}\nos.kill(os.getpid(), 9)", workspace.log])
    assert done.returncode == -signal.SIGKILL


@pytest.mark.skipif(sys.platform != "linux", reason="it knows the layout of the lock file")
def test_recovery_sees_a_commit_that_its_killed_writer_had_not_yet_shown_to_readers(workspace):
    log = Log.of(workspace)
    write(log, events.HostStarted(1))
    write(log, events.HostStarted(2))
    unshow = f"""
held = env.begin(write=True)
locks = os.open(folder / {LOCKS!r}, os.O_RDWR)
shown, earlier = ((held.id() - back).to_bytes(8, sys.byteorder) for back in (1, 2))
os.pwrite(locks, earlier, os.pread(locks, 64, 0).index(shown))
"""
    killed_after(unshow, workspace)
    assert log.position() == 1
    assert recover(log).host.epoch == 2


def test_an_append_is_refused_if_the_log_is_not_where_its_writer_left_it(workspace):
    log = Log.of(workspace)
    write(log, events.HostStarted(1))
    with pytest.raises(InkreelError, match="ends at event 1"):
        log.append(0.0, [events.HostStopped()], (), after=0)
    assert log.position() == 1


def test_a_killed_reader_pins_pages_until_it_is_released(workspace):
    log = Log.of(workspace)

    def growth_bytes():
        before = (workspace.log / DATA).stat().st_size
        for _ in range(50):
            log.append(0.0, [events.HostStopped()], ())
        return (workspace.log / DATA).stat().st_size - before

    growth_bytes()
    killed_after("held = env.begin()", workspace)
    pinned = growth_bytes()
    log.release_dead_readers()
    assert growth_bytes() < pinned / 10


def test_a_key_out_of_order_is_an_error_though_lmdb_only_returns_false(workspace):
    with open_pages(workspace.log) as env, env.begin(write=True) as transaction:
        transaction.put(EVENTS + b"\1", b"")  # it reads as position 1, and sorts after position 2
    with pytest.raises(InkreelError, match="log_damaged"):
        Log.of(workspace).append(0.0, [events.HostStopped()], ())


def test_a_file_cut_at_any_page_is_named_or_else_is_whole(workspace):
    log = Log.of(workspace)
    for epoch in range(1, 9):
        write(log, events.HostStarted(epoch), events.Lost("long " * 200 * epoch))
    entries, whole = list(log.read()), (workspace.log / DATA).read_bytes()
    log.close()
    outcomes = []
    for size_bytes in (len(whole) - 4096, len(whole) - 8192, len(whole) - 1, len(whole) // 8192 * 4096, 8192, 100, 0):
        (workspace.log / DATA).write_bytes(whole[:size_bytes])
        try:
            log = Log.of(workspace)
        except InkreelError as error:
            outcomes.append(error.code)
        else:
            assert list(log.read()) == entries
            log.close()
    assert outcomes[-5:] == ["log_damaged"] * 5


def test_a_sound_file_whose_last_pages_were_never_written_is_no_alarm(workspace, monkeypatch):
    with open_pages(workspace.log) as env:
        for _ in range(4):
            with env.begin(write=True) as transaction:
                transaction.put(b"kept", b"")
        with env.begin(write=True) as transaction:
            transaction.put(b"passing", bytes(200_000))
            transaction.delete(b"passing")
        assert (workspace.log / DATA).stat().st_size < (env.info()["last_pgno"] - 8) * env.stat()["psize"]
    log = Log.of(workspace)
    log.append(0.0, [events.HostStarted(1)], ())
    log.close()
    monkeypatch.delattr(log_module, "can_be_walked")  # the writer has padded it
    assert Log.of(workspace).position() == 1


def test_one_process_gets_one_handle_because_lmdb_allows_no_second(workspace):
    log = Log.of(workspace)
    assert Log.of(Workspace(workspace.root)) is log
    with pytest.raises(lmdb.Error, match="already open"):
        open_pages(workspace.log)


def test_a_thread_may_open_the_log_just_as_another_lets_go_of_it(tmp_path):
    workspace = Workspace(tmp_path)

    def look(number):
        for _ in range(number % 40):  # so that at times no thread holds it
            tmp_path.stat()
        return Log.of(workspace).position()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(look, range(2000))) == {0}
