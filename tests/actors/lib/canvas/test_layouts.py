import random
from itertools import combinations, pairwise

import pytest

from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.render.page import render
from inkreel.schemas.render import RenderOptions
from tests.canvases import Board, drawio, edge, node, op, page

DIRECTIONS = ["down", "right", "up", "left"]
SHAPES = {"diamond": "ab ac bd cd", "shortcut": "ab ac bd cd ad", "uneven": "ab bc cd ae ed", "cycle": "ab bc cd da db"}


def _enters(start, end, box):
    """Whether a line passes more than a pixel inside the box."""
    first, last = 0.0, 1.0
    for axis in range(2):
        low, high, step = box[axis] + 1, box[axis] + box[axis + 2] - 1, end[axis] - start[axis]
        if abs(step) < 1e-9 and not low < start[axis] < high:
            return False
        if abs(step) >= 1e-9:
            near, far = sorted((side - start[axis]) / step for side in (low, high))
            first, last = max(first, near), min(last, far)
    return first < last


def require_a_clean_layout(sizes, links, direction, edge_style):
    cells = [node(name, size=size) for name, size in sizes.items()]
    cells += [edge(f"e{number}", *link) for number, link in enumerate(links)]
    board = Board(drawio(page("p", *cells)))
    styling = [op("style", f"e{number}", style=edge_style) for number in range(len(links))]
    board.apply(*styling, op("layout_tree", direction=direction))
    drawn = render(Document.parse(board.data), RenderOptions())[1]
    assert len(drawn.routes) == len(links)
    for name, route in drawn.routes.items():
        assert not [box for box in sizes for leg in pairwise(route) if _enters(*leg, drawn.bounds[box])], name
    for one, other in combinations(map(board.box, sizes), 2):
        assert any(
            abs(2 * one[at] + one[at + 2] - 2 * other[at] - other[at + 2]) >= one[at + 2] + other[at + 2]
            for at in (0, 1)
        )


@pytest.mark.parametrize("direction", DIRECTIONS)
@pytest.mark.parametrize("shape", SHAPES)
def test_no_edge_runs_through_a_node(shape, direction):
    sizes = dict.fromkeys(sorted(set(SHAPES[shape]) - {" "}), (120, 60))
    require_a_clean_layout(sizes, SHAPES[shape].split(), direction, "edgeStyle=orthogonalEdgeStyle")


@pytest.mark.parametrize("seed", range(40))
def test_the_same_for_any_graph(seed):
    rng = random.Random(seed)
    sizes = {f"n{number}": (rng.randrange(30, 200), rng.randrange(30, 200)) for number in range(rng.randrange(3, 12))}
    links = [rng.sample(list(sizes), 2) for _ in range(rng.randrange(2, 16))]
    require_a_clean_layout(sizes, links, rng.choice(DIRECTIONS), rng.choice(["", "edgeStyle=orthogonalEdgeStyle"]))
