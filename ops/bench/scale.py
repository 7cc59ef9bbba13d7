"""Past one machine: what a Dask cluster costs, and how many workers one host can feed."""

import statistics
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import psutil

from inkreel.actors.lib.media.source import Source
from inkreel.ops.bench.bench import WORKERS, Bench, require, until
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.bench.inputs import HD
from inkreel.ops.bench.loopback import LoopbackCluster
from inkreel.ops.bench.metering import Meter
from inkreel.ops.client import Client

_FRAMES, _FED_FRAMES = 144, 500  # the second makes two windows
_WARMING_FRAMES = 4
_GIGABIT_BYTES_A_SECOND = 117_700_000  # each way, after the headers of Ethernet, IP and TCP
_IDLE_S = 2.0
_WORKER = "the worker"


def dask(bench: Bench) -> Iterator[Figure]:
    """720p frames a second on two Dask workers over loopback, beside two local tracers on the same cores."""
    with bench.host() as local, _cluster(bench) as cluster:
        cluster.start_scheduler()
        for _ in range(WORKERS):
            cluster.start_worker()
        with _host_on(bench, cluster.address, WORKERS) as remote:
            for name, clip in _clips(bench, _FRAMES):
                yield from _beside_local(bench, name, clip, remote, local)


def serial(bench: Bench) -> Iterator[Figure]:
    """What each frame costs the host in CPU time and in bytes sent, and how many workers that lets it feed."""
    with _cluster(bench) as cluster:
        others = {"Dask's scheduler": cluster.start_scheduler(), _WORKER: cluster.start_worker("--no-nanny")}
        with closing(Meter(cluster.address)) as meter, _host_on(bench, meter.address, 1) as client:
            actors = {actor["role"]: psutil.Process(actor["pid"]) for actor in client.status()["actors"]}
            processes = {f"the {role}": actors[role] for role in ("decoder", "scheduler", "broker")}
            processes |= {"the link to the cluster": actors["cluster"], **others}
            for name, clip in _clips(bench, _FED_FRAMES):
                client.trace(clip, count=_WARMING_FRAMES).result()
                yield from _fed(name, *_costs(bench, client, clip, processes, meter))


def _beside_local(bench: Bench, name: str, clip: Path, remote: Client, local: Client) -> Iterator[Figure]:
    for client in (local, remote):
        client.trace(clip, count=_WARMING_FRAMES).result()
    costs: tuple[list[float], list[float]] = [], []
    turns = partial(_rate, bench, remote, clip, costs[0]), partial(_rate, bench, local, clip, costs[1])
    ours, floor = bench.medians(*turns, runs=3)
    yield Figure(f"Tracing {name} on Dask", ours, "frames/s", Beside("local tracers", floor), at_least=0.9)
    ours, floor = map(statistics.median, costs)
    yield Figure("  CPU time for a frame, in all processes", ours, "ms", Beside("local tracers", floor))


def _costs(
    bench: Bench, client: Client, clip: Path, processes: dict[str, psutil.Process], meter: Meter
) -> tuple[dict[str, float], list[float]]:
    """For a frame: each process's milliseconds over what it uses when idle, and the bytes that pass each way."""

    def used_s() -> dict[str, float]:
        return {name: _cpu_s(process) for name, process in processes.items()}

    at_rest = used_s()
    time.sleep(_IDLE_S)
    before, bytes_before, began = used_s(), meter.passed_bytes(), time.perf_counter()
    frames = client.trace(clip, detail=bench.new_detail()).result()["frames"]
    after, bytes_after, idle_spells = used_s(), meter.passed_bytes(), (time.perf_counter() - began) / _IDLE_S
    spent_s = {name: after[name] - before[name] - (before[name] - at_rest[name]) * idle_spells for name in processes}
    passed = [(now - then) / frames for now, then in zip(bytes_after, bytes_before, strict=True)]
    return {name: 1000 * max(0, each) / frames for name, each in spent_s.items()}, passed


def _fed(name: str, spent_ms: dict[str, float], passed_bytes: list[float]) -> Iterator[Figure]:
    worker_ms = spent_ms.pop(_WORKER)
    yield Figure(f"A worker's time for a frame of {name}", worker_ms, "ms")
    for process, each_ms in spent_ms.items():
        yield Figure(f"  {process}", each_ms, "ms")
    for way, size_bytes in zip(("sent", "received"), passed_bytes, strict=True):
        yield Figure(f"  {way}", size_bytes / 1000, "kB")
    by_time = worker_ms / max(spent_ms.values())
    by_bytes = worker_ms / 1000 * _GIGABIT_BYTES_A_SECOND / max(passed_bytes)
    yield Figure("  workers fed, given a core for each process", by_time, "")
    yield Figure("  workers fed over a gigabit link", min(by_time, by_bytes), "", at_least=50)


def _clips(bench: Bench, frames: int) -> list[tuple[str, Path]]:
    named = [(path.name, path) for path in bench.media if _is_clip(path)]
    return named or [
        ("natural 720p", bench.inputs.clip(HD, frames, "natural")),
        ("flat 720p", bench.inputs.clip(HD, frames, "flat")),
    ]


def _is_clip(path: Path) -> bool:
    with Source(path) as source:
        return source.info.kind == "clip"


def _cluster(bench: Bench) -> LoopbackCluster:
    require("Dask", find_spec("distributed"), "Install `inkreel[dask]`.")
    return LoopbackCluster(bench.new_folder())


@contextmanager
def _host_on(bench: Bench, address: str, workers: int) -> Iterator[Client]:
    """It has no tracer of its own."""
    with bench.host(tracers=0, dask=address) as client:
        until(lambda: client.status()["cluster"]["workers"] == workers, "Dask's workers")
        yield client


def _rate(bench: Bench, client: Client, clip: Path, costs_ms: list[float]) -> float:
    processes = psutil.Process().children(recursive=True)
    used_s, began = sum(map(_cpu_s, processes)), time.perf_counter()
    frames: int = client.trace(clip, detail=bench.new_detail()).result()["frames"]
    rate = frames / (time.perf_counter() - began)
    costs_ms.append(1000 * (sum(map(_cpu_s, processes)) - used_s) / frames)
    return rate


def _cpu_s(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)
