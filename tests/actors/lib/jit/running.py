"""Runs code in the small installation that the `copy` fixture makes."""

import os
import subprocess
import sys


def run(copy, code, **env):
    folder = copy.parents[2]
    env = os.environ | {"XDG_CACHE_HOME": str(folder / "cache"), "PYTHONPATH": str(folder)} | env
    return subprocess.check_output([sys.executable, "-B", "-c", code], env=env, text=True).strip()
