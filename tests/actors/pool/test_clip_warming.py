import subprocess
import sys

from tests.clips import staged_clip

SCRIPT = """
import gc, sys
from pathlib import Path
from numba.core.dispatcher import Dispatcher
from inkreel.actors.lib.media.source import Source
from inkreel.actors.lib.tracing.temporal.patch_tracing import trace_patch
from inkreel.actors.lib.tracing.temporal.sequence import Sequence
from inkreel.actors.lib.tracing.temporal.steadying import Steadier
from inkreel.actors.lib.tracing.warming import warm_up
from inkreel.actors.pool import clip_warming
from inkreel.schemas.settings import Sampling, Tracing

def loaded():
    kernels = [each for each in gc.get_objects() if isinstance(each, Dispatcher)]
    return {(each.__name__, signature) for each in kernels for signature in each.signatures}

warm_up(), clip_warming.warm_up()
before, count = loaded(), 0
for sampling in (Sampling(), Sampling(max_size=601), Sampling(crop=(0, 40, 400, 300))):
    with Source(Path(sys.argv[1])) as source:
        (first := Steadier(Tracing())).step(next(source.frames(sampling)).pixels)
        sequence = Sequence(Steadier.between(Tracing(), True, first.saved(), first.saved()))
        for frame in source.frames(sampling, reuse=True):
            for layer in sequence.step(frame.pixels, frame.touched)[1:]:
                trace_patch(layer.pixels, (0, 0), (640, 360), Tracing(), layer.palette, lambda: None)
                count += 1
print(count > 0, [name for name, _ in loaded() - before])
"""


def test_no_clip_compiles_anything_after_the_first(tmp_path):
    command = [sys.executable, "-c", SCRIPT, staged_clip(tmp_path / "clip.mp4", 4)]
    assert subprocess.check_output(command, text=True) == "True []\n"
