import io
import json
import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.bridges import clip, picture


def _color_at(tab, view, across, down):
    """On screen, at a fraction of the traced picture."""
    box = tab.find(f".{view} .after img").bounding_box()
    spot = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"], "width": 1, "height": 1}
    return Image.open(io.BytesIO(tab.page.screenshot(clip=spot))).convert("RGB").getpixel((0, 0))


def _previews(web):
    return [task for task in web.client.tasks(unlisted=True) if task.order.supersede]


def test_the_protocols_races(chromium, web, race_server, tmp_path):
    race_server.prepare(web, tmp_path / "gate")
    with chromium.new_context() as context:
        context.new_page().goto(race_server.origin)
        race_server.check()


def test_a_preview_follows_the_newest_settings_and_rests_in_a_hidden_tab(web, open_tab):
    tab = open_tab(view="studio")
    tab.paste("dot.png", picture())
    stage, palette = tab.find(".studio .compare"), tab.page.get_by_label("Palette")
    expect(stage).to_have_class(re.compile("both"))
    expect(tab.find(".chip img")).to_be_visible()
    for color in ("blue", "orange", "lime"):
        palette.fill(f"white, {color}")
    expect(stage).to_have_attribute("aria-busy", "false")
    assert (_color_at(tab, "studio", 0.55, 0.39), _color_at(tab, "studio", 0.45, 0.39)) == ((0, 255, 0), (0, 0, 128))
    tab.page.get_by_role("slider", name="Before and after").press("Home")
    assert _color_at(tab, "studio", 0.45, 0.39) == (0, 255, 0)
    palette.fill("nonsense")
    expect(tab.find(".studio .figures")).to_contain_text("not a value for “Palette”")

    tab.hide()
    asked = len(_previews(web))
    palette.fill("white, black")
    web.client.submit("echo", label="meanwhile")
    tab.expect_status("meanwhile", "computed")
    assert len(_previews(web)) == asked
    tab.hide(False)
    expect(tab.find(".studio .figures")).to_contain_text("96 × 96")
    assert len(_previews(web)) == asked + 1

    stage.focus()
    for _ in range(12):
        tab.keys.press("+")
    expect(stage.locator(".zoom")).to_contain_text("25600%")
    assert _color_at(tab, "studio", 0.505, 0.5) == (0, 0, 0)
    tab.button("Crop to view").click()
    expect(tab.find(".studio .figures")).to_contain_text(re.compile(r"^[2-4] × [2-4] "))
    tab.page.get_by_label("Crop").fill("")
    tab.keys.press("Control+Enter")
    expect(tab.find(".result .figures")).to_contain_text("PSNR")
    tab.button("Light or dark").click()
    tab.shot("still-dark")
    tab.button("Download", tab.find(".result")).click()
    name, content = tab.downloaded(tab.page.get_by_role("menuitem", name="SVG for").click)
    assert (name, content) == (
        "dot.svg",
        web.client.read_output(web.client.trace(picture(), palette="white,black", format="svg")),
    )


def test_a_clip_is_played_with_sound_scrubbed_grabbed_replayed_and_exported(web, open_tab):
    tab = open_tab(view="studio")
    tab.pick("clip.mp4", clip(frames=8))
    tab.page.get_by_label("Moment to preview").fill("1.5")
    tab.page.get_by_label("From", exact=True).fill("0.5")
    expect(tab.find(".studio .compare")).to_have_class(re.compile("both"))
    tab.shot("studio")
    tab.button("Trace").click()
    stage, audio = tab.find(".result .compare"), tab.find("audio")
    expect(tab.find(".player .time")).to_have_text("0:00.00 · 1 / 6")
    tab.button("Play").click()
    tab.until(lambda: audio.evaluate("(audio) => !audio.paused && audio.currentTime > 0"))
    tab.until(lambda: stage.get_attribute("data-frame") not in (None, "0"))
    tab.hide()
    assert audio.evaluate("(audio) => [audio.paused, audio.duration]") == [True, pytest.approx(1.5, abs=0.1)]
    tab.hide(False)
    tab.page.get_by_role("slider", name="Frame").fill("3")
    tab.keys.press(".")
    expect(stage).to_have_attribute("data-frame", "4")
    expect(stage).to_have_class(re.compile("both"))
    tab.shot("player")

    (task,) = web.client.tasks()
    tab.button("Grab this frame").click()
    name, frame = tab.downloaded(tab.page.get_by_role("menuitem", name="Download as SVG").click)
    tab.button("Download", tab.find(".result")).click()
    _, bundle = tab.downloaded(tab.page.get_by_role("menuitem", name="Bundle").click)
    archive = zipfile.ZipFile(io.BytesIO(bundle))
    assert (name, frame) == ("clip-5.svg", archive.read(json.loads(archive.read("manifest.json"))["frames"][4]["file"]))
    tab.button("Download", tab.find(".result")).click()
    tab.page.get_by_role("menuitem", name="With options").click()
    tab.page.get_by_label("Format").select_option("gif")
    tab.page.get_by_label("Size in pixels").fill("64")
    tab.shot("export")
    assert Image.open(io.BytesIO(tab.downloaded(tab.button("Export").click)[1])).size == (64, 48)

    tab.button("Draw on").click()
    expect(tab.find(".drawing-on")).to_be_visible()
    tab.button("Grab this frame").click()
    tab.page.get_by_role("menuitem", name="Add to the canvas").click()
    expect(tab.find("[data-cell]")).to_have_count(1)
    assert [node.kind for node in tab.nodes().values()] == ["image"]

    tab.page.goto(f"{tab.page.url.partition('#')[0]}#result/{task.id}")
    tab.button("Adjust").click()
    expect(tab.page.get_by_label("From", exact=True)).to_have_value("1/2")
    tab.button("Extract stills").click()
    expect(tab.task("clip-stills")).to_have_attribute("data-status", "computed")
    tab.pick("clip.mp4", clip(frames=2))
    tab.button("Extract stills").click()
    expect(tab.task("clip-stills-2")).to_have_attribute("data-status", "computed")
    assert [len(list((web.folder.parent / name).glob("*.png"))) for name in ("clip-stills", "clip-stills-2")] == [6, 2]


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


def test_a_result_shows_its_palette_and_downloads_as_a_recoloured_sticker(web, open_tab):
    tab = open_tab(view="studio")
    tab.pick("dot.png", picture())
    tab.button("Trace").click()
    expect(tab.find(".result .swatch").first).to_have_attribute("title", re.compile(r"#ffffff, 5\d\.\d%"))
    tab.button("Download", tab.find(".result")).click()
    tab.page.get_by_role("menuitem", name="With options").click()
    tab.page.get_by_label("Format").select_option("dxf")
    tab.page.get_by_label("Cut line").fill("2mm")
    tab.page.get_by_label("Recolour").fill("navy = lime")
    tab.shot("sticker")
    name, dxf = tab.downloaded(tab.button("Export").click)
    assert name == "dot.dxf" and b"CutContour" in dxf and b"color-00ff00" in dxf
