"""A command that finds a host of another installation."""

import os
import shutil
import subprocess
from pathlib import Path

import msgspec
import pytest

from inkreel.ops import Client
from inkreel.ops.host import origin
from inkreel.schemas.errors import InkreelError
from tests.hosts import HANDLERS, OPS, until
from tests.recovery.peers import runs

SOURCE = Path(origin.__file__).parents[2]


@pytest.fixture(scope="module")
def older(tmp_path_factory):
    """The environment for the commands of an installation that differs in one file, and is a year older."""
    folder = tmp_path_factory.mktemp("older")
    shutil.copytree(SOURCE, folder / "inkreel", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "inkreel/ops/since_removed.py").write_text("pass\n")
    for path in folder.rglob("*.py"):
        os.utime(path, (path.stat().st_mtime - 365 * 86_400,) * 2)
    return {"PYTHONPATH": str(folder)}


def ops_of(installation, host, *arguments):
    done = subprocess.run([OPS, *arguments], env=host.env | installation, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def supervisor_of(host):
    return host.client.workspace.holder("supervisor")


def test_an_older_host_is_refused_while_busy_and_then_replaced_with_its_options(own_host, older, tmp_path):
    host, gate = own_host, tmp_path / "gate"
    ops_of(older, host, "start", "--detach", "--tracers", "1", "--handlers", HANDLERS)
    old, address = supervisor_of(host), host.client.status()["bridge"]["url"]
    assert "older installation" in host.ops("doctor").stdout
    with pytest.raises(InkreelError, match="host_outdated"), Client(host.workspace, start_host=False) as bystander:
        bystander.submit("echo")

    submit = f"from inkreel.ops import Client; print(Client().submit('gate', {str(gate)!r}).id)"
    task = subprocess.check_output([Path(OPS).with_name("python"), "-c", submit], env=host.env | older, text=True)
    until(lambda: runs(gate))
    assert "[host_outdated]" in host.ops("clean", code=1).stderr
    gate.touch()
    assert host.client.wait(task.strip()).generation == 1
    assert supervisor_of(host) == old

    assert "older installation of Inkreel, so it is replaced" in host.ops("clean", "--ephemeral").stderr
    new = supervisor_of(host)
    assert new not in (old, None)
    assert host.client.submit("double", 4).result() == 8
    assert until(lambda: host.client.status()["bridge"])["url"] == address
    ops_of(older, host, "clean")
    assert supervisor_of(host) == new


def test_a_host_that_left_no_note_is_from_before_there_were_any(own_host):
    own_host.ops("clean")
    old = supervisor_of(own_host)
    os.truncate(own_host.workspace / "run/supervisor.lock", 10)
    commands = [own_host.popen("clean") for _ in range(2)]
    assert sum("is replaced" in command.communicate()[1] for command in commands) == 1
    assert [command.returncode for command in commands] == [0, 0]
    assert supervisor_of(own_host) not in (old, None)


@pytest.mark.parametrize(
    ("differences", "outdated"),
    [
        ({}, False),
        ({"changed_at_ns": 0}, False),
        ({"changed_at_ns": 0, "source_digest": "other"}, True),
        ({"changed_at_ns": 2**62, "source_digest": "other"}, True),
        ({"folder": b"/other", "changed_at_ns": 0}, False),
        ({"folder": b"/other", "changed_at_ns": 2**62, "source_digest": "other", "release": (0, 1, 0)}, True),
        ({"folder": b"/other", "changed_at_ns": 0, "source_digest": "other", "release": (99, 0, 0)}, False),
    ],
    ids=["same", "reinstalled", "upgraded", "downgraded", "twin", "earlier release", "later release"],
)
def test_which_hosts_are_outdated(differences, outdated):
    own = msgspec.msgpack.decode(origin.note(), type=origin.Origin)
    assert origin._is_outdated(msgspec.structs.replace(own, **differences)) == outdated
