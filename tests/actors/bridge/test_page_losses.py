"""Ways in which the page could lose someone's work, or hand it to someone else."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.actors.bridge.test_page_canvas import COUNT_KEPT_ORDERS, EDITS, SHAPES
from tests.bridges import picture
from tests.canvases import op, open_draft

UPLOADS = "**/api/uploads?*"
DRAWING = b'<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="4"/></svg>'
FILL_STORAGE = """() => {
    for (let length = 2 ** 23; length; length >>= 1) try { localStorage[length] = "x".repeat(length); } catch {}
}"""


@pytest.fixture
def tab(web, open_tab):
    web.client.edit_canvas(web.folder / "c.drawio", SHAPES, create=True)
    return open_tab()


def _elsewhere(tab, *operations):
    tab.web.client.edit_canvas(tab.path, operations)


def _relabel(tab, cell_id, text):
    tab.mouse.dblclick(*tab.middle(cell_id))
    tab.page.get_by_label("Label").fill(text)
    tab.keys.press("Enter")


def _edges(tab):
    return tab.web.client.read_canvas(tab.path).pages[0].edges


def test_an_edit_that_is_tried_again_overwritten_or_not_undoable_says_so(tab):
    draft = open_draft(tab.path)
    _relabel(tab, "a", "Mine")
    expect(tab.find(".banner")).to_contain_text("draw.io has unsaved edits")
    draft.unlink()
    _elsewhere(tab, op("label", "a", label="Theirs"))
    older = tab.path.read_bytes()
    tab.button("Try again").click()
    expect(tab.button("Use theirs")).to_be_visible()
    assert tab.nodes()["a"].label == "Theirs"
    tab.until(lambda: tab.nodes()["a"].label == "Mine" or _click_if_there(tab, "Use mine"))
    expect(tab.find(".saving")).to_have_text("Saved")

    tab.path.write_bytes(older)
    expect(tab.find(".saving")).to_have_text("1 edit not saved")
    tab.shot("overwritten")
    tab.button("Apply again").click()
    tab.until(lambda: tab.nodes()["a"].label == "Mine")

    _relabel(tab, "b", "Later")
    tab.until(lambda: tab.nodes()["b"].label == "Later")
    _elsewhere(tab, op("move", "b", dy=5))
    for _ in range(2):
        tab.keys.press("Control+z")
    expect(tab.find(".banner")).to_contain_text("Can't undo the label “Later”. “Later” has since been edited.")
    assert tab.nodes()["a"].label == "Mine"


def test_typing_outlasts_a_refresh_and_edits_are_sent_although_the_browsers_storage_is_full(tab):
    tab.mouse.dblclick(*tab.middle("a"))
    tab.page.get_by_label("Label").fill("Half typ")
    tab.reload()
    tab.until(lambda: tab.nodes()["a"].label == "Half typ")
    expect(tab.cell("a")).to_contain_text("Half typ")
    tab.page.evaluate(FILL_STORAGE)
    _relabel(tab, "b", "No room")
    tab.until(lambda: tab.nodes()["b"].label == "No room")


def test_an_edit_to_a_canvas_that_is_no_longer_open_is_sent_and_its_refusal_is_shown(web, tab, open_tab):
    tab.page.route(EDITS, lambda route: route.abort())
    _relabel(tab, "a", "Kept")
    _relabel(tab, "b", "Mine")
    expect(tab.find(".saving")).to_have_text("2 edits to save")
    tab.page.close()
    _elsewhere(tab, op("label", "b", label="Theirs"))
    later = open_tab(view="studio", canvas="other.drawio")
    expect(later.find(".toast")).to_contain_text("Not saved in c.drawio: the label “Mine”.")
    assert [node.label for node in tab.nodes().values()] == ["Kept", "Theirs"]
    later.button("Canvas").click()
    expect(later.find(".banner")).to_contain_text("1 edit not saved in c.drawio.")
    later.button("Open that canvas").click()
    later.button("Use mine").click()
    later.until(lambda: tab.nodes()["b"].label == "Mine")


def _click_if_there(tab, name):
    """The banner comes back if the other side's save had not been drawn yet."""
    tab.button(name).evaluate_all("(buttons) => buttons[0]?.click()")


def test_a_conflict_is_decided_once_for_all_tabs_and_keeps_arrows_and_deleted_shapes(tab, open_tab):
    tab.page.route(EDITS, lambda route: route.abort())
    tab.middle("a")
    tab.keys.press("Control+a")
    tab.drag(tab.middle("a"), 0, 100)
    _elsewhere(tab, op("remove", "b"))
    tab.page.unroute(EDITS)
    expect(tab.button("Keep both")).to_be_visible()
    other = open_tab()
    expect(other.cell("a")).to_be_visible()
    other.button("Keep both").click()
    expect(tab.find(".banner")).to_be_empty()
    tab.until(lambda: len(tab.nodes()) == 3)
    nodes, (arrow,) = tab.nodes(), _edges(tab)
    assert [(nodes[end].label, nodes[end].y) for end in (arrow.source, arrow.target)] == [("Alpha", 100), ("Beta", 100)]
    other.page.close()

    expect(tab.cell(arrow.target)).to_be_visible()
    tab.mouse.dblclick(*tab.middle(arrow.target))
    tab.page.get_by_label("Label").fill("Back")
    _elsewhere(tab, op("remove", arrow.target))
    expect(tab.cell(arrow.target)).to_have_count(0)
    tab.keys.press("Enter")
    tab.button("Use mine").click()
    tab.until(lambda: _edges(tab) == (arrow,))
    assert tab.nodes()[arrow.target].label == "Back"


def test_while_someone_else_edits_nudges_all_count_and_a_second_rename_is_a_conflict(tab):
    tab.mouse.click(*tab.middle("a"))
    for _ in range(4):
        for _ in range(3):
            tab.keys.press("ArrowDown")
        _elsewhere(tab, op("move", "b", dx=1))
    expect(tab.find(".saving")).to_have_text("Saved")
    assert (tab.nodes()["a"].y, tab.nodes()["b"].x) == (12, 304)

    tab.button("Page-1").dblclick()
    tab.page.get_by_label("Name", exact=True).fill("Mine")
    _elsewhere(tab, op("rename_page", page="Page-1", name="Theirs"))
    expect(tab.find(".pages")).to_contain_text("Theirs")
    tab.keys.press("Enter")
    expect(tab.button("Use theirs")).to_be_visible()


def test_uploads_outlast_a_lost_token_and_a_closed_tab_and_stay_in_their_session(web, open_tab):
    def token(session):
        return {"token": web.post("/api/tokens", {"session": session})["token"], "session": None}

    tab = open_tab(**token(web.host.session))
    expect(tab.find(".session")).to_have_text(web.host.session)
    tab.page.route(UPLOADS, lambda route: route.abort())
    for name, content in (("kept.svg", DRAWING), ("kept.png", picture()), ("unwanted.png", picture())):
        tab.pick(name, content)
    tab.act("unwanted.png", "Remove")
    expect(tab.task("unwanted.png")).to_have_count(0)
    tab.until(lambda: tab.page.evaluate(COUNT_KEPT_ORDERS) == 2)

    tab.page.context.clear_cookies()
    other = open_tab(**token(f"other-{web.host.session}"))
    tab.page.unroute(UPLOADS)
    expect(tab.find("body")).to_contain_text("has expired or been revoked. Ask whoever gave you the link")
    expect(tab.find(".task")).to_have_count(0)
    tab.shot("locked-out")
    tab.page.close()
    tab = open_tab(**token(web.host.session))
    tab.expect_status("kept.png", "placed")
    tab.until(lambda: len(tab.nodes()) == 2)
    assert [Path(task.order.label).name for task in web.client.tasks()] == ["kept.png"]
    expect(other.find(".task")).to_have_count(0)


def test_files_in_the_studio_outlast_a_tab_that_is_closed_while_they_upload(web, open_tab):
    tab = open_tab(view="studio")
    tab.page.route(UPLOADS, lambda route: route.abort())
    tab.pick("ordered.png", picture())
    tab.button("Download").click()
    tab.expect_status("ordered.png", "uploading")
    for name in ("unwanted.png", "kept.png"):
        tab.pick(name, picture("teal"))
    tab.button("Remove unwanted.png").click()
    tab.until(lambda: tab.page.evaluate(COUNT_KEPT_ORDERS) == 2)
    tab.page.close()
    tab = open_tab(view="studio")
    tab.expect_status("ordered.png", "computed")
    expect(tab.find(".studio .both")).to_be_visible()
    expect(tab.find(".chip")).to_have_text(["kept.png"])
    tab.until(lambda: tab.page.evaluate(COUNT_KEPT_ORDERS) == 0)


def test_a_double_click_cancels_one_task_and_resume_takes_the_place_of_pause(web, tab, tmp_path):
    web.client.pause_queue()
    for name in ("one", "two"):
        web.client.submit("gate", str(tmp_path / "gate"), label=name)
    tab.expect_status("two", "queued")
    cancel = tab.button("Cancel", tab.task("one")).bounding_box()
    tab.mouse.click(cancel["x"] + 9, cancel["y"] + 9)
    tab.expect_status("one", "canceled")
    tab.mouse.down(click_count=2)
    tab.mouse.up(click_count=2)
    pause = tab.button("Pause", tab.task("two")).bounding_box()
    tab.act("two", "Pause")
    tab.expect_status("two", "paused")
    assert tab.button("Resume", tab.task("two")).bounding_box() == pause
