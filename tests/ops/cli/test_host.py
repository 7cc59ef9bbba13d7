import json
import subprocess
import sys
from pathlib import Path

from inkreel.actors.lib.jit.cache import COMPILING
from tests.hosts import is_gone
from tests.pictures import animation, picture


def test_results_do_not_depend_on_the_pool_and_tasks_come_back_from_the_log_alone(own_host, host, tmp_path):
    inputs = [animation(tmp_path / "clip.png", range(0, 48, 2), seed=11), picture(tmp_path / "still.png", 12)]

    def traced(by, folder):
        by.ops("trace", *inputs, "--format", "frames", "-o", tmp_path / folder)
        return {path.relative_to(tmp_path / folder): path.read_bytes() for path in (tmp_path / folder).glob("*/*")}

    own_host.start(tracers=1, warm=True)
    with_one = traced(own_host, "one")
    assert len(with_one) == 24 + 1 + 2
    assert traced(host, "two") == with_one

    listed = own_host.json("tasks")
    pids = own_host.pids()
    own_host.ops("stop")
    assert all(map(is_gone, pids))
    assert own_host.json("status")["actors"] == []
    own_host.client.log.drop_snapshot()
    for memo in own_host.client.workspace.memos.iterdir():
        memo.unlink()
    own_host.start(tracers=3, warm=True)
    assert own_host.json("tasks") == listed
    assert len(own_host.pids("tracer")) == 3
    assert traced(own_host, "three") == with_one


def test_an_ephemeral_host_is_announced_and_ends_with_its_command(own_host, tmp_path):
    done = own_host.ops("trace", picture(tmp_path / "a.png"), "--ephemeral")
    # Another test may be compiling.
    (announcement,) = (line for line in done.stderr.splitlines() if not line.startswith((COMPILING, "Compiled ")))
    assert announcement.startswith("Started a host")
    assert not own_host.client.workspace.has_host()


def test_the_socket_and_the_workspace_are_the_owners_alone(host):
    workspace = host.client.workspace
    for folder in (workspace.socket().parent, workspace.store, workspace.log, workspace.buffers):
        assert folder.stat().st_mode & 0o077 == 0


def test_a_folder_of_the_users_is_not_taken_for_a_workspace(host, tmp_path):
    picture(tmp_path / "store" / "precious.png")
    assert host.json("tasks", "--workspace", tmp_path, code=1)["error"]["code"] == "workspace_unusable"


def test_bad_handlers_are_refused_before_anything_starts(own_host, tmp_path):
    (tmp_path / "kinds.py").write_text("import nothing_of_the_sort")
    done = own_host.ops("start", "--detach", "--handlers", "kinds", code=1, cwd=tmp_path)
    assert "nothing_of_the_sort" in done.stderr
    assert not own_host.client.workspace.has_host()


def test_tracing_from_the_command_line_loads_no_heavy_library():
    program = "import json, sys, inkreel.ops.cli.trace; print(json.dumps(list(sys.modules)))"
    loaded = json.loads(subprocess.check_output([sys.executable, "-c", program]))
    assert not {"numpy", "av", "numba", "lxml", "PIL", "rich", "psutil"} & set(loaded)


def test_the_documented_handler_runs(own_host):
    project = Path(__file__).parents[3]
    own_host.ops("start", "--detach", "--tracers", 1, "--handlers", "docs/examples/handlers.py", cwd=project)
    assert own_host.ops("submit", "count-primes", '{"below": 100}').stdout == "25\n"
    assert "out_of_range" in own_host.ops("submit", "count-primes", '{"below": 0}', code=1).stderr
