"""The task panel."""

import re

from playwright.sync_api import expect

from tests.bridges import picture


def test_the_panel_filters_reorders_and_controls_by_keyboard(web, open_tab, tmp_path):
    web.client.submit("raise", "It broke", label="broken").exception()
    tab = open_tab()
    tab.button("Pause the queue").click()
    expect(tab.find(".held")).to_be_visible()
    ids = {name: web.client.submit("gate", str(tmp_path / "gate"), label=name).id for name in ("one", "two", "three")}

    def order():
        rows = tab.find(".task").evaluate_all(
            "(rows) => rows.map((row) => [row.offsetTop, row.innerText.split('\\n')[0]])"
        )
        return [name for _, name in sorted(rows)]

    tab.until(lambda: order() == ["one", "two", "three", "broken"])
    for key in ("t", "ArrowDown", "Alt+ArrowUp"):
        tab.keys.press(key)
    tab.until(lambda: order() == ["two", "one", "three", "broken"])
    tab.task("two").drag_to(tab.task("three"))
    tab.until(lambda: order() == ["one", "three", "two", "broken"])
    assert sorted(ids, key=lambda name: web.client.task(ids[name]).rank) == ["one", "three", "two"]
    tab.task("two").focus()
    for key, status in (("Space", "paused"), ("Space", "queued"), ("Delete", "canceled")):
        tab.keys.press(key)
        tab.expect_status("two", status)
    tab.shot("panel")
    tab.page.get_by_role("button", name="Needs you").click()
    tab.until(lambda: order() == ["broken"])
    expect(tab.task("broken")).to_contain_text("It broke")
    tab.act("broken", "Dismiss")
    tab.until(lambda: order() == [])
    tab.page.get_by_role("button", name=re.compile("^All")).click()
    tab.keys.press("/")
    tab.keys.type("tw")
    tab.until(lambda: order() == ["two"])
    tab.act("two", "Retry")
    (tmp_path / "gate").touch()
    tab.button("Resume the queue").click()
    tab.expect_status("two", "computed")
    tab.act("two", "Restart from the beginning")
    tab.until(lambda: web.client.task(ids["two"]).generation == 4)


def test_search_finds_what_rows_show_and_exports_can_be_told_apart(web, open_tab):
    task = web.run(upload=web.upload(picture(), "Cafe\u0301.png"), settings={"format": "svg"})
    web.client.submit("echo", label="other").result()
    tab = open_tab()
    size = len(web.get(f"/api/tasks/{task['id']}/file"))
    assert task["file_bytes"] == size
    expect(tab.task("Cafe").locator(".facts")).to_have_text(re.compile(r"\d:\d\d.* · SVG · [\d.]+ k?B"))
    tab.shot("facts")
    for text, found in (("CAFÉ.", 1), ("computed", 2), ("svg", 1), (task["id"][:8], 0), ("cafe.", 1)):
        tab.page.get_by_label("Search tasks").fill(text)
        expect(tab.find(".task")).to_have_count(found)


def test_a_long_list_has_only_the_rows_in_view(web, open_tab):
    [web.client.submit("echo", label=f"task {number}.") for number in range(1000)][-1].result()
    tab = open_tab()
    expect(tab.page.get_by_role("button", name="Done")).to_contain_text("1,000")
    tab.keys.press("t")
    tab.keys.press("End")
    expect(tab.find('.task[aria-posinset="1000"]')).to_be_in_viewport()
    assert tab.find(".task").count() < 30
