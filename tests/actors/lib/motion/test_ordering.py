from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest

from inkreel.actors.lib.motion.tracking.ordering import Ordering


def levels_of(frames):
    ordering = Ordering()
    for trails, coverings in frames:
        stack = [SimpleNamespace(trail=(trail,), moments=SimpleNamespace(area=trail)) for trail in trails]
        ordering.add(stack, np.array(coverings).reshape(-1, 2))
    return ordering.levels(lambda trail: None)


def test_figures_that_do_not_overlap_keep_their_levels():
    first, second = levels_of([([1, 2], []), ([2, 1], [])])
    assert first == second


@pytest.mark.parametrize("seed", range(20))
def test_every_covering_of_every_frame_is_respected(seed):
    random, frames = np.random.default_rng(seed), []
    for _ in range(12):
        trails = random.permutation(7)[: random.integers(2, 8)].tolist()
        pairs = [(upper, lower) for lower, upper in combinations(range(len(trails)), 2) if random.random() < 0.4]
        frames.append((trails, pairs))
    for (trails, pairs), levels in zip(frames, levels_of(frames), strict=True):
        assert all(levels[trails[upper],] > levels[trails[lower],] for upper, lower in pairs)
