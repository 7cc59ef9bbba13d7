import pytest

from inkreel.actors.lib.canvas.document import Document
from inkreel.actors.lib.canvas.own_commits import overwritten
from tests.canvases import SAMPLE, Board, op, refusal


def test_ones_own_commits_are_no_conflict():
    board, own = Board(), []
    for step in range(3):
        board.apply(op("move", "b", dy=1))
        own.append(
            board.apply(op("move", "a", dx=1), op("rename_page", page="p", name=f"{step}"), base=SAMPLE, own=own)
        )
    assert board["a"].x == 3


def test_they_hide_no_change_to_an_edge_that_goes_with_a_node():
    board = Board()
    board.apply(op("label", "ab", label="Theirs"))
    moved = board.apply(op("move", "a", dx=1), base=SAMPLE)
    assert refusal(board.apply, op("remove", "a"), base=SAMPLE, own=[moved]) == "canvas_conflict"


def test_they_hide_no_change_that_they_were_built_on():
    board = Board()
    board.apply(op("label", "a", label="Theirs"))
    moved = board.apply(op("move", "a", dx=1))
    assert refusal(board.apply, op("label", "a", label="Mine"), base=SAMPLE, own=[moved]) == "canvas_conflict"


def test_an_older_copy_overwrites_the_commits_made_since_it_and_a_later_commit_does_not():
    board, own, copies = Board(), {}, []
    for name, operation in enumerate([op("move", "a", dx=1), op("move", "a", dx=1), op("add_node", "new")]):
        copies.append(board.data)
        own[name] = board.apply(operation)
    for kept, data in enumerate([*copies, board.data]):
        assert overwritten(Document.parse(data), own, own.values()) == list(own)[kept:]
    theirs = board.apply(op("remove", "new"), op("move", "a", x=0))
    assert overwritten(Document.parse(board.data), own, [*own.values(), theirs]) == []


@pytest.mark.parametrize(
    "change", [op("move_page", page="q", index=0), op("remove_page", page="q"), op("add_page", name="New")]
)
def test_an_older_copy_overwrites_a_change_to_the_list_of_pages(change):
    board = Board()
    own = {"mine": board.apply(change)}
    assert overwritten(Document.parse(board.data), own, own.values()) == []
    assert overwritten(Document.parse(SAMPLE), own, own.values()) == ["mine"]
