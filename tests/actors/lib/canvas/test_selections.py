from pathlib import Path

import pytest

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
                node("pool", 100, 0, style="swimlane;childLayout=stackLayout", size=(600, 400)),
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
    lanes.apply(op("move", ids=["a", "b"], dx=300, reparent=True), op("remove", "left"))
    assert (lanes["a"].parent, lanes.box("a")[:2], lanes["ab"].points) == ("right", (420, 40), ((550, 100),))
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
