import pytest

from tests.canvases import Board, content, drawio, op, page, refusal

SYSTEM = (
    '<object id="s" placeholders="1" c4Name="Shop" c4Type="System" '
    'label="&lt;b&gt;%c4Name%&lt;/b&gt;&lt;div&gt;[%c4Type%]&lt;/div&gt;">'
    '<mxCell style="html=1" vertex="1" parent="1"><mxGeometry width="99" height="50" as="geometry"/></mxCell></object>'
    '<object id="inner" placeholders="1" label="Part of %c4Name%"><mxCell vertex="1" parent="s"/></object>'
)


@pytest.fixture
def board():
    return Board(drawio(page("p", SYSTEM)))


def test_a_label_is_read_as_it_shows_with_the_properties_behind_it(board):
    cell = board["s"]
    assert (cell.label, cell.template) == ("Shop\n[System]", "%c4Name%\n[%c4Type%]")
    assert cell.placeholders == {"c4Name": "Shop", "c4Type": "System"}


@pytest.mark.parametrize(
    "change",
    [
        op("label", "s", label="<Bank> & Co\n[System]"),
        op("set_properties", "s", properties={"c4Name": "<Bank> & Co"}),
    ],
)
def test_a_new_text_goes_into_the_properties_and_stays_text(board, change):
    before = content(board.data)
    inverse = board.apply(change)
    assert (board["s"].label, board["s"].template) == ("<Bank> & Co\n[System]", "%c4Name%\n[%c4Type%]")
    assert b"&lt;b&gt;%c4Name%" in board.data and b'c4Name="&amp;lt;Bank' in board.data
    board.undo(inverse)
    assert content(board.data) == before


def test_an_inherited_property_is_changed_where_it_is_kept(board):
    board.apply(op("label", "inner", label="Part of Bank"))
    assert board["s"].label == "Bank\n[System]"


def test_a_text_that_does_not_fit_the_template_replaces_it_with_a_notice(board):
    board.apply(op("label", "s", label="Plain"))
    assert (board["s"].label, board["s"].properties["c4Name"]) == ("Plain", "Shop")
    assert "set_properties" in board.editor.notices[0]


def test_any_cell_takes_properties_and_loses_them():
    board = Board()
    board.apply(op("set_properties", "ab", properties={"owner": "Ann", "cost": "3"}))
    board.apply(op("set_properties", "ab", properties={"cost": None}))
    assert (board["ab"].properties, board["ab"].source) == ({"owner": "Ann"}, "a")


@pytest.mark.parametrize("name", ["id", "label", "inkreelMedia", "two words", "{urn:x}y", "1st"])
def test_a_name_that_would_break_the_file_is_refused(board, name):
    assert refusal(board.apply, op("set_properties", "s", properties={name: "x"})) == "bad_operation"
