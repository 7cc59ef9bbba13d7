import subprocess
import sys

import numpy as np
import pytest

from inkreel.actors.lib.drawing.stored import pack, unpack
from inkreel.actors.lib.tracing.pipeline import trace
from inkreel.actors.lib.tracing.presets import SPECIAL_PRESETS
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.schemas.options import Options
from tests.vectors import drawn, paints, traced

WAYS = [{"preset": mode} for mode in SPECIAL_PRESETS] + [{"remove_background": "all"}]
EXTRAS = [{}, {"colors": 2, "detail": 0}, {"palette": "red,navy", "detail": 1, "min_feature": 4, "layering": "cutout"}]


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_odd_pictures_give_valid_drawings_within_the_settings(way):
    random = np.random.default_rng(0)
    for shape in ((1, 1), (1, 40), (40, 1), (2, 3), (33, 31)):
        noise = random.integers(0, 256, (*shape, 4), np.uint8)
        for pixels in (noise, noise | np.uint8([0, 0, 0, 255]), noise & np.uint8([255, 255, 255, 0]), noise | 255):
            for extra in EXTRAS:
                drawing = traced(pixels, **way | extra)
                assert unpack(pack(drawing)) == drawing == traced(pixels, **way | extra)
                assert len(paints(drawing)) <= 2 or not extra
                assert paints(drawing) <= {0xFF0000FF, 0x000080FF} or "palette" not in extra
                assert pixels[..., 3].any() or not drawing.shapes


@pytest.mark.parametrize("way", WAYS, ids=str)
def test_what_holds_still_in_a_clip_keeps_its_shape(way):
    settings, drawings = Options.of(**way).tracing, []
    steadier = Steadier(settings)
    for x in (120, 140):
        body = (
            f'<g fill="none" stroke="navy" stroke-width="5"><circle cx="50" cy="50" r="30"/><path d="M{x} 99v80"/></g>'
        )
        pixels, palette = steadier.step(drawn(body))
        drawings.append(trace(pixels, settings, palette))
    assert drawings[0].scale == drawings[1].scale and drawings[0] != drawings[1]
    assert set(drawings[0].shapes) & set(drawings[1].shapes)


def test_the_default_road_loads_no_mode():
    code = "import sys, inkreel.actors.lib.tracing.pipeline, inkreel.actors.tracer.main; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not [name for name in loaded if name.startswith(("skimage", "scipy.ndimage")) or ".modes." in name]
