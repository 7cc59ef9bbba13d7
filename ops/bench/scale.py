"""Past one machine: what a Dask cluster costs, and how many workers the serial stages can feed."""

import os
import statistics
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import wait
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

import psutil

from inkreel.actors.decoder import warming
from inkreel.actors.decoder.sequence import Sequence
from inkreel.actors.lib.drawing import paths
from inkreel.actors.lib.drawing.model import Drawing
from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.lib.drawing.table import ShapeTable
from inkreel.actors.lib.media.source import Source
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.warming import warm_up
from inkreel.actors.pool import portable
from inkreel.actors.pool.buffers import Buffers, Recycler
from inkreel.eventlog.files import sync_file
from inkreel.eventlog.store import Store
from inkreel.eventlog.workspace import Workspace
from inkreel.ops.bench.bench import WORKERS, Bench, require, until
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.bench.inputs import HD
from inkreel.ops.bench.loopback import DIRECT_SETTING, LoopbackCluster
from inkreel.ops.client import Client
from inkreel.schemas.settings import Sampling, Tracing

_FRAMES, _STAGED_FRAMES, _FED_FRAMES = 36, 16, 144
_LINK, _DASK = "the link to the cluster", "Dask's scheduler"
_LOOK_S = 0.05
_BYTES_A_MOVE = 5  # in a stored drawing
_IDLE_THREADS = 16  # of the worker that stands in for many


def dask(bench: Bench) -> Iterator[Figure]:
    """720p frames a second on two Dask workers over loopback, beside two local tracers on the same cores."""
    with bench.host() as local, _cluster(bench, *[()] * WORKERS) as (remote, _):
        for name, clip in _clips(bench, _FRAMES):
            for client in (local, remote):
                client.trace(clip, count=2).result()
            costs: tuple[list[float], list[float]] = [], []
            turns = partial(_rate, bench, remote, clip, costs[0]), partial(_rate, bench, local, clip, costs[1])
            ours, floor = bench.medians(*turns, runs=3)
            yield Figure(f"Tracing {name} on Dask", ours, "frames/s", Beside("local tracers", floor), at_least=0.7)
            ours, floor = map(statistics.median, costs)
            yield Figure("  CPU time for a frame, in all processes", ours, "ms", Beside("local tracers", floor))


def serial(bench: Bench) -> Iterator[Figure]:
    """The host's CPU time for each frame, by stage and by process, and how many workers that can feed."""
    warm_up()
    for name, clip in _clips(bench, _FED_FRAMES):
        stages, drawing_bytes = _stages(clip, Workspace(bench.path()))
        trace_ms = stages.pop("trace")
        yield Figure(f"One worker's trace of a frame of {name}", trace_ms, "ms")
        for stage, spent_ms in stages.items():
            yield Figure(f"  stage: {stage}", spent_ms, "ms", Beside("the trace", trace_ms))
        idle = "--no-nanny", "--nthreads", _IDLE_THREADS, "--preload", __name__, "--name", drawing_bytes
        for road, direct in (("through Dask's scheduler", False), ("straight to workers", True)):
            with patch.dict(os.environ, {DIRECT_SETTING: str(direct)}), _cluster(bench, idle) as (client, scheduler):
                client.trace(clip, count=8).result()
                rate, lanes = _saturate(bench, client, clip, scheduler)
            yield Figure(f"  with frames sent {road}", rate, "frames/s")
            yield from _fed(trace_ms, rate, lanes)


def _fed(trace_ms: float, rate: float, lanes: dict[str, float]) -> Iterator[Figure]:
    for lane, spent_ms in lanes.items():
        yield Figure(f"    at that rate: {lane}", spent_ms, "ms", Beside("the trace", trace_ms))
    own_ms = max(spent_ms for lane, spent_ms in lanes.items() if lane not in (_LINK, _DASK))
    yield Figure("    workers fed by decoder, scheduler and broker", trace_ms / own_ms, "")
    yield Figure("    workers fed through Dask, given a core for each", trace_ms / max(lanes.values()), "", at_least=32)
    yield Figure("    workers fed here, with Dask on the same cores", rate * trace_ms / 1000, "")


def _clips(bench: Bench, frames: int) -> list[tuple[str, Path]]:
    named = [(path.name, path) for path in bench.media if _is_clip(path)]
    return named or [("natural 720p", bench.inputs.clip(HD, frames, "natural"))]


def _is_clip(path: Path) -> bool:
    with Source(path) as source:
        return source.info.kind == "clip"


@contextmanager
def _cluster(bench: Bench, *workers: tuple[object, ...]) -> Iterator[tuple[Client, psutil.Process]]:
    """A host with no tracer of its own, and Dask's scheduler. Each of `workers` holds one worker's options."""
    require("Dask", find_spec("distributed"), "Install `inkreel[dask]`.")
    with LoopbackCluster(bench.new_folder()) as cluster:
        scheduler = cluster.start_scheduler()
        for options in workers:
            cluster.start_worker(*options)
        with bench.host(tracers=0, dask=cluster.address) as client:
            until(lambda: client.status()["cluster"]["workers"] == len(workers), "Dask's workers")
            yield client, scheduler


def _rate(bench: Bench, client: Client, clip: Path, costs_ms: list[float]) -> float:
    processes = psutil.Process().children(recursive=True)

    def cpu_s() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in processes)

    used_s, began = cpu_s(), time.perf_counter()
    frames: int = client.trace(clip, detail=bench.new_detail()).result()["frames"]
    rate = frames / (time.perf_counter() - began)
    costs_ms.append(1000 * (cpu_s() - used_s) / frames)
    return rate


def _stages(clip: Path, workspace: Workspace) -> tuple[dict[str, float], int]:
    """This thread's milliseconds for each frame, and a drawing's size. The codec has threads of its own."""
    spent: Counter[str] = Counter()
    began = 0

    def lap(stage: str) -> None:
        nonlocal began
        spent[stage] += (now := time.thread_time_ns()) - began
        began = now

    warming.warm_up()
    sequence, buffers, store = (
        Sequence(Tracing(), compressed=True),
        Recycler(Buffers(workspace), 0, 1),
        Store(workspace),
    )
    with Source(clip) as source:
        for count, frame in enumerate(islice(source.frames(Sampling(), reuse=True), _STAGED_FRAMES + 1)):
            lap("decode to RGBA")
            key, pixels, palette, *_ = sequence.step(frame.pixels, frame.touched)[0]
            lap("frame-to-frame state and hash")
            buffers.give_back(buffers.write(pixels.data))
            lap("buffer")
            drawing = pack(trace(pixels, Tracing(), palette))
            lap("trace")
            store.remember(key, digest := store.draft(drawing))
            sync_file(store.path(digest))
            lap("commit")
            if not count:
                spent.clear()  # the first frame loads kernels
    return {stage: total / 1e6 / count for stage, total in spent.items()}, len(drawing)


def _saturate(bench: Bench, client: Client, clip: Path, scheduler: psutil.Process) -> tuple[float, dict[str, float]]:
    """Frames a second when tracing costs nothing, and CPU milliseconds for each in all that can't be spread out."""
    actors = {actor["role"]: psutil.Process(actor["pid"]) for actor in client.status()["actors"]}
    watched = {role: actors[role] for role in ("decoder", "scheduler", "broker", "cluster")} | {"dask": scheduler}
    before = {role: _thread_milliseconds(process) for role, process in watched.items()}
    began = time.perf_counter()
    future, decoding = client.trace(clip, detail=bench.new_detail()), Counter[int]()
    while not wait([future], _LOOK_S).done:
        decoding |= _thread_milliseconds(watched["decoder"])  # most of its threads end with the clip
    traced = future.result()
    rate = traced["frames"] / (time.perf_counter() - began)
    spent = {role: _thread_milliseconds(process) - before[role] for role, process in watched.items()}
    spent["decoder"] |= decoding - before["decoder"]
    lanes = {
        "the decoder's busiest thread": max(spent["decoder"].values(), default=0),
        "the scheduler": spent["scheduler"].total(),
        "the broker": spent["broker"].total(),
        _LINK: spent["cluster"].total(),
        _DASK: spent["dask"].total(),
    }
    return rate, {lane: total / traced["frames"] for lane, total in lanes.items()}


def _thread_milliseconds(process: psutil.Process) -> Counter[int]:
    return Counter({thread.id: round(1000 * (thread.user_time + thread.system_time)) for thread in process.threads()})


def dask_setup(worker: Any) -> None:
    """Dask calls it in a worker that preloads this module. That one answers at once, with as many bytes as its name."""
    count = int(worker.name) // _BYTES_A_MOVE
    filler = paths.Paths.of([paths.Path.of([paths.MOVE] * count, [(0, 0)] * count)])
    portable.compute = lambda kind, args, data, check: pack(
        Drawing(1, 1, 1, ShapeTable(filler, [int.from_bytes(os.urandom(4))], {}))
    )
