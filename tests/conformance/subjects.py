"""What the formats are written from. A subject takes a client and a folder, and returns a function that exports it."""

import json
import os
from fractions import Fraction
from functools import partial

import pytest
from msgspec.structs import replace
from PIL import Image

from inkreel.actors.lib.composition.animation import Animation
from inkreel.actors.lib.composition.bundle import write_bundle
from inkreel.actors.lib.composition.playing import drawing_at
from tests.clips import write_clip
from tests.compositions import animation_of, everything, looped
from tests.conformance.likeness import over_white
from tests.conformance.readers import through_librsvg, through_thorvg
from tests.conformance.scenes import EVEN, UNEVEN, Scene
from tests.corpus import CORPUS

WHOLE_CORPUS = os.environ.get("CONFORMANCE") == "full"
SIDE_PX, CLIP_FRAMES, SEEDS = (720, 10, 12) if WHOLE_CORPUS else (320, 4, 1)


def drawn(make_clip, client, folder):
    return composed(lambda: Animation(make_clip()), client, folder)


def composed(make_animation, client, folder):
    with (folder / "scene.zip").open("wb") as file:
        write_bundle(file, make_animation(), start=Fraction(0), has_alpha=True, m4a=None)
    return partial(client.export_bundle, folder / "scene.zip")


def traced(name, client, folder, **settings):
    """A clip gives a few frames from its middle."""
    source = CORPUS / name
    if not source.exists():
        pytest.skip("the corpus is not beside this checkout")
    if source.suffix == ".json":
        source = _filmed(source, folder / "film.mp4")
    elif source.suffix == ".svg":
        picture = through_librsvg(source.read_bytes(), "--width", "400")
        Image.fromarray(picture).save(source := folder / "picture.png")
    media = client.probe(source)
    if media.kind == "clip":
        step = max(Fraction(1, 25), 1 / Fraction(media.rate))
        start = max(0, (Fraction(media.duration) - CLIP_FRAMES * step) / 2)
        settings |= {"start": str(start), "end": str(start + CLIP_FRAMES * step), "fps": str(1 / step)}
    return partial(client.export, client.trace(source, max_size=SIDE_PX, **settings).id)


def _filmed(lottie, film):
    original = json.loads(lottie.read_text())
    size = [2 * round(original[side] * SIDE_PX / max(original["w"], original["h"]) / 2) for side in "wh"]
    ticks = [(original["op"] - original["ip"]) * (at + 1) / (CLIP_FRAMES + 1) for at in range(CLIP_FRAMES)]
    return write_clip(film, [over_white(picture) for picture in through_thorvg(lottie, ticks, size)])


def _scenes():
    for seed in range(0, 3 * SEEDS, 3):
        yield f"crowd-{seed}", partial(drawn, lambda seed=seed: Scene(seed).still(110))
        yield f"even-{seed + 1}", partial(drawn, lambda seed=seed: Scene(seed + 1).clip(45, 4, EVEN))
        yield f"uneven-{seed + 2}", partial(drawn, lambda seed=seed: Scene(seed + 2, 10).clip(30, 4, UNEVEN))


def _motion():
    def mixed():
        """A flipbook's frame, and then two shots that share their shapes."""
        shot = everything(has_skew=False)
        return animation_of([drawing_at(shot, 4)], shot, replace(shot, duration=2))

    if WHOLE_CORPUS:
        for path in [*sorted((CORPUS / "video").glob("motion-*")), *sorted((CORPUS / "video-motion").glob("*.mp4"))]:
            yield f"motion/{path.name}", partial(traced, str(path.relative_to(CORPUS)))
    yield "motion-mixed", partial(composed, mixed)
    yield "motion-skew-loop", partial(composed, lambda: animation_of(looped(everything(), 8)))


def _files():
    few = ["image/logo-manim.png", "image-hard/glow.png", "video/hand-drawn-face.mp4", "lottie-truth/watermelon.json"]
    folders = ["image", "image-forms", "image-hard", "logo-truth", "svg-truth", "lottie-truth"]
    folders += ["video", "video-forms", "video-motion"]
    found = [path for folder in folders for path in sorted((CORPUS / folder).glob("*.*"))]
    every = [str(path.relative_to(CORPUS)) for path in found if path.suffix not in (".md", ".m4a")]
    for name in every if WHOLE_CORPUS else few:
        yield name, partial(traced, name)


def _presets():
    chosen = {
        "centerline": "image/scan-pencil-gopher.png",
        "cut": "video/motion-graphics-manim.mp4",
        "lineart": "video/hand-drawn-face.mp4",
        "pixel": "image/pixel-art-tank.png",
    }
    for preset, name in list(chosen.items())[: None if WHOLE_CORPUS else 1]:
        yield preset, partial(traced, name, preset=preset)


SUBJECTS = dict([*_scenes(), *_motion(), *_files(), *_presets()])
