"""Arranging and connecting on the page's canvas, also without the host and against another editor."""

from contextlib import contextmanager

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.actors.bridge.test_page_canvas import EDITS, SHAPES
from tests.bridges import picture
from tests.canvases import op

POOL = "swimlane;childLayout=stackLayout;horizontalStack=0;resizeParent=1;resizeParentMax=0;horizontal=0;startSize=20"
LANE = "swimlane;horizontal=0;startSize=20"


@pytest.fixture
def open_with(web, open_tab):
    def opened(*operations):
        web.client.edit_canvas(web.folder / "c.drawio", operations, create=True)
        tab = open_tab()
        expect(tab.find("[data-cell]").first).to_be_attached()
        return tab

    return opened


@contextmanager
def _offline(tab):
    tab.page.route(EDITS, lambda sent: sent.abort())
    yield
    tab.page.unroute(EDITS)


def _elsewhere(tab, *operations):
    tab.web.client.edit_canvas(tab.path, operations)


def _pages(tab):
    return tab.web.client.read_canvas(tab.path).pages


def _ends(tab):
    return sorted((edge.source or "", edge.target or "") for edge in _pages(tab)[0].edges)


def _middle(tab, selector):
    box = tab.until(lambda: tab.page.evaluate("(s) => document.querySelector(s)?.getBoundingClientRect()", selector))
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def _drag(tab, selector, to):
    x, y = _middle(tab, selector)
    tab.drag((x, y), to[0] - x, to[1] - y)


def _select(tab, cell_id, at=None):
    tab.mouse.click(*(at or tab.middle(cell_id)))
    expect(tab.find(f'[data-selected="{cell_id}"]')).to_be_attached()


def _choose(tab, opener, item):
    tab.button(opener).click()
    tab.page.get_by_role("menuitem", name=item).first.click()


def _name(tab, text):
    tab.page.get_by_label("Name", exact=True).fill(text)
    tab.keys.press("Enter")


def test_arrows_are_drawn_and_reconnected_by_pointer_and_keyboard(open_with):
    tab = open_with(*SHAPES[:2], op("add_node", "c", label="Gamma", x=300, y=200))
    _select(tab, "a")
    _drag(tab, '[data-side="e"]', tab.middle("b"))
    tab.until(lambda: _ends(tab) == [("a", "b")])
    arrow, (_, level) = _pages(tab)[0].edges[0].id, tab.middle("a")
    _drag(tab, '.handle[data-end="target"]', tab.middle("c"))
    tab.until(lambda: tab.middle(arrow)[1] > level + 50)
    assert _ends(tab) == [("a", "c")]
    tab.keys.press("Control+z")
    tab.until(lambda: tab.middle(arrow)[1] < level + 50)
    assert _ends(tab) == [("a", "b")]

    with _offline(tab):
        _select(tab, "c")
        for key in ("a", "n", "n", "Enter"):
            tab.keys.press(key)
        expect(tab.find("path.unsent")).to_have_count(1)
        tab.reload()
        expect(tab.find("path.unsent")).to_have_count(1)
        _elsewhere(tab, op("remove", "b"))
        expect(tab.cell("b")).to_have_count(0)
    tab.button("Use mine").click()
    tab.until(lambda: _ends(tab) == [("a", "b"), ("c", "b")])

    expect(tab.cell(arrow)).to_be_attached()
    with _offline(tab):
        x, y = tab.middle("a")
        _select(tab, arrow, (x + 120, y))
        _drag(tab, '.handle[data-end="target"]', (x, y + 150))
        _elsewhere(tab, op("reconnect", arrow, target="c"))
    tab.button("Keep both").click()
    tab.until(lambda: _ends(tab) == [("a", ""), ("a", "c"), ("c", "b")])


def test_pages_and_layers_are_arranged_offline_and_undone(open_with):
    tab = open_with(*SHAPES, op("add_page", "two", name="Two"), op("add_page", "three", name="Three"))
    tabs = tab.find(".pages [aria-pressed]")
    with _offline(tab):
        x, y = _middle(tab, '[data-key="page three"]')
        tab.drag((x, y), -x + 5, 0)
        expect(tabs).to_have_text(["Three", "Page-1", "Two"])
        tab.button("Page-1").click()
        _select(tab, "a")
        tab.button("Layers").click()
        tab.button("Add a layer").click()
        _name(tab, "Notes")
        tab.button("Layers").click()
        tab.button("Move the selection to Notes").click()
        tab.button("Rename Notes").click()
        _name(tab, "Remarks")
        _choose(tab, "Page actions", "Move right")
        expect(tabs).to_have_text(["Three", "Two", "Page-1"])
    expect(tab.find(".saving")).to_have_text("Saved")
    *_, page = pages = _pages(tab)
    assert [one.name for one in pages] == ["Three", "Two", "Page-1"]
    assert (page.layers[-1].name, tab.nodes(page=2)["a"].layer) == ("Remarks", page.layers[-1].id)

    with _offline(tab):
        _choose(tab, "Page actions", "Delete the page")
        expect(tab.button("Two")).to_have_attribute("aria-pressed", "true")
        _elsewhere(tab, op("label", "b", label="Theirs"))
    expect(tab.find(".banner")).to_contain_text("deleting the page “Page-1”")
    expect(tabs).to_have_count(3)
    tab.until(lambda: len(_pages(tab)) == 2 or tab.button("Use mine").evaluate_all("(all) => all[0]?.click()"))
    expect(tab.find(".saving")).to_have_text("Saved")
    for _ in range(6):
        tab.keys.press("Control+z")
    expect(tab.button("Undo (Ctrl+Z)")).to_be_disabled()
    assert [(one.name, len(one.layers)) for one in _pages(tab)] == [("Page-1", 1), ("Two", 1), ("Three", 1)]
    assert tab.nodes()["b"].label == "Theirs"

    tab.button("Page-1").click()
    expect(tab.button("Page-1")).to_have_attribute("aria-pressed", "true")
    tab.mouse.dblclick(*tab.middle("a"))
    tab.page.get_by_label("Label", exact=True).fill("Mine")
    _elsewhere(tab, op("remove_page", page="Page-1"))
    expect(tabs).to_have_count(2)
    tab.keys.press("Enter")
    tab.button("Use mine").click()
    expect(tabs).to_have_text(["Page-1", "Two", "Three"])
    assert tab.nodes()["a"].label == "Mine"


def test_layers_are_reordered_and_deleted_but_not_over_a_shape_that_someone_has_added(open_with):
    tab = open_with(
        op("add_layer", "notes", name="Notes"), *SHAPES, op("add_layer", "top", name="Top"), op("add_node", "c")
    )
    names = tab.find(".layers p span")
    tab.button("Layers").click()
    with _offline(tab):
        for name in ("Move Top down", "Move Top down", "Move Background up"):
            tab.button(name).click()
        expect(names).to_have_text(["Background", "Notes", "Top"])
    expect(tab.find(".saving")).to_have_text("Saved")
    assert [layer.name for layer in _pages(tab)[0].layers] == ["Top", "Notes", "Background"]

    with _offline(tab):
        tab.button("Delete Notes and its shapes").dblclick()
        expect(names).to_have_text(["Background", "Top"])
        expect(tab.find(".gone")).to_have_count(3)
        _elsewhere(tab, op("add_node", "theirs", parent="notes"))
        expect(tab.cell("theirs")).to_be_attached()
    expect(tab.find(".banner")).to_contain_text("deleting the layer “Notes”")
    tab.keys.press("Escape")
    tab.button("Use mine").click()
    tab.until(lambda: list(tab.nodes()) == ["c"])
    tab.keys.press("Control+z")
    tab.until(lambda: set(tab.nodes()) == {"a", "b", "c", "theirs"})


def test_a_selected_picture_is_traced_beside_it_or_in_its_place(web, open_with, tmp_path):
    (tmp_path / "dot.png").write_bytes(picture())
    tab = open_with(op("import_media", "dot", path=str(tmp_path / "dot.png"), x=0, y=0))
    _select(tab, "dot")
    with _offline(tab):
        _choose(tab, "Trace", "In its place, as shapes")
        expect(tab.find(".saving")).to_have_text("1 edit to save")
        tab.reload()
    expect(tab.find("[data-cell^=ink-]").first).to_be_attached()
    assert tab.nodes()["dot"].kind == "group"
    tab.keys.press("Control+z")
    expect(tab.find("[data-cell] image")).to_have_count(1)
    assert list(tab.nodes()) == ["dot"]

    web.client.pause_queue()
    _select(tab, "dot")
    _choose(tab, "Trace", "Beside it")
    expect(tab.find(".coming")).to_be_visible()
    tab.keys.press("Control+z")
    expect(tab.find('.task[data-status="canceled"]')).to_have_count(1)
    web.client.resume_queue()

    _choose(tab, "Trace", "Beside it")
    expect(tab.find("[data-cell] image")).to_have_count(2)
    (result,) = (node for node in tab.nodes().values() if node.id != "dot")
    assert (result.x, result.y, result.width) == (136, 0, 96)
    _select(tab, result.id)
    tab.keys.press("Delete")
    expect(tab.find('.task[data-status="deleted"]')).to_contain_text("Picture in c")


def test_lanes_turned_shapes_and_placeholders_are_edited_as_in_drawio(open_with):
    tab = open_with(
        op("add_node", "pool", style=POOL, x=0, y=0, width=320, height=200),
        op("add_node", "upper", parent="pool", style=LANE, x=20, y=0, width=300, height=100),
        op("add_node", "lower", parent="pool", style=LANE, x=20, y=100, width=300, height=100),
        op("add_node", "step", parent="upper", label="%name% [%kind%]", x=100, y=20),
        op("set_properties", "step", properties={"placeholders": "1", "name": "Shop", "kind": "System"}),
        op("add_node", "turned", style="rotation=90", x=450, y=50),
    )
    x, y = tab.middle("step")
    _select(tab, "upper", (x + 100, y))
    tab.drag((x, y), 0, 100)
    tab.until(lambda: tab.nodes()["step"].parent == "lower")
    tab.keys.press("Enter")
    expect(tab.find("dialog").get_by_label("kind")).to_have_value("System")
    tab.keys.type("Bank\n")
    tab.until(lambda: tab.nodes()["step"].label == "Bank [System]")
    assert tab.nodes()["step"].template == "%name% [%kind%]"

    x, y = tab.middle("pool")
    _select(tab, "pool", (x - 150, y))
    tab.drag(_middle(tab, '[data-handle="se"]'), 40, 30)
    tab.until(lambda: (tab.nodes()["lower"].width, tab.nodes()["lower"].height) == (340, 130))

    _select(tab, "turned")
    x, y = tab.middle("turned")
    assert _middle(tab, '[data-handle="e"]') == pytest.approx((x, y + 60), abs=1)
    tab.drag((x, y + 60), 15, 40)
    tab.until(lambda: tab.nodes()["turned"].width == 160)
    turned = tab.nodes()["turned"]
    assert (turned.x, turned.y, turned.height) == (430, 70, 60)


def test_drawings_land_apart_and_downloads_with_a_clip_come_back(web, open_with, tmp_path):
    frames = [Image.new("RGB", (8, 8), color) for color in ("red", "blue")]
    frames[0].save(tmp_path / "blink.gif", save_all=True, append_images=frames[1:])
    tab = open_with(op("import_media", "blink", path=str(tmp_path / "blink.gif")))
    tall = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="30"><circle r="4"/></svg>'
    with _offline(tab):
        for count in (1, 2, 3):
            tab.pick(f"{count}.svg", tall)
            expect(tab.find("rect.unsent")).to_have_count(count)
    tab.until(lambda: len(tab.nodes()) == 4)
    boxes = list(tab.nodes().values())
    for at, one in enumerate(boxes):
        for other in boxes[at + 1 :]:
            apart = one.x + one.width <= other.x or other.x + other.width <= one.x
            assert apart or one.y + one.height <= other.y or other.y + other.height <= one.y

    for item, copy in (("Download .drawio", "c 2"), ("Download with its media", "c 2 2")):
        tab.find(".file").click()
        tab.drop(*tab.downloaded(tab.page.get_by_role("menuitem", name=item).click), 100, 200)
        tab.button("Copy").click()
        expect(tab.find(".file")).to_have_text(f"{copy}.drawio")
        media = web.client.read_canvas(web.folder / f"{copy}.drawio").pages[0].nodes[0].media
        assert media.startswith(copy) and (web.folder / media).is_file()
