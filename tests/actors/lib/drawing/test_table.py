from inkreel.actors.lib.drawing.model import Drawing, Ellipse, Group, Linear, Shape, Stop, Stroke
from inkreel.actors.lib.drawing.paths import ARC, LARGE, MOVE, Path, Paths
from inkreel.actors.lib.drawing.stored import pack
from inkreel.actors.lib.drawing.table import ShapeTable
from tests.drawings import shape

RAMP = Linear(0, 0, 9, 9, (Stop(0.0, 255), Stop(1.0, 0)))
SHAPES = (
    shape("M0 0h1v1z", 255),
    shape("M1 0h1v1z", RAMP),
    shape("M2 0h1", 7, Stroke(2.0), (Group("ink"),)),
    Shape(Ellipse(1, 2, 3, 4), 9),
    shape("M3 0h1v1z", RAMP),
)


def test_a_table_stands_for_the_tuple_of_its_shapes():
    table = ShapeTable.of(SHAPES)
    assert (table, hash(table), table[1:], table[-1]) == (SHAPES, hash(SHAPES), SHAPES[1:], SHAPES[-1])
    assert table == ShapeTable.of(SHAPES) != ShapeTable.of(SHAPES[1:])
    assert ShapeTable(Paths.of([each.geometry for each in SHAPES[:2]]), [255, 99], {1: RAMP}) == SHAPES[:2]


def test_stacked_layers_are_stored_as_their_shapes_would_be():
    for cut in range(len(SHAPES) + 1):
        stacked = ShapeTable.stacked(ShapeTable.of(SHAPES[:cut]), SHAPES[cut:])
        assert pack(Drawing(4, 1, 1, stacked)) == pack(Drawing(4, 1, 1, SHAPES))


def test_moving_a_path_leaves_its_radii_alone():
    paths = Paths.of([Path.box(0, 0, 1, 1), Path.of([MOVE, ARC], [(0, 0), (9, LARGE), (5, 0)])])
    moved = [Path.box(10, 20, 11, 21), Path.of([MOVE, ARC], [(10, 20), (9, LARGE), (15, 20)])]
    assert paths.moved(10, 20).each() == moved
