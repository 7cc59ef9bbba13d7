"""Whether time and memory stay in proportion as inputs grow."""

import filecmp
import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from inkreel.ops.bench.bench import Bench, is_gone, kill, milliseconds, ops, until
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.bench.inputs import HD, RATE, Size
from inkreel.ops.client import Client

_SAMPLE_S = 0.025
_FLAT = 1.15  # memory that grows by less than this counts as flat
_SHORT_FRAMES = 36
_SMALL, _LARGE = (1224, 816), (6000, 4000)
_SMALL_FILM = (480, 270)
_MEGAPIXEL, _HUGE = (1000, 1000), (11_648, 8736)


def memory(bench: Bench) -> Iterator[Figure]:
    """Peak memory of all processes over a 720p clip, and over one ten times as long."""

    def peak_mb(frames: int) -> float:
        clip = bench.inputs.clip(HD, frames)
        with bench.host() as client, _sampling_memory() as samples:
            ops(client, "trace", clip, "--format", "frames", "-o", bench.path())
        return max(samples)

    short, long = peak_mb(_SHORT_FRAMES), peak_mb(10 * _SHORT_FRAMES)
    yield Figure("Peak memory, a clip 10x as long", long, "MB", Beside("the short one", short), at_most=_FLAT)


def photo(bench: Bench) -> Iterator[Figure]:
    """Peak memory of all processes for a 24 MP photo, and its time for each pixel beside a 1 MP one's."""
    peaks: list[float] = []

    def nanoseconds_a_pixel(size: Size) -> float:
        picture = bench.inputs.picture(size, "natural")
        with _sampling_memory() as samples:
            spent_ms = milliseconds(ops, client, "trace", picture, "-o", bench.path(".svg"))
        peaks.append(max(samples))
        return 1e6 * spent_ms / math.prod(size)

    with bench.host() as client:
        ops(client, "trace", bench.inputs.picture(look="natural"), "-o", bench.path(".svg"))
        small, large = bench.medians(lambda: nanoseconds_a_pixel(_SMALL), lambda: nanoseconds_a_pixel(_LARGE), runs=3)
    yield Figure("Peak memory, a 24 MP photo", max(peaks), "MB", at_most=1500)
    yield Figure("Time for each pixel at 24 MP", large, "ns", Beside("1 MP", small), at_most=1.5)


def noise(bench: Bench) -> Iterator[Figure]:
    """A megapixel of random colours to an SVG, which is the most shapes that a picture of its size can have."""
    with bench.host() as client:
        (spent_ms,) = bench.medians(
            lambda: milliseconds(ops, client, "trace", bench.inputs.noise(_MEGAPIXEL), "-o", bench.path(".svg")), runs=3
        )
    yield Figure("1 MP of noise", spent_ms / 1000, "s", at_most=2)


def film(bench: Bench) -> Iterator[Figure]:
    """Ten seconds of small footage to Lottie, in which every frame is stored whole."""
    clip = bench.inputs.clip(_SMALL_FILM, 10 * RATE, "natural")
    with bench.host() as client:

        def trace() -> float:
            output = bench.path(".json")
            return milliseconds(ops, client, "trace", clip, "--detail", bench.new_detail(), "-o", output)

        (spent_ms,) = bench.medians(trace, runs=3)
    yield Figure("10 s of 480×270 film to Lottie", spent_ms / 1000, "s", at_most=10)


def large_cut(bench: Bench) -> Iterator[Figure]:
    """Peak memory of the largest process, and the time, for a 101 MP photo under `--preset cut`."""
    picture = bench.inputs.picture(_HUGE, "natural")
    with bench.host() as client, _sampling_memory(max) as samples:
        spent_ms = milliseconds(ops, client, "trace", picture, "--preset", "cut", "-o", bench.path(".svg"))
    yield Figure("Largest process, cutting a 101 MP photo", max(samples), "MB", at_most=2500)
    yield Figure("Time to cut it", spent_ms / 1000, "s")


def long_clip(bench: Bench) -> Iterator[Figure]:
    """A 720p clip that is paused, resumed, killed and resumed, beside an undisturbed run. See --clip-seconds."""
    frames = round(bench.clip_s * RATE)
    clip, calm, disturbed = bench.inputs.clip(HD, frames), bench.path(".zip"), bench.path(".zip")
    _, short_mb = _trace_undisturbed(bench, bench.inputs.clip(HD, math.ceil(frames / 10)), bench.path(".zip"))
    spent_ms, long_mb = _trace_undisturbed(bench, clip, calm)
    yield Figure(f"{frames:,} frames, undisturbed", 1000 * frames / spent_ms, "frames/s")
    yield Figure("Peak memory", long_mb, "MB", Beside("a clip a tenth as long", short_mb), at_most=_FLAT)
    _trace_disturbed(bench, clip, disturbed, frames)
    differs = int(not filecmp.cmp(calm, disturbed, shallow=False))
    yield Figure("Outputs that differ after a pause and a kill", differs, "", at_most=0)


def _trace_undisturbed(bench: Bench, clip: Path, output: Path) -> tuple[float, float]:
    """Milliseconds and peak megabytes. The peak comes last, in the search for objects."""
    with bench.host() as client, _sampling_memory() as samples:
        spent_ms = milliseconds(lambda: client.trace(clip, output).result())
    return spent_ms, max(samples)


def _trace_disturbed(bench: Bench, clip: Path, output: Path, frames: int) -> None:
    workspace = bench.path()
    with bench.host(workspace) as client:
        task = ops(client, "trace", clip, "-o", output, "--detach").decode().strip()
        _reach(client, task, frames // 4, bench)
        client.pause(task)
        until(lambda: client.task(task).execution == "paused", "the pause")
        client.resume(task)
        _reach(client, task, frames // 2, bench)
        processes = [psutil.Process(actor["pid"]) for actor in client.status()["actors"]]
        kill(processes)
        until(lambda: all(map(is_gone, processes)), "the host's death")
    with bench.host(workspace) as client:
        client.watch(task).result()


def _reach(client: Client, task: str, frames: int, bench: Bench) -> None:
    until(lambda: (now := client.task(task)).done >= frames or now.ended, f"frame {frames}", 120 + 10 * bench.clip_s)


@contextmanager
def _sampling_memory(combined: Callable[[list[int]], int] = sum) -> Iterator[list[float]]:
    """Resident megabytes of all that this process has started. Pages that they share count once for each."""
    samples: list[float] = []
    stop = threading.Event()

    def sample() -> None:
        sizes = [0]
        for process in psutil.Process().children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                sizes.append(process.memory_info().rss)
        samples.append(combined(sizes) / 1e6)

    def keep_sampling() -> None:
        while not stop.wait(_SAMPLE_S):
            sample()

    sample()
    (thread := threading.Thread(target=keep_sampling)).start()
    try:
        yield samples
    finally:
        stop.set()
        thread.join()
