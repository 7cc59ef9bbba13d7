from itertools import combinations

import pytest

from inkreel.schemas.errors import InkreelError
from tests.canvases import SAMPLE, Board, drawio, edge, node, op, page


def overlap(a, b):
    return a[0] < b[0] + b[2] and b[0] < a[0] + a[2] and a[1] < b[1] + b[3] and b[1] < a[1] + a[3]


def boxes(board):
    return [(n.x, n.y, n.width, n.height) for n in board.page().nodes if n.parent == "1"]


def test_positions_are_on_the_page_also_inside_a_group():
    board = Board()
    assert board.box("inner") == (410, 120, 100, 50)
    board.apply(op("move", "a", parent="g"), op("add_node", "n", parent="g", x=450, y=150), op("move", "g", dx=5))
    assert (board.box("a")[:2], board.box("n")[:2], board["a"].parent) == ((5, 0), (455, 150), "g")
    board.apply(op("resize", "g", width=400))
    assert board.box("inner") == (425, 120, 200, 50)


def test_labels_stay_text():
    board, text = Board(), '<img src=x onerror="1"> & co\nline two'
    board.apply(op("label", "a", label=text), op("label", "b", label=text), op("add_node", "n", label=text))
    board.apply(op("style", "n", style={"html": True}))
    assert [board[name].label for name in "abn"] == [text] * 3
    assert board.data.count(b"&amp;lt;img") == 2


def test_styles_merge():
    board = Board()
    board.apply(op("style", "b", style="ellipse;fillColor=#f00"), op("style", "b", style={"html": None, "opacity": 50}))
    assert board["b"].style == "ellipse;fillColor=#f00;opacity=50;"


def test_removing_takes_children_and_connected_edges():
    board = Board()
    board.apply(op("add_edge", "e", source="b", target="inner", points=[[300, 300]]))
    assert board["e"].points == ((300, 300),)
    board.apply(op("remove", "g"), op("remove", "e"))
    assert [cell.id for cell in (*board.page().nodes, *board.page().edges)] == ["a", "b", "ab"]


def test_a_duplicate_has_its_own_children_and_edges():
    board = Board()
    board.apply(op("add_node", "n", parent="g"), op("add_edge", source="n", target="inner"))
    board.apply(op("duplicate", "g", new_id="h"))
    members = {n.id for n in board.page().nodes if n.parent == "h"}
    assert [{e.source, e.target} for e in board.page().edges if e.parent == "h"] == [members]
    assert board.box("h") == (420, 120, 200, 100)


@pytest.mark.parametrize(
    ("name", "to", "order"),
    [
        ("a", "front", "b g inner a"),
        ("g", "back", "g inner a b"),
        ("a", "forward", "b a g inner"),
        ("a", "backward", "a b g inner"),
    ],
)
def test_reorder(name, to, order):
    board = Board()
    board.apply(op("reorder", name, to=to))
    assert [n.id for n in board.page().nodes] == order.split()


def test_pages_and_layers():
    board = Board()
    board.apply(
        op("add_page", "r", name="Copy", copy_of="q", index=0),
        op("remove_page", page="q"),
        op("rename_page", page="Copy", name="First"),
        op("add_layer", "top", name="Top"),
        op("add_node", "n"),
        op("set_layer", "top", locked=True, visible=False),
        op("add_node", "m"),
    )
    assert (board.page().name, board["z"].layer, board["m"].layer) == ("First", "1", "1")
    assert (board["n"].layer, board["n"].locked, board["n"].hidden) == ("top", True, True)


@pytest.mark.parametrize(
    ("ops", "code"),
    [
        ([op("paint")], "bad_operation"),
        ([op("move", "a", x="nan")], "bad_operation"),
        ([op("label", "a", label="\0")], "bad_operation"),
        ([op("label", "a", label="\ud800")], "bad_operation"),
        ([op("add_node", colour="red")], "bad_operation"),
        ([op("style", "a", style={"x": "1;locked=1"})], "bad_operation"),
        ([op("move", "g", parent="inner")], "bad_operation"),
        ([op("remove", "1", page="p")], "bad_operation"),
        ([op("remove", "0", page="p")], "node_missing"),
        ([op("remove", "1")], "node_ambiguous"),
        ([op("add_edge", source="a", target="z")], "node_missing"),
        ([op("add_node", "a")], "id_taken"),
        ([op("remove_page", page="q"), op("add_page", "q", name="x")], "id_taken"),
        ([op("add_node", page="nope")], "page_missing"),
        ([op("remove_page", page="p"), op("remove_page", page="q")], "last_page"),
        ([op("set_layer", "1", page="p", locked=True), op("move", "inner", dx=1)], "layer_locked"),
        (
            [
                op("add_layer", "L", name="L"),
                op("set_layer", "L", visible=False),
                op("set_layer", "1", page="p", locked=True),
                op("add_node"),
            ],
            "layer_locked",
        ),
        ([op("style", "ab", style="locked=1"), op("remove", "a")], "node_locked"),
        ([op("style", "a", style="movable=0"), op("move", "a", dx=1)], "node_locked"),
    ],
)
def test_refusals(ops, code):
    with pytest.raises(InkreelError) as caught:
        Board().apply(*ops)
    assert caught.value.code == code


def test_new_nodes_fill_rows_of_free_space():
    board = Board()
    board.apply(*[op("add_node", height=40 + n) for n in range(15)])
    for _ in range(15):
        board.apply(op("add_node"))
    assert not any(overlap(a, b) for a, b in combinations(boxes(board), 2))
    assert len({box[1] for box in boxes(board)}) <= 6


@pytest.mark.parametrize(
    ("direction", "axis", "sign"), [("down", 1, 1), ("up", 1, -1), ("right", 0, 1), ("left", 0, -1)]
)
def test_a_tree_layout_puts_children_beyond_their_parents_despite_a_cycle(direction, axis, sign):
    links = ["ab", "ac", "bd", "be", "cf"]
    nodes = [node(name, size=(60 + 30 * n, 40)) for n, name in enumerate("abcdefx")]
    board = Board(drawio(page("p", *nodes, *[edge(link, *link) for link in [*links, "fc"]])))
    board.apply(op("layout_tree", direction=direction, x=10, y=20))
    assert not any(overlap(a, b) for a, b in combinations(boxes(board), 2))
    assert all(sign * (board.box(child)[axis] - board.box(parent)[axis]) > 0 for parent, child in links)
    assert (min(box[0] for box in boxes(board)), min(box[1] for box in boxes(board))) == (10, 20)


def test_a_grid_layout():
    board = Board(drawio(page("p", *map(node, "abc"))))
    board.apply(op("layout_grid", gap=10))
    assert [box[:2] for box in boxes(board)] == [(0, 0), (110, 0), (0, 60)]


@pytest.mark.parametrize(
    ("theirs", "ours", "merges"),
    [
        (op("move", "a", dx=5), op("label", "b", label="x"), True),
        (op("move", "a", dx=5), op("add_edge", source="a", target="inner"), True),
        (op("move_page", page="q", index=0), op("label", "a", label="x"), True),
        (op("add_node"), op("remove_page", page="q"), True),
        (op("move", "a", dx=5), op("label", "a", label="x"), False),
        (op("remove", "a"), op("move", "a", dx=5), False),
        (op("add_edge", source="a", target="inner"), op("remove", "g"), False),
        (op("label", "z", label="x"), op("remove_page", page="q"), False),
        (op("rename_page", page="q", name="x"), op("rename_page", page="q", name="y"), False),
    ],
)
def test_a_stale_revision_merges_unless_the_changes_touch(theirs, ours, merges):
    board = Board()
    board.apply(theirs)
    if merges:
        assert board.apply(ours, base=SAMPLE)
    else:
        with pytest.raises(InkreelError, match="canvas_conflict"):
            board.apply(ours, base=SAMPLE)


def test_operations_without_a_page_keep_to_the_first_page_of_their_revision():
    board = Board()
    board.apply(op("move_page", page="q", index=0))
    board.apply(op("add_node", "n"), base=SAMPLE)
    assert "n" in [node.id for node in board.page("p").nodes]


@pytest.mark.parametrize("change", [{"style": "rounded=1", "replace": True}, {"style": {"html": None}}])
def test_a_label_reads_the_same_once_its_style_drops_html(change):
    board = Board()
    board.apply(op("label", "b", label="R&D <new>\nteam"), op("style", "b", **change))
    assert board["b"].label == "R&D <new>\nteam"
