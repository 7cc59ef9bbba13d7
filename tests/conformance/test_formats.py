import json
import re
from fractions import Fraction
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from inkreel.actors.lib.drawing.model import Shape
from inkreel.actors.lib.drawing.raster import render
from inkreel.schemas.settings import EXTENSIONS, FORMATS
from tests.conformance.likeness import errors
from tests.conformance.readers import Frame, Viewing
from tests.conformance.scenes import EVEN, SIZE, Scene
from tests.conformance.subjects import SUBJECTS, WHOLE_CORPUS
from tests.conformance.table import KNOWN_DIFFERENCES, ROWS, VECTOR
from tests.drawings import rendered
from tests.vectors import drawn

FLUID_RATE = 20


class Result:
    """A subject's outputs, each written when it is first asked for."""

    def __init__(self, name, export, folder):
        """Motion is judged between the traced frames too, against the frames that are written at the same rate."""
        self.name, self._export, self.folder, self._is_fluid = name, export, folder, name.startswith("motion")
        self.output, self.expected = cache(self._output), cache(self._expected)
        self._manifest = manifest = json.loads((self.output("frames", False) / "manifest.json").read_text())
        times = [Fraction(frame["exact_t"]) for frame in manifest["frames"]] + [Fraction(manifest["exact_duration"])]
        self.frames = [Frame(number, *span, self._is_fluid) for number, span in enumerate(pairwise(times))]
        self.size = manifest["width"], manifest["height"]

    def _output(self, format, draw_on):
        path = self.folder / f"{format}-{draw_on}{EXTENSIONS[format]}"
        fps = FLUID_RATE if self._is_fluid and format != "tgs" else None
        moving = {} if FORMATS[format].is_still else {"fps": fps, "flipbook": not self._is_fluid}
        self._export(path, format=format, draw_on=draw_on, **moving).result()
        return path

    def _expected(self, number, height, width):
        """The plain frame in resvg. It is stretched, for a video that rounds its sides up."""
        svg = (self.output("frames", False) / self._manifest["frames"][number]["file"]).read_text()
        box = f'width="{width}" height="{height}" viewBox="0 0 {self.size[0]} {self.size[1]}"'
        return rendered(
            f'<svg xmlns="http://www.w3.org/2000/svg" {box} preserveAspectRatio="none">{svg}</svg>'.encode()
        )


@pytest.fixture(scope="module", params=[pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in SUBJECTS])
def result(request, client, tmp_path_factory):
    folder = tmp_path_factory.mktemp("subject")
    return Result(request.param, SUBJECTS[request.param](client, folder), folder)


@pytest.mark.parametrize("row", ROWS, ids=str)
def test_it_shows_what_the_plain_frames_show(result, row, request):
    frames = result.frames
    if row.draw_on and len(frames) > 1:
        pytest.skip("only a still is drawn on")
    if row.skips and re.search(row.skips, result.name):
        pytest.skip("the format or its reader can't hold this subject")
    if WHOLE_CORPUS and (difference := KNOWN_DIFFERENCES.get((result.name, row.reader))):
        request.applymarker(pytest.mark.xfail(reason=difference, raises=pytest.fail.Exception))

    def open_page():
        return request.getfixturevalue("open_page")(result.size)

    pictures = row.reader(Viewing(result.output(row.format, row.draw_on), frames, result.size, open_page))
    compared = [(frame, shown) for frame, shown in zip(frames, pictures, strict=True) if shown is not None]
    assert compared
    for frame, shown in compared:
        assert shown.shape[1::-1] in (result.size, tuple(side + side % 2 for side in result.size))
        expected = row.as_it_can_hold(result.expected(frame.number, *shown.shape[:2]))
        found = errors(shown, expected)
        wrong = found > row.tolerance.levels
        if not row.tolerance.allows(found):
            marked = np.where(wrong[..., None], np.uint8([255, 0, 255, 255]), expected // 4)
            Image.fromarray(np.hstack([expected, shown, marked])).save(sheet := result.folder / f"{row}.png")
            pytest.fail(f"Frame {frame.number}: {wrong.mean():.3%} wrong, {found.mean():.2f} levels off. See {sheet}")


def test_every_format_has_a_row():
    """DXF holds lines and no picture, so `test_workshop` reads it."""
    assert {row.format for row in ROWS} | {"dxf"} == set(EXTENSIONS)


def test_the_measure_finds_the_wrong_frame_a_lost_dot_and_a_faint_tint():
    clip = Scene(1).clip(45, 4, EVEN)
    last, before = (clip.load(frame.key) for frame in clip.frames[:1:-1])
    for row in ROWS:
        assert not row.tolerance.allows(errors(*(row.as_it_can_hold(rendered(each)) for each in (last, before))))
    for radius, color in ((3, 0xFF00FFFF), (999, 0xFF00FF03)):
        marred = replace(last, shapes=(*last.shapes, Shape(Scene(1).grid.circle((99, 99), radius), color)))
        assert not VECTOR.allows(errors(rendered(marred), rendered(last)))


@pytest.mark.parametrize("seed", range(4))
def test_our_rasteriser_agrees_with_resvg_on_every_kind_of_shape(seed):
    drawing, size = Scene(seed).still(40).poster, (2 * SIZE[0], 2 * SIZE[1])
    assert VECTOR.allows(errors(render(drawing, size), rendered(drawing, width=size[0])))


@pytest.mark.parametrize(("preset", "has_alpha"), [("auto", False), ("lineart", True), ("centerline", True)])
def test_a_manifest_says_whether_the_paper_was_left_out(client, tmp_path, preset, has_alpha):
    Image.fromarray(drawn('<path d="M20 20l160 90" stroke="#000" stroke-width="5"/>')).convert("RGB").save(
        tmp_path / "in.png"
    )
    client.trace(tmp_path / "in.png", tmp_path / "out", format="frames", preset=preset).result()
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_text())
    shown = rendered((tmp_path / "out" / manifest["frames"][0]["file"]).read_bytes())
    assert manifest.get("has_alpha", False) == (shown[..., 3].min() == 0) == has_alpha
