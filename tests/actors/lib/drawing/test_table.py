from inkreel.actors.lib.drawing.model import Drawing, Linear, Shape, Stop
from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.lib.drawing.table import ShapeTable

RAMP = Linear(0, 0, 9, 9, (Stop(0.0, 255), Stop(1.0, 0)))
SHAPES = (Shape("M0 0h1v1z", 255), Shape("M1 0h1v1z", RAMP), Shape("M2 0h1", 7, 2.0, "ink"), Shape("M3 0h1v1z", RAMP))


def test_a_table_stands_for_the_tuple_of_its_shapes():
    table = ShapeTable.of(SHAPES)
    assert (table, hash(table), table[1:], table[-1]) == (SHAPES, hash(SHAPES), SHAPES[1:], SHAPES[-1])
    assert table == ShapeTable.of(SHAPES) != ShapeTable.of(SHAPES[1:])
    assert ShapeTable(b"M0 0h1v1zM1 0h1v1z", [255, 99], {1: RAMP}) == SHAPES[:2]


def test_stacked_layers_are_stored_as_their_shapes_would_be():
    for cut in range(len(SHAPES) + 1):
        stacked = ShapeTable.stacked(ShapeTable.of(SHAPES[:cut]), SHAPES[cut:])
        assert pack(Drawing(4, 1, 1, stacked)) == pack(Drawing(4, 1, 1, SHAPES))
