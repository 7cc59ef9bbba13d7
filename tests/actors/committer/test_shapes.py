"""Results as draw.io's own cells, and in the place of a node."""

import numpy as np
import pytest
from lxml import etree
from PIL import Image

from inkreel.schemas.errors import InkreelError
from tests.drawings import decoded
from tests.vectors import drawn

MARK = '<circle cx="50" cy="60" r="30" fill="#d02020"/><path d="M100 20h60l-30 80z" fill="#2040c0"/>'
DIAGRAM = [
    {"op": "add_node", "id": "server", "label": "Server", "x": 200, "y": 40, "width": 90, "height": 120},
    {"op": "add_node", "id": "user", "x": 0, "y": 0, "width": 40, "height": 40},
    {"op": "add_edge", "id": "call", "source": "user", "target": "server"},
]


@pytest.fixture
def client(host):
    return host.client


@pytest.fixture
def mark(tmp_path):
    Image.fromarray(drawn(MARK)).save(tmp_path / "mark.png")
    return tmp_path / "mark.png"


def cells_in(canvas):
    return {cell.get("id"): cell for cell in etree.parse(canvas).iter("mxCell")}


def place(client, picture, canvas, settings=None, **where):
    task = client.trace(picture, target=client.target(canvas, **where), **settings or {})
    return client.wait(task.id)


def test_shapes_are_a_group_of_cells_with_their_own_colours_that_one_undo_removes(client, mark, tmp_path):
    canvas = tmp_path / "plan.drawio"
    task = place(client, mark, canvas, {"recolor": "#2040c0=lime", "trim": True}, form="shapes", width=280)
    group = cells_in(canvas)[f"ink-{task.id}"]
    members = [cell.get("style") for cell in cells_in(canvas).values() if cell.get("parent") == group.get("id")]
    assert group.get("style").startswith("group;")
    assert sorted(style.split("fillColor=")[1][:7] for style in members) == ["#00ff00", "#d02020", "#ffffff"]
    client.render_canvas(canvas, tmp_path / "plan.png").result()
    shown = decoded((tmp_path / "plan.png").read_bytes())
    assert (shown[80, 60].tolist(), shown[30, 220].tolist()) == ([208, 32, 32, 255], [0, 255, 0, 255])
    client.undo(task.id)
    assert len(cells_in(canvas)) == 2


def test_a_photograph_is_refused_with_its_count_and_can_still_be_placed_as_a_picture(client, tmp_path):
    noise = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
    Image.fromarray(noise.repeat(5, axis=0).repeat(5, axis=1)).save(tmp_path / "busy.png")
    task = place(client, tmp_path / "busy.png", tmp_path / "plan.drawio", form="shapes")
    assert (task.delivery, task.placement.problem.code) == ("conflict", "too_complex")
    assert "The result has 1," in task.placement.problem.message
    assert client.apply(task.id, client.retarget(task, form="picture")).delivery == "applied"


def test_a_replaced_node_keeps_its_id_size_label_and_edges_time_after_time(client, mark, tmp_path):
    canvas = tmp_path / "plan.drawio"
    client.edit_canvas(canvas, DIAGRAM, create=True)
    before = cells_in(canvas)
    first = place(client, mark, canvas, source="server", replace=True, form="shapes")
    client.edit_canvas(canvas, [{"op": "add_edge", "id": "part", "source": "user", "target": f"ink-{first.id}-1"}])
    second = place(client, mark, canvas, source="server", replace=True)
    after = cells_in(canvas)
    assert next(client.observed([second])).delivery == "applied"
    assert after.keys() == before.keys() | {"part"}
    assert (after["server"].get("value"), after["server"][0].attrib) == ("Server", before["server"][0].attrib)
    assert (after["call"].get("target"), after["part"].get("target")) == ("server", "server")
    restyled = client.edit_canvas(canvas, [{"op": "style", "id": "server", "style": {"fillColor": "#f00"}}])
    assert "fillColor had no effect" in restyled.notices[0]
    client.undo(restyled.commit)
    client.undo(second.id)
    assert cells_in(canvas)["part"].get("target") == f"ink-{first.id}-1"
    for wrong in ({}, {"source": "call"}, {"source": "server", "position": (0, 0)}):
        with pytest.raises(InkreelError, match="node"):
            client.target(canvas, replace=True, **wrong)
