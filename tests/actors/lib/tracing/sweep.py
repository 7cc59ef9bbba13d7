"""Traces seeded pictures of odd sizes under many settings. Run it with NUMBA_BOUNDSCHECK=1, as `test_sweep` does.

For a longer run: NUMBA_BOUNDSCHECK=1 python -m tests.actors.lib.tracing.sweep FIRST_SEED COUNT
"""

import sys
import traceback

import numpy as np
from PIL import Image, ImageFilter

from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.segment.runs import Runs, extents
from inkreel.actors.lib.tracing.temporal.patch_matching import Backdrop
from inkreel.actors.lib.tracing.temporal.patch_tracing import trace_patch
from inkreel.actors.lib.tracing.temporal.sequence import Sequence
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.schemas.options import Options
from tests.vectors import compressed, drawn, shown, traced

MOST_LOSS_DB = 1.0
MOST_SPARSE_LOSS_DB = 3.0  # among a few shapes, the colour of one thin line can be half of all the error
DETAILS = (0, 0.25, 0.5, 0.6, 0.75, 0.9, 1)
PRESETS = ("auto", "logo", "illustration", "photo", "lineart", "centerline", "pixel", "cut")
CHOICES = {
    "colors": (1, 2, 7),
    "palette": ("red,navy,white", "black"),
    "remove_background": ("border", "all"),
    "layering": ("cutout",),
    "min_feature": (1, 3, 9, 500),
    "detail": (0, 0.3, 0.8, 1),
}
SIDES = (1, 2, 3, 5, 15, 16, 17, 31, 33, 63, 65, 127, 130)


def pick(random, choices):
    return choices[random.integers(len(choices))]


def color(random):
    return f"#{random.integers(1 << 24):06x}"


def artwork(random, size, ground, count):
    """Shapes and lines, some shaded, translucent or soft."""
    blur = f'<feGaussianBlur stdDeviation="{max(size) / 30}"/>'
    body = f'<filter id="soft" x="-1" y="-1" width="3" height="3">{blur}</filter>'
    for index in range(count):
        stops = "".join(f'<stop offset="{at}" stop-color="{color(random)}"/>' for at in (0, random.random(), 1))
        tag, place = pick(random, [("linear", f'y2="{random.random()}"'), ("radial", f'cx="{random.random()}"')])
        body += f'<{tag}Gradient id="g{index}" {place}>{stops}</{tag}Gradient>'
        paint = pick(random, [color(random), color(random), f"url(#g{index})"])
        effect = pick(random, ["", "", "", 'opacity=".5"', 'filter="url(#soft)"'])
        (x, y), (u, v), (p, q) = random.uniform(-0.1, 1.1, (3, 2)) * size
        outlines = [
            f'<ellipse cx="{x}" cy="{y}" rx="{abs(u) / 2}" ry="{abs(v) / 2}" fill="{paint}"',
            f'<path d="M{x} {y}L{u} {v}L{p} {q}z" fill="{paint}"',
            f'<path d="M{x} {y}Q{u} {v} {p} {q}" fill="none" stroke="{paint}" stroke-width="{random.uniform(1, 6)}"',
        ]
        is_sky = index == 0 and ground and random.random() < 0.5
        body += (
            '<rect width="100%" height="100%" fill="url(#g0)"/>' if is_sky else f"{pick(random, outlines)} {effect}/>"
        )
    return drawn(body, size, ground)


def painting(random, size):
    blots = Image.fromarray(random.integers(0, 256, (size[1] // 12 + 1, size[0] // 12 + 1, 3), np.uint8))
    smooth = np.array(blots.resize(size, Image.Resampling.BICUBIC).filter(ImageFilter.SMOOTH).convert("RGBA"))
    return (smooth + random.normal(0, 4, (size[1], size[0], 1)) * (1, 1, 1, 0)).clip(0, 255).astype(np.uint8)


def picture(random, size, kind, count=5):
    if kind == "noise":
        return random.integers(0, 256, (size[1], size[0], 4), np.uint8) | np.uint8([0, 0, 0, pick(random, (0, 255))])
    if kind == "painting":
        return painting(random, size)
    pixels = artwork(random, size, None if kind == "cut out" else color(random), count)
    return compressed(pixels) if kind == "jpeg" else pixels


def psnr(a, b):
    """Over a black and a white page, so that wrong alpha counts."""
    errors = [
        np.square((a[..., :3] - page) * (a[..., 3:] / 255) - (b[..., :3] - page) * (b[..., 3:] / 255))
        for page in (0.0, 255.0)
    ]
    return 10 * np.log10(255**2 / max(np.mean(errors), 1e-5))


def settings(random, preset):
    return {"preset": preset} | {
        name: pick(random, values) for name, values in CHOICES.items() if random.random() < 0.3
    }


def check_odd_sizes(random):
    for preset in PRESETS:
        size, kind = (
            (pick(random, SIDES), pick(random, SIDES)),
            pick(random, ("noise", "painting", "jpeg", "cut out", "art")),
        )
        drawing = traced(picture(random, size, kind), **settings(random, preset))
        assert (drawing.width, drawing.height) == size


def check_clip(random):
    """Large enough for patches and for a photograph's quick outlines, and no multiple of a block."""
    size = tuple(random.integers(321, 350, 2).tolist())
    tracing = Options.of(**pick(random, [{}, {}, settings(random, pick(random, PRESETS))])).tracing
    frame, sequence = picture(random, size, pick(random, ("art", "painting"))), Sequence(Steadier(tracing))
    for corner in (np.s_[:0], np.s_[-9:, -9:], np.s_[:7, :5]):
        frame[corner] ^= np.uint8([128, 128, 0, 0])
        whole, *patches = sequence.step(frame)
        backdrop = Backdrop(trace(whole.pixels, tracing, whole.palette))
        for patch in patches:
            origin = patch.place.left, patch.place.top
            drawing = trace_patch(patch.pixels, origin, size, tracing, patch.palette, lambda: None)
            if patch.probes:
                backdrop.matched(drawing, *patch.probes)


def assert_detail_pays(pixels, preset, most_loss_db=MOST_LOSS_DB):
    scores = np.array([psnr(shown(traced(pixels, preset=preset, detail=detail)), pixels) for detail in DETAILS])
    loss = (np.maximum.accumulate(scores) - scores).max()
    assert loss <= most_loss_db, f"As {preset}: {scores.round(1)} dB at details {DETAILS}"


def check_detail(random, count=24, most_loss_db=MOST_LOSS_DB):
    size, kind = (
        tuple(random.integers(97, 260, 2).tolist()),
        pick(random, ("art", "art", "cut out", "jpeg", "painting")),
    )
    pixels = picture(random, size, kind, count)
    assert_detail_pays(pixels, pick(random, ("auto", "auto", "logo", "illustration", "photo")), most_loss_db)


def check_sparse_detail(random):
    check_detail(random, 5, MOST_SPARSE_LOSS_DB)


def bounds_are_checked():
    """Hands a real kernel a run whose region lies past the end of its table."""
    try:
        extents(Runs(np.array([0, 1]), np.array([1], np.int32), np.array([1], np.uint32)), 1)
    except IndexError:
        return True
    return False


def main(first, count):
    from numba import config

    if not (config.BOUNDSCHECK and bounds_are_checked()):
        sys.exit("Kernels do not check their bounds. Set NUMBA_BOUNDSCHECK=1.")
    failures = 0
    for seed in range(first, first + count):
        for check in (check_odd_sizes, check_detail, check_sparse_detail, check_clip)[: 3 if seed % 4 else 4]:
            try:
                check(np.random.default_rng(seed))
            except Exception:
                failures += 1
                print(f"Seed {seed}, {check.__name__}: {traceback.format_exc(-2)}")
    sys.exit(f"{failures} checks failed." if failures else 0)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
