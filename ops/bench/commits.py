"""What a commit costs beyond parsing and writing the canvas."""

import os
from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from pathlib import Path
from random import Random
from typing import get_args

from lxml import etree

from inkreel.actors.lib.canvas.document import Document
from inkreel.ops.bench.bench import Bench, milliseconds
from inkreel.ops.bench.figures import Beside, Figure
from inkreel.ops.client import Client
from inkreel.schemas.canvas import Restacking

_BOXES_IN_A_MB = 2800
_FLOOR = "lxml parse, write and sync"


def commit(bench: Bench) -> Iterator[Figure]:
    """From a client's call to its durable answer, on a 1 MB canvas and on one with ten times the cells."""
    canvases = {"1 MB of boxes": bench.inputs.canvas(_BOXES_IN_A_MB)}
    canvases |= {path.name: path for path in bench.files if path.suffix == ".drawio"}
    with bench.host() as client:
        result = client.wait(client.trace(bench.inputs.picture()).id).id
        for name, path in canvases.items():
            edit, floor, place = _measure(bench, client, path.read_bytes(), result)
            yield Figure(f"Add a node, {name}", edit, "ms", Beside(_FLOOR, floor), at_most=3)
            yield Figure(f"Place a result, {name}", place, "ms", Beside(_FLOOR, floor), at_most=3)
            large, floor = _measure(bench, client, _tenfold(path.read_bytes()), None)
            yield Figure("Add a node, ten times that", large, "ms", Beside(_FLOOR, floor), at_most=3)
            yield Figure("Growth to ten times the size", large, "ms", Beside("the original", edit), at_most=12)
        yield _reordering(bench, client)


def _reordering(bench: Bench, client: Client) -> Figure:
    def measure(cells: int, operations: int) -> Callable[[], float]:
        boxes, random = cells // 2, Random(cells)  # nearly every box has an edge
        original = bench.inputs.canvas(boxes).read_bytes()
        ways = get_args(Restacking)
        batch = [
            {"op": "reorder", "id": f"b{random.randrange(boxes)}", "to": random.choice(ways)} for _ in range(operations)
        ]
        return lambda: milliseconds(client.edit_canvas, _fresh_copy(bench, original), batch)

    large, small = bench.medians(measure(20_000, 5000), measure(2000, 500), runs=5)
    return Figure("5,000 reorders on 20,000 cells", large, "ms", Beside("a tenth of both", small), at_most=12)


def _fresh_copy(bench: Bench, data: bytes) -> Path:
    """A file that the committer has never seen, as after a save in another editor."""
    with (path := bench.path(".drawio")).open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
    return path


def _measure(bench: Bench, client: Client, data: bytes, result: str | None) -> list[float]:
    copy = partial(_fresh_copy, bench, data)

    def edit() -> float:
        return milliseconds(client.edit_canvas, copy(), [{"op": "add_layer", "name": "New"}, {"op": "add_node"}])

    def place() -> float:
        client.edit_canvas(path := copy(), [{"op": "add_layer", "name": "New"}])
        return milliseconds(client.apply, result, client.target(path))

    def floor() -> float:
        return milliseconds(_rewrite, copy())

    return bench.medians(edit, floor, place, runs=15) if result else bench.medians(edit, floor, runs=3)


def _rewrite(path: Path) -> None:
    tree = etree.parse(path, etree.XMLParser(huge_tree=True))
    with path.open("wb") as file:
        tree.write(file, encoding="utf-8")
        file.flush()
        os.fsync(file.fileno())


def _tenfold(data: bytes) -> bytes:
    """Each page gets nine more copies of its nodes and edges."""
    document = Document.parse(data)
    for page in document.pages:
        page.touch()
        for cell in page.model.xpath("root/*[descendant-or-self::mxCell[@vertex or @edge]]"):
            for number in range(9):
                (twin := deepcopy(cell)).set("id", f"{cell.get('id')}-copy-{number}")
                cell.getparent().append(twin)
    return document.serialise()
