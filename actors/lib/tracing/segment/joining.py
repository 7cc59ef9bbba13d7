"""What every round of merging shares: each part's cheapest choice, and making two parts one."""

import numpy as np

from inkreel.actors.lib.jit.compiled import Array, f32, i64, inlined
from inkreel.actors.lib.tracing.segment.graph import AREA, MASS
from inkreel.actors.lib.tracing.tones import minus, plus_scaled, put_tone, tone_at

SHAPE_LENGTH = f32(12)  # a shape costs as many bytes as this many pixels of outline
NO_CHOICE = np.iinfo(np.int64).max


@inlined
def offer(choices: Array, part: int, cost: float, border: int) -> None:
    """Keeps a part's cheapest border. Positive floats sort as their bits do, so one integer holds both."""
    choices[part] = min(choices[part], i64(np.float32(cost).view(np.int32)) << 32 | border)


@inlined
def join_parts(parts: Array, parents: Array, a: int, b: int) -> None:
    mass, tone = parts[a, MASS] + parts[b, MASS], tone_at(parts, a)
    root = min(a, b)
    put_tone(parts, root, plus_scaled(tone, minus(tone_at(parts, b), tone), parts[b, MASS] / mass))
    parts[root, MASS], parts[root, AREA] = mass, parts[a, AREA] + parts[b, AREA]
    parents[max(a, b)] = root
