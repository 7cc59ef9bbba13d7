from pathlib import Path

import pytest

from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.render.page import render
from inkreel.schemas.render import RenderOptions
from tests.canvases import Board, content, drawio, edge, node, op, page, refusal

SOURDOUGH = Path(__file__).parents[5] / "shared/corpus/drawio/sourdough-process.drawio"
C4 = (
    '<object id="c4" label="%c4Name%" c4Name="Shop" placeholders="1"><mxCell vertex="1" parent="left">'
    '<mxGeometry x="20" y="200" width="100" height="50" as="geometry"/></mxCell></object>'
)


@pytest.fixture
def lanes():
    board = Board(
        drawio(
            page(
                "p",
                node("pool", 100, 0, style="swimlane;startSize=0;childLayout=stackLayout", size=(600, 400)),
                node("left", 0, 0, "pool", "swimlane", (300, 400)),
                node("right", 300, 0, "pool", "swimlane", (300, 400)),
                node("a", 20, 40, "left"),
                node("b", 20, 120, "left"),
                C4,
                edge("bc", "b", "c4"),
            )
        )
    )
    board.apply(op("add_edge", "ab", source="a", target="b", points=[[250, 100]]))
    board.revisions["drawn"] = board.data
    return board


def test_bends_move_only_when_both_ends_do_and_only_once(lanes):
    lanes.apply(op("move", "a", dx=5))
    assert lanes["ab"].points == ((250, 100),)
    lanes.apply(op("move", ids=["a", "b"], dx=10))
    assert lanes["ab"].points == ((260, 100),)
    lanes.apply(op("move", ids=["pool", "a", "b", "ab"], x=100, y=7))
    assert (lanes["ab"].points, lanes.box("a")[:2]) == (((260, 107),), (135, 47))


def test_copies_are_joined_as_their_originals_are(lanes):
    lanes.apply(op("duplicate", ids=["a", "b"], new_ids=["a2", "b2"]))
    assert lanes.editor.created == ["a2", "b2"]
    (copy,) = (one for one in lanes.page().edges if one.id not in ("ab", "bc"))
    assert (copy.source, copy.target, copy.points) == ("a2", "b2", ((270, 120),))


@pytest.mark.parametrize("fields", [{}, {"id": "a", "ids": ["b"]}, {"ids": ["a", "b"], "new_ids": ["x"]}])
def test_a_selection_must_be_clear(lanes, fields):
    assert refusal(lanes.apply, {"op": "duplicate", **fields}) == "bad_operation"


def test_a_node_moved_to_another_lane_outlives_the_old_one_with_its_edges(lanes):
    before = content(lanes.data)
    lanes.undo(lanes.apply(op("move", ids=["a", "b"], dx=300, reparent=True)))
    assert content(lanes.data) == before
    lanes.apply(op("move", ids=["a", "b"], dx=300, reparent=True))
    assert (lanes["a"].parent, lanes.box("a")[:2], lanes["ab"].points) == ("right", (420, 40), ((550, 100),))
    lanes.apply(op("remove", "left"))  # the other lane takes its place
    assert (lanes["a"].parent, lanes.box("a")[:2], lanes["ab"].points) == ("right", (120, 40), ((250, 100),))
    lanes.apply(op("move", "a", dy=900, reparent=True), op("move", "right", dy=900, reparent=True))
    assert (lanes["a"].parent, lanes["right"].parent) == ("1", "pool")


def test_deleted_cells_come_back_whole(lanes):
    was = lanes["c4"], lanes["bc"]
    lanes.apply(op("remove", "c4"))
    lanes.apply(op("restore", ids=["a", "c4"], revision="drawn"))
    assert (lanes["c4"], lanes["bc"]) == was
    lanes.apply(op("remove", "pool"))
    lanes.apply(op("duplicate", ids=["c4", "ab"], new_ids=["copy", "loose"], dx=0, dy=0, revision="drawn"))
    assert (lanes["copy"].properties, lanes.box("copy")) == (was[0].properties, (120, 200, 100, 50))
    assert (lanes["loose"].source, lanes["loose"].points) == (None, ((250, 100),))


@pytest.mark.skipif(not SOURDOUGH.exists(), reason="The shared corpus is absent.")
def test_a_real_diagram_keeps_its_shape_when_all_its_nodes_are_moved_or_copied():
    board = Board(SOURDOUGH.read_bytes())
    before = board.page()
    ids = [one.id for one in before.nodes if one.parent == one.layer]
    board.apply(op("move", ids=ids, dx=200, reparent=True))
    joined = [one for one in before.edges if one.source and one.target]
    assert any(one.points for one in joined)
    for one in joined:
        assert [x for x, _ in board[one.id].points] == pytest.approx([x + 200 for x, _ in one.points])
    board.apply(op("duplicate", ids=ids))
    assert len(board.page().edges) == len(before.edges) + len(joined)


def test_an_edge_may_end_loose_and_lives_in_the_container_of_its_ends(lanes):
    lanes.apply(op("add_node", "c", parent="right", x=450, y=40), op("reconnect", "ab", target="c"))
    assert (lanes["ab"].parent, lanes["ab"].points) == ("pool", ((250, 100),))
    lanes.apply(op("reconnect", "ab", target=[900, 50]), op("add_edge", "in", source=[0, 65], target="a"))
    routes = render(Document.parse(lanes.data), RenderOptions())[1].routes
    assert (lanes["ab"].parent, lanes["ab"].target, routes["ab"][-1], routes["in"][0]) == (
        "1",
        None,
        (900, 50),
        (0, 65),
    )
    assert refusal(lanes.apply, op("reconnect", "ab", target="ab")) == "bad_operation"


def test_nothing_goes_into_a_hidden_layer_unseen(lanes):
    lanes.apply(op("add_layer", "notes", name="Notes"), op("set_layer", "notes", visible=False), op("add_node", "n"))
    assert (lanes["n"].layer, lanes.editor.notices) == ("1", [])
    lanes.apply(op("add_node", parent="Notes"), op("move", "a", parent="notes"))
    assert lanes.editor.notices == ["The layer 'Notes' is hidden, so what was put in it does not show."]
    lanes.apply(op("set_layer", "1", visible=False))
    assert refusal(lanes.apply, op("add_node")) == "layer_hidden"


def test_a_deleted_page_comes_back_in_its_place():
    board = Board()
    before = content(board.data)
    board.apply(op("remove_page", page="p"))
    board.apply(op("restore", page="p", revision="first"))
    assert content(board.data) == before
