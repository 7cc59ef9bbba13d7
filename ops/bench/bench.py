"""What a case works with: a scratch folder, hosts in it, inputs, and fair ways to take times."""

import itertools
import os
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from inkreel.ops.bench.inputs import Inputs
from inkreel.ops.client import Client
from inkreel.schemas.errors import InkreelError
from inkreel.schemas.host import HostOptions
from inkreel.schemas.settings import Tracing

OPS = Path(sys.executable).with_name("ops")
WORKERS = 2  # the targets are stated for two, whatever the machine has


class Bench:
    def __init__(self, folder: Path, runs: int = 5, files: Sequence[Path] = (), clip_s: float = 100.0) -> None:
        self.folder, self.runs, self.files, self.clip_s = folder, runs, files, clip_s
        self.media = [path for path in files if ".drawio" not in path.name.lower()]  # and the rest are canvases
        self._numbers = itertools.count(1)
        self.inputs = Inputs(self.path)

    def path(self, suffix: str = "") -> Path:
        """A new name in the scratch folder."""
        return self.folder / f"{next(self._numbers)}{suffix}"

    def new_detail(self) -> float:
        """The default and a hair, which keeps a host from reusing what it has traced before."""
        return Tracing().detail + next(self._numbers) * 1e-12

    def new_folder(self) -> Path:
        (folder := self.path()).mkdir()
        return folder

    @contextmanager
    def host(self, workspace: Path | None = None, tracers: int = WORKERS, **options: Any) -> Iterator[Client]:
        """A warm host, by default in a new workspace. `options` are fields of `HostOptions`."""
        with Client(workspace or self.path(), ephemeral=True) as client:  # tied to this process, however that ends
            try:
                client.start_host(HostOptions(tracers=tracers, lifetime="permanent", **options))
                yield client
            finally:
                client.stop_host()

    def medians(self, *contenders: Callable[[], float], runs: int | None = None) -> list[float]:
        """Each returns one measurement. They take turns, so that a slow spell of the machine falls on all alike."""
        rounds = [[measure() for measure in contenders] for _ in range(min(runs or self.runs, self.runs))]
        return [statistics.median(column) for column in zip(*rounds, strict=True)]


def milliseconds(function: Callable[..., object], *arguments: object, **named: object) -> float:
    began = time.perf_counter()
    function(*arguments, **named)
    return 1000 * (time.perf_counter() - began)


def run(*command: object) -> bytes:
    done = subprocess.run(list(map(str, command)), capture_output=True, stdin=subprocess.DEVNULL, env=environment())
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()[-500:]
        raise InkreelError("bench_failed", f"`{' '.join(map(str, command))}` failed: {cause}")
    return done.stdout


def ops(client: Client, *arguments: object) -> bytes:
    """Runs the command line in the client's workspace."""
    return run(OPS, *arguments, "--workspace", client.workspace.root)


def python(code: str) -> bytes:
    return run(sys.executable, "-P", "-c", code)


def call(function: Callable[[Path], None], path: Path) -> tuple[object, ...]:
    """The command that runs `function(path)` in a process of its own."""
    code = "import pathlib, pkgutil, sys; pkgutil.resolve_name(sys.argv[1])(pathlib.Path(sys.argv[2]))"
    return sys.executable, "-P", "-c", code, f"{function.__module__}:{function.__name__}", path


@contextmanager
def background(*command: object, cwd: Path) -> Iterator[psutil.Popen]:
    """Runs a program, and afterwards kills it with all its children. What it prints goes to a file in `cwd`."""
    with (cwd / "output.log").open("ab") as output:
        pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
        # Linux shares the processor out by session, and each of a host's actors has one.
        process = psutil.Popen(list(map(str, command)), cwd=cwd, env=environment(), start_new_session=True, **pipes)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def kill(processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def is_gone(process: psutil.Process) -> bool:
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def environment() -> dict[str, str]:
    """Without bytecode every start-up is several times slower, ours and the floor's."""
    return {name: value for name, value in os.environ.items() if name not in ("PYTHONDONTWRITEBYTECODE", "OPS_SESSION")}


def require(name: str, found: object, remedy: str = "Install `inkreel[bench]`.") -> None:
    if not found:
        raise InkreelError("peer_missing", f"This case needs {name}, which is not installed.", remedy)


def until(condition: Callable[[], object], what: str, patience_s: float = 120.0) -> None:
    deadline = time.monotonic() + patience_s
    while not condition():
        if time.monotonic() > deadline:
            raise InkreelError("bench_failed", f"After {patience_s:g} s the benchmark still waits for {what}.")
        time.sleep(0.002)
