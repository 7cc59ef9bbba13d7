import pytest

from tests.canvases import Board, content, drawio, node, op, page

STACK = "swimlane;childLayout=stackLayout;horizontalStack=0;resizeParent=1;resizeParentMax=0;"
POOL = (
    node("pool", 100, 100, style=f"{STACK}horizontal=0;startSize=20", size=(420, 200)),
    node("upper", 20, 0, "pool", "swimlane;horizontal=0;startSize=20", (400, 100)),
    node("lower", 20, 100, "pool", "swimlane;horizontal=0;startSize=20", (400, 100)),
    node("step", 60, 20, "lower"),
)
CLASS = (
    node("class", style=f"{STACK}startSize=26", size=(160, 86)),
    node("field", 0, 26, "class", "text", (160, 26)),
    node("rule", 0, 52, "class", "line", (160, 8)),
    node("method", 0, 60, "class", "text", (160, 26)),
)
TABLE = (
    node("table", style="shape=table;startSize=0;childLayout=tableLayout", size=(120, 60)),
    *(node(f"r{row}", 0, 30 * row, "table", "shape=tableRow;startSize=0", (120, 30)) for row in range(2)),
    *(node(f"r{row}c{at}", 40 * at, 0, f"r{row}", size=(40 + 40 * at, 30)) for row in range(2) for at in range(2)),
)


def boxes_after(cells, operation, *names):
    board = Board(drawio(page("p", *cells)))
    before = content(board.data)
    inverse = board.apply(operation)
    boxes = [board.box(name) for name in names]
    board.undo(inverse)
    assert content(board.data) == before
    return boxes


def test_a_pools_lanes_fill_it_and_their_shapes_stay_where_they_are():
    names = "upper", "lower", "step"
    larger = op("resize", "pool", width=520, height=260)
    assert boxes_after(POOL, larger, *names) == [(120, 100, 500, 100), (120, 200, 500, 160), (180, 220, 100, 50)]
    outwards = larger | {"anchor": "bottom_right"}
    assert boxes_after(POOL, outwards, *names) == [(20, 40, 500, 160), (20, 200, 500, 100), (180, 220, 100, 50)]
    smaller = op("resize", "pool", height=150)
    assert boxes_after(POOL, smaller, "upper", "lower") == [(120, 100, 400, 80), (120, 180, 400, 70)]


def test_a_resized_lane_takes_its_pool_and_the_other_lanes_along():
    assert boxes_after(POOL, op("resize", "upper", width=300, height=150), "pool", "lower") == [
        (100, 100, 320, 250),
        (120, 250, 300, 100),
    ]


def test_the_rows_of_a_class_share_its_size_and_close_up():
    rows = "field", "rule", "method"
    assert boxes_after(CLASS, op("resize", "class", width=200, height=106), *rows) == [
        (0, 26, 200, 36),
        (0, 62, 200, 8),
        (0, 70, 200, 36),
    ]
    assert boxes_after(CLASS, op("remove", "field"), "class", "method") == [(0, 0, 160, 60), (0, 34, 160, 26)]
    dragged = op("move", "method", dx=30, dy=-40, reparent=True)
    assert boxes_after(CLASS, dragged, "method", "field") == [(0, 26, 160, 26), (0, 52, 160, 26)]
    assert boxes_after(CLASS, op("duplicate", "method", new_id="new"), "class", "new") == [
        (0, 0, 160, 112),
        (0, 86, 160, 26),
    ]


def test_a_table_scales_its_cells_and_a_cell_resizes_its_column_and_row():
    assert boxes_after(TABLE, op("resize", "table", width=240, height=90), "r1c1") == [(80, 45, 160, 45)]
    assert boxes_after(TABLE, op("resize", "r1c0", width=60, height=50), "table", "r0c1", "r1c1") == [
        (0, 0, 140, 80),
        (60, 0, 80, 30),
        (60, 30, 80, 50),
    ]


@pytest.mark.parametrize(("anchor", "box"), [("top_left", (-20, 20, 140, 50)), ("top_right", (-20, -20, 140, 50))])
def test_a_turned_node_grows_along_its_own_axis(anchor, box):
    """After a quarter turn its width runs down the page."""
    turned = [node("a", style="rotation=90")]
    assert boxes_after(turned, op("resize", "a", width=140, anchor=anchor), "a") == [pytest.approx(box)]


def test_a_turned_member_of_a_group_is_stretched_the_way_that_the_group_is():
    cells = node("g", style="group", size=(50, 100)), node("a", -25, 25, "g", "rotation=90")
    assert boxes_after(cells, op("resize", "g", height=200), "a") == [pytest.approx((-75, 75, 200, 50))]
