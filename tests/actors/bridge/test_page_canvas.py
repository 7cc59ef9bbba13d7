import base64

import pytest
from playwright.sync_api import expect

from inkreel.schemas import limits
from inkreel.schemas.host import BridgeOptions
from tests.bridges import MARKUP, Web, clip, picture
from tests.drawings import decoded
from tests.tabs import window

EDITS = "**/api/canvas/edit?*"
SHAPES = [
    {"op": "add_node", "id": "a", "label": "Alpha", "x": 0, "y": 0, "style": "fillColor=#dae8fc"},
    {"op": "add_node", "id": "b", "label": "Beta", "x": 300, "y": 0},
    {"op": "add_edge", "id": "ab", "source": "a", "target": "b"},
]
# The network fails for pieces past `localStorage.allowed`, and those that pass are noted.
RATION_UPLOADS = """{
    const real = fetch;
    window.fetch = async (url, options) => {
        const { "Upload-Offset": offset, "Content-Digest": digest } = options.headers ?? {};
        if (offset > Number(localStorage.allowed ?? 0)) throw new TypeError("down");
        if (digest) localStorage.passed = `${localStorage.passed ?? ""} ${offset}:${digest.split("=")[0]}`;
        return real(url, options);
    };
    null;
}"""
COUNT_KEPT_ORDERS = """async () => {
    const done = (asked) => new Promise((resolve) => (asked.onsuccess = () => resolve(asked.result)));
    const [{ name }] = await indexedDB.databases();
    return done((await done(indexedDB.open(name))).transaction("orders").objectStore("orders").count());
}"""


@pytest.fixture
def tab(web, open_tab):
    web.client.edit_canvas(web.folder / "c.drawio", SHAPES, create=True)
    return open_tab()


def _retype(tab, cell_id, text):
    tab.mouse.dblclick(*tab.middle(cell_id))
    tab.page.get_by_label("Label").fill(text)


def test_a_dropped_clip_lands_in_place_though_the_tab_is_refreshed_and_closed_mid_trace(web, open_tab, tmp_path):
    tab = open_tab()
    expect(tab.find(".board .invitation")).to_be_visible()
    tab.shot("empty")
    busy = [web.client.submit("gate", str(tmp_path / "gate"), listed=False) for _ in web.host.pids("tracer")]
    tab.until(lambda: all(web.client.task(future.id).total for future in busy))
    tab.drop("clip.mp4", clip(), 300, 250)
    expect(tab.task("clip.mp4")).to_contain_text("Frame 0 of 6")
    box = tab.until(tab.find(".coming").bounding_box)
    assert (box["x"], box["y"]) == pytest.approx((300, 250), abs=1)
    tab.shot("coming")
    tab.reload()
    tab.expect_status("clip.mp4", "running")
    tab.page.close()
    (tmp_path / "gate").touch()
    (task,) = web.client.tasks()
    assert web.client.wait(task.id).delivery == "applied"

    tab = open_tab()
    tab.expect_status("clip.mp4", "placed")
    tab.act("clip.mp4", "Go to the result")
    expect(tab.find(f'[data-selected="ink-{task.id}"]')).to_be_visible()
    (node,) = tab.nodes().values()
    assert (node.kind, node.x, node.y) == ("clip", *task.order.target.position)


def test_an_upload_goes_on_from_where_it_was_after_a_refresh_and_a_close(web, open_tab, tmp_path):
    piece = limits.SYNC_CHUNK_BYTES
    (file := tmp_path / "big.png").write_bytes(picture().ljust(2 * piece + 1, b"\0"))
    tab = open_tab()
    tab.page.context.add_init_script(RATION_UPLOADS)
    tab.page.evaluate(RATION_UPLOADS)
    tab.page.set_input_files("input[type=file]", file)
    expect(tab.task("big.png")).to_contain_text("8.4 MB of 16.8 MB")
    tab.until(lambda: tab.page.evaluate(COUNT_KEPT_ORDERS))
    tab.reload()
    tab.page.evaluate("(piece) => (localStorage.allowed = piece)", piece)
    expect(tab.task("big.png")).to_contain_text("16.8 MB of 16.8 MB")
    assert list(web.client.tasks()) == []
    tab.page.close()
    tab = open_tab()
    tab.page.evaluate("localStorage.allowed = Infinity")
    tab.expect_status("big.png", "placed")
    assert tab.page.evaluate("localStorage.passed").split() == [f"{n * piece}:sha-256" for n in range(3)]
    assert len(list(web.client.tasks())) == 1


def test_editing_by_pointer_and_keyboard_with_undo_layers_pages_and_save_as(tab):
    x, y = tab.middle("a")
    tab.drag((x, y), 30, 100)
    tab.keys.press("Shift+ArrowRight")
    tab.keys.press("ArrowRight")
    tab.until(lambda: (tab.nodes()["a"].x, tab.nodes()["a"].y) == (41, 100))
    tab.until(lambda: tab.middle("a") == pytest.approx((x + 41, y + 100)))
    tab.drag((x + 41 + 60, y + 100 + 30), 20, 10)
    tab.until(lambda: (tab.nodes()["a"].width, tab.nodes()["a"].height) == (140, 70))
    tab.shot("selected")
    for key in ("n", "Enter", "Shift+G", "Enter", "Delete"):
        tab.keys.press(key)
    tab.until(lambda: "b" not in tab.nodes())
    tab.keys.press("Control+z")
    tab.until(lambda: "b" in tab.nodes() and tab.nodes()["b"].label == "G")
    expect(tab.button("Redo (Ctrl+Shift+Z)")).to_be_enabled()
    tab.reload()
    tab.keys.press("Control+z")
    tab.until(lambda: tab.nodes()["b"].label == "Beta")
    tab.keys.press("Control+Shift+z")
    tab.until(lambda: tab.nodes()["b"].label == "G")

    tab.button("Layers").click()
    tab.button("Lock Background").click()
    tab.until(lambda: tab.nodes()["a"].locked)
    tab.shot("layers")
    tab.keys.press("Escape")
    before = tab.middle("b")
    tab.drag(tab.middle("a"), 50, 0)
    tab.until(lambda: tab.middle("b")[0] == pytest.approx(before[0] + 50))  # it has panned instead
    assert tab.nodes()["a"].x == 41

    tab.button("Add a page").click()
    expect(tab.button("Page-2")).to_have_attribute("aria-pressed", "true")
    tab.mouse.dblclick(200, 200)
    tab.page.get_by_label("Label").fill("New")
    tab.keys.press("Enter")
    tab.keys.press("Control+s")
    tab.page.get_by_label("Name").fill("c")
    tab.keys.press("Enter")
    expect(tab.find("dialog .problem")).to_contain_text("c.drawio")
    tab.page.get_by_label("Name").fill("copy")
    tab.keys.press("Enter")
    expect(tab.find(".file")).to_have_text("copy.drawio")
    tab.path = tab.path.with_name("copy.drawio")
    assert [node.label for node in tab.nodes(page=1).values()] == ["New"]


def test_a_result_lands_without_disturbing_unsent_edits_typing_or_the_undo_history(web, tab):
    tab.drag(tab.middle("b"), 0, -100)
    expect(tab.find(".saving")).to_have_text("Saved")
    tab.until(lambda: tab.nodes()["b"].y == -100)
    tab.page.route(EDITS, lambda route: route.abort())
    tab.drag(tab.middle("a"), 0, 80)
    expect(tab.find(".saving")).to_have_text("1 edit to save")
    moved = tab.middle("a")
    _retype(tab, "a", "Half typ")

    task = web.client.trace(picture(), target=web.client.target(tab.path, position=(200, 150)), label="dot.png")
    expect(tab.cell(f"ink-{task.id}")).to_be_visible()
    tab.shot("landed-while-typing")
    assert (tab.middle("a"), tab.nodes()["a"].y) == (moved, 0)
    tab.keys.type("ed")
    tab.keys.press("Enter")
    expect(tab.find(".saving")).to_have_text("2 edits to save")
    tab.reload()
    expect(tab.find(".saving")).to_have_text("2 edits to save")
    tab.page.unroute(EDITS)
    expect(tab.find(".saving")).to_have_text("Saved")
    assert (tab.nodes()["a"].label, tab.nodes()["a"].y) == ("Half typed", 80)

    for _ in range(3):
        tab.keys.press("Control+z")
    expect(tab.button("Undo (Ctrl+Z)")).to_be_disabled()
    shapes = {node.id: (node.label, node.y) for node in tab.nodes().values()}
    assert shapes == {"a": ("Alpha", 0), "b": ("Beta", 0), f"ink-{task.id}": ("", 150)}


def test_two_tabs_see_each_other_and_a_real_conflict_keeps_both_sides(tab, open_tab):
    other = open_tab()
    for choice, text, labels in (("Keep both", "One", {"One", "One?"}), ("Use mine", "Two", {"One", "Two"})):
        _retype(tab, "a", text)
        _retype(other, "a", f"{text}?")
        other.keys.press("Enter")
        other.until(lambda text=text: other.nodes()["a"].label == f"{text}?")
        tab.keys.press("Enter")
        expect(tab.find(".banner")).to_contain_text(f"Not saved: the label “{text}”")
        assert tab.nodes()["a"].label == f"{text}?"
        tab.shot("conflict")
        tab.reload()
        expect(tab.cell("a")).to_be_visible()
        tab.button(choice).click()
        tab.until(lambda labels=labels: {node.label for node in tab.nodes().values()} == {"Beta", *labels})
        expect(other.find("[data-cell]")).to_have_count(4)
    other.drop("dot.png", picture(), 100, 150)
    tab.expect_status("dot.png", "placed")
    expect(tab.find("[data-cell]")).to_have_count(5)


def test_placed_undone_missing_and_discarded_look_different_and_offer_what_fits(web, tab):
    def look(status):
        tab.expect_status("dot.png", status)
        return (
            tab.task("dot.png").locator(".badge").evaluate("(badge) => badge.innerText + getComputedStyle(badge).color")
        )

    task = web.client.trace(picture(), label="dot.png")
    looks, older = [look("computed")], tab.path.read_bytes()
    tab.act("dot.png", "Add to the open canvas")
    looks.append(look("placed"))
    tab.act("dot.png", "Undo")
    looks.append(look("undone"))
    expect(tab.cell(f"ink-{task.id}")).to_have_count(0)
    tab.act("dot.png", "Apply again")
    look("placed")
    tab.path.write_bytes(older)
    looks.append(look("missing"))
    expect(tab.task("dot.png")).to_contain_text("no longer on the canvas")
    tab.shot("vanished")
    tab.act("dot.png", "Dismiss")
    tab.reload()
    look("deleted")
    tab.act("dot.png", "Apply again")
    look("placed")
    tab.path.write_bytes(older)
    look("missing")
    tab.act("dot.png", "Dismiss")
    tab.act("dot.png", "Discard")
    look("discarded")
    assert len({one.partition("rgb")[2] for one in looks}) == 4


def test_a_restart_loses_neither_a_placed_results_undo_nor_a_discarded_ones_way_back(web, tab):
    task = web.client.trace(picture(), label="dot.png")
    tab.expect_status("dot.png", "computed")
    tab.act("dot.png", "Add to the open canvas")
    tab.expect_status("dot.png", "placed")
    web.client.pause_queue()
    tab.act("dot.png", "Restart from the beginning")
    tab.expect_status("dot.png", "queued")
    tab.act("dot.png", "Cancel")
    tab.expect_status("dot.png", "canceled")
    tab.act("dot.png", "Undo")
    expect(tab.cell(f"ink-{task.id}")).to_have_count(0)
    web.client.resume_queue()
    tab.act("dot.png", "Retry")
    tab.expect_status("dot.png", "undone")
    tab.act("dot.png", "Discard")
    tab.expect_status("dot.png", "discarded")
    tab.act("dot.png", "Restart from the beginning")
    tab.expect_status("dot.png", "computed")
    tab.act("dot.png", "Add to the open canvas")
    expect(tab.cell(f"ink-{task.id}")).to_have_count(1)


def test_markup_in_labels_and_names_stays_text(web, open_tab):
    name = f"{MARKUP}.drawio"
    scripted = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(3)">'
    scripted += b"<script>alert(4)</script></svg>"
    image = f"shape=image;image=data:image/svg+xml,{base64.b64encode(scripted).decode()}"
    operations = [
        *SHAPES,
        {
            "op": "label",
            "id": "a",
            "label": MARKUP.replace("\\", "/") + '<a href="javascript:alert(5)">x</a>',
            "html": True,
        },
        {"op": "add_node", "id": MARKUP, "style": image},
        {"op": "add_layer", "name": MARKUP},
        {"op": "add_page", "name": MARKUP},
    ]
    web.client.edit_canvas(web.folder / name, operations, create=True)
    tab = open_tab(canvas=name)
    expect(tab.find(".scene image")).to_have_count(1)
    tab.pick(f"{MARKUP}.svg", scripted)
    expect(tab.find(".scene image")).to_have_count(2)
    tab.pick(f"{MARKUP}.png", scripted)
    tab.expect_status(f"{MARKUP}.png", "failed")
    _retype(tab, "b", MARKUP)
    tab.keys.press("Enter")
    tab.until(lambda: tab.nodes()["b"].label == MARKUP)
    tab.button("Layers").click()
    expect(tab.find(".file")).to_have_text(name)
    expect(tab.find(".layers span").first).to_have_text(MARKUP)
    expect(tab.find(".pages button").nth(1)).to_have_text(MARKUP)
    tab.shot("markup")
    expect(tab.find("body script, body a, [onerror], [onload], img[src=x]")).to_have_count(0)
    tab.page.goto(web.url + web.target("/api/canvas/picture", path=tab.path))
    assert tab.page.evaluate("origin") == "null"


def test_a_dropped_canvas_is_copied_to_the_host_and_downloads_again(web, tab):
    content = tab.path.read_bytes()
    tab.drop("mine.drawio", content, 100, 200)
    tab.button("Copy").click()
    expect(tab.find(".file")).to_have_text("mine.drawio")
    expect(tab.find(".saving")).to_have_text("Saved")
    assert (web.folder / "mine.drawio").read_bytes() == content
    for item, name, start in (("with its media", "mine.zip", b"PK"), ("as PNG", "mine.png", b"\x89PNG")):
        tab.find(".file").click()
        got_name, got = tab.downloaded(tab.page.get_by_role("menuitem", name=item).click)
        assert got_name == name and got.startswith(start)


def test_a_page_too_large_for_a_png_is_scaled_down_and_says_so(web, open_tab):
    far = {"op": "add_node", "x": limits.MAX_CANVAS_PNG_SIDE_PX, "y": 0}
    web.client.edit_canvas(web.folder / "c.drawio", [*SHAPES, far], create=True)
    tab = open_tab()
    expect(tab.cell("a")).to_be_attached()
    tab.find(".file").click()
    assert decoded(tab.downloaded(tab.item("as PNG").click)[1]).shape[1] == 8000
    expect(tab.find(".toast")).to_contain_text("scaled down to 8,000 pixels")


def test_an_open_page_rides_out_a_restart_of_the_host(chromium, own_host, tmp_path):
    options = {"bridge": BridgeOptions(folders=(str(tmp_path),))}
    web = Web(own_host.start(**options), tmp_path.resolve())
    web.client.edit_canvas(tmp_path / "c.drawio", SHAPES, create=True)
    with window(chromium, web) as open_tab:
        tab = open_tab()
        start = tab.middle("a")
        web.client.submit("gate", str(tmp_path / "gate"), label="long")
        tab.expect_status("long", "running")
        web.client.stop_host()
        expect(tab.find(".offline")).to_be_visible()
        tab.expect_status("long", "unknown")
        expect(tab.find(".no-contact code")).to_contain_text(f"--folder {tmp_path}")
        tab.button("Pause the queue").click()
        expect(tab.find(".toast code")).to_contain_text(f"--folder {tmp_path}")
        tab.drag(start, 0, 50)
        expect(tab.find(".saving")).to_have_text("1 edit to save")
        tab.shot("offline")
        (tmp_path / "gate").touch()
        own_host.start(**options)
        tab.expect_status("long", "computed")
        expect(tab.find(".saving")).to_have_text("Saved")
        expect(tab.find(".offline")).to_be_hidden()
        expect(tab.find(".toast")).to_have_count(0)
        assert tab.nodes()["a"].y == 50

        tab.page.goto(f"{tab.page.url.partition('#')[0]}#result/{next(iter(web.client.tasks())).id}")
        expect(tab.find(".result .invitation")).to_contain_text("long")
        web.client.clean(keep_s=0)
        expect(tab.find(".task")).to_have_count(0)
        expect(tab.find(".result .invitation")).to_contain_text("not on the host")

        tab.page.context.clear_cookies()
        # Any request finds out, and one of the page's own may come first.
        tab.button("Pause the queue").evaluate_all("(buttons) => buttons[0]?.click()")
        expect(tab.find(".locked-out code")).to_contain_text("ops address --workspace /")
