"""What an output costs to write, beside the plain way of doing it."""

import shutil
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, get_args

import resvg_py

from inkreel.actors.lib.media.encode import CODECS
from inkreel.ops.bench.bench import WORKERS, Bench, milliseconds, ops, run
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.bench.inputs import FULL_HD, Look
from inkreel.schemas.settings import STILL_FORMATS

_PEER = "resvg to PNG, then ffmpeg"
_STILL_FRAMES = 72


def animations(bench: Bench) -> Iterator[Figure]:
    """A clip as MP4, beside resvg and the ffmpeg command if that is installed, and as one animated SVG."""
    with bench.host() as client:
        for clip in bench.media or [bench.inputs.clip(frames=36)]:
            traced = client.trace(clip, frames := bench.path(), format="frames")
            frames_kb = traced.result()["size_bytes"] / 1000
            svg_kb = client.export(traced.id, format="svg").result()["size_bytes"] / 1000
            yield Figure(f"animated SVG of {clip.name}", svg_kb, "kB", Beside("its frames added up", frames_kb))

            def export(task_id: str = traced.id) -> float:
                return milliseconds(ops, client, "export", task_id, "-o", bench.path(".mp4"))

            def peer(folder: Path = frames) -> float:
                return milliseconds(_through_png, folder, bench.path(".mp4"))

            export()
            ours, *theirs = bench.medians(export, *[peer] * bool(shutil.which("ffmpeg")), runs=2)
            beside = Beside(_PEER, theirs[0]) if theirs else None
            yield Figure(f"ops export of {clip.name} as MP4", ours, "ms", beside, at_most=0.5 if beside else None)


def still_area(bench: Bench) -> Iterator[Figure]:
    """A small shape that crosses a still 1080p backdrop, as an animated SVG, beside the first frame alone."""
    made = ((f"a {look} backdrop", bench.inputs.backdrop_clip(FULL_HD, _STILL_FRAMES, look)) for look in get_args(Look))
    with bench.host() as client:
        for name, clip in [(path.name, path) for path in bench.media] or made:
            outputs = bench.path(".svg"), bench.path(".svg")

            def trace(output: Path, *options: object, clip: Path = clip) -> float:
                return milliseconds(ops, client, "trace", clip, "-o", output, "--detail", bench.new_detail(), *options)

            trace(outputs[1], "--at", 0)
            ours, floor = bench.medians(partial(trace, outputs[0]), partial(trace, outputs[1], "--at", 0), runs=3)
            yield Figure(f"ops trace of a clip of {name}", ours, "ms", Beside("its first frame", floor))
            ours, floor = (output.stat().st_size / 1000 for output in outputs)
            yield Figure("  its animated SVG", ours, "kB", Beside("its first frame", floor))


def print_formats(bench: Bench) -> Iterator[Figure]:
    """A traced logo in each format for stills, from Python on a warm host."""
    jobs: dict[str, dict[str, Any]] = {name: {"format": name} for name in STILL_FORMATS}
    jobs["pdf with a cut line"] = {"format": "pdf", "trim": True, "width": "80mm", "outline": "3mm"}
    with bench.host() as client:
        for picture in bench.media or [bench.inputs.picture()]:
            traced = client.trace(picture)
            for name, settings in jobs.items():

                def export(task_id: str = traced.id, settings: dict[str, Any] = settings) -> object:
                    return client.export(task_id, bench.path(f".{settings['format']}"), **settings).result()

                export()
                (ours,) = bench.medians(partial(milliseconds, export))
                yield Figure(f"export of {picture.name} as {name}", ours, "ms", at_most=100)


def _through_png(folder: Path, output: Path) -> None:
    with ProcessPoolExecutor(WORKERS) as pool:
        list(pool.map(_render, folder.glob("*.svg")))
    codecs = CODECS["mp4"]
    settings = [word for name, value in codecs.options.items() for word in (f"-{name}", value)]
    even = "pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p"
    run("ffmpeg", "-i", folder / "frame-%06d.png", "-vf", even, "-c:v", codecs.picture, *settings, output)


def _render(svg: Path) -> None:
    png = resvg_py.svg_to_bytes(svg_path=str(svg), background="white", skip_system_fonts=True)
    svg.with_suffix(".png").write_bytes(png)
