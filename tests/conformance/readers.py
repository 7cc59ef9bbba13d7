"""Programs that others wrote, as functions from an output to its pictures.

Each takes a `Viewing` and yields straight RGBA for each of its frames, or None for one that it cannot be asked for.
"""

import base64
import gzip
import html
import io
import json
import math
import os
import re
import shutil
import subprocess
import zipfile
from bisect import bisect_right
from collections.abc import Callable
from contextlib import closing
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pypdfium2
import pytest
import thorvg_python as thorvg
from PIL import Image
from rlottie_python import LottieAnimation

from tests.drawings import decoded

_CAPTURED = {"capture_output": True, "check": True}
_OVERSAMPLING = 6
_FIREFOX_TICK_S = 0.001  # it rounds times and durations to this, so a frame may begin one tick late
_THORVG = thorvg.Engine(threads=0)
_FILL_THE_PAGE = "body { margin: 0 } nav { display: none } svg, #stage { position: fixed; width: 100%; height: 100% }"
_SEEK_SVG = "t => { const svg = document.querySelector('svg'); svg.pauseAnimations(); svg.setCurrentTime(t) }"
_AS_PNG = """const asPng = (source, width, height) => {
    const canvas = Object.assign(document.createElement('canvas'), {width, height});
    canvas.getContext('2d').drawImage(source, 0, 0);
    return canvas.toDataURL().split(',')[1];
};"""


class Frame(NamedTuple):
    number: int
    start: Fraction
    end: Fraction
    is_fluid: bool = False  # objects move on while it lasts, in a format that is not cut into frames

    @property
    def moment(self):
        """When such a format shows this frame's picture."""
        return float(self.start) + 0.0002 if self.is_fluid else self.middle

    @property
    def middle(self):
        return float(self.start + self.end) / 2


class Viewing(NamedTuple):
    output: Path
    frames: list[Frame]
    size: tuple[int, int]
    open_page: Callable  # gives a blank Chromium page of that size


def librsvg(viewing):
    """It has no animation, so it shows the first frame."""
    return _first_only(viewing, _in_pixels(viewing.output.read_bytes(), viewing.size))


def librsvg_frames(viewing):
    return map(through_librsvg, _listed_files(viewing))


def _in_pixels(svg, size):
    """Unasked, librsvg draws an SVG that has a real size at 96 pixels to the inch."""
    return through_librsvg(svg, f"--width={size[0]}", f"--height={size[1]}")


def through_librsvg(svg, *options):
    return decoded(subprocess.run([program("rsvg-convert"), *options], input=svg, **_CAPTURED).stdout)


def chromium_frames(viewing):
    page = viewing.open_page()
    for svg in _listed_files(viewing):
        _show(page, svg.decode())
        yield _screenshot(page)


def chromium_svg(viewing):
    _show(page := viewing.open_page(), viewing.output.read_text())
    for frame in viewing.frames:
        page.evaluate(_SEEK_SVG, frame.moment)
        yield _screenshot(page)


def firefox_svg(viewing):
    """Over white. Playwright drives only its own build, so all frames are stacked on one page for one screenshot."""
    (width, height), folder = viewing.size, viewing.output.parent / "firefox"
    (folder / "profile").mkdir(parents=True, exist_ok=True)
    picture = f"<style>{_FILL_THE_PAGE}</style>{viewing.output.read_text()}"
    moments = (frame.moment + _FIREFOX_TICK_S for frame in viewing.frames)
    pages = (f"{picture}<script>onload = () => ({_SEEK_SVG})({moment})</script>" for moment in moments)
    style = f"<style>body {{ margin: 0 }} iframe {{ display: block; border: 0; width: {width}px; height: {height}px }}"
    inlined = "".join(f'<iframe srcdoc="{html.escape(page)}"></iframe>' for page in pages)
    (sheet := folder / "sheet.html").write_text(f"<!doctype html>{style}</style>{inlined}")
    window = f"--window-size={width},{height * len(viewing.frames)}"
    command = [program("firefox-esr"), "--headless", "--profile", folder / "profile", window]
    subprocess.run([*command, "--screenshot", folder / "sheet.png", sheet.as_uri()], **_CAPTURED)
    return np.split(decoded((folder / "sheet.png").read_bytes())[:, :width], len(viewing.frames))


def chromium_draw_on(viewing):
    """At the last moment of the replay, when every shape has had its turn and the still is not yet back."""
    _show(page := viewing.open_page(), viewing.output.read_text())
    page.evaluate(_SEEK_SVG, 3.9999)
    yield _screenshot(page)


def chromium_player(viewing):
    page = viewing.open_page()
    page.emulate_media(reduced_motion="reduce")  # so that it starts paused
    page.goto(viewing.output.as_uri())
    page.add_style_tag(content=_FILL_THE_PAGE)
    for frame in viewing.frames:
        page.evaluate("t => { seek.value = t; seek.dispatchEvent(new Event('input')) }", frame.moment)
        yield _screenshot(page)


def chromium_video(viewing):
    script = """async ([data, times]) => {
        const video = document.createElement('video'), pictures = [];
        const after = act => new Promise((done, fail) => {
            video.requestVideoFrameCallback(done);
            video.onerror = fail;
            act();
        });
        await after(() => video.src = URL.createObjectURL(new Blob([Uint8Array.fromBase64(data)])));
        for (const t of times) {
            if (t) await after(() => video.currentTime = t);
            pictures.push(asPng(video, video.videoWidth, video.videoHeight));
        }
        return pictures;
    }"""
    return _decoded_in_page(viewing, script, [frame.middle * bool(frame.number) for frame in viewing.frames])


def chromium_gif(viewing):
    script = """async ([data, times]) => {
        const decoder = new ImageDecoder({data: Uint8Array.fromBase64(data), type: 'image/gif'}), pictures = [];
        await Promise.all([decoder.tracks.ready, decoder.completed]);
        for (let frameIndex = 0, count = decoder.tracks.selectedTrack.frameCount; frameIndex < count; frameIndex++) {
            const {image} = await decoder.decode({frameIndex});
            const end = count > 1 ? (image.timestamp + image.duration) / 1e6 : Infinity;
            while (times[pictures.length] < end) pictures.push(asPng(image, image.displayWidth, image.displayHeight));
            image.close();
        }
        return pictures;
    }"""
    return _decoded_in_page(viewing, script, [frame.middle for frame in viewing.frames])


def lottie_web(viewing):
    if "LOTTIE_WEB" not in os.environ:
        pytest.skip("LOTTIE_WEB does not name lottie-web's lottie.min.js")
    _show(page := viewing.open_page(), '<div id="stage"></div>')
    page.add_script_tag(path=os.environ["LOTTIE_WEB"])
    load = "lottie.loadAnimation({container: stage, autoplay: false, animationData: JSON.parse(text)})"
    page.evaluate(f"text => void (window.reel = {load})", viewing.output.read_text())
    for frame in viewing.frames:
        page.evaluate("t => reel.goToAndStop(1000 * t)", frame.moment)
        yield _screenshot(page)


def dotlottie_web(viewing):
    if "DOTLOTTIE_WEB" not in os.environ:
        pytest.skip("DOTLOTTIE_WEB does not name the dist folder of @lottiefiles/dotlottie-web")
    folder = Path(os.environ["DOTLOTTIE_WEB"])
    script = """async ([data, [code, wasm, width, height, times]]) => {
        const url = (part, type) => URL.createObjectURL(new Blob([part], {type}));
        const {DotLottie} = await import(url(code, 'text/javascript'));
        DotLottie.setWasmUrl(url(Uint8Array.fromBase64(wasm), 'application/wasm'));
        const canvas = new OffscreenCanvas(width, height);
        const player = new DotLottie({canvas, data: Uint8Array.fromBase64(data).buffer});
        await new Promise((done, fail) => {
            player.addEventListener('load', done);
            player.addEventListener('loadError', fail);
        });
        const rate = player.totalFrames / player.duration, last = player.totalFrames - 1;
        return times.map(t => (player.setFrame(Math.min(t * rate, last)), asPng(canvas, width, height)));
    }"""
    wasm = base64.b64encode((folder / "dotlottie-player.wasm").read_bytes()).decode()
    times = [frame.moment for frame in viewing.frames]
    return _decoded_in_page(viewing, script, [(folder / "index.js").read_text(), wasm, *viewing.size, times])


def thorvg_lottie(viewing):
    return through_thorvg(viewing.output, _whole_ticks(viewing), viewing.size)


def through_thorvg(lottie, ticks, size):
    canvas, animation = thorvg.SwCanvas(_THORVG), thorvg.LottieAnimation(_THORVG)
    canvas.set_target(*size, cs=thorvg.Colorspace.ABGR8888S)
    picture = animation.get_picture()
    assert picture.load(str(lottie)) == thorvg.Result.SUCCESS
    picture.set_size(*size)
    canvas.add(picture)
    for tick in ticks:
        animation.set_frame(tick or 0)
        canvas.update(), canvas.draw(True), canvas.sync()
        yield None if tick is None else np.array(canvas.get_pillow())
    canvas.destroy()


def rlottie(viewing):
    with LottieAnimation.from_file(str(viewing.output)) as animation:
        for tick in _whole_ticks(viewing):
            if tick is None:
                yield None
                continue
            yield _straightened(np.array(animation.render_pillow_frame(tick)))


def rlottie_sticker(viewing):
    """Telegram's player. The picture lies in the middle of a square, whose margins must stay clear."""
    side = max(width := viewing.size[0], height := viewing.size[1])
    left, top = (side - width) // 2, (side - height) // 2
    with LottieAnimation.from_tgs(str(viewing.output)) as animation:
        last = json.loads(gzip.decompress(viewing.output.read_bytes()))["op"]
        for frame in viewing.frames:
            square = np.array(animation.render_pillow_frame(round(frame.start * 60) % last, width=side, height=side))
            picture = square[top : top + height, left : left + width]
            assert np.count_nonzero(square[..., 3] > 8) == np.count_nonzero(picture[..., 3] > 8)
            yield _straightened(picture)


def _straightened(premultiplied):
    alpha = premultiplied[..., 3:]
    return np.dstack([(premultiplied[..., :3] * 255.0 / alpha.clip(1)).clip(0, 255), alpha]).astype(np.uint8)


def ffmpeg(viewing):
    decoder = ["-c:v", "libvpx-vp9"] if viewing.output.suffix == ".webm" else []  # FFmpeg's own drops alpha
    command = [program("ffmpeg"), *decoder, "-i", viewing.output, "-an", "-vf", "showinfo", "-fps_mode", "passthrough"]
    exact = ["-sws_flags", "accurate_rnd+full_chroma_int", "-pix_fmt", "rgba", "-f", "rawvideo", "-"]
    done = subprocess.run([*command, *exact], **_CAPTURED)
    listed = re.findall(rb"pts_time:(\S+).* s:(\d+)x(\d+)", done.stderr)
    pictures = np.frombuffer(done.stdout, np.uint8).reshape(len(listed), int(listed[0][2]), int(listed[0][1]), 4)
    starts = [float(start) - float(listed[0][0]) for start, *_ in listed]
    return (pictures[bisect_right(starts, frame.middle) - 1] for frame in viewing.frames)


def pdfium(viewing):
    """Like the other readers of formats for stills, it has only the first frame."""
    return _first_only(viewing, through_pdfium(viewing.output, viewing.size[0]))


def through_pdfium(pdf, width, number=0):
    """It rounds a rectangle out to whole pixels, so it too draws larger."""
    with closing(pypdfium2.PdfDocument(pdf)) as document:
        page = document[number]
        bitmap = page.render((_OVERSAMPLING * width - 0.01) / page.get_width(), fill_color=(0, 0, 0, 0))
        return np.array(bitmap.to_pil().convert("RGBA").reduce(_OVERSAMPLING))


def ghostscript(viewing):
    return _first_only(viewing, through_ghostscript(viewing.output, viewing.size))


def through_ghostscript(file, size):
    """Over white. Its own anti-aliasing fattens shapes, so it draws them larger, and without."""
    width, height = (side * _OVERSAMPLING for side in size)
    command = [program("gs"), "-q", "-dSAFER", "-dEPSFitPage", "-dPDFFitPage", f"-g{width}x{height}"]
    ppm = subprocess.run([*command, "-sDEVICE=ppmraw", "-o", "-", file], **_CAPTURED).stdout
    return np.array(Image.open(io.BytesIO(ppm)).reduce(_OVERSAMPLING).convert("RGBA"))


def separations(pdf):
    """The names of the plates that Ghostscript makes of it."""
    subprocess.run([program("gs"), "-q", "-sDEVICE=tiffsep", "-r20", "-o", pdf.with_suffix(".tif"), pdf], **_CAPTURED)
    return [re.search(r"\((.*)\)", plate.name)[1] for plate in pdf.parent.glob(f"{pdf.stem}(*")]


def pillow(viewing):
    return _first_only(viewing, decoded(viewing.output.read_bytes()))


def _first_only(viewing, picture):
    return (None if frame.number else picture for frame in viewing.frames)


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def _listed_files(viewing):
    """The SVG files that the manifest of a folder or a bundle gives for the frames."""
    folder = viewing.output if viewing.output.is_dir() else zipfile.Path(viewing.output)
    listed = json.loads((folder / "manifest.json").read_text())["frames"]
    starts = [each["t"] - 1e-6 for each in listed]
    return ((folder / listed[bisect_right(starts, frame.middle) - 1]["file"]).read_bytes() for frame in viewing.frames)


def _whole_ticks(viewing):
    """The first Lottie frame of each of ours, where one layer gives way to the next."""
    with viewing.output.open() as file:
        rate = float(re.search(r'"fr":([\d.]+)', file.read(200))[1])
    ticks = [math.ceil(frame.start * rate - 1e-6) for frame in viewing.frames]
    pairs = zip(ticks, viewing.frames, strict=True)
    return [tick if not tick or tick < frame.end * rate - 1e-6 else None for tick, frame in pairs]


def _show(page, markup):
    page.set_content(f"<style>{_FILL_THE_PAGE}</style>{markup}")


def _screenshot(page):
    """Playwright's own spends most of its time on compressing the PNG."""
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setDefaultBackgroundColorOverride", {"color": {"r": 0, "g": 0, "b": 0, "a": 0}})
    png = session.send("Page.captureScreenshot", {"optimizeForSpeed": True})["data"]
    session.send("Emulation.setDefaultBackgroundColorOverride")
    session.detach()
    return decoded(base64.b64decode(png))


def _decoded_in_page(viewing, script, times):
    page = viewing.open_page()
    data = base64.b64encode(viewing.output.read_bytes()).decode()
    pictures = page.evaluate(f"given => {{ {_AS_PNG} return ({script})(given) }}", [data, times])
    return (decoded(base64.b64decode(png)) for png in pictures)
