import pytest

from inkreel.actors.lib.canvas.ids import RESERVED
from inkreel.schemas.errors import InkreelError
from tests.browser import chromium  # noqa: F401
from tests.canvases import Board, drawio, edge, models, node, op, page

NAMELESS = node("", 600).replace(' id=""', "")
WRAPPED = f'<object label="w">{NAMELESS}</object>'
GENERATED = drawio(
    page("p", node("a"), node("a", 200), node("a-2", 400), NAMELESS, WRAPPED, node("1", 800), edge("a", "a", "a-2")),
    page("q", node("z"), node("z")),
)


@pytest.mark.parametrize(
    "operation",
    [
        op("add_node", "filter"),
        op("add_edge", "map", source="a", target="b"),
        op("add_layer", "length", name="L"),
        op("duplicate", "a", new_id="constructor"),
    ],
)
def test_an_id_that_draw_io_cannot_open_is_refused_with_another(operation):
    with pytest.raises(InkreelError, match=r"Choose another, such as '\w+-1'.*id_reserved"):
        Board().apply(operation)


def test_every_member_of_an_array_is_reserved(chromium):  # noqa: F811
    members = "[Array.prototype, Object.prototype].flatMap(Object.getOwnPropertyNames)"
    assert set(chromium.new_page().evaluate(members)) <= RESERVED


def test_a_cell_that_has_such_an_id_can_be_removed_and_brought_back():
    board = Board(drawio(page("p", node("filter"))))
    board.undo(board.apply(op("remove", "filter")))
    assert board["filter"].label == "filter"


def test_cells_with_a_repeated_id_or_none_are_read():
    read = Board(GENERATED).page()
    places = {"a": 0, "a-3": 200, "a-2": 400, "cell": 600, "cell-2": 600, "1-2": 800}
    assert {cell.id: cell.x for cell in read.nodes} == places
    assert [(line.id, line.source, line.target) for line in read.edges] == [("a-4", "a", "a-2")]


def test_they_are_edited_by_the_ids_that_were_read_and_other_pages_keep_their_bytes():
    board = Board(GENERATED)
    before = board.page()
    inverse = board.apply(op("move", "a-3", dy=70), op("remove", "cell"))
    assert (board.box("a")[:2], board.box("a-3")[:2]) == ((0, 0), (200, 70))
    written = [cell.get("id") for cell in next(models(board.data))[2].find("root")]
    assert len(set(written)) == len(written) == 8 and page("q", node("z"), node("z")).encode() in board.data
    board.undo(inverse)
    assert board.page() == before


def test_a_repeated_root_is_not_made_a_second_one():
    board = Board(drawio(page("p", '<mxCell id="0"/><mxCell id="1" parent="0"/>', node("a"))))
    board.apply(op("move", "a", dx=1))
    assert [cell.get("id") for cell in next(models(board.data))[2].find("root")] == ["0", "1", "0", "1", "a"]
