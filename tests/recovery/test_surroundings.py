"""What a host and its clients meet on real machines: resource limits, umasks, forks and odd paths."""

import multiprocessing
import os
import resource
import signal
import subprocess
import sys

import pytest

from inkreel.ops import Client
from inkreel.ops.doctor import checks
from inkreel.schemas import limits
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.host import HostOptions
from tests.bridges import Web
from tests.clips import numbered_clip
from tests.hosts import HANDLERS, Host, until
from tests.pictures import picture


def limited(kind, limit):
    return {"preexec_fn": lambda: resource.setrlimit(kind, (limit, limit))}


@pytest.mark.usefixtures("_shared_host")  # which has compiled the kernels
def test_the_starters_limit_on_file_size_binds_no_later_command(own_host, tmp_path):
    small = limited(resource.RLIMIT_FSIZE, limits.MIB)
    own_host.ops("start", "--detach", "--no-bridge", "--tracers", "1", "--handlers", HANDLERS, **small)
    (large := tmp_path / "large").write_bytes(bytes(limits.MIB))
    arguments = {"path": str(large), "text": "more"}
    submit = f"from inkreel.ops import Client; print(Client().submit('append', {arguments}).exception())"
    refusal = subprocess.check_output([sys.executable, "-c", submit], env=own_host.env, **small)
    assert b"ulimit -f" in refusal
    own_host.client.submit("append", arguments).result()
    assert large.stat().st_size == limits.MIB + 4


def test_the_main_job_runs_in_8_gb_of_addresses_in_a_workspace_whose_name_is_not_utf8(tmp_path):
    host = Host(tmp_path / os.fsdecode(b"caf\xe9"))
    small, clip = limited(resource.RLIMIT_AS, 8 * 10**9), numbered_clip(tmp_path / "in.mp4", count=3, beep_at=0)
    try:
        assert host.json("start", "--detach", "--tracers", "1", **small)["workspace"] == str(host.workspace)
        supervisor = host.pids("supervisor")
        host.ops("trace", clip, "-o", tmp_path / "out.mp4", "--into", tmp_path / "plan.drawio", **small)
        host.ops("canvas", "render", tmp_path / "plan.drawio", "-o", tmp_path / "plan.png", **small)
        web = Web(host)
        task = web.run(upload=web.upload(clip.read_bytes(), "in.mp4"), settings={"format": "webm"})
        assert web.get(f"/api/tasks/{task['id']}/file").startswith(b"\x1aE\xdf\xa3")
        web.get("/api/status"), web.get("/api/canvases")
        host.ops("clean", "--keep", "0", "--grace", "0", **small)
        assert host.json("doctor", **small)["ok"]
        assert host.pids("supervisor") == supervisor and "Traceback" not in host.output()
    finally:
        host.close()


def test_a_host_that_gives_up_says_why_though_its_workspaces_name_is_not_utf8(tmp_path):
    (module := tmp_path / "doomed.py").write_text("import os\nos._exit(7)\n")
    with Client(tmp_path / os.fsdecode(b"caf\xe9")) as client, pytest.raises(InkreelError, match=r"in a row.*caf\?"):
        client.start_host(HostOptions(tracers=1, handlers=(str(module),)))


def test_a_log_outgrows_the_maps_of_processes_under_a_limit_on_addresses(tmp_path):
    script = """
import os, sys
from inkreel.eventlog.faults import UnusableLogError
from inkreel.eventlog.log import Log
from inkreel.eventlog.workspace import Workspace
from inkreel.schemas import events, limits

limits.LOG_MAP_STEP_BYTES = 256 * limits.KIB
log = Log.of(Workspace(sys.argv[1]))
if os.fork():
    os.wait()
    print(log.position())
    sys.exit()
for _ in range(40):
    try:
        log.append(0.0, [events.Lost("x" * 50_000)], ())
    except UnusableLogError:  # the scheduler then recovers, and its clients send again
        log.append(0.0, [events.Lost("x" * 50_000)], ())
"""
    command = [sys.executable, "-c", script, tmp_path]
    assert subprocess.check_output(command, **limited(resource.RLIMIT_AS, 8 * 10**9)) == b"40\n"


def test_each_part_of_a_host_has_the_umask_of_whom_it_acts_for(own_host, tmp_path):
    own_host.ops("clean", umask=0)
    own_host.ops("start", "--detach", "--tracers", "1", "--handlers", HANDLERS, "--folder", tmp_path, umask=0o027)
    own_host.client.submit("append", {"path": str(tmp_path / "handled"), "text": ""}).result()
    Web(own_host).run(path=str(picture(tmp_path / "a.png")), output="served.svg")
    assert {(tmp_path / name).stat().st_mode & 0o777 for name in ("handled", "served.svg")} == {0o640}
    written_by_actors = [own_host.workspace / "reserve", *(own_host.workspace / "run/recordings").iterdir()]
    assert {path.stat().st_mode & 0o777 for path in written_by_actors} == {0o600}


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*:DeprecationWarning")
def test_a_client_works_on_in_forked_children_and_in_their_parent(host, tmp_path):
    client, gate = host.client, tmp_path / "gate"
    pending = client.submit("gate", str(gate))
    pending.add_done_callback(lambda _: (tmp_path / f"called-{os.getpid()}").touch())
    assert [client.submit("double", number).result() for number in range(20)] == list(range(0, 40, 2))

    def in_child():
        with pytest.raises(InkreelError, match="client_forked"):
            pending.result(0)
        futures = [client.submit("double", os.getpid()) for _ in range(20)]
        assert {future.result(100) for future in futures} == {2 * os.getpid()}
        assert client.task(futures[0].id).execution == "generated"
        client.close()

    children = [multiprocessing.get_context("fork").Process(target=in_child, daemon=True) for _ in range(2)]
    for child in children:
        child.start()
    assert [child.join(120) or child.exitcode for child in children] == [0, 0]
    gate.touch()
    assert pending.result() == "through"
    assert len(list(client.tasks())) == 1 + 3 * 20
    assert [path.name for path in until(lambda: list(tmp_path.glob("called-*")))] == [f"called-{os.getpid()}"]


def test_the_doctor_does_not_call_a_host_well_that_gives_no_answer(rough, monkeypatch):
    assert checks._host(rough.client.workspace).verdict == "ok"
    monkeypatch.setattr(limits, "SILENCE_S", 0.2)
    (broker,) = rough.pids("broker")
    os.kill(broker, signal.SIGSTOP)
    try:
        assert checks._host(rough.client.workspace).verdict == "fault"
    finally:
        os.kill(broker, signal.SIGCONT)


def test_a_host_is_reached_again_after_its_sockets_are_removed(rough):
    rough.client.workspace.socket().unlink()
    rough.client.workspace.shortcut_socket().unlink()
    assert rough.json("status")["running"]
