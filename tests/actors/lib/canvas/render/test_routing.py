import pytest

from tests.actors.lib.canvas.render.pages import BLACK, WHITE, draw, edge, node

SQUARE = "edgeStyle=orthogonalEdgeStyle;jettySize=auto;rounded=0;"


def route(style, target=(200, 100, 40, 40), points=(), shape=""):
    cells = node("a", (0, 0, 40, 40), shape), node("b", target, shape), edge("e", "a", "b", style, points)
    return draw(*cells).info.routes["e"]


@pytest.mark.parametrize(
    ("style", "target", "expected"),
    [
        ("", (200, 0, 40, 40), [(40, 20), (120, 20), (200, 20)]),
        ("", (200, 100, 40, 40), [(40, 20), (220, 20), (220, 100)]),
        ("", (10, 140, 40, 40), [(20, 40), (20, 90), (30, 90), (30, 140)]),
        ("exitX=1;exitY=.5;entryX=0;entryY=.5", (200, 100, 40, 40), [(40, 20), (120, 20), (120, 120), (200, 120)]),
        ("exitX=.5;exitY=0;entryX=.5;entryY=0", (200, 100, 40, 40), [(20, 0), (20, -20), (220, -20), (220, 100)]),
        (
            "exitX=0;exitY=.5;entryX=1;entryY=.5",
            (200, 100, 40, 40),
            [(0, 20), (-20, 20), (-20, 70), (260, 70), (260, 120), (240, 120)],
        ),
    ],
)
def test_orthogonal(style, target, expected):
    assert route(SQUARE + style, target) == expected


def test_close_shapes_keep_the_stub_where_it_fits():
    assert route(SQUARE, (10, 70, 40, 40)) == [(20, 40), (20, 60), (30, 60), (30, 70)]
    assert route(SQUARE, (10, 50, 40, 40)) == [(20, 40), (20, 45), (30, 45), (30, 50)]
    assert route("edgeStyle=elbowEdgeStyle", (10, 100, 40, 40)) == [(25, 40), (25, 70), (25, 100)]


def test_waypoints_set_the_segments():
    assert route(SQUARE, points=[(90, 30), (90, 110)]) == [(40, 30), (90, 30), (90, 110), (200, 110)]
    assert route("", points=[(220, 20)]) == [(40, 20), (220, 20), (220, 100)]


def test_elbows():
    assert route("edgeStyle=elbowEdgeStyle") == [(40, 20), (120, 20), (120, 120), (200, 120)]
    assert route("edgeStyle=elbowEdgeStyle;elbow=vertical") == [(20, 40), (20, 70), (220, 70), (220, 100)]


@pytest.mark.parametrize(("shape", "start"), [("", 40), ("ellipse", 34.14), ("rhombus", 30), ("rotation=45", 34.14)])
def test_a_straight_edge_ends_on_the_outline(shape, start):
    assert route("", (200, 200, 40, 40), shape=shape)[0] == (start, start)


def test_a_loop_stands_beside_its_shape():
    routes = draw(node("a", (0, 0, 40, 40)), edge("e", "a", "a", SQUARE)).info.routes
    assert routes["e"] == [(40, 10), (60, 10), (60, 30), (40, 30)]


def test_an_edge_into_a_folded_container_ends_on_it():
    folded = node("box", (200, 0, 40, 40), extra='collapsed="1"'), node("in", (300, 300, 9, 9), parent="box")
    assert draw(node("a", (0, 0, 40, 40)), *folded, edge("e", "a", "in")).info.routes["e"] == [(40, 20), (200, 20)]


def test_points_and_labels_are_measured_from_their_parent():
    label = node("label", (0.5, 10, 0, 0), "edgeLabel", "x", parent="e", geometry='relative="1"')
    info = draw(node("g", (100, 100, 9, 9), "group"), edge("e", (0, 0), (200, 0), parent="g"), label).info
    assert (info.routes["e"], info.bounds["label"]) == ([(100, 100), (300, 100)], (250, 90, 0, 0))


def test_a_curve_cuts_its_corner():
    picture = draw(edge("e", (0, 0), (100, 100), "curved=1;strokeWidth=4;endArrow=none", [(100, 0)]))
    assert (picture.at(75, 25), picture.at(99, 0)) == (BLACK, WHITE)


def test_a_jump_hops_over_an_earlier_edge():
    picture = draw(edge("under", (50, -50), (50, 50)), edge("over", (0, 0), (100, 0), "jumpStyle=sharp;jumpSize=20"))
    assert (picture.at(45, 0), picture.at(45, -10), picture.at(30, 0)) == (WHITE, BLACK, BLACK)
