"""Set LOTTIE_WEB to lottie-web's `lottie.min.js` to include the Lottie test."""

import io
import json
import os
from fractions import Fraction

import pytest

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.lottie.document import lottie
from inkreel.actors.lib.composition.svg.document import animated_svg
from inkreel.actors.lib.composition.svg.player import player
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.media.sound import Sound
from tests.browser import chromium  # noqa: F401
from tests.clips import numbered_clip
from tests.drawings import decoded, difference, moving_clip

CLIP = moving_clip([Fraction(1, 30), Fraction(7, 30), Fraction(1, 30), Fraction(1, 5)])
TIME = "document.querySelector('svg').getCurrentTime()"


@pytest.fixture
def page(chromium):  # noqa: F811
    with chromium.new_context(viewport={"width": 256, "height": 128}) as context:
        yield context.new_page()


def show(page, markup):
    page.set_content(f"<style>svg, div {{ position: fixed; inset: 0; width: 100%; height: 100% }}</style>{markup}")


def stills(page):
    return [show(page, write_svg(CLIP.load(key)).decode()) or decoded(page.screenshot()) for key, *_ in CLIP.frames]


def test_the_svg_shows_each_frame_from_its_first_moment_to_its_last_in_every_loop(page):
    expected = stills(page)
    show(page, b"".join(animated_svg(Animation(CLIP))).decode())
    for still, (_, start, end) in zip(expected, CLIP.frames, strict=True):
        for t in (start + 0.0001, 3 * CLIP.duration + end - 0.002):
            page.evaluate(
                "t => { const s = document.querySelector('svg'); s.pauseAnimations(); s.setCurrentTime(t) }", t
            )
            assert difference(decoded(page.screenshot()), still) < 0.05


@pytest.mark.skipif("LOTTIE_WEB" not in os.environ, reason="LOTTIE_WEB is not set")
def test_lottie_web_shows_what_the_svg_shows(page):
    expected, data = stills(page), json.loads(b"".join(lottie(Animation(CLIP))))
    show(page, "<div></div>")
    page.add_script_tag(path=os.environ["LOTTIE_WEB"])
    load = "lottie.loadAnimation({container: document.querySelector('div'), autoplay: false, animationData})"
    assert page.evaluate(f"animationData => (window.reel = {load}).getDuration()", data) == 0.5
    for still, (_, start, end) in zip(expected, CLIP.frames, strict=True):
        for frame in (start * 30, end * 30 - 0.1):
            page.evaluate("frame => reel.goToAndStop(frame, true)", float(frame))
            assert difference(decoded(page.screenshot()), still) < 0.3


def open_player(page, tmp_path, title="clip"):
    with numbered_clip(tmp_path / "in.mp4", count=8, beep_at=0).open("rb") as source:
        Sound.of_clip(source, Fraction(0), CLIP.duration).write(mp3 := io.BytesIO(), "mp3")
    (tmp_path / "a.html").write_bytes(b"".join(player(Animation(CLIP), title, io.BytesIO(mp3.getvalue()))))
    page.set_viewport_size({"width": 640, "height": 300})
    page.goto((tmp_path / "a.html").as_uri())


def test_the_player_follows_its_sound_loops_and_stops_at_the_end(page, tmp_path):
    open_player(page, tmp_path)
    page.get_by_label("Sound").check()
    page.wait_for_function(
        f"() => !audio.paused && audio.currentTime > 0.2 && Math.abs({TIME} - audio.currentTime) < 0.02"
    )
    page.wait_for_function(f"() => !audio.paused && audio.currentTime < 0.2 && {TIME} < 0.2")
    page.get_by_label("Loop").uncheck()
    page.get_by_role("button", name="Play").wait_for()
    assert page.evaluate(f"[audio.paused, {TIME}]") == [True, pytest.approx(0.499)]


def test_the_player_waits_under_reduced_motion_and_keeps_its_title_as_text(page, tmp_path):
    page.emulate_media(reduced_motion="reduce")
    open_player(page, tmp_path, title := '</title>"<b>{{picture}}')
    assert (page.title(), page.evaluate(f"[audio.paused, {TIME}]")) == (title, [True, 0])
    page.get_by_role("button", name="Play").click()
    page.wait_for_function(f"() => {TIME} > 0")
    page.get_by_role("button", name="Pause").click()
    assert page.evaluate("audio.paused")
