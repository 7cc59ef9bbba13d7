"""Chooses whom to kill, from among the processes that this client's own launcher began."""

from contextlib import suppress
from random import Random

import psutil

from inkreel.ops.client import Client
from inkreel.ops.host.roles import MODULES

WHOLE_HOST = "whole host"
# Those that hold the most state come up most often.
_WEIGHTS = {
    "scheduler": 5,
    "tracer": 4,
    "decoder": 4,
    "broker": 4,
    "exporter": 2,
    "committer": 2,
    "cleaner": 1,
    "supervisor": 1,
    WHOLE_HOST: 1,
}


def victims(count: int, random: Random) -> list[str]:
    """Even a short list has the whole host in it."""
    chosen = [WHOLE_HOST, *random.choices(list(_WEIGHTS), list(_WEIGHTS.values()), k=count - 1)]
    random.shuffle(chosen)
    return chosen


def kill(client: Client, victim: str, random: Random) -> bool:
    """False if no such process is running at the moment."""
    if (launched := client.launcher.process) is None or launched.returncode is not None:
        return False
    with suppress(psutil.NoSuchProcess):
        supervisor = psutil.Process(launched.pid)
        roles = {supervisor: "supervisor"} | {child: _role_of(child) for child in supervisor.children()}
        able = [process for process, role in roles.items() if victim in (role, WHOLE_HOST)]
        for process in random.sample(able, len(able) if victim == WHOLE_HOST else min(1, len(able))):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        return bool(able)
    return False


def _role_of(child: psutil.Process) -> str:
    return next((word for word in child.cmdline() if word in MODULES), "")
