"""Real hosts for tests, driven as a user would drive them."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

from inkreel.ops import Client
from inkreel.schemas.host import HostOptions

OPS = str(Path(sys.executable).with_name("ops"))
HANDLERS = str(Path(__file__).with_name("handlers.py"))


class Host:
    """A workspace and a session in it. Its processes start with `start`, or with the first command that needs them."""

    def __init__(self, workspace, session="default"):
        self.workspace, self.session = workspace, session
        self.client = Client(workspace, session)
        self.env = os.environ | {"OPS_WORKSPACE": str(workspace), "OPS_SESSION": session}

    def start(self, tracers=1, warm=False, **options):
        options = HostOptions(tracers=tracers, handlers=(HANDLERS,), lifetime="permanent", **options)
        self.client.start_host(options, warm=warm)
        return self

    def ops(self, *arguments, code=0, text=True, **keywords):
        done = subprocess.run([OPS, *map(str, arguments)], env=self.env, capture_output=True, text=text, **keywords)
        assert done.returncode == code, (done.stdout, done.stderr, self.output())
        return done

    def json(self, *arguments, **keywords):
        return json.loads(self.ops(*arguments, "--json", **keywords).stdout)

    def popen(self, *arguments, **keywords):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([OPS, *map(str, arguments)], env=self.env, **pipes | keywords)

    def pids(self, role=None):
        return [actor["pid"] for actor in self.client.status()["actors"] if role in (None, actor["role"])]

    def kill(self, role):
        for pid in self.pids(role):
            psutil.Process(pid).kill()
            until(lambda pid=pid: is_gone(pid))

    def output(self):
        path = self.client.workspace.host_output
        return path.read_text() if path.exists() else ""

    def close(self):
        self.client.close()
        self.client.stop_host()


def until(condition, timeout_s=120):
    """Waits for something that another process will bring about, and returns it."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
