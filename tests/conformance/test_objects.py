"""What Lottie's specification, Telegram and an editor ask of a file, beyond the pictures that it shows."""

import gzip
import json
from importlib.resources import files

import jsonschema
import numpy as np
import pytest
from lxml import etree
from msgspec.structs import replace

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.lottie.document import lottie
from inkreel.actors.lib.composition.lottie.packages import sticker
from inkreel.actors.lib.composition.playing import render_at
from inkreel.actors.lib.composition.svg.document import animated_svg
from inkreel.actors.lib.drawing.model import Shape
from tests.compositions import RATE, SIZE, TICKS, animation_of, everything, looped
from tests.conformance.likeness import errors, over_white
from tests.conformance.readers import Frame, Viewing, chromium_svg, firefox_svg, through_thorvg
from tests.conformance.scenes import UNEVEN, Scene
from tests.conformance.table import VECTOR

SCHEMA = json.loads(files("lottie_specs").joinpath("data/lottie.schema.json").read_text())
ANIMATIONS = {
    "objects": lambda: animation_of(everything()),
    "loop": lambda: animation_of(looped(everything(), 3 * TICKS)),
    "flipbook": lambda: Animation(Scene(2).clip(8, 3, UNEVEN)),
    "still": lambda: Animation(Scene(0).still(12)),
}


def written(animation):
    return json.loads(b"".join(lottie(animation)))


def objects_in(value):
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from objects_in(inner)


@pytest.mark.parametrize("name", ANIMATIONS)
def test_it_is_valid_by_the_specification(name):
    jsonschema.Draft202012Validator(SCHEMA).validate(written(ANIMATIONS[name]()))


def test_the_schema_finds_a_keyframe_without_a_value():
    document = written(animation_of(replace(everything(), sprites=everything().sprites[1:2])))
    del document["layers"][0]["ks"]["r"]["k"][0]["s"]
    assert not jsonschema.Draft202012Validator(SCHEMA).is_valid(document)


def test_layers_are_named_and_the_top_one_comes_first():
    names = [layer["nm"] for layer in written(animation_of(everything()))["layers"] if layer["ty"] != 3]
    assert " ".join(names[::-1]) == (
        "background card blue-circle slant weaver badge badge.2 pen blob post weaver.2 follower blob.2 "
        "frame-0 frame-1 frame-2 frame-3 frame-4 frame-5"
    )


def test_a_loop_is_stored_once():
    once, often = (animation_of(looped(everything(), turns * TICKS)) for turns in (1, 10))
    assert len(b"".join(lottie(often))) < 1.25 * len(b"".join(lottie(once)))
    assert len(b"".join(animated_svg(often))) == len(b"".join(animated_svg(once)))


@pytest.mark.parametrize(("ticks", "frames"), [(TICKS, 36), (45, 180), (200, 180)])
def test_a_sticker_keeps_to_telegrams_rules(ticks, frames):
    gradient_stroke = Shape(
        Scene(0).grid.circle((9, 9), 5), everything().sprites[1].shapes[0].paint, Scene(0).grid.stroke(2)
    )
    sprites = (*everything().sprites, replace(everything().sprites[0], shapes=[gradient_stroke]))
    document = json.loads(
        gzip.decompress(sticker(animation_of(replace(everything(), duration=ticks, sprites=sprites))))
    )
    assert [document[key] for key in ("tgs", "w", "h", "fr", "ip", "op")] == [1, 512, 512, 60, 0, frames]
    assert not [each for each in objects_in(document) if each.get("ty") == "gs" or "sk" in each]


@pytest.mark.parametrize("plays", [0, 3])
@pytest.mark.parametrize("browser", [chromium_svg, firefox_svg])
def test_an_svg_is_right_in_every_lap_whichever_way_it_is_wound(browser, plays, tmp_path, open_page):
    shot, lap = everything(), 2 * TICKS
    (path := tmp_path / "a.svg").write_bytes(b"".join(animated_svg(animation_of(shot, shot, plays=plays))))
    ticks = [2 * lap + TICKS + 1.5, 4.5, lap + TICKS, lap + 2, 3 * lap + TICKS + 2.5, 2 * lap]
    frames = [Frame(0, tick / RATE, tick / RATE, is_fluid=True) for tick in ticks]
    for tick, shown in zip(ticks, browser(Viewing(path, frames, SIZE, lambda: open_page(SIZE))), strict=True):
        expected = render_at(shot, TICKS - 1e-6 if plays and tick > plays * lap else tick % TICKS, SIZE)
        assert VECTOR.allows(errors(over_white(shown), over_white(expected))), tick


def test_only_what_shows_from_the_start_is_animated_all_the_time():
    one, many = (b"".join(animated_svg(animation_of(*[weaving()] * n))) for n in (1, 9))
    assert 0 < many.count(b"repeatCount") == one.count(b"repeatCount")


def test_a_rig_that_is_written_twice_runs_only_while_each_member_shows():
    root = etree.fromstring(b"".join(animated_svg(animation_of(weaving()))))
    behind, in_front = (root.find(f".//*[@id='{name}']/{{*}}animateTransform") for name in ("pan", "pan.2"))
    assert behind.get("repeatCount") and in_front.get("begin").endswith("+0.3s")
    assert not in_front.get("repeatCount")


def weaving():
    """The red disc passes behind the post and then in front of it."""
    return replace(everything(), sprites=everything().sprites[4:6])


def two_shots():
    return animation_of(weaving(), weaving())


def count_of(color, pixels):
    return int((np.abs(pixels.astype(int) - (*color, 255)).max(axis=2) < 3).sum())


def assert_recoloured(before, after):
    for old, new in zip(before, after, strict=True):
        assert count_of((208, 32, 32), new) == 0
        assert count_of((0, 255, 0), new) == pytest.approx(count_of((208, 32, 32), old), rel=0.02)
        assert count_of((0, 255, 0), new) > 500


def test_changing_one_fill_of_a_lottie_recolours_an_object_for_the_whole_clip(tmp_path):
    (before := tmp_path / "before.json").write_text(json.dumps(document := written(two_shots())))
    (red,) = (each for each in objects_in(document) if each.get("ty") == "fl" and each["c"]["k"][1] < 0.2)
    red["c"]["k"] = [0, 1, 0, 1]
    (after := tmp_path / "after.json").write_text(json.dumps(document))
    assert_recoloured(*(list(through_thorvg(path, range(2 * TICKS), SIZE)) for path in (before, after)))


def test_changing_one_fill_of_an_svg_recolours_an_object_for_the_whole_clip(tmp_path, open_page):
    (before := tmp_path / "before.svg").write_bytes(b"".join(animated_svg(two_shots())))
    (red,) = (root := etree.fromstring(before.read_bytes())).findall(".//*[@fill='#d02020']")
    red.set("fill", "lime")
    (after := tmp_path / "after.svg").write_bytes(etree.tostring(root))
    frames = [Frame(tick, tick / RATE, (tick + 1) / RATE) for tick in range(0, 2 * TICKS, 3)]
    shown = (list(chromium_svg(Viewing(path, frames, SIZE, lambda: open_page(SIZE)))) for path in (before, after))
    assert_recoloured(*shown)
