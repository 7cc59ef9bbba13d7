"""The studio and the result view: from a picked file to a download."""

import io
import re
import zipfile

import pytest
from PIL import Image
from playwright.sync_api import expect

from inkreel.schemas.options import OPTIONS
from inkreel.schemas.settings import FORMATS
from tests.bridges import clip, picture
from tests.drawings import decoded, rendered

_OFFERED = """[...document.querySelectorAll(".studio .sidebar :not([hidden]) > [name]")].map(({ name }) => name)"""
PHONE = {"width": 375, "height": 553}


def _color_at(tab, view, across, down):
    """On screen, at a fraction of the traced picture."""
    box = tab.until(tab.find(f".{view} .after img").bounding_box)
    spot = {"x": box["x"] + across * box["width"], "y": box["y"] + down * box["height"], "width": 1, "height": 1}
    return Image.open(io.BytesIO(tab.page.screenshot(clip=spot))).convert("RGB").getpixel((0, 0))


def _fault(tab, label):
    """What is said under a field that is marked."""
    expect(tab.field(label)).to_have_attribute("aria-invalid", "true")
    return tab.find(f"#{tab.field(label).get_attribute('aria-describedby')}").inner_text()


def _download(tab):
    return tab.downloaded(tab.find(".sidebar .primary:visible").click)


def _names_in(archive):
    return zipfile.ZipFile(io.BytesIO(archive)).namelist()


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
    stage, palette = tab.find(".studio .compare"), tab.field("Palette")
    expect(stage).to_have_class(re.compile("both"))
    expect(tab.find(".chip img")).to_be_visible()
    for color in ("blue", "orange", "lime"):
        palette.fill(f"white, {color}")
    expect(stage).to_have_attribute("aria-busy", "false")
    assert (_color_at(tab, "studio", 0.55, 0.39), _color_at(tab, "studio", 0.45, 0.39)) == ((0, 255, 0), (0, 0, 128))
    tab.page.get_by_role("slider", name="Before and after").press("Home")
    assert _color_at(tab, "studio", 0.45, 0.39) == (0, 255, 0)
    palette.fill("nonsense")
    assert "not a value for “Palette”" in _fault(tab, "Palette")

    tab.hide()
    asked = len(_previews(web))
    palette.fill("white, black")
    web.client.submit("echo", label="meanwhile")
    tab.expect_status("meanwhile", "computed")
    assert len(_previews(web)) == asked
    tab.hide(False)
    expect(stage).to_have_attribute("aria-busy", "false")
    assert len(_previews(web)) == asked + 1

    stage.focus()
    for _ in range(12):
        tab.keys.press("+")
    expect(stage.locator(".zoom")).to_contain_text("25600%")
    assert _color_at(tab, "studio", 0.505, 0.5) == (0, 0, 0)
    tab.button("Source").click()
    tab.button("Crop to view").click()
    expect(tab.find(".studio .figures")).to_contain_text(re.compile(r"^[2-4] × [2-4] "))
    tab.field("Crop").fill("")
    expected = web.client.read_output(web.client.trace(picture(), palette="white,black", format="svg"))
    assert tab.downloaded(lambda: tab.keys.press("Control+Enter")) == ("dot.svg", expected)


def test_a_first_visit_goes_from_a_pick_to_a_recoloured_download_and_its_row_has_it_again(web, open_tab):
    tab = open_tab(view="", canvas=None)
    tab.shot("welcome")
    tab.choose(tab.button("Choose files"), {"dot.png": picture()})
    stage, swatches = tab.find(".studio .compare"), tab.find(".studio .swatch")
    expect(stage).to_be_focused()
    expect(swatches).to_have_count(3)
    expect(swatches.first).to_have_attribute("title", re.compile(r"#ffffff, 5\d\.\d%"))
    tab.keys.press("y")
    expect(stage.locator(".nodes")).to_have_text("12 nodes")  # of two rectangles and a circle
    tab.shot("outline")
    tab.keys.press("y")

    swatches.nth(2).click()
    tab.field("Replace with").fill("00ff00")
    tab.keys.press("Enter")
    tab.until(lambda: _color_at(tab, "studio", 0.58, 0.4) == (0, 255, 0))
    swatches.nth(1).click()
    tab.button("Merge into #00ff00").click()
    tab.until(lambda: _color_at(tab, "studio", 0.8, 0.5) == (0, 255, 0))
    swatches.first.click()
    tab.button("Remove").click()
    expect(swatches.first).to_have_attribute("title", re.compile("removed"))
    tab.field("Format").select_option("png")
    name, content = _download(tab)
    drawn = Image.open(io.BytesIO(content)).convert("RGBA")
    assert (name, drawn.getpixel((2, 2))[3]) == ("dot.png", 0)
    assert drawn.getpixel((20, 48)) == drawn.getpixel((48, 48)) == (0, 255, 0, 255)
    assert tab.downloaded(lambda: tab.act("dot.png", "Download")) == (name, content)

    thumbnail = tab.task("dot.png").locator(".thumbnail img").screenshot()
    assert (pixels := decoded(thumbnail))[len(pixels) // 2, len(pixels) // 2, :3].tolist() == [0, 255, 0]

    tab.act("dot.png", "View")
    expect(tab.find(".result .swatch.changed")).to_have_count(3)
    tab.field("Format").select_option("dxf")
    tab.field("Cut line").fill("2mm")
    expect(tab.find(".result .figures")).to_contain_text(" mm")
    tab.button("Light or dark").click()
    tab.shot("sticker")
    name, dxf = _download(tab)
    assert name == "dot.dxf" and b"CutContour" in dxf and b"color-00ff00" in dxf
    tab.button("More").click()
    name, report = tab.downloaded(tab.item("Download a report").click)
    assert (name, Image.open(io.BytesIO(report)).format) == ("dot-report.png", "PNG")


def test_a_batch_is_one_zip_and_its_named_settings_are_there_on_the_next_visit(web, open_tab):
    tab = open_tab(view="studio")
    tab.choose(tab.button("Add files"), {"a.png": picture(), "b.png": picture("teal"), "notes.png": b"no picture"})
    expect(tab.find(".chip.problem")).to_have_text("notes.png")
    opener = tab.button("Take the colours from a file")
    tab.choose(opener, {"brand.gpl": b"GIMP Palette\n"})
    assert "brand.gpl holds no colours" in _fault(tab, "Palette")
    tab.choose(opener, {"brand.gpl": b"GIMP Palette\n255 255 255 Paper\n255 136 0 Orange\n"})
    expect(tab.field("Palette")).to_have_value("#ffffff, #ff8800")
    tab.field("Format").select_option("pdf")
    tab.button("Your own settings").click()
    tab.item("Save these settings").click()
    tab.field("Name").fill("<b>Brand</b>")
    tab.keys.press("Enter")
    name, archive = _download(tab)
    assert (name, _names_in(archive)) == ("a-and-1-more.zip", ["a.pdf", "b.pdf"])
    expect(tab.find(".toast")).to_contain_text("notes.png")
    tab.reload()
    expect(tab.find(".chip")).to_have_text(["a.png", "b.png"])
    assert _names_in(tab.downloaded(lambda: tab.act("b.png", "Download its batch as a zip"))[1]) == ["a.pdf", "b.pdf"]

    tab = open_tab(view="studio")
    tab.button("Settings").click()
    tab.button("Default settings").click()
    tab.item("<b>Brand</b>").click()
    expect(tab.field("Palette")).to_have_value("#ffffff, #ff8800")
    expect(tab.field("Format")).to_have_value("pdf")


def test_every_format_is_offered_with_the_settings_that_it_takes_and_no_others(open_tab):
    tab = open_tab(view="studio")
    tab.button("Settings").click()
    offered = {}
    for format in FORMATS:
        tab.find(".studio [name=format]").select_option(format)
        offered[format] = set(tab.page.evaluate(_OFFERED))
        assert all(format in (OPTIONS[name].setting.formats or FORMATS) for name in offered[format]), format
    assert set(OPTIONS).difference(*offered.values()) == {"frame"}  # which is for a result, and offered there
    assert {"outline", "width"} <= offered["dxf"] and not {"loop", "fps"} & offered["dxf"]


def test_typos_are_marked_at_their_fields_and_notes_and_refusals_are_shown(web, open_tab):
    tab = open_tab(view="studio")
    tab.pick("clip.mp4", clip(frames=8))
    tab.button("Source").click()
    for label, text in (("Frames/s", "12fps"), ("From", "1.3"), ("To", "1")):
        tab.field(label).fill(text)
    tab.button("Look").click()
    tab.find(".sidebar .primary").click()
    expect(tab.field("Frames/s")).to_be_focused()
    assert _fault(tab, "Frames/s").startswith("'12fps' is not a value for “Frames/s”.")
    assert _fault(tab, "To") == "“To” must come after “From”."
    tab.shot("typos")
    assert (tab.find(".chip").count(), list(web.client.tasks())) == (1, [])

    for label in ("Frames/s", "From", "To"):
        tab.field(label).fill("")
    tab.field("Format").select_option("png")
    tab.field("Size in pixels").fill("999999")
    assert _fault(tab, "Size in pixels").startswith("“Size in pixels” must be from 2 to")
    tab.field("Size in pixels").fill("")
    tab.field("Fit in").fill("10")
    tab.find(".sidebar .primary").click()
    assert "can't fit in 10 bytes" in _fault(tab, "Fit in")
    tab.field("Format").select_option("gif")
    tab.field("Flipbook").check()
    tab.field("Fit in").fill("1.5kB")
    assert len(_download(tab)[1]) <= 1500
    for place in (tab.find(".toast"), tab.task("GIF")):
        expect(place).to_contain_text(re.compile("To fit in 1,500 bytes it took “.*The sound was dropped"))
    tab.act("GIF", "View")
    expect(tab.find(".result .figures")).to_contain_text("frames")
    tab.button("Adjust").click()
    expect(tab.button("Your own settings")).to_be_visible()
    lowered = [tab.find(f".studio [name={name}]").input_value() for name in ("detail", "max_size", "fps")]
    assert lowered == [str(OPTIONS["detail"].default), "", ""]

    tab.button("More").click()
    tab.item("Extract stills").click()
    expect(tab.find(".stills button")).to_have_count(8)
    tab.find(".stills button").nth(2).click()
    tab.shot("stills")
    name, archive = _download(tab)
    folder = web.folder.parent / name.removesuffix(".zip")
    stills = sorted(folder.glob("*.png"))
    assert _names_in(archive) == [f"{folder.name}/{path.name}" for path in (*stills, folder / "manifest.json")]
    assert tab.downloaded(tab.button("Download this still").click) == ("clip-3.png", stills[2].read_bytes())
    stills[0].unlink()
    tab.act("stills", "Download")
    expect(tab.find(".toast.bad")).to_have_text(f"{stills[0].name} is no longer there. “Restart” makes it again.")


def test_a_colour_that_the_picture_lacks_is_marked_and_a_file_that_the_host_has_lost_is_named(web, open_tab):
    tab = open_tab(view="studio")
    tab.pick("dot.png", picture())
    tab.field("Recolour").fill("lime=red")
    assert "no colour like #00ff00" in _fault(tab, "Recolour")
    tab.button("File").click()
    tab.button("Download").click()
    expect(tab.field("Recolour")).to_be_focused()
    assert list(web.client.tasks()) == []
    failure = web.client.trace(picture(), format="svg", recolor="lime=red", label="named", listed=False).exception()
    assert failure.problem.field == "recolor"

    tab.field("Recolour").fill("")
    with tab.page.expect_request("**/api/tasks?*") as ordering:
        _download(tab)
    tab.reload()
    expect(tab.find(".studio .both")).to_have_attribute("aria-busy", "false")
    web.ok("DELETE", f"/api/uploads/{ordering.value.post_data_json['upload']}")
    tab.find(".sidebar .primary").click()
    expect(tab.find(".toast.bad")).to_have_text("The host no longer has dot.png. Add the file again.")
    expect(tab.find(".chip.problem")).to_be_visible()


def test_a_clip_is_cut_played_with_sound_grabbed_replayed_and_adjusted(web, open_tab):
    tab = open_tab(view="studio")
    tab.pick("clip.mp4", clip(frames=16, rate=10))
    tab.button("Source").click()
    tab.field("From").fill("0.3")
    time = tab.find(".timeline .time")
    expect(time).to_have_text("0:00.30")
    expect(tab.field("Start of the range")).to_have_value("3")
    tab.until(lambda: any(b"3/10" in task.order.steps[0].args for task in _previews(web)))
    tab.field("End of the range").press("ArrowLeft")
    expect(tab.field("To")).to_have_value("1.5")
    expect(time).to_have_text("0:01.40")
    tab.button("Previous frame").click()
    expect(time).to_have_text("0:01.30")
    tab.shot("clip")

    tab.button("Trace and play").click()
    stage, audio = tab.find(".result .compare"), tab.find("audio")
    tab.until(lambda: audio.evaluate("(audio) => !audio.paused && audio.currentTime > 0"))
    tab.until(lambda: stage.get_attribute("data-frame") not in (None, "0"))
    tab.hide()
    assert audio.evaluate("(audio) => [audio.paused, audio.duration]") == [True, pytest.approx(1.2, abs=0.1)]
    tab.hide(False)
    tab.field("Frame").fill("9")
    tab.button("Next frame").click()
    expect(tab.find(".player .time")).to_have_text("0:01.00 · 11 / 12")
    expect(stage).to_have_class(re.compile("both"))
    tab.find(".objects button").first.click()
    expect(stage.locator(".picked")).not_to_have_count(0)
    tab.shot("player")

    tab.button("Grab this frame").click()
    name, frame = tab.downloaded(tab.item("Download as SVG").click)
    tab.field("Format").select_option("png")
    expect(tab.field("Only frame")).to_be_visible()
    assert name == "clip-11.svg"
    for pixels in (rendered(frame), decoded(_download(tab)[1])):
        assert (
            pixels[44, :, 0] < pixels[44, 0, 0] / 2
        ).argmax() == 60  # the square's left side in the clip's 14th frame
    for count in (1, 0):
        tab.button("Draw on").click()
        expect(tab.find(".drawing-on")).to_have_count(count)

    tab.button("Grab this frame").click()
    tab.item("Add to the canvas").click()
    expect(tab.find("[data-cell]")).to_have_count(1)
    assert [node.kind for node in tab.nodes().values()] == ["image"]
    assert tab.downloaded(lambda: tab.act("Placed", "Download"))[0] == "clip.svg"
    tab.act("Placed", "View")
    tab.button("Adjust").click()
    expect(tab.field("Only at")).to_have_value("1.3")
    expect(time).to_have_text("0:01.30")


def test_a_result_from_outside_the_pages_folders_downloads_from_its_row_and_opens_as_a_bundle(web, open_tab, tmp_path):
    web.client.trace(picture(), output=tmp_path / "dot.zip", label="dot.png").result()
    tab = open_tab(view="studio")
    name, bundle = tab.downloaded(lambda: tab.act("dot.png", "Download"))
    assert (name, bundle) == ("dot.zip", (tmp_path / "dot.zip").read_bytes())
    tab.pick(name, bundle)
    expect(tab.find(".result .swatch")).to_have_count(3)
    assert _download(tab) == ("dot.svg", web.client.read_output(web.client.trace(picture(), format="svg")))


def test_on_a_phone_the_picture_has_most_of_the_screen_and_nothing_reaches_past_its_side(open_tab):
    tab = open_tab(view="studio")
    tab.page.set_viewport_size(PHONE)

    def check(name, whole):
        for part in (tab.button("Add files"), tab.button("Light or dark"), whole):
            expect(part).to_be_in_viewport(ratio=0.99)
        assert tab.page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], name
        tab.shot(f"phone-{name}")

    check("welcome", tab.button("Choose files"))
    assert tab.find(".drop-zone").bounding_box()["y"] > tab.find(".top").bounding_box()["height"]
    tab.choose(tab.button("Add files"), {f"{'long ' * 20}.mp4": clip(frames=2)})
    expect(tab.find(".studio .both")).to_be_visible()
    check("studio", tab.button("Download"))
    assert tab.find(".studio .compare").bounding_box()["height"] > 0.6 * PHONE["height"]
    tab.button("Settings").click()
    check("settings", tab.field("Preset"))
    tab.button("Trace and play").click()
    check("result", tab.button("Grab this frame"))
    assert tab.find(".result .compare").bounding_box()["height"] > 0.6 * PHONE["height"]
    tab.button("Tasks").click()
    check("tasks", tab.button("Download", tab.task("long")))
    tab.act("long", "Add to the open canvas")
    expect(tab.button("Trace")).to_be_visible()
    for part in (tab.find(".file"), tab.find(".saving"), tab.button("Layers")):
        check("canvas", part)
    assert tab.find(".saving").evaluate("(state) => state.scrollWidth <= state.clientWidth")
