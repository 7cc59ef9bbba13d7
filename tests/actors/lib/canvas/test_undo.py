import random

import pytest

from inkreel.actors.lib.canvas.document import Document
from inkreel.schemas.errors import InkreelError
from tests.canvases import SAMPLE, Board, content, op
from tests.corpus import CORPUS, needs_corpus


def random_operation(rng, page, pages):
    cells = [cell.id for cell in (*page.nodes, *page.edges, *page.layers)]
    a, b, new = rng.choice(cells), rng.choice(cells), f"n{rng.getrandbits(32)}"
    on_cells = [
        op("add_node", new, parent=a),
        op("add_node", new),
        op("add_edge", new, source=a, target=b),
        op("reconnect", a, target=b, points=[[1, 2]]),
        op("remove", a),
        op("duplicate", a, new_id=new),
        op("move", a, dx=3.5, dy=-2),
        op("move", a, parent=b),
        op("move", ids=[a, b], dx=rng.randint(-300, 300), dy=rng.randint(-300, 300), reparent=True),
        op("reconnect", a, source=[5, 6]),
        op("resize", a, width=77),
        op("resize", a, height=310, anchor="bottom_right"),
        op("set_properties", a, properties={"owner": new}),
        op("reorder", a, to=rng.choice(["front", "back", "forward", "backward"])),
        op("label", a, label=new),
        op("style", a, style={"dashed": 1}),
        op("add_layer", new, name="L"),
        op("set_layer", a, locked=rng.random() < 0.5),
        op("layout_tree"),
        op("layout_grid", ids=[a, b]),
    ]
    on_pages = [
        op("add_page", new, name=new, index=rng.randrange(3), copy_of=rng.choice([None, page.id])),
        op("remove_page", page=rng.choice(pages)),
        op("rename_page", page=rng.choice(pages), name=new),
        op("move_page", page=rng.choice(pages), index=rng.randrange(3)),
    ]
    return rng.choice([each | {"page": page.id} for each in on_cells] + on_pages)


def undo_and_redo_random_commits(data, seed, commits):
    rng, board, history = random.Random(seed), Board(data), []
    while len(history) < commits:
        before, pages = board.data, [page.id for page in Document.parse(board.data).pages]
        page = board.page(rng.choice(pages))
        try:
            history.append(
                (before, board.apply(*[random_operation(rng, page, pages) for _ in range(rng.randint(1, 4))]))
            )
        except InkreelError:
            continue
    final, redos = board.data, []
    for before, inverse in reversed(history):
        redos.append(board.undo(inverse))
        assert content(board.data) == content(before)
    for redo in reversed(redos):
        board.undo(redo)
    assert content(board.data) == content(final)


@pytest.mark.parametrize("seed", range(25))
def test_any_commits_can_be_undone_and_redone(seed):
    undo_and_redo_random_commits(SAMPLE, seed, 10)


@needs_corpus
@pytest.mark.parametrize("name", ["C4", "floorplan-apartment", "i18n", "ara-flow", "bpmn-2-example"])
def test_the_same_on_real_files(name):
    undo_and_redo_random_commits((CORPUS / "drawio" / f"{name}.drawio").read_bytes(), name, 4)


def test_undo_leaves_later_edits_alone_and_survives_reformatting():
    board, without = Board(), Board()
    inverse = board.apply(op("add_node", "n", x=0, y=300), op("remove", "b"))
    for each in (board, without):
        each.apply(op("label", "a", label="later"), op("add_node", "m", x=1, y=1))
    as_drawio_saves = b'style="whiteSpace=wrap" parent="1" vertex="1">\n  <mxGeometry y="300.0" '
    board.data = board.data.replace(
        b'value="" style="whiteSpace=wrap;" vertex="1" parent="1"><mxGeometry x="0" y="300" ', as_drawio_saves
    )
    assert as_drawio_saves in board.data
    board.undo(inverse)
    assert content(board.data) == content(without.data)


@pytest.mark.parametrize(
    "later", [op("add_node", "n"), op("remove", "g"), op("reorder", "b", to="front"), op("reorder", "g", to="back")]
)
def test_a_reorder_is_undone_though_its_siblings_have_changed(later):
    board = Board()
    inverse = board.apply(op("reorder", "a", to="front"))
    board.apply(later)
    board.undo(inverse)
    assert board.page().nodes[0].id == "a"


@pytest.mark.parametrize(
    ("first", "later", "reason"),
    [
        (op("add_node", "n"), op("move", "n", dx=1), "edited"),
        (op("add_node", "n"), op("add_edge", source="a", target="n"), "connected"),
        (op("add_node", "n"), op("move", "a", parent="n"), "child"),
        (op("add_node", "n"), op("remove", "n"), "deleted"),
        (op("add_node", "n"), op("set_layer", "1", page="p", locked=True), "locked"),
        (op("add_node", "n"), op("remove_page", page="p"), "page"),
        (op("remove", "a"), op("remove", "b"), "depends on"),
        (op("remove", "a"), op("add_node", "a"), "added again"),
        (op("move", "inner", parent="1"), op("move", "g", parent="inner"), "inside it"),
        (op("add_page", "r", name="R"), op("add_node", page="r"), "edited"),
        (op("reorder", "a", to="front"), op("reorder", "a", to="backward"), "reordered"),
        (op("reorder", "a", to="forward"), op("reorder", "a", to="front"), "reordered"),
        (op("reorder", "g", to="back"), op("reorder", "g", to="front"), "reordered"),
        (op("move", "inner", parent="1"), op("reorder", "inner", to="back"), "reordered"),
        (op("move_page", page="p", index=1), op("move_page", page="p", index=0), "moved"),
    ],
)
def test_undo_refuses_with_the_reason(first, later, reason):
    board = Board()
    inverse = board.apply(first)
    board.apply(later)
    with pytest.raises(InkreelError, match=f"{reason}.*undo_refused"):
        board.undo(inverse)
