"""The pinned cases. The pictures in `inputs/` are our own, and are stored so that no renderer's upgrade alters them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from blake3 import blake3
from PIL import Image

from inkreel.actors.lib.drawing.clip import flattened
from inkreel.actors.lib.drawing.svg import write_svg
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.temporal.patch_matching import Backdrop
from inkreel.actors.lib.tracing.temporal.patch_tracing import trace_patch
from inkreel.actors.lib.tracing.temporal.sequence import Sequence
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.schemas.options import Options
from tests.vectors import traced

FOLDER = Path(__file__).parent
LARGEST_KEPT_BYTES = 12_000  # of a larger SVG, only a digest is kept


def picture(name):
    return np.array(Image.open(FOLDER / "inputs" / f"{name}.png").convert("RGBA"))


def painting():
    """Shaded and textured like a photograph, and large enough to be traced as one. Only integers go into it."""
    pixels = picture("badge").repeat(3, axis=0).repeat(3, axis=1).astype(np.int64)
    random = np.random.RandomState(0)
    for size, depth in ((31, 2000), (7, 220), (1, 4)):
        noise = random.randint(-depth, depth + 1, (*pixels.shape[:2], 3))
        for axis in (0, 1, 0, 1):
            noise = sum(np.roll(noise, shift, axis) for shift in range(size)) // size
        pixels[..., :3] += noise
    return pixels.clip(0, 255).astype(np.uint8)


def cut_out_painting():
    pixels = painting()
    y, x = np.indices(pixels.shape[:2])
    pixels[(x - 240) ** 2 + (y - 180) ** 2 > 170**2] = 0
    return pixels


def wallpaper():
    return np.tile(picture("badge"), (3, 4, 1))


def still(source, **settings):
    return write_svg(traced(source() if callable(source) else picture(source), **settings))


def clip(ground, pan_px=0, **settings):
    """The last of three frames, in which a sprite crosses the ground."""
    ground, sprite, tracing = ground(), picture("badge")[24:64, 16:56], Options.of(**settings).tracing
    sequence = Sequence(Steadier(tracing))
    for index in range(3):
        frame = np.roll(ground, index * pan_px, axis=1)
        frame[50:90, 30 + 37 * index : 70 + 37 * index] = sprite
        whole, *patches = sequence.step(frame)
    drawings = [trace(whole.pixels, tracing, whole.palette)]
    for layer in patches:
        origin, size = (layer.place.left, layer.place.top), frame.shape[1::-1]
        patch = trace_patch(layer.pixels, origin, size, tracing, layer.palette, lambda: None)
        drawings.append(Backdrop(drawings[0]).matched(patch, *layer.probes) if layer.probes else patch)
    return write_svg(flattened(drawings))


CASES: dict[str, Callable[[], bytes]] = {
    "badge": partial(still, "badge"),
    "badge-logo": partial(still, "badge", preset="logo"),
    "badge-cutout": partial(still, "badge", layering="cutout"),
    "badge-cut": partial(still, "badge", preset="cut"),
    "badge-3-colors": partial(still, "badge", colors=3),
    "badge-min-feature": partial(still, "badge", min_feature=3),
    "badge-no-background": partial(still, "badge", remove_background="border"),
    "badge-jpeg": partial(still, "badge-jpeg"),
    "badge-jpeg-no-background": partial(still, "badge-jpeg", remove_background="all"),
    "badge-aliased": partial(still, "badge-aliased"),
    "gradients": partial(still, "gradients", preset="illustration"),
    "doodle-lineart": partial(still, "doodle", preset="lineart"),
    "doodle-centerline": partial(still, "doodle", preset="centerline"),
    "sprite-pixel": partial(still, "sprite", preset="pixel"),
    "painting": partial(still, painting, preset="photo"),
    "painting-cut-out": partial(still, cut_out_painting, preset="photo"),
    "painting-8-colors": partial(still, painting, preset="photo", colors=8),
    "clip-artwork-patched": partial(clip, wallpaper),
    "clip-artwork-4-colors": partial(clip, partial(picture, "badge"), pan_px=3, colors=4),
    "clip-footage-patched": partial(clip, painting, preset="photo"),
    "clip-footage-panned": partial(clip, painting, pan_px=5, preset="photo"),
}


def golden_of(svg):
    """The file's ending and its content."""
    if len(svg) <= LARGEST_KEPT_BYTES:
        return ".svg", svg
    return ".digest", f"{blake3(svg).hexdigest(16)} of {len(svg)} bytes\n".encode()


def expected(name):
    files = list((FOLDER / "expected").glob(f"{name}.*"))
    return (files[0].suffix, files[0].read_bytes()) if files else None
