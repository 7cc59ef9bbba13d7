"""What each feature takes on a small input and on a large one, from Python on a warm host.

A quick job is the median of several runs, and a slow one runs once.
"""

import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from inkreel.broker.futures import TaskFuture
from inkreel.ops.bench.bench import WORKERS, Bench, milliseconds
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.client import Client

Jobs = dict[str, dict[str, Any]]  # the settings of each, by its name

_PATIENCE_MS = 2000  # for all the runs of one job
_STICKER = {"trim": True, "width": "80mm", "outline": "3mm"}
_PHOTO = (2000, 1500)
_BOXES = (200, 5000)


def rebuilding(bench: Bench) -> Iterator[Figure]:
    """Traces of flat artwork: clean and damaged, small and large, plain and crowded."""
    make = bench.inputs
    pictures = _given(bench) or {
        "a 300 px logo": make.emblems(3, 1, 300),
        "a 600 px logo, blurred, as a JPEG": make.emblems(3, 1, 600, damaged=True),
        "a 12 MP logo": make.emblems(3, 1, 6000),
        "75 shapes in 640 px": make.emblems(5, 3, 640),
        "75 shapes in 640 px, blurred, as a JPEG": make.emblems(5, 3, 640, damaged=True),
    }
    with bench.host() as client:
        _warm(partial(_trace, bench, client, make.emblems(1, 1, 200, damaged=True)))
        for name, picture in pictures.items():
            yield _timed(bench, client, f"Rebuild {name}", partial(_trace, bench, client, picture))


def cut_and_plot(bench: Bench) -> Iterator[Figure]:
    """Traces for a cutter and for a plotter, at a real size, and a scan of many pages as one PDF."""
    make = bench.inputs
    cut = {"preset": "cut", "trim": True, "width": "300mm", "min_feature": "1mm"}
    plot = {"preset": "centerline", "colors": 3, "trim": True, "width": "300mm"}
    jobs: dict[str, tuple[Path, dict[str, Any]]] = {
        "Cut a 600 px logo": (make.emblems(3, 1, 600), cut),
        "Cut a 600 px logo, blurred, as a JPEG": (make.emblems(3, 1, 600, damaged=True), cut),
        "Cut 1,000 shapes in 8 MP": (make.emblems(20, 10, 4000), cut),
        "Plot 30 strokes in 0.4 MP": (make.pen_drawing(30, 640), plot),
        "Plot 1,000 strokes in 12 MP": (make.pen_drawing(1000, 3500), plot),
        "A scan of 2 pages as PDF": (make.scan(2), {"preset": "lineart", "format": "pdf"}),
        "A scan of 20 pages as PDF": (make.scan(20), {"preset": "lineart", "format": "pdf"}),
    }
    with bench.host() as client:
        for name, (picture, settings) in jobs.items():
            _warm(partial(_trace, bench, client, make.pen_drawing(4, 200), **settings))
            yield _timed(bench, client, name, partial(_trace, bench, client, picture, **settings))


def workshop(bench: Bench) -> Iterator[Figure]:
    """Exports of a logo, of crowded artwork and of a photograph: each format for stills, and a sticker."""
    make = bench.inputs
    pictures = _given(bench) or {
        "a logo": make.emblems(3, 1, 600),
        "1,000 shapes": make.emblems(20, 10, 2000),
        "a 3 MP photo": make.picture(_PHOTO, "natural"),
    }
    jobs: Jobs = {name.upper(): {"format": name} for name in ("pdf", "eps", "dxf")}
    jobs |= {"PNG at 4k": {"format": "png", "size": "4k"}, "PDF with a cut line": {"format": "pdf", **_STICKER}}
    with bench.host() as client:
        for name, picture in pictures.items():
            yield from _exports(bench, client, client.trace(picture).id, name, jobs)


def recolouring(bench: Bench) -> Iterator[Figure]:
    """Exports in which the commonest colour is changed, merged with the next, or removed."""
    logo, photo = bench.inputs.emblems(3, 1, 600), bench.inputs.picture(_PHOTO, "natural")
    traces: dict[str, tuple[Path, dict[str, Any]]] = {
        "a logo": (logo, {}),
        "a 3 MP photo in 8 colours": (photo, {"colors": 8}),
        "the same, cut out": (photo, {"colors": 8, "layering": "cutout"}),
    }
    with bench.host() as client:
        for name, (picture, settings) in traces.items():
            traced = client.trace(picture, format="svg", **settings)
            first, second = (each["color"] for each in traced.result()["palette"][:2])
            changes = {"Change a colour": "#123456", "Merge two colours": second, "Remove a colour": "none"}
            jobs = {job: {"format": "svg", "recolor": {first: to}} for job, to in changes.items()}
            yield from _exports(bench, client, traced.id, name, jobs)


def native_shapes(bench: Bench) -> Iterator[Figure]:
    """Placing a traced result as draw.io's own cells, on a small canvas and on a large one."""
    pictures = {"15 shapes": bench.inputs.emblems(3, 1, 600), "300 shapes": bench.inputs.emblems(10, 6, 1600)}
    with bench.host() as client:
        for name, picture in pictures.items():
            for boxes in _BOXES:

                def place(picture: Path = picture, boxes: int = boxes) -> float:
                    (traced := client.trace(picture)).result()
                    target = client.target(bench.inputs.canvas(boxes), form="shapes")
                    return milliseconds(client.apply, traced.id, target)

                yield Figure(f"Place {name} among {boxes:,} boxes", bench.medians(place, runs=3)[0], "ms")


def selections(bench: Bench) -> Iterator[Figure]:
    """Moving, copying, deleting and restoring half of a canvas's boxes, with their edges."""
    with bench.host() as client:
        for boxes in _BOXES:
            canvas, ids = bench.inputs.canvas(boxes), [f"b{number}" for number in range(boxes // 2)]
            client.edit_canvas(canvas, [{"op": "add_node"}])
            commits: dict[str, list[Any]] = {
                "Move": [{"op": "move", "ids": ids, "dx": 10, "reparent": True}],
                "Duplicate": [{"op": "duplicate", "ids": ids}],
                "Remove": [{"op": "remove", "id": cell} for cell in ids],
                "Restore": [{"op": "restore", "ids": ids, "revision": client.read_canvas(canvas).revision}],
            }
            for name, operations in commits.items():
                spent_ms = milliseconds(client.edit_canvas, canvas, operations)
                yield Figure(f"{name} {len(ids):,} of {boxes:,} boxes", spent_ms, "ms")


def lottie(bench: Bench) -> Iterator[Figure]:
    """Motion graphics traced to Lottie, as objects and as a flipbook, and the other animated formats from that."""
    make = bench.inputs
    clips = _given(bench) or {
        "a 2 s GIF of 3 marks": make.motion_graphic(3, 1, 480, 48, ".gif"),
        "4 s of 720p with 15 marks": make.motion_graphic(5, 3, 1200, 96, ".mp4"),
    }
    jobs: Jobs = {"Lottie": {"format": "lottie"}, "dotLottie": {"format": "dotlottie"}, "SVG": {"format": "svg"}}
    jobs |= {
        "Telegram sticker": {"format": "tgs"},
        "Recoloured Lottie": {"format": "lottie", "recolor": {"white": "black"}},
        "MP4 at 60 fps": {"format": "mp4", "output_fps": 60},
    }
    with bench.host() as client:
        _warm(partial(_trace, bench, client, make.motion_graphic(1, 1, 160, 12, ".gif"), format="lottie"))
        for name, clip in clips.items():
            trace = partial(_trace, bench, client, clip, format="lottie")
            yield _timed(bench, client, f"Trace {name} to a flipbook", partial(trace, flipbook=True))
            yield _timed(bench, client, f"Trace {name} to objects", trace)
            yield from _exports(bench, client, list(client.tasks())[-1].id, name, jobs)


def _given(bench: Bench) -> dict[str, Path]:
    return {path.name: path for path in bench.media}


def _trace(bench: Bench, client: Client, source: Path, format: str = "svg", **settings: Any) -> TaskFuture:
    return client.trace(source, format=format, detail=bench.new_detail(), **settings)


def _exports(bench: Bench, client: Client, task_id: str, name: str, jobs: Jobs) -> Iterator[Figure]:
    client.wait(task_id)
    for job, settings in jobs.items():
        yield _timed(bench, client, f"{job}: {name}", partial(client.export, task_id, **settings))


def _warm(submit: Callable[[], TaskFuture]) -> None:
    """So that each tracer has compiled or loaded the code."""
    for future in [submit() for _ in range(2 * WORKERS)]:
        future.result()


def _timed(bench: Bench, client: Client, name: str, submit: Callable[[], TaskFuture]) -> Figure:
    """From the call to the result. The task's CPU time stands beside it, which a busy machine changes less."""
    waits_ms, cpus_ms = list[float](), list[float]()
    while len(waits_ms) < bench.runs and sum(waits_ms) < _PATIENCE_MS:
        began = time.perf_counter()
        (future := submit()).result()
        waits_ms.append(1000 * (time.perf_counter() - began))
        cpus_ms.append(1000 * client.task(future.id).cpu_s)
    return Figure(name, statistics.median_low(waits_ms), "ms", Beside("its CPU time", statistics.median_low(cpus_ms)))
