"""Each feature through each interface, on a small input and a large one."""

import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from inkreel.ops.bench.bench import Bench, milliseconds
from inkreel.ops.bench.doors import CommandLine, Door, Http, Mcp, Operations, Python
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.bench.inputs import FULL_HD, HD
from inkreel.ops.client import Client
from inkreel.schemas.host import BridgeOptions

# Prepares an input, asks through the door, and returns the milliseconds that only the asking took.
Job = Callable[[Door], float]

_FLOOR = "the Python client"
_LARGE_RUNS = 3
_LARGE_FRAMES, _SMALL_BOXES, _LARGE_BOXES = 12, 20, 1000
_OPERATIONS: Operations = [
    {"op": "add_node", "id": "new", "label": "New"},
    {"op": "add_edge", "source": "b0", "target": "new"},
]


def interfaces(bench: Bench) -> Iterator[Figure]:
    """Trace, export, frames, canvas apply and render by command line, HTTP and MCP, beside the Python client."""
    with (
        bench.host(bridge=BridgeOptions(folders=(str(bench.folder),))) as client,
        Mcp.serving(client, bench.folder) as mcp,
    ):
        doors: dict[str, Door] = {"command line": CommandLine(client), "HTTP": Http(client), "MCP": mcp}
        small, large = _small_jobs(bench, client), _large_jobs(bench, client) | _users_jobs(bench)
        for name, job in (small | large).items():
            turns = [partial(job, door) for door in (Python(client), *doors.values())]
            for warm_up in turns if name in small else ():
                warm_up()
            floor, *times = bench.medians(*turns, runs=_LARGE_RUNS if name in large else None)
            yield Figure(f"{name}, Python client", floor, "ms")
            for door, spent in zip(doors, times, strict=True):
                yield Figure(f"{name}, {door}", spent, "ms", Beside(_FLOOR, floor))


def _small_jobs(bench: Bench, client: Client) -> dict[str, Job]:
    inputs, clip = bench.inputs, bench.inputs.clip((320, 180), 4)
    icon = _traced(client, inputs.picture())
    return {
        "trace a 256 px icon": lambda door: _trace(bench, door, inputs.picture()),
        "export it as SVG": lambda door: milliseconds(door.export, icon, bench.path(".svg")),
        "frames, 4 of 180p": lambda door: milliseconds(door.frames, clip, bench.path()),
        f"apply to {_SMALL_BOXES} boxes": lambda door: _apply(bench, door, _SMALL_BOXES),
        f"render {_SMALL_BOXES} boxes": lambda door: _render(bench, door, inputs.canvas(_SMALL_BOXES)),
    }


def _large_jobs(bench: Bench, client: Client) -> dict[str, Job]:
    inputs, clip = bench.inputs, bench.inputs.clip(HD, _LARGE_FRAMES)
    reel = _traced(client, clip)
    return {
        "trace a 2 MP photo": lambda door: _trace(bench, door, inputs.picture(FULL_HD, "natural")),
        f"export {_LARGE_FRAMES} frames of 720p as MP4": lambda door: milliseconds(
            door.export, reel, bench.path(".mp4")
        ),
        f"frames, {_LARGE_FRAMES} of 720p": lambda door: milliseconds(door.frames, clip, bench.path()),
        f"apply to {_LARGE_BOXES:,} boxes": lambda door: _apply(bench, door, _LARGE_BOXES),
        f"render {_LARGE_BOXES:,} boxes": lambda door: _render(bench, door, inputs.canvas(_LARGE_BOXES)),
    }


def _users_jobs(bench: Bench) -> dict[str, Job]:
    """On copies, because the bridge and the MCP server reach only the scratch folder."""
    jobs: dict[str, Job] = {}
    for path in bench.files:
        copy = Path(shutil.copyfile(path, bench.new_folder() / path.name))
        verb, job = ("trace", _trace) if path in bench.media else ("render", _render)
        jobs[f"{verb} {path.name}"] = partial(job, bench, source=copy)
    return jobs


def _traced(client: Client, source: Path) -> str:
    (future := client.trace(source)).result()
    return future.id


def _trace(bench: Bench, door: Door, source: Path) -> float:
    return milliseconds(door.trace, source, bench.path(".svg"), bench.new_detail())


def _apply(bench: Bench, door: Door, boxes: int) -> float:
    return milliseconds(door.apply, bench.inputs.canvas(boxes), _OPERATIONS)


def _render(bench: Bench, door: Door, source: Path) -> float:
    return milliseconds(door.render, source, bench.path(".png"))
